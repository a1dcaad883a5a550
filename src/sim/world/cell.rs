//! The pieces of a building. Floor comes in flat rectangles, so within one the shortest way is a straight line.

use rstar::{AABB, RTreeObject};

use super::rect::Rect;
use super::{BODY_RADIUS_M, WALL_M};
use crate::geometry::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Room,
    Corridor,
    /// The part of a stairwell that is level with a storey.
    Landing,
    /// A flight, or the landing halfway up.
    Steps,
}

/// A flat piece of floor, level or sloping, that reaches to the middles of its walls.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// What an error calls it.
    pub label: String,
    /// Of its room or stairwell.
    pub name: String,
    pub kind: Kind,
    pub storey: u32,
    pub rect: Rect,
    /// Any point of its plane.
    pub anchor: Vec3,
    /// Points uphill, and is as long as the rise for each level metre.
    pub slope: Vec3,
}

impl Cell {
    /// The point of the floor's plane straight above or below.
    pub fn floor(&self, p: Vec3) -> Vec3 {
        Vec3 { z: self.anchor.z + self.slope.dot(p - self.anchor), ..p }
    }

    pub fn height_above_m(&self, p: Vec3) -> f64 {
        p.z - self.floor(p).z
    }

    pub fn is_crossed(&self, a: Vec3, b: Vec3) -> bool {
        self.rect.clip(a, b).is_some_and(|[a, b]| self.height_above_m(a) * self.height_above_m(b) <= 0.0)
    }

    pub fn envelope(&self) -> AABB<[f64; 3]> {
        let [south_west, _, north_east, _] = self.rect.corners(0.0);
        self.rect.raised([self.floor(south_west).z, self.floor(north_east).z])
    }
}

/// An opening from one cell into another, or to the outside.
#[derive(Clone, Debug)]
pub(super) struct Passage {
    /// The cells behind and ahead. `None` is the outside, which is always ahead.
    pub cells: [Option<usize>; 2],
    pub centre: Vec3,
    /// The level unit vector that points through it.
    pub ahead: Vec3,
    pub width_m: f64,
    /// How far from `centre`, along `ahead`, a body must be before it can turn aside.
    pub depth_m: f64,
}

impl Passage {
    /// How far to either side of `centre` the middle of a body can pass.
    pub fn leeway_m(&self) -> f64 {
        self.width_m / 2.0 - BODY_RADIUS_M
    }

    /// The opening on the map, as far as `depth_m` to either side of it.
    pub fn rect(&self, depth_m: f64) -> Rect {
        let corner = self.ahead * depth_m + self.ahead.to_the_right() * (self.width_m / 2.0);
        Rect::spanning(self.centre - corner, self.centre + corner)
    }
}

/// A solid box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    pub rect: Rect,
    /// Bottom, then top.
    pub z: [f64; 2],
}

impl Wall {
    /// One storey of wall whose middle runs from `a` to `b`. It overshoots both by enough to fill a corner.
    pub fn along(a: Vec3, b: Vec3, storey_m: f64) -> Self {
        Self { rect: Rect::spanning(a, b).grown(WALL_M / 2.0), z: [a.z, a.z + storey_m] }
    }

    pub fn around(rect: Rect, z: f64, storey_m: f64) -> [Self; 4] {
        let corners = rect.corners(z);
        std::array::from_fn(|i| Self::along(corners[i], corners[(i + 1) % 4], storey_m))
    }

    pub fn is_crossed(&self, a: Vec3, b: Vec3) -> bool {
        self.rect.clip(a, b).is_some_and(|[a, b]| a.z.min(b.z) <= self.z[1] && a.z.max(b.z) >= self.z[0])
    }

    pub fn blocks(&self, door: &Passage) -> bool {
        (self.z[0] - door.centre.z).abs() < 1e-6 && self.rect.overlaps(door.rect(WALL_M / 2.0))
    }

    /// What is left on either side of a door that it blocks.
    pub fn cut(self, door: &Passage) -> impl Iterator<Item = Self> + use<> {
        let (Rect { x, y }, gap) = (self.rect, door.rect(0.0));
        let pieces = if door.ahead.x == 0.0 {
            [[x[0], gap.x[0]], [gap.x[1], x[1]]].map(|x| Rect { x, y })
        } else {
            [[y[0], gap.y[0]], [gap.y[1], y[1]]].map(|y| Rect { x, y })
        };
        pieces.into_iter().filter(move |piece| piece.overlaps(self.rect)).map(move |rect| Self { rect, ..self })
    }
}

impl RTreeObject for Wall {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        self.rect.raised(self.z)
    }
}
