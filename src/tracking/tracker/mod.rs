//! One responder's tracker: sorts fixes into live and late, and keeps the pose and the gaps in the trail.

mod resets;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::doors::{Doors, Passages};
use super::gap::Gap;
use super::matching::Matcher;
use super::reset::ResetWatch;
use super::sequel::Sequel;
use super::smoothing::Sample;
use super::tracklet::{Believed, Log, Tracklet};
use super::{Counts, Fix, Heading, HeadingOf, Join, Pose, Step, StretchId, TrailEvent};
use crate::floorplan::Walls;
use crate::geometry::Vec3;

/// After this long without a fix, the trail is settled up to the last one.
const SILENCE_S: f64 = 3.0;
/// Someone who stops may turn on the spot, so their direction of travel soon stops being their heading.
const TRAVEL_HEADING_S: f64 = 2.0;
/// Gaps that are kept open for a backlog to fill. Past this the oldest stays a gap.
const MOST_GAPS: usize = 8;
/// Live stretches are numbered this far apart, which leaves numbers in between for a backlog that is broken.
const STRETCH_STRIDE: StretchId = 64;
/// A tracker's first fixes agree if they are within a few strides.
const START_M: f64 = 4.0;
/// Lets a device's clock run this much slower than ours without its fixes looking ever older.
const CLOCK_SLACK: f64 = 0.05;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tracker {
    live: Option<Tracklet>,
    gaps: Vec<Gap>,
    /// Stretches that are over, but that a backlog may still have to meet.
    ended: Vec<StretchId>,
    /// The number of the fix that is the entry: zero, unless the device's first fixes were no place at all.
    entry_seq: u64,
    /// Added to the device's numbers, so that they keep rising through its restarts.
    seq_shift: u64,
    restarted: bool,
    /// How many fixes had been rejected when the trail was last extended. Those since then were not lost.
    rejected_before: u64,
    /// The least that our clock has been ahead of the device's: the offset plus the quickest delivery.
    clock_offset_s: Option<f64>,
    heard_s: f64,
    travel: Option<(Heading, f64)>,
    pose: Option<Pose>,
    matcher: Option<Box<Matcher>>,
    /// Where its first few fixes put the wearer.
    first: Option<Vec3>,
    doors: Doors,
    reset: ResetWatch,
    sequel: Sequel,
    /// The incident has the wearer outside, where a tracker may well be set afresh.
    is_outside: bool,
    log: Log,
    wanted: Vec<Range<u64>>,
}

impl Tracker {
    pub fn pose(&self) -> Option<Pose> {
        self.pose
    }

    pub fn counts(&self) -> Counts {
        self.log.counts
    }

    pub fn passages(&self) -> Passages {
        Passages { is_lost: self.reset.is_lost(), ..self.doors.passages }
    }

    /// The declared and mapped exits.
    pub fn set_exits(&mut self, exits: Arc<[Vec3]>) {
        self.doors.set_places(exits);
    }

    /// `is_marked` says that the commander has them outside, and not merely their position at an exit.
    pub fn set_outside(&mut self, is_outside: bool, is_marked: bool) {
        self.is_outside = is_outside;
        self.doors.set_marked(is_marked);
        if is_marked {
            self.reset.trust();
        }
    }

    /// Its position had been lost here, before it was heard from.
    pub fn suspect_reset(&mut self, lost_at: Vec3) {
        self.reset.suspect(lost_at);
    }

    /// Counts a fix that could not be read at all.
    pub fn count_garbled(&mut self) {
        self.log.counts.rejected += 1;
    }

    pub fn take_events(&mut self) -> Vec<TrailEvent> {
        // A backlog is from a time whose drift is not known.
        for event in &mut self.log.events {
            if let TrailEvent::Step(Step { join: Join::Entry, position, .. }) = *event {
                self.doors.correct_start(position);
            }
            if let (TrailEvent::Step(step), Some(matcher), Some(live)) = (event, &self.matcher, &self.live)
                && step.stretch == live.stretch.id
            {
                (step.position, step.error) = matcher.correct(step.position, step.error);
            }
        }
        std::mem::take(&mut self.log.events)
    }

    /// The plan's walls, by which drift is corrected from now on.
    pub fn set_walls(&mut self, walls: Walls) {
        match &mut self.matcher {
            _ if walls.is_empty() => self.matcher = None,
            Some(matcher) => matcher.set_walls(walls),
            None => self.matcher = Some(Box::new(Matcher::new(walls))),
        }
    }

    /// Whether the trail is broken somewhere that a backlog could mend.
    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// Sequence numbers worth asking the device for again.
    pub fn take_wanted(&mut self) -> Vec<Range<u64>> {
        std::mem::take(&mut self.wanted)
    }

