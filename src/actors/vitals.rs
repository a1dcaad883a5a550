//! How the server itself is doing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Timers that run this late, or packets that wait this long, mean that the main thread has more work than it can do.
const OVERLOADED: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub struct Figure(AtomicU64);

impl Figure {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Debug, Default)]
pub struct Vitals {
    pub fixes: Figure,
    pub fixes_shed: Figure,
    pub cues: Figure,
    pub refused: Figure,
    pub restarts: Figure,
    pub lag_us: Figure,
    /// When the planner last finished a round, in milliseconds into the incident.
    pub planned_ms: Figure,
}

impl Vitals {
    /// Smooths, so that one hiccup is no overload.
    pub fn note_lag(&self, lag: Duration) {
        self.lag_us.set((3 * self.lag_us.get() + lag.min(3 * OVERLOADED).as_micros() as u64) / 4);
    }

    pub fn is_overloaded(&self) -> bool {
        self.lag_us.get() > OVERLOADED.as_micros() as u64
    }
}
