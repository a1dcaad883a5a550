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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearings_wrap_and_are_positive_to_the_right() {
        assert_eq!([190.0, -190.0, 720.0, 180.0].map(signed_deg), [-170.0, 170.0, 0.0, -180.0]);
        assert_eq!(
            [0.0, 350.0, 180.0].map(|heading| bearing_deg(heading, Vec3::new(1.0, 0.0, 0.0))),
            [90.0, 100.0, -90.0]
        );
    }

    #[test]
    fn minecraft_has_y_up_and_z_south() {
        let (theirs, ours) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(1.0, -3.0, 2.0));
        assert_eq!((Axes::Minecraft.inward(theirs), Axes::Minecraft.outward(ours)), (ours, theirs));
    }
}
