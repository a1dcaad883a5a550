//! Curves a building, so that it has no main directions. People walk it as it was drawn, and only what the server is told
//! is bent.

use crate::geometry::Vec3;

/// The x axis becomes an arc of this radius in metres. Every small shape is kept, so doors stay square to their walls.
#[derive(Clone, Copy, Debug)]
pub struct Bend(pub Option<f64>);

impl Bend {
    pub fn place(self, drawn: Vec3) -> Vec3 {
        let Some(radius_m) = self.0 else { return drawn };
        let (out_m, (sin, cos)) = (radius_m * (-drawn.y / radius_m).exp(), (drawn.x / radius_m).sin_cos());
        Vec3::new(out_m * sin, radius_m - out_m * cos, drawn.z)
    }

    pub fn heading_deg(self, drawn: Vec3, heading_deg: f64) -> f64 {
        heading_deg - self.0.map_or(0.0, |radius_m| (drawn.x / radius_m).to_degrees())
    }

    #[cfg(test)]
    pub fn as_drawn(self, place: Vec3) -> Vec3 {
        let Some(radius_m) = self.0 else { return place };
        let (east_m, south_m) = (place.x, radius_m - place.y);
        Vec3::new(radius_m * east_m.atan2(south_m), -radius_m * (east_m.hypot(south_m) / radius_m).ln(), place.z)
    }
}

#[test]
fn a_bent_walk_goes_the_way_that_its_bent_heading_points() {
    let (bend, from) = (Bend(Some(40.0)), Vec3::new(30.0, 6.0, 3.0));
    let step = bend.place(from + Vec3::along(70.0) * 0.001) - bend.place(from);
    assert!((step.heading_deg() - 27.03).abs() < 0.01 && (bend.heading_deg(from, 70.0) - 27.03).abs() < 0.01);
    assert!(bend.as_drawn(bend.place(from)).distance(from) < 1e-9);
}
