//! Follows fixes that come in order, live or from a backlog: believes, doubts or rejects each one.

use serde::{Deserialize, Serialize};

use super::gate::MotionModel;
use super::smoothing::Sample;
use super::stretch::Stretch;
use super::{Counts, Join, StretchId, TrailEvent};
use crate::geometry::Vec3;

/// An unexpected position is believed once this many fixes agree on it, over at least this long.
const CONFIRMING_FIXES: usize = 3;
const CONFIRMING_S: f64 = 0.45;
/// This many agreeing fixes are enough, however little time they span.
const MOST_SUSPECTS: usize = 64;

/// A tracker's output: its counts of fixes, and the trail events not yet taken.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log {
    pub counts: Counts,
    pub events: Vec<TrailEvent>,
}

/// A believed fix, and whether its wearer could have come to it from the one before.
pub type Believed = (Sample, bool);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracklet {
    pub motion: MotionModel,
    pub stretch: Stretch,
    /// Added to the device's times, so that they keep rising through its restarts and clock jumps.
    pub time_shift_s: f64,
    /// Fixes that do not follow from the stretch, but do follow from one another.
    suspects: Vec<Sample>,
}

impl Tracklet {
    pub fn new(id: StretchId, join: Join, first: Sample, accuracy_m: Option<f64>) -> Self {
        let mut motion = MotionModel::default();
        motion.noise.state(accuracy_m);
        Self { motion, stretch: Stretch::new(id, join, first), time_shift_s: 0.0, suspects: Vec::new() }
    }

    pub fn retimed(&self, sample: Sample) -> Sample {
        Sample { t_s: sample.t_s + self.time_shift_s, ..sample }
    }

    /// Weighs a fix, still on the device's clock. Returns the fixes that are believed because of it.
    pub fn admit(&mut self, sample: Sample, accuracy_m: Option<f64>, log: &mut Log) -> Vec<Believed> {
        let (newest, sample, motion) = (self.stretch.newest(), self.retimed(sample), &self.motion);
        if sample.position == Vec3::ZERO && !motion.is_reachable(newest, sample, motion.interval_s, motion.pace_mps) {
            log.counts.rejected += 1;
            return Vec::new();
        }
        let vaguer = motion.if_much_vaguer(accuracy_m);
        // Given time, any place is within walking reach. That must not make a fall or a small jump count as a walk.
        let sides_with_suspects = self.suspects.last().is_some_and(|suspect| {
            2.0 * suspect.position.distance(sample.position) < newest.position.distance(sample.position)
        });
        let believed = if vaguer.is_none() && !sides_with_suspects && motion.follows(newest, sample) {
            self.discard_suspects(log);
            vec![(sample, true)]
        } else {
            let motion = vaguer.unwrap_or_else(|| motion.clone());
            if !self.is_confirmed_by(sample, &motion, log) {
                return Vec::new();
            }
            self.motion = motion;
            self.believe_suspects()
        };
        self.motion.noise.state(accuracy_m);
        believed
    }

    /// Holds a surprising fix, and says whether enough of them now agree.
    fn is_confirmed_by(&mut self, sample: Sample, motion: &MotionModel, log: &mut Log) -> bool {
        if let Some(&last) = self.suspects.last() {
            if last.seq.checked_sub(sample.seq).is_some_and(|behind| behind < MOST_SUSPECTS as u64) {
                return false;
            }
            let agrees =
                MotionModel::is_timely(last, sample) && motion.is_reachable(last, sample, sample.t_s - last.t_s, None);
            if !agrees && !motion.is_falling(last, sample) {
                self.discard_suspects(log);
            }
        }
        self.suspects.push(sample);
        let (held, lasted_s) = (self.suspects.len(), sample.t_s - self.suspects[0].t_s);
        held >= CONFIRMING_FIXES && (lasted_s >= CONFIRMING_S || held > MOST_SUSPECTS)
    }

    fn believe_suspects(&mut self) -> Vec<Believed> {
        let (newest, mut run) = (self.stretch.newest(), std::mem::take(&mut self.suspects));
        let shift_s = self.motion.clock_jump_s(newest, run[0]);
        self.time_shift_s += shift_s;
        run.iter_mut().for_each(|sample| sample.t_s += shift_s);
        // Someone who broke into a run got here at the speed they are still going; someone teleported did not.
        let (first, last) = (run[0], run[run.len() - 1]);
        let speed_mps = first.position.distance(last.position) / (last.t_s - first.t_s);
        let is_continuous = self.motion.leads_to(newest, first, speed_mps);
        run.into_iter().enumerate().map(|(index, sample)| (sample, is_continuous || index > 0)).collect()
    }

    /// No more fixes will come to confirm the suspects, so those with nothing wrong but their time are believed.
    pub fn acquit_mistimed(&mut self, log: &mut Log) {
        for suspect in std::mem::take(&mut self.suspects) {
            let newest = self.stretch.newest();
            let retimed = Sample { t_s: suspect.t_s + self.motion.clock_jump_s(newest, suspect), ..suspect };
            if self.motion.follows(newest, retimed) && !self.motion.is_gap(newest, retimed) {
                log.counts.accepted += 1;
                self.stretch.push(retimed, &mut self.motion);
            } else {
                log.counts.rejected += 1;
            }
        }
    }

    pub fn discard_suspects(&mut self, log: &mut Log) {
        log.counts.rejected += self.suspects.len() as u64;
        self.suspects.clear();
    }

    /// Adds a believed fix. If the trail breaks before it, goes on as the stretch `next` and returns the part that
    /// has ended. `awaits` says that fixes before it were lost on the way, and may yet come.
    pub fn extend(
        &mut self,
        (sample, is_continuous): Believed,
        awaits: bool,
        next: StretchId,
        log: &mut Log,
    ) -> Option<Self> {
        let newest = self.stretch.newest();
        log.counts.accepted += 1;
        let is_gap = if awaits { MotionModel::is_worth_awaiting } else { MotionModel::is_gap };
        if is_continuous && !is_gap(&self.motion, newest, sample) {
            self.stretch.push(sample, &mut self.motion);
            self.stretch.settle(&self.motion, &mut log.events);
            return None;
        }
        if !is_continuous && self.stretch.is_unproven() {
            // The noise estimate came from start-up garbage, so it is discarded too.
            log.counts.rejected += 1;
            let fresh = Self::new(self.stretch.id, Join::Entry, sample, self.motion.noise.stated_m());
            *self = Self { time_shift_s: self.time_shift_s, ..fresh };
            return None;
        }
        *(if is_continuous { &mut log.counts.gaps } else { &mut log.counts.jumps }) += 1;
        self.flush(log);
        // A few lost fixes may have gone round the end of a wall. They are guessed across only if they never come.
        let is_awaited = is_continuous && !self.motion.is_gap(newest, sample);
        if self.motion.is_same_place(newest, sample) && !is_awaited {
            log.events.push(TrailEvent::Meet { stretch: self.stretch.id, later: next });
        }
        let later = self.stretch.followed_by(next, sample);
        let stretch = std::mem::replace(&mut self.stretch, later);
        Some(Self { stretch, ..self.clone() })
    }

    pub fn flush(&mut self, log: &mut Log) {
        self.stretch.flush(&self.motion, &mut log.events);
    }
}
