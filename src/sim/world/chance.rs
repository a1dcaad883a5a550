//! Distributions that `fastrand` lacks.

use std::ops::Range;

use fastrand::Rng;

pub(super) trait Chance {
    fn between(&mut self, range: Range<f64>) -> f64;

    /// Normal, with mean 0 and standard deviation 1.
    fn normal(&mut self) -> f64;
}

impl Chance for Rng {
    fn between(&mut self, range: Range<f64>) -> f64 {
        range.start + self.f64() * (range.end - range.start)
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.f64()).ln()).sqrt() * (std::f64::consts::TAU * self.f64()).cos()
    }
}

/// A quantity that strays and returns (an Ornstein-Uhlenbeck process), with standard deviation 1 at every moment.
#[derive(Clone, Debug)]
pub(super) struct Wander {
    value: f64,
    memory_s: f64,
}

impl Wander {
    pub fn new(memory_s: f64, rng: &mut Rng) -> Self {
        Self { value: rng.normal(), memory_s }
    }

    /// The value `dt_s` later. The update is exact, so the statistics do not depend on the rate of asking.
    pub fn advance(&mut self, dt_s: f64, rng: &mut Rng) -> f64 {
        let kept = (-dt_s / self.memory_s).exp();
        self.value = kept * self.value + (1.0 - kept * kept).sqrt() * rng.normal();
        self.value
    }
}
