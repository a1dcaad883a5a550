//! The errors of four kinds of position tracker.

use fastrand::Rng;
use hoseline::internals::{Fix, Vec3};

/// Fixes a second, as in the Minecraft recordings.
pub const RATE_HZ: f64 = 4.0;

/// A kind of tracker. Its errors are standard deviations for each axis.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    /// As `hoseline simulate` calls it.
    pub name: &'static str,
    /// New on every fix.
    white_m: f64,
    /// Changes over `wander_s`.
    wander_m: f64,
    wander_s: f64,
    /// Wanders if anything does. Otherwise it is new on every fix, and only upward.
    vertical_m: f64,
}

/// A game, ultra-wideband ranging, the noise that the paper's mod adds, and dead reckoning.
pub const SENSORS: [Sensor; 4] = [
    Sensor { name: "exact", white_m: 0.0, wander_m: 0.0, wander_s: 1.0, vertical_m: 0.0 },
    Sensor { name: "uwb", white_m: 0.05, wander_m: 0.15, wander_s: 3.0, vertical_m: 0.2 },
    Sensor { name: "jitter", white_m: 0.8, wander_m: 0.0, wander_s: 1.0, vertical_m: 0.8 },
    Sensor { name: "drift", white_m: 0.05, wander_m: 0.5, wander_s: 60.0, vertical_m: 0.3 },
];

impl Sensor {
    /// The fix for each of these true positions, which follow each other at [`RATE_HZ`].
    pub fn measure(self, truth: &[Vec3], rng: &mut Rng) -> Vec<Fix> {
        let kept = (-1.0 / (RATE_HZ * self.wander_s)).exp();
        let accuracy_m = Some(self.white_m.hypot(self.wander_m).max(0.01));
        let mut wander = [(); 3].map(|()| normal(rng));
        let fix = |(seq, &at): (u64, &Vec3)| {
            wander = wander.map(|value| kept * value + (1.0 - kept * kept).sqrt() * normal(rng));
            let [x, y] = [0, 1].map(|axis| self.white_m * normal(rng) + self.wander_m * wander[axis]);
            let z = self.vertical_m * if self.wander_m > 0.0 { wander[2] } else { normal(rng).abs() };
            Fix { seq, t_s: seq as f64 / RATE_HZ, position: at + Vec3::new(x, y, z), heading: None, accuracy_m }
        };
        (0..).zip(truth).map(fix).collect()
    }
}

fn normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.f64()).ln()).sqrt();
    radius * (std::f64::consts::TAU * rng.f64()).sin()
}
