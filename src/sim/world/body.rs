//! Where a simulated person truly stands, and which way they face.

use crate::geometry::{Vec3, signed_deg};

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub position: Vec3,
    pub heading_deg: f64,
}

impl Body {
    /// Turns the short way towards a heading.
    pub fn turn(&mut self, towards_deg: f64, most_deg: f64) {
        let wanted_deg = signed_deg(towards_deg - self.heading_deg);
        self.heading_deg = (self.heading_deg + wanted_deg.clamp(-most_deg, most_deg)).rem_euclid(360.0);
    }
}
