//! Rectangles on the map, square to the compass.

use rstar::AABB;

use crate::geometry::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rect {
    /// West, then east.
    pub x: [f64; 2],
    /// South, then north.
    pub y: [f64; 2],
}

impl Rect {
    /// Either pair may be in either order.
    pub fn new(x: [f64; 2], y: [f64; 2]) -> Self {
        let ordered = |[a, b]: [f64; 2]| if a <= b { [a, b] } else { [b, a] };
        Self { x: ordered(x), y: ordered(y) }
    }

    pub fn spanning(a: Vec3, b: Vec3) -> Self {
        Self::new([a.x, b.x], [a.y, b.y])
    }

    /// Clockwise from the south-west.
    pub fn corners(self, z: f64) -> [Vec3; 4] {
        [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| Vec3::new(self.x[i], self.y[j], z))
    }

    /// West to east, then south to north.
    pub fn size_m(self) -> [f64; 2] {
        [self.x, self.y].map(|[low, high]| high - low)
    }

    /// With every side moved outward, or inward for a negative margin.
    pub fn grown(self, margin_m: f64) -> Self {
        let [x, y] = [self.x, self.y].map(|[low, high]| [low - margin_m, high + margin_m]);
        Self { x, y }
    }

    /// What the two have in common. Where they are apart, its size is negative.
    pub fn shared(self, other: Self) -> Self {
        let both = |a: [f64; 2], b: [f64; 2]| [a[0].max(b[0]), a[1].min(b[1])];
        Self { x: both(self.x, other.x), y: both(self.y, other.y) }
    }

    /// Whether they have more in common than an edge, give or take rounding.
    pub fn overlaps(self, other: Self) -> bool {
        self.shared(other).size_m().iter().all(|&side_m| side_m > 1e-6)
    }

    /// The nearest point over the rectangle, at the same height.
    pub fn nearest(self, p: Vec3) -> Vec3 {
        Vec3::new(p.x.max(self.x[0]).min(self.x[1]), p.y.max(self.y[0]).min(self.y[1]), p.z)
    }

    /// The ends of the part of a segment that lies over the rectangle.
    pub fn clip(self, a: Vec3, b: Vec3) -> Option<[Vec3; 2]> {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for ([low, high], from, to) in [(self.x, a.x, b.x), (self.y, a.y, b.y)] {
            if from != to {
                let [first, second] = [low, high].map(|side| (side - from) / (to - from));
                enters = enters.max(first.min(second));
                leaves = leaves.min(first.max(second));
            } else if from < low || from > high {
                return None;
            }
        }
        (enters <= leaves).then(|| [a.lerp(b, enters), a.lerp(b, leaves)])
    }

    /// The box over the rectangle between two heights.
    pub fn raised(self, z: [f64; 2]) -> AABB<[f64; 3]> {
        AABB::from_corners([self.x[0], self.y[0], z[0]], [self.x[1], self.y[1], z[1]])
    }
}