    /// The device is back on a new connection. If it `restarted`, its numbering and clock begin anew.
    pub fn reconnect(&mut self, restarted: bool) {
        self.clock_offset_s = None;
        if restarted {
            self.live.iter_mut().for_each(|live| live.discard_suspects(&mut self.log));
            (self.restarted, self.entry_seq) = (self.live.is_some(), 0);
            while !self.gaps.is_empty() {
                self.close_gap(0);
            }
        }
        for hole in self.gaps.iter().map(|gap| gap.hole.clone()).collect::<Vec<_>>() {
            self.want(hole);
        }
    }

    /// Takes a fix, live or late. Returns the pose, if that has moved on.
    pub fn accept(&mut self, fix: Fix, now_s: f64) -> Option<Pose> {
        let (was_awaiting, taken) = (self.awaits_backlog(), self.take(fix, now_s));
        if fix.seq < 1 << 53
            && fix.position.is_plausible()
            && fix.t_s.is_finite()
            && let Some(pose) = self.undo_reset(fix)
        {
            return Some(pose);
        }
        let pose = taken.or(self.pose.filter(|_| was_awaiting)).filter(|_| !self.awaits_backlog())?;
        // A tracker's first fix or two may be start-up garbage, and no place to have started from.
        match &self.live {
            Some(live) if live.stretch.is_unproven() => {
                self.first = self.first.filter(|first| first.distance(pose.position) < START_M).or(Some(pose.position))
            }
            _ => {
                self.doors.set_start(self.first.unwrap_or(pose.position));
                self.doors.follow(&pose);
            }
        }
        Some(pose)
    }

    fn take(&mut self, mut fix: Fix, now_s: f64) -> Option<Pose> {
        fix.heading = fix.heading.filter(|heading| heading.deg.is_finite());
        fix.accuracy_m = fix.accuracy_m.filter(|metres| (0.0..1e4).contains(metres));
        if fix.seq >= 1 << 53 {
            self.log.counts.rejected += 1;
            return None;
        }
        if !fix.position.is_plausible() || !(-1e13..1e13).contains(&fix.t_s) {
            self.reject(fix.seq);
            return None;
        }
        if self.has_reset(&fix) {
            self.log.counts.rejected += 1;
            return None;
        }
        let Some(live) = &mut self.live else {
            self.begin(fix);
            return self.update_pose(fix, now_s);
        };
        let newest = live.stretch.newest();
        if std::mem::take(&mut self.restarted) {
            // Nobody knows how long it was off, so treat that as a gap, with room in it for the fixes before this.
            let missed_s = (2.0 * fix.seq as f64 * live.motion.interval_s).min(3000.0);
            self.seq_shift = newest.seq + 1;
            live.time_shift_s = newest.t_s + 2.0 * SILENCE_S + missed_s - fix.t_s;
        }
        let sample = sample(fix, self.seq_shift);
        if sample.seq <= newest.seq {
            self.accept_late(sample, fix.accuracy_m);
            return None;
        }
        let time_shift_s = live.time_shift_s;
        let believed = live.admit(sample, fix.accuracy_m, &mut self.log);
        if believed.is_empty() {
            return None;
        }
        if live.time_shift_s != time_shift_s {
            self.clock_offset_s = None;
        }
        believed.into_iter().for_each(|believed| self.extend(believed));
        self.update_pose(fix, now_s)
    }

    /// When the device will count as silent, unless it is heard from.
    pub fn silent_from_s(&self) -> f64 {
        self.heard_s + SILENCE_S
    }

