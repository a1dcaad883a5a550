//! Fixes that never came, and the backlog that fills them in.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::smoothing::Sample;
use super::tracklet::{Log, Tracklet};
use super::{Join, StretchId, TrailEvent};

/// A device that has sent this many seconds of live fixes, and no backlog, is not going to.
const PATIENCE_S: f64 = 10.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    /// The numbers still to come.
    pub hole: Range<u64>,
    /// `None` if contact began late and the entry is still to come.
    earlier: Option<Tracklet>,
    /// The stretch after the gap.
    pub later: StretchId,
    later_first: Sample,
    waited_s: f64,
}

impl Gap {
    pub fn new(from_seq: u64, earlier: Option<Tracklet>, later: StretchId, later_first: Sample) -> Self {
        Self { hole: from_seq..later_first.seq, earlier, later, later_first, waited_s: 0.0 }
    }

    /// Counts a live fix against it. Says whether it is short enough to guess across, and the time has come to.
    pub fn tires(&mut self, interval_s: f64) -> bool {
        self.waited_s += interval_s;
        let is_short = |earlier: &Tracklet| !earlier.motion.is_gap(earlier.stretch.newest(), self.later_first);
        self.waited_s > PATIENCE_S && self.earlier.as_ref().is_some_and(is_short)
    }

    /// Notes that a number has come, even if its fix had no valid position.
    pub fn hear(&mut self, seq: u64) {
        if seq == self.hole.start {
            self.hole.start += 1;
        }
    }

    /// Takes a fix from inside the hole. Returns the stretches that have ended, if the backlog itself is broken.
    pub fn fill(&mut self, sample: Sample, accuracy_m: Option<f64>, log: &mut Log) -> Vec<StretchId> {
        let is_next = sample.seq == self.hole.start;
        self.hear(sample.seq);
        let Some(earlier) = &mut self.earlier else {
            if is_next {
                self.earlier = Some(Tracklet::new(0, Join::Entry, sample, accuracy_m));
                log.counts.accepted += 1;
            }
            return Vec::new();
        };
        // A fix from the far end, overtaken on its way, says nothing until the ones before it have come.
        if !is_next && earlier.motion.is_worth_awaiting(earlier.stretch.newest(), earlier.retimed(sample)) {
            return Vec::new();
        }
        let mut ended = Vec::new();
        for believed in earlier.admit(sample, accuracy_m, log) {
            let next = earlier.stretch.id + 1;
            if next == self.later {
                break;
            }
            self.hole.start = self.hole.start.max(believed.0.seq + 1);
            ended.extend(earlier.extend(believed, false, next, log).map(|tracklet| tracklet.stretch.id));
        }
        ended
    }

    /// Joins all that will come of a backlog to the stretch after it, if someone going at `pace_mps` walked on into that.
    pub fn bridge(&mut self, pace_mps: f64, log: &mut Log) {
        let Some(earlier) = &mut self.earlier else { return };
        earlier.acquit_mistimed(log);
        earlier.flush(log);
        let (end, motion) = (earlier.stretch.newest(), &earlier.motion);
        let t_s = self.later_first.t_s + motion.clock_jump_s(end, self.later_first);
        let start = Sample { t_s, ..self.later_first };
        if motion.leads_to(end, start, pace_mps) && !motion.is_gap(end, start) {
            log.events.push(TrailEvent::Meet { stretch: earlier.stretch.id, later: self.later });
        }
    }

    /// Stops waiting. Returns the stretch before the gap, which has now ended.
    pub fn close(self, log: &mut Log) -> Option<StretchId> {
        let mut earlier = self.earlier?;
        earlier.discard_suspects(log);
        earlier.flush(log);
        Some(earlier.stretch.id)
    }
}
