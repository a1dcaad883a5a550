//! Watches a tracker's fixes for a reset, as they come and again once they are in order.

use super::{SILENCE_S, Tracker, sample};
use crate::tracking::doors::Doors;
use crate::tracking::reset::{Landings, Leap};
use crate::tracking::sequel::{Sequel, Succession};
use crate::tracking::smoothing::Sample;
use crate::tracking::tracklet::Tracklet;
use crate::tracking::{Fix, Pose};

impl Tracker {
    /// Whether this live fix comes from a tracker that has gone back to its origin.
    pub(super) fn has_reset(&mut self, fix: &Fix) -> bool {
        let Some(live) = self.live.as_ref().filter(|live| !live.stretch.is_unproven()) else { return false };
        let (newest, next) = (live.stretch.newest(), live.retimed(sample(*fix, self.seq_shift)));
        if !self.restarted && next.seq <= newest.seq {
            return false;
        }
        let elapsed_s = (next.t_s - newest.t_s).max(live.motion.interval_s);
        let is_impossible =
            !self.restarted && !live.motion.is_reachable(newest, next, elapsed_s, Some(live.motion.top_pace_mps));
        let is_unseen = self.restarted || next.seq == newest.seq + 1 && elapsed_s > SILENCE_S;
        let landings = landings(live, &self.doors);
        let leap = Leap { from: newest.position, is_impossible, is_unseen, is_restart: self.restarted, landings };
        (self.reset.is_lost() || !self.is_outside) && self.reset.rejects(fix, &leap)
    }

    /// Whether it has come back at a door from far away, and the backlog that shows how has yet to come.
    pub(super) fn awaits_backlog(&self) -> bool {
        self.live
            .as_ref()
            .zip(self.sequel.after_hole())
            .is_some_and(|(live, after)| landings(live, &self.doors).include(after.position))
    }

    /// If this fix, put in order with the others, shows that the tracker has reset, goes back to the pose from before that.
    pub(super) fn undo_reset(&mut self, fix: Fix) -> Option<Pose> {
        let live = self.live.as_ref().filter(|live| !live.stretch.is_unproven() && !self.reset.is_lost());
        let Some((live, pose)) = live.zip(self.pose) else {
            self.sequel = Sequel::default();
            return None;
        };
        let (landings, motion) = (landings(live, &self.doors), &live.motion);
        // While fixes are missing, they may have been counted out by those that are wrong.
        let is_outside = self.doors.is_marked() || self.is_outside && self.sequel.after_hole().is_none();
        let judge = |a: Sample, b: Sample| {
            let elapsed_s = if b.t_s - a.t_s > SILENCE_S { 0.0 } else { motion.interval_s.max(b.t_s - a.t_s) };
            let is_reset = || {
                let is_from_inside = landings.include(b.position) && !landings.is_at_exit(a.position);
                is_from_inside && !motion.is_reachable(a, b, elapsed_s, Some(motion.top_pace_mps))
            };
            match landings.is_leap(a.position, b.position) {
                false => Succession::Step,
                true if is_reset() => Succession::Reset,
                true => Succession::Leap,
            }
        };
        let (sound, newest) = self.sequel.push(sample(fix, self.seq_shift), motion.interval_s, judge)?;
        if is_outside {
            return None;
        }
        self.reset.lose(sound.position, (newest.seq.saturating_sub(self.seq_shift), newest.position));
        let age_s = (newest.seq.saturating_sub(sound.seq) as f64 * motion.interval_s).max(SILENCE_S);
        self.pose = Some(Pose { position: sound.position, at_s: pose.at_s - age_s, speed_mps: 0.0, ..pose });
        self.pose
    }
}

fn landings<'a>(live: &Tracklet, doors: &'a Doors) -> Landings<'a> {
    Landings { scatter_m: live.motion.noise.doubtful_scatter_m(), start: doors.start(), exits: doors.places() }
}
