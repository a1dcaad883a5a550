//! Points, headings and polylines in the one frame used inside: metres, x east, y north, z up.

mod frame;
mod polyline;
mod shape;
mod vec3;

pub use frame::{Axes, bearing_deg, signed_deg};
pub use polyline::{Polyline, length_m, simplify};
pub use shape::Shape;
pub use vec3::Vec3;

/// To this many decimals, for showing. Never a negative zero.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}