    /// Settles the end of the trail once the device has fallen silent.
    pub fn tick(&mut self, now_s: f64) {
        if now_s > self.silent_from_s()
            && self
                .live
                .as_ref()
                .is_some_and(|live| !live.stretch.is_unproven() || live.stretch.newest().position != Vec3::ZERO)
        {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if let Some(live) = &mut self.live {
            live.flush(&mut self.log);
        }
    }

    fn want(&mut self, hole: Range<u64>) {
        if hole.end > hole.start.max(self.seq_shift) {
            self.wanted.push(hole.start.saturating_sub(self.seq_shift)..hole.end - self.seq_shift);
        }
    }

    /// Counts a fix that is no place or no time, and stops waiting for its number.
    fn reject(&mut self, seq: u64) {
        self.log.counts.rejected += 1;
        self.entry_seq += u64::from(self.live.is_none() && seq == self.entry_seq);
        let seq = seq + self.seq_shift;
        if let Some(index) = self.gaps.iter().position(|gap| gap.hole.contains(&seq)) {
            self.gaps[index].hear(seq);
            self.close_if_filled(index);
        }
    }

    fn begin(&mut self, fix: Fix) {
        let (first, is_entry) = (sample(fix, 0), fix.seq <= self.entry_seq);
        let join = if is_entry { Join::Entry } else { Join::Break };
        self.live = Some(Tracklet::new(STRETCH_STRIDE, join, first, fix.accuracy_m));
        self.log.counts.accepted += 1;
        if !is_entry {
            self.gaps.push(Gap::new(self.entry_seq, None, STRETCH_STRIDE, first));
            self.want(self.entry_seq..fix.seq);
        }
    }

    /// Adds a believed fix to the live end of the trail.
    fn extend(&mut self, believed: Believed) {
        let Some(live) = &mut self.live else { return };
        let (newest, sample, next) = (live.stretch.newest(), believed.0, live.stretch.id.wrapping_add(STRETCH_STRIDE));
        let (hole, has_moved) = (newest.seq + 1..sample.seq, !live.motion.is_same_place(newest, sample));
        let rejected =
            self.log.counts.rejected - std::mem::replace(&mut self.rejected_before, self.log.counts.rejected);
        let earlier = live.extend(believed, hole.end - hole.start > rejected, next, &mut self.log);
        let interval_s = live.motion.interval_s;
        if let Some(index) = self.gaps.iter_mut().position(|gap| gap.tires(interval_s)) {
            self.bridge(index);
        }
        if has_moved || earlier.is_some() {
            self.want(hole.clone());
        }
        if earlier.is_some() {
            self.gaps.push(Gap::new(hole.start, earlier, next, sample));
            if hole.is_empty() {
                self.close_gap(self.gaps.len() - 1);
            } else if self.gaps.len() > MOST_GAPS {
                self.close_gap(0);
            }
        }
    }

    /// An overtaken fix or part of a backlog: it may fill in the trail, but never moves the pose.
    fn accept_late(&mut self, sample: Sample, accuracy_m: Option<f64>) {
        if let Some(index) = self.gaps.iter().position(|gap| gap.hole.contains(&sample.seq)) {
            self.ended.extend(self.gaps[index].fill(sample, accuracy_m, &mut self.log));
            self.close_if_filled(index);
        } else if let Some(live) = &mut self.live {
            self.log.counts.accepted += u64::from(live.stretch.insert(live.retimed(sample), &live.motion));
        }
    }

    fn close_if_filled(&mut self, index: usize) {
        if self.gaps[index].hole.is_empty() {
            self.bridge(index);
        }
    }

    fn bridge(&mut self, index: usize) {
        let pace_mps = self.live.as_ref().and_then(|live| live.motion.pace_mps);
        self.gaps[index].bridge(pace_mps.unwrap_or(0.0), &mut self.log);
        self.close_gap(index);
    }

    fn close_gap(&mut self, index: usize) {
        self.ended.extend(self.gaps.remove(index).close(&mut self.log));
        let is_done_with = |id: &mut StretchId| self.gaps.iter().all(|gap| gap.later != *id);
        self.log.events.extend(self.ended.extract_if(.., is_done_with).map(TrailEvent::Close));
    }

    fn update_pose(&mut self, fix: Fix, now_s: f64) -> Option<Pose> {
        let Tracklet { stretch: live, motion, .. } = self.live.as_ref()?;
        let t_s = live.newest().t_s;
        let allowed_s =
            self.clock_offset_s.map_or(f64::INFINITY, |offset| offset + CLOCK_SLACK * (now_s - self.heard_s));
        let at_s = t_s + *self.clock_offset_s.insert(allowed_s.min(now_s - t_s));
        self.heard_s = now_s;

        let velocity = live.velocity_now(motion);
        if let Some(course) = live.course_now(motion) {
            self.travel = Some((Heading { deg: course.heading_deg(), of: HeadingOf::Travel }, t_s));
        }
        let travel = self.travel.filter(|(_, seen_s)| t_s - seen_s <= TRAVEL_HEADING_S).map(|(heading, _)| heading);
        let (position, error) = live.position_now(motion);
        let (interval_s, speed_mps) = (motion.interval_s, velocity.length());
        self.pose = Some(Pose {
            seq: fix.seq,
            at_s,
            interval_s,
            position,
            error,
            heading: fix.heading.or(travel),
            speed_mps,
            stretch: live.pose_number(),
        });
        if let Some((matcher, pose)) = self.matcher.as_mut().zip(self.pose.as_mut()) {
            matcher.follow(*pose);
            (pose.position, pose.error) = matcher.correct(position, error);
        }
        self.pose
    }
}

fn sample(fix: Fix, seq_shift: u64) -> Sample {
    Sample { seq: fix.seq + seq_shift, t_s: fix.t_s, position: fix.position, fell: false }
}
