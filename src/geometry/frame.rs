//! Headings, and the axes of the worlds that positions come from.

use super::Vec3;

/// An angle brought into `-180..180`.
pub fn signed_deg(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}

/// Where `direction` lies for someone facing `heading_deg`: degrees from straight ahead, right positive.
pub fn bearing_deg(heading_deg: f64, direction: Vec3) -> f64 {
    signed_deg(direction.heading_deg() - heading_deg)
}

/// The axes of a file or a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    /// Ours: x east, y north, z up.
    EastNorthUp,
    /// X east, Y up, Z south.
    Minecraft,
}

impl Axes {
    /// A point in these axes, in ours.
    pub fn inward(self, p: Vec3) -> Vec3 {
        match self {
            Self::EastNorthUp => p,
            Self::Minecraft => Vec3::new(p.x, -p.z, p.y),
        }
    }

    /// A point in our axes, in these.
    pub fn outward(self, p: Vec3) -> Vec3 {
        match self {
            Self::EastNorthUp => p,
            Self::Minecraft => Vec3::new(p.x, p.z, -p.y),
        }
    }
}
