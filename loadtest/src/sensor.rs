//! The simulator's position trackers, applied to whole walks.

use fastrand::Rng;
use hoseline::internals::{self, Fix, Instrument, Vec3};

/// Fixes a second, as in the Minecraft recordings.
pub const RATE_HZ: f64 = 4.0;

/// A kind of tracker that the benchmarks run on.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    /// As `hoseline simulate` calls it.
    pub name: &'static str,
    model: internals::Sensor,
}

/// A game, ultra-wideband ranging, the noise that the paper's mod adds, and dead reckoning.
pub const SENSORS: [Sensor; 4] = [
    Sensor { name: "exact", model: internals::Sensor::Exact },
    Sensor { name: "uwb", model: internals::Sensor::Uwb },
    Sensor { name: "jitter", model: internals::Sensor::Jitter },
    Sensor { name: "drift", model: internals::Sensor::Drift },
];

impl Sensor {
    /// The fix for each of these true positions, which follow each other at [`RATE_HZ`]. None has a heading.
    pub fn measure(self, truth: &[Vec3], rng: &mut Rng) -> Vec<Fix> {
        let mut instrument = Instrument::new(self.model, 0.0, rng);
        let fix = |(seq, &at): (u64, &Vec3)| {
            let reading = instrument.read(at, 0.0, 1.0 / RATE_HZ);
            let (position, accuracy_m) = (reading.position, Some(reading.accuracy_m));
            Fix { seq, t_s: seq as f64 / RATE_HZ, position, heading: None, accuracy_m, ..Fix::default() }
        };
        (0..).zip(truth).map(fix).collect()
    }
}
