//! The nearest place where an agent fits, from inside an obstacle's margin.

use rstar::AABB;

use super::sight::Index;
use super::{Rect, SEAM_M};
use crate::geometry::Vec3;

/// How many of the nearest obstacles could bound it.
const MOST_NEAR: usize = 24;

/// It lies on the side of an enlarged obstacle: straight out from the point, at a corner, or where two sides cross.
pub fn way_clear(index: &Index, clearance_m: f64, point: Vec3) -> Option<Vec3> {
    let near: Vec<Rect> = index
        .nearest_neighbor_iter([point.x, point.y])
        .take(MOST_NEAR)
        .map(|held| held.data.1.grown(2.0 * SEAM_M))
        .collect();
    let mut places = Vec::new();
    for corners in near.iter().map(Rect::corners) {
        for (a, b) in (0..4).map(|side| (corners[side], corners[(side + 1) % 4])) {
            let crossings = near
                .iter()
                .filter_map(|other| other.span(a, b - a))
                .flatten()
                .filter(|share| (0.0..1.0).contains(share));
            places.extend([0.0, point.share_along(a, b)].into_iter().chain(crossings).map(|share| a.lerp(b, share)));
        }
    }
    places.sort_by_cached_key(|place| place.distance_squared(point).to_bits());
    places.into_iter().find(|&place| {
        let between = index.locate_in_envelope_intersecting(AABB::from_corners([point.x, point.y], [place.x, place.y]));
        !between.map(|held| held.data.1).any(|rect| {
            // A point that is in something solid has no way out but through it.
            let solid = rect.grown(-clearance_m);
            rect.contains(place) || !solid.contains(point) && solid.is_crossed(point, place)
        })
    })
}
