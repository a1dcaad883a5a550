//! Puts a device's fixes back in order, and knows which to ask for again.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Fix;

/// A device that has sent this many seconds of live fixes, and none of a backlog, is not going to.
const PATIENCE_S: f64 = 15.0;
/// Bounds memory: ten minutes of live fixes at 30 Hz, while a long backlog comes.
const MOST_WAITING: usize = 18_000;

/// A fix that came before its turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Early {
    /// `None` was no place or no time.
    fix: Option<Fix>,
    /// The fixes that are missing before it are worth asking and waiting for.
    misses_much: bool,
    since_s: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sequence {
    /// All before this number have been passed on, or given up.
    next: u64,
    waiting: BTreeMap<u64, Early>,
    /// The newest number that has been believed out of turn. One that is later still may be garbage.
    vouched: u64,
    /// Every hole before this number has been asked for.
    asked: u64,
    wanted: Vec<Range<u64>>,
    /// A clock that runs only while live fixes come, and its reading when a backlog last made headway.
    live_s: f64,
    answered_s: f64,
}

impl Sequence {
    /// False if this number has been had or given up.
    pub fn put(&mut self, seq: u64, fix: Option<Fix>, misses_much: bool) -> bool {
        let is_new = seq >= self.next && !self.waiting.contains_key(&seq);
        if is_new {
            // One that falls in a known hole leaves two, which matter if that did.
            let later = self.waiting.range(seq..).next().filter(|&(&later, _)| later <= self.vouched);
            let misses_much = later.map_or(misses_much, |(_, later)| later.misses_much);
            self.waiting.insert(seq, Early { fix, misses_much, since_s: self.live_s });
        }
        if seq == self.next {
            self.answered_s = self.live_s;
        }
        if self.waiting.len() > 2 * MOST_WAITING {
            self.waiting.pop_last();
        }
        is_new
    }

    /// The next fix that is due.
    pub fn pop(&mut self) -> Option<Fix> {
        loop {
            let (&seq, &Early { fix, misses_much, since_s }) = self.waiting.first_key_value()?;
            let is_hopeless =
                self.live_s - since_s.max(self.answered_s) > PATIENCE_S || self.waiting.len() > MOST_WAITING;
            if seq > self.next && misses_much && !(is_hopeless && seq <= self.vouched) {
                return None;
            }
            self.waiting.remove(&seq);
            self.next = seq + 1;
            if fix.is_some() {
                return fix;
            }
        }
    }

    pub fn is_waiting(&self, seq: u64) -> bool {
        self.waiting.contains_key(&seq)
    }

    /// How many fixes the live end is ahead of those that are in order.
    pub fn lag(&self) -> u64 {
        self.vouched.saturating_sub(self.next)
    }

    /// A fix that is out of turn has been believed, `elapsed_s` after the last. The holes before it are asked for.
    pub fn vouch(&mut self, seq: u64, elapsed_s: f64) {
        (self.vouched, self.live_s) = (seq, self.live_s + elapsed_s);
        self.ask();
    }

    pub fn ask_again(&mut self) {
        (self.asked, self.answered_s) = (0, self.live_s);
        self.ask();
    }

    fn ask(&mut self) {
        let mut from = self.asked.max(self.next);
        for (&seq, early) in self.waiting.range(from..).take_while(|&(&seq, _)| seq <= self.vouched) {
            if from < seq && early.misses_much {
                self.wanted.push(from..seq);
            }
            from = seq + 1;
        }
        self.asked = from;
    }

    pub fn take_wanted(&mut self) -> Vec<Range<u64>> {
        std::mem::take(&mut self.wanted)
    }

    /// No more will come for the holes.
    pub fn give_up(&mut self) {
        self.live_s += 2.0 * PATIENCE_S;
    }
}
