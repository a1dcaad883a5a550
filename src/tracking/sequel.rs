//! Puts live and late fixes back in order, to find a reset that happened out of contact. Live, that looks like a walk
//! to the door.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::smoothing::Sample;

/// A backlog is waited for while this many seconds' worth of later fixes come in.
const PATIENCE_S: f64 = 15.0;

/// How one fix follows the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Succession {
    Step,
    Leap,
    /// A leap that nobody could make, to where a tracker lands when it resets.
    Reset,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sequel {
    /// The newest that has been put in order, and whether it was walked to.
    last: Option<(Sample, bool)>,
    waiting: BTreeMap<u64, Sample>,
    /// The last fix before a reset, unless another leap has undone it.
    before_reset: Option<Sample>,
}

impl Sequel {
    /// While it waits for a backlog to explain a leap, the fix that was leapt to.
    pub fn after_hole(&self) -> Option<Sample> {
        self.waiting.values().next().copied()
    }

    /// Once it is clear that the tracker has reset and is wrong still, returns the last sound fix and the newest.
    pub fn push(
        &mut self,
        sample: Sample,
        interval_s: f64,
        judge: impl Fn(Sample, Sample) -> Succession,
    ) -> Option<(Sample, Sample)> {
        if self.last.is_none_or(|(last, _)| sample.seq > last.seq) {
            self.waiting.insert(sample.seq, sample);
        }
        while let Some((&seq, &next)) = self.waiting.first_key_value() {
            let is_next = self.last.is_some_and(|(last, _)| last.seq + 1 == seq);
            let succession = self.last.map_or(Succession::Step, |(last, _)| judge(last, next));
            // Fixes that are missing between two places close together hide nothing, and are not asked for.
            if succession != Succession::Step {
                if !is_next && self.waiting.len() as f64 * interval_s < PATIENCE_S {
                    return None;
                }
                let is_reset = succession == Succession::Reset && is_next && self.before_reset.is_none();
                self.before_reset =
                    self.last.filter(|&(_, was_walked_to)| is_reset && was_walked_to).map(|(last, _)| last);
            }
            self.last = Some((next, succession == Succession::Step));
            self.waiting.remove(&seq);
        }
        self.before_reset.take().zip(self.last.map(|(newest, _)| newest))
    }
}
