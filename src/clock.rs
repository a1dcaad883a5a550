//! The only place that reads the time. Decisions are handed it as seconds.

use std::time::{Duration, Instant};

/// Seconds into an incident. A simulated drill's clock may run faster than life.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    start: Instant,
    start_s: f64,
    speed: f64,
}

impl Clock {
    pub fn start(speed: f64) -> Self {
        Self::resume(0.0, speed)
    }

    /// A clock that reads `start_s` now.
    pub fn resume(start_s: f64, speed: f64) -> Self {
        Self { start: Instant::now(), start_s, speed }
    }

    pub fn now_s(self) -> f64 {
        self.start_s + self.start.elapsed().as_secs_f64() * self.speed
    }

    pub fn speed(self) -> f64 {
        self.speed
    }

    /// How long this many of the clock's seconds really take.
    pub fn real(self, seconds: f64) -> Duration {
        Duration::from_secs_f64((seconds / self.speed).clamp(0.0, 1e9))
    }

    pub async fn sleep_until(self, at_s: f64) {
        tokio::time::sleep(self.real(at_s - self.now_s())).await;
    }
}

/// The date and time, which unlike a [`Clock`] can jump.
pub fn calendar() -> jiff::Timestamp {
    jiff::Timestamp::now()
}
