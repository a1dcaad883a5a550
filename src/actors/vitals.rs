//! How the server itself is doing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;

use super::Commons;

/// Timers that run this late, or packets that wait this long, mean that the main thread has more work than it can do.
const OVERLOADED: Duration = Duration::from_millis(100);
/// A planner that has been silent this long is reported.
const STALLED_S: f64 = 10.0;
/// How long the commander is told of a fault that has been recovered from.
const TOLD_S: f64 = 300.0;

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
    /// The last actor to have been rebuilt, and when.
    mishap: Mutex<Option<(&'static str, f64)>>,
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

impl Commons {
    /// Does some of an actor's work. `None` if it panicked, and then the actor must rebuild its state. It keeps its
    /// address and its mailbox, so nobody else need know.
    pub(super) fn guard<T>(&self, actor: &'static str, work: impl FnOnce() -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(work)).ok();
        if result.is_none() {
            tracing::error!(actor, "an actor failed, and is being rebuilt");
            self.vitals.restarts.add(1);
            *self.vitals.mishap.lock() = Some((actor, self.clock.now_s()));
        }
        result
    }

    pub fn planner_age_s(&self) -> f64 {
        (self.clock.now_s() - self.vitals.planned_ms.get() as f64 / 1e3).max(0.0) / self.clock.speed()
    }

    /// What the commander must be told of the server.
    pub(super) fn troubles(&self) -> impl Iterator<Item = String> + use<> {
        let mishap = *self.vitals.mishap.lock();
        let mishap = mishap.filter(|(_, at_s)| self.clock.now_s() - at_s < TOLD_S);
        [
            self.journal.trouble(),
            (self.planner_age_s() > STALLED_S)
                .then(|| "ROUTES ARE NOT BEING RENEWED: suits lead along the last that they were given.".to_owned()),
            self.vitals
                .is_overloaded()
                .then(|| "The server is overloaded: it skips positions, and turns new responders away.".to_owned()),
            mishap.map(|(actor, _)| format!("The server's {actor} failed and was rebuilt. Routes may have changed.")),
        ]
        .into_iter()
        .flatten()
    }
}

/// Has an actor panic, as a fault in its decisions would.
#[cfg(test)]
pub struct Sabotage;
#[cfg(test)]
super::message!(Sabotage => ());
