//! What a plan says of the place where somebody is. Their height is uncertain, so only what stands at the level of
//! their waist counts.

use std::sync::Arc;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Floorplan, Rect};
use crate::geometry::Vec3;

const WAIST_M: f64 = 1.1;
/// Routes keep this far from walls where there is room, and to the middle where there is not.
const ELBOW_M: f64 = 0.45;

/// Someone is enclosed if, of so many lines of sight, no more than these few go this far. Half of them do from a
/// doorway, and a quarter from an inner corner of the outside.
const RAYS: u32 = 16;
const MOST_OPEN_RAYS: usize = 3;
const WIDEST_ROOM_M: f64 = 100.0;

/// The default has none. Clones share one index.
#[derive(Clone, Debug, Default)]
pub struct Walls(Arc<RTree<GeomWithData<Rectangle<[f64; 3]>, Rect>>>);

impl PartialEq for Walls {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.is_empty() && other.is_empty()
    }
}

impl Walls {
    pub fn of(plan: &Floorplan) -> Self {
        let indexed = plan.obstacles.iter().map(|obstacle| {
            let [[west, south], [east, north]] = obstacle.rect.bounds();
            GeomWithData::new(
                Rectangle::from_corners([west, south, obstacle.z[0]], [east, north, obstacle.z[1]]),
                obstacle.rect,
            )
        });
        Self(Arc::new(RTree::bulk_load(indexed.collect())))
    }

    pub fn is_empty(&self) -> bool {
        self.0.size() == 0
    }

    /// At least all those within `reach_m` of someone whose feet are here.
    pub fn near(&self, feet: Vec3, reach_m: f64) -> impl Iterator<Item = Rect> {
        let [low, high] = [-reach_m, reach_m].map(|metres| (feet + Vec3::new(metres, metres, WAIST_M)).into());
        self.0.locate_in_envelope_intersecting(AABB::from_corners(low, high)).map(|held| held.data)
    }

    /// Whether a straight step comes within `margin_m` of one.
    pub fn are_crossed(&self, a: Vec3, b: Vec3, margin_m: f64) -> bool {
        self.near(a.lerp(b, 0.5), a.distance_across(b) / 2.0 + 2.0 * margin_m)
            .any(|rect| rect.grown(margin_m).is_crossed(a, b))
    }

    /// Whether walls stand all round someone, but for a door or two.
    pub fn enclose(&self, feet: Vec3) -> bool {
        let near: Vec<_> = self.near(feet, WIDEST_ROOM_M).collect();
        let is_open = |ray: &u32| {
            let end = feet + Vec3::along((f64::from(*ray) + 0.5) * 360.0 / f64::from(RAYS)) * WIDEST_ROOM_M;
            !near.iter().any(|wall| wall.is_crossed(feet, end))
        };
        (0..RAYS).filter(is_open).count() <= MOST_OPEN_RAYS
    }

    /// Moves a point of a route clear of the walls beside it. One that is inside a wall stays: somebody walked there.
    pub fn eased(&self, mut point: Vec3) -> Vec3 {
        for _ in 0..2 {
            let aways: Vec<_> = self.near(point, 2.0 * ELBOW_M).map(|rect| point - rect.nearest(point)).collect();
            let Some(away) = aways.iter().copied().min_by_key(|away| away.length().to_bits()) else { break };
            let facing = aways.iter().filter(|other| other.unit().dot(away.unit()) < -0.5).map(|other| other.length());
            let room_m = facing.fold(f64::INFINITY, f64::min) + away.length();
            point = point + away.unit() * (ELBOW_M.min(room_m / 2.0) - away.length()).max(0.0);
        }
        point
    }
}
