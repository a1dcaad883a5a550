//! Directions that are known only to within a right angle, as a building's walls are.

use super::Vec3;

/// An angle, to within a right angle.
pub fn squared_off_deg(deg: f64) -> f64 {
    (deg + 45.0).rem_euclid(90.0) - 45.0
}

/// The mean of some such directions, each with a weight, and how well they agree on it, from 0 to 1.
pub fn mean_grain(directions: impl Iterator<Item = (f64, f64)>) -> (f64, f64) {
    let add =
        |(sum, total): (Vec3, f64), (deg, weight): (f64, f64)| (sum + Vec3::along(4.0 * deg) * weight, total + weight);
    let (sum, total) = directions.fold((Vec3::ZERO, f64::MIN_POSITIVE), add);
    (sum.heading_deg() / 4.0, sum.length() / total)
}
