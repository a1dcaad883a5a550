//! The ground that has been walked, which with no plan is all that is known to be free.

use std::sync::Arc;

use crate::geometry::{Vec3, mean_grain};
use crate::octree::Octree;

/// A footprint is kept in every so many metres.
const SPACING_M: f64 = 0.25;
/// This far from every trail, farther makes no difference.
pub const STRAYED_M: f64 = 0.9;
/// Two trackers' heights differ by about this much on one floor.
const SAME_HEIGHT_M: f64 = 0.45;
/// Trails have main directions if they agree on those this well. A curved building's do not.
const SQUARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Footprint {
    place: Vec3,
    /// The rise for each metre east and north.
    slope: Vec3,
}

/// Clones share one index.
#[derive(Clone, Debug, Default)]
pub struct Trodden {
    prints: Arc<Octree<Footprint>>,
    pub(super) grain_deg: Option<f64>,
}

impl Trodden {
    pub fn along(ways: &[[Vec3; 2]]) -> Self {
        let mut prints = Octree::default();
        for &[from, to] in ways {
            let (count, run) = ((from.distance(to) / SPACING_M).ceil(), (to - from).level());
            let slope = run.unit() * ((to.z - from.z) / run.length().max(SPACING_M));
            for step in 0..count as u32 {
                let place = from.lerp(to, (f64::from(step) + 0.5) / count);
                prints.insert(place.flattened(), Footprint { place, slope });
            }
        }
        let (grain_deg, share) = mean_grain(ways.iter().map(|&[a, b]| ((b - a).heading_deg(), a.distance_across(b))));
        Self { prints: Arc::new(prints), grain_deg: (share >= SQUARE).then_some(grain_deg) }
    }

    /// How far a place is from any trail, and the slope of that trail if it is near.
    pub(super) fn beside(&self, place: Vec3) -> (f64, Option<Vec3>) {
        let Some(print) = self.prints.nearest(place.flattened(), STRAYED_M, |_| true) else { return (STRAYED_M, None) };
        let above_m = ((print.place.z - place.z).abs() - SAME_HEIGHT_M).max(0.0);
        (Vec3 { z: above_m, ..print.place - place }.flattened().length(), Some(print.slope))
    }
}
