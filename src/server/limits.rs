//! Keeps one device from taking more than its share.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

/// Connections that may be waiting to say hello. It is above the number that come back together after a restart.
const MOST_STRANGERS: usize = 5_000;

/// A rate, with room for a burst.
pub struct Allowance {
    each: Duration,
    burst: Duration,
    /// When all that has been spent will have been earned.
    earned: Instant,
}

impl Allowance {
    pub fn new(per_s: u32, burst: Duration) -> Self {
        Self { each: Duration::from_secs(1) / per_s, burst, earned: Instant::now() }
    }

    /// Spends some, and returns how long it will be until the rest is within the burst again.
    pub fn spend(&mut self, count: u32) -> Duration {
        let now = Instant::now();
        self.earned = self.earned.max(now) + self.each * count;
        (self.earned - now).saturating_sub(self.burst)
    }
}

/// The connections that have not yet shown a join code. When there are too many the oldest is let go, so those who
/// never show one cannot keep out a device that does.
#[derive(Default)]
pub struct Strangers(Mutex<(u64, BTreeMap<u64, oneshot::Sender<()>>)>);

impl Strangers {
    /// `None` if they were let go before the greeting was done.
    pub async fn host<T>(&self, greeting: impl Future<Output = T>) -> Option<T> {
        let (lock, (stay, let_go)) = (|| self.0.lock(), oneshot::channel());
        let ticket = {
            let (count, waiting) = &mut *lock();
            *count += 1;
            waiting.insert(*count, stay);
            if waiting.len() > MOST_STRANGERS {
                waiting.pop_first();
            }
            *count
        };
        let result = tokio::select! { result = greeting => Some(result), _ = let_go => None };
        lock().1.remove(&ticket);
        result
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn the_oldest_stranger_makes_room_for_a_newcomer() {
        let strangers = Strangers::default();
        let mut silent: Vec<_> =
            (0..MOST_STRANGERS).map(|_| Box::pin(strangers.host(std::future::pending::<()>()))).collect();
        assert!(silent.iter_mut().all(|waiting| waiting.now_or_never().is_none()));
        assert_eq!(strangers.host(async { "hello" }).now_or_never(), Some(Some("hello")));
        assert_eq!(
            silent[..2].iter_mut().map(|waiting| waiting.now_or_never()).collect::<Vec<_>>(),
            [Some(None), None]
        );
    }
}
