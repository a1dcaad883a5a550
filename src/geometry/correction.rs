//! From a tracker's own frame to the map.

use serde::{Deserialize, Serialize};

use super::Vec3;

/// Turns and stretches about one place, and then moves that. Heights are left alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub from: Vec3,
    pub to: Vec3,
    /// Clockwise.
    pub turn_deg: f64,
    pub scale: f64,
}

impl Default for Correction {
    fn default() -> Self {
        Self { from: Vec3::ZERO, to: Vec3::ZERO, turn_deg: 0.0, scale: 1.0 }
    }
}

impl Correction {
    pub fn apply(&self, point: Vec3) -> Vec3 {
        if *self == Self::default() {
            return point;
        }
        Vec3 { z: point.z, ..self.to + (point - self.from).turned(self.turn_deg) * self.scale }
    }

    /// [`Self::apply`], for many points.
    pub fn prepared(self) -> impl Fn(Vec3) -> Vec3 {
        let north = Vec3::along(self.turn_deg) * self.scale;
        move |point| {
            let offset = point - self.from;
            Vec3 { z: point.z, ..self.to + north.to_the_right() * offset.x + north * offset.y }
        }
    }

    /// The same, stated about another place.
    pub fn about(&self, from: Vec3) -> Self {
        Self { from, to: self.apply(from), ..*self }
    }

    /// This, and after it `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self {
            to: next.apply(self.to),
            turn_deg: self.turn_deg + next.turn_deg,
            scale: self.scale * next.scale,
            ..*self
        }
    }

    /// A share of the way to `other`, as seen from a place.
    pub fn towards(&self, other: &Self, share: f64, from: Vec3) -> Self {
        let between = |own: f64, theirs: f64| own + (theirs - own) * share;
        let to = self.apply(from).lerp(other.apply(from), share);
        Self { from, to, turn_deg: between(self.turn_deg, other.turn_deg), scale: between(self.scale, other.scale) }
    }

    pub fn inverse(&self) -> Self {
        Self { from: self.to, to: self.from, turn_deg: -self.turn_deg, scale: 1.0 / self.scale }
    }
}
