//! The only place that reads the time. Decisions are handed it as seconds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// The calendar may be nudged by less than this without anything having slept.
const LEAST_SLEEP_S: f64 = 1.0;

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

    /// How long this many of the clock's seconds really take.
    pub fn real(self, seconds: f64) -> Duration {
        Duration::from_secs_f64((seconds / self.speed).clamp(0.0, 1e9))
    }

    pub async fn sleep_until(self, at_s: f64) {
        tokio::time::sleep(self.real(at_s - self.now_s())).await;
    }
}

/// A [`Clock`] that counts the time for which the machine sleeps, which only the calendar shows.
#[derive(Debug)]
pub struct WatchedClock {
    awake: Clock,
    slept_ms: AtomicU64,
    /// Both clocks at the last look.
    seen: Mutex<(Instant, jiff::Timestamp)>,
}

impl WatchedClock {
    pub fn resume(start_s: f64, speed: f64) -> Self {
        Self {
            awake: Clock::resume(start_s, speed),
            slept_ms: 0.into(),
            seen: Mutex::new((Instant::now(), calendar())),
        }
    }

    pub fn get(&self) -> Clock {
        Clock { start_s: self.awake.start_s + self.slept_ms.load(Relaxed) as f64 / 1e3, ..self.awake }
    }

    pub fn now_s(&self) -> f64 {
        self.get().now_s()
    }

    /// To be called several times a second. A calendar that goes back is not believed.
    pub fn compare_with(&self, date: jiff::Timestamp) {
        let now = Instant::now();
        let (then, then_date) = std::mem::replace(&mut *self.seen.lock(), (now, date));
        let slept_s = date.duration_since(then_date).as_secs_f64() - (now - then).as_secs_f64();
        if slept_s >= LEAST_SLEEP_S {
            self.slept_ms.fetch_add((slept_s * 1e3) as u64, Relaxed);
        }
    }
}

/// The date and time, which unlike a [`Clock`] can jump.
pub fn calendar() -> jiff::Timestamp {
    jiff::Timestamp::now()
}
