//! What a place is matched against: a plan's walls, or failing those the ground that has been walked.

use std::sync::Arc;

use crate::floorplan::{Rect, Walls};
use crate::geometry::Vec3;
use crate::octree::Octree;

/// From a body's middle to its side.
const BODY_M: f64 = 0.25;
/// The chance that a plan is wrong about a wall.
const THROUGH_WALL: f64 = 0.03;
/// How the likelihood falls for each metre that is walked with a body half in a wall, as a logarithm.
const SCRAPING_PER_M: f64 = 6.0;
/// Likewise for each metre well off the trails. It is far less, since most ground that nobody has walked is floor too.
const STRAYING_PER_M: f64 = 1.5;
/// This far off them is well off.
const STRAYED_M: f64 = 0.9;
/// The chance that someone stops or sidesteps with no wall there.
const FALSE_CONTACT: f64 = 0.15;
/// Heights err more than places do, so they count for only this much of a distance.
const HEIGHT_SHARE: f64 = 0.6;

/// Points along trails. Clones share one index.
#[derive(Clone, Debug, Default)]
pub struct Trodden(Arc<Octree<Vec3>>);

fn flattened(place: Vec3) -> Vec3 {
    Vec3 { z: HEIGHT_SHARE * place.z, ..place }
}

impl Trodden {
    pub fn along(ways: impl Iterator<Item = [Vec3; 2]>) -> Self {
        let mut points = Octree::default();
        for [from, to] in ways {
            let count = (from.distance(to) / BODY_M).ceil();
            for step in 0..count as u32 {
                let point = flattened(from.lerp(to, (f64::from(step) + 0.5) / count));
                points.insert(point, point);
            }
        }
        Self(Arc::new(points))
    }

    /// How far a place is from any trail, up to the distance past which that makes no difference.
    fn off_m(&self, place: Vec3) -> f64 {
        let place = flattened(place);
        let Some(nearest) = self.0.nearest(place, STRAYED_M, |_| true) else { return STRAYED_M };
        nearest.distance_across(place).hypot(((nearest.z - place.z).abs() - BODY_M).max(0.0))
    }
}

/// Those round one person just now.
pub enum Landmarks<'a> {
    Walls(Vec<Rect>),
    Trails(&'a Trodden),
}

impl Landmarks<'_> {
    pub fn of_plan(walls: &Walls, place: Vec3, reach_m: f64) -> Self {
        Self::Walls(walls.near(place, reach_m + BODY_M).collect())
    }

    /// Of going from one place to the next, and of then touching a wall in the direction `touched`.
    pub fn likelihood(&self, from: Vec3, to: Vec3, touched: Option<Vec3>) -> f64 {
        let walked_m = from.distance_across(to);
        // Each is between 0 and 1.
        let (going, solid) = match self {
            Self::Walls(walls) => {
                let clear_m = |place: Vec3| walls.iter().map(|wall| wall.distance_m(place)).fold(1.0, f64::min);
                let room_m = clear_m(to);
                let is_through =
                    room_m < walked_m && walls.iter().any(|wall| wall.is_crossed(from, to) && !wall.contains(from));
                let scraping = (1.0 - room_m / BODY_M).max(0.0).powi(2);
                let going = (-SCRAPING_PER_M * walked_m * scraping).exp() * if is_through { THROUGH_WALL } else { 1.0 };
                (going, touched.map(|towards| 1.0 - clear_m(to + towards * BODY_M) / BODY_M))
            }
            Self::Trails(trodden) => {
                let straying = ((trodden.off_m(to) - BODY_M) / (STRAYED_M - BODY_M)).max(0.0);
                let solid = touched.map(|towards| trodden.off_m(to + towards * (1.4 * BODY_M)) / BODY_M - 0.5);
                ((-STRAYING_PER_M * walked_m * straying).exp(), solid)
            }
        };
        going * solid.map_or(1.0, |solid| FALSE_CONTACT + (1.0 - FALSE_CONTACT) * solid.clamp(0.0, 1.0))
    }
}
