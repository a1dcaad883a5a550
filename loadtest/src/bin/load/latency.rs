//! Latency from when a fix was due, not from when it was sent, so that a stall at either end is counted in full.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

const REFRESH_S: f64 = 0.5;

/// One responder's fixes and the answers to them.
#[derive(Default)]
pub struct Ledger {
    /// By number, with when each was due.
    unanswered: VecDeque<(u64, Instant)>,
    heard: Option<Instant>,
    pub latencies_ms: Vec<f32>,
    pub lost: u64,
}

impl Ledger {
    pub fn expect(&mut self, number: u64, due: Instant) {
        self.heard.get_or_insert(due);
        self.unanswered.push_back((number, due));
    }

    /// An answer reflects every fix up to its own.
    pub fn hear(&mut self, number: u64, now: Instant) {
        // A refresh is lost once it is half an interval overdue.
        let silence_s = self.heard.map_or(0.0, |heard| (now - heard).as_secs_f64());
        self.lost += (silence_s / REFRESH_S - 0.5).max(0.0) as u64;
        self.heard = self.heard.map(|_| now);
        while let Some((_, due)) = self.unanswered.pop_front_if(|(sent, _)| *sent <= number) {
            self.latencies_ms.push((now - due).as_secs_f32() * 1e3);
        }
    }

    pub fn is_waiting(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// Whatever has had no answer by now counts as having taken this long.
    pub fn close(&mut self, now: Instant) {
        if self.is_waiting() {
            self.hear(u64::MAX, now);
        }
        self.heard = None;
    }
}

/// When one of a crowd first reports, so that between them they are spread evenly.
pub fn first_due(start: Instant, index: usize, load: crate::Load) -> Instant {
    start + Duration::from_secs_f64(index as f64 / load.responders as f64 / load.rate_hz)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_counts_against_every_fix_that_was_due_in_it() {
        let (mut ledger, start) = (Ledger::default(), Instant::now());
        let at = |ms| start + Duration::from_millis(ms);
        (0..3).for_each(|number| ledger.expect(number, at(500 * number)));
        ledger.hear(1, at(1_300));
        assert_eq!(ledger.lost, 2);
        ledger.close(at(1_500));
        assert_eq!(
            (ledger.latencies_ms.iter().map(|ms| ms.round()).collect::<Vec<_>>(), ledger.lost),
            (vec![1_300.0, 800.0, 500.0], 2)
        );
    }
}
