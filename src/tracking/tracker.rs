//! One responder's tracker: sorts fixes into live, late and doubtful, and keeps the stretches they belong to.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::gate::Habits;
use super::smoothing::Sample;
use super::stretch::Stretch;
use super::{Fix, Heading, HeadingOf, Join, Pose, StretchId, TrailEvent};
use crate::geometry::Vec3;

/// A surprise is believed once this many fixes agree on it, over at least this long.
const CONFIRMING_FIXES: usize = 3;
const CONFIRMING_S: f64 = 0.45;
/// After this long without a fix, the trail is settled up to the last one.
const SILENCE_S: f64 = 3.0;
/// Someone who stops may turn on the spot, so their direction of travel soon stops being their heading.
const TRAVEL_HEADING_S: f64 = 2.0;
/// Gaps that are kept open for a backlog to fill. Past this the oldest stays a gap.
const MOST_GAPS: usize = 8;
/// Lets a device's clock run this much slower than ours without its fixes looking ever older.
const CLOCK_SLACK: f64 = 0.05;

/// What became of a device's fixes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub accepted: u64,
    /// Not numbers, out of the world, sudden zeros, or spikes that nothing confirmed.
    pub rejected: u64,
    pub jumps: u64,
    pub gaps: u64,
}

/// Fixes that never came, between a stretch and the next.
#[derive(Debug)]
struct Gap {
    /// `None` if contact began late and the entry is still to come.
    earlier: Option<Stretch>,
    later: StretchId,
    later_first: Sample,
}

#[derive(Debug, Default)]
pub struct Tracker {
    habits: Habits,
    live: Option<Stretch>,
    gaps: Vec<Gap>,
    /// Fixes that do not follow from the live stretch, but do follow from one another.
    suspects: Vec<Fix>,
    stretches: StretchId,
    /// Added to the device's numbers and times, so that both keep rising through its restarts and clock jumps.
    seq_shift: u64,
    time_shift_s: f64,
    restarted: bool,
    /// The least that our clock has been ahead of the device's: the offset plus the quickest delivery.
    clock_offset_s: Option<f64>,
    heard_s: f64,
    travel: Option<(Heading, f64)>,
    pose: Option<Pose>,
    counts: Counts,
    events: Vec<TrailEvent>,
    wanted: Vec<Range<u64>>,
}

impl Tracker {
    pub fn pose(&self) -> Option<Pose> {
        self.pose
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn take_events(&mut self) -> Vec<TrailEvent> {
        std::mem::take(&mut self.events)
    }

    /// Sequence numbers worth asking the device for again.
    pub fn take_wanted(&mut self) -> Vec<Range<u64>> {
        std::mem::take(&mut self.wanted)
    }

    /// The device is back on a new connection. If it `restarted`, its numbering and clock begin anew.
    pub fn reconnect(&mut self, restarted: bool) {
        self.clock_offset_s = None;
        if restarted {
            self.discard_suspects();
            self.restarted = self.live.is_some();
            while !self.gaps.is_empty() {
                self.close_gap(0);
            }
        }
        let holes =
            self.gaps.iter().map(|gap| gap.earlier.as_ref().map_or(0, |s| s.newest().seq + 1)..gap.later_first.seq);
        for hole in holes.collect::<Vec<_>>() {
            self.want(hole);
        }
    }

    /// Takes a fix, live or late. Returns the pose, if that has moved on.
    pub fn accept(&mut self, mut fix: Fix, now_s: f64) -> Option<Pose> {
        fix.heading = fix.heading.filter(|heading| heading.deg.is_finite());
        fix.accuracy_m = fix.accuracy_m.filter(|metres| (0.0..1e4).contains(metres));
        if !fix.position.is_plausible() || !(-1e13..1e13).contains(&fix.t_s) || fix.seq >= 1 << 53 {
            self.counts.rejected += 1;
            return None;
        }
        let Some(newest) = self.live.as_ref().map(Stretch::newest) else {
            self.begin(fix);
            return self.update_pose(fix, now_s);
        };
        if std::mem::take(&mut self.restarted) {
            // Nobody knows how long it was off, so treat that as a gap.
            self.seq_shift = newest.seq + 1;
            self.time_shift_s = newest.t_s + 2.0 * SILENCE_S - fix.t_s;
        }
        let sample = self.sample(fix);
        if sample.seq <= newest.seq {
            self.accept_late(sample);
            return None;
        }
        if fix.position == Vec3::ZERO
            && !self.habits.is_reachable(newest, sample, self.habits.interval_s, self.habits.pace_mps)
        {
            self.counts.rejected += 1;
            return None;
        }
        let much_vaguer =
            fix.accuracy_m.zip(self.habits.noise.stated_m()).is_some_and(|(now, was)| now > 3.0 * was + 0.3);
        if self.habits.follows(newest, sample) && !much_vaguer {
            self.discard_suspects();
            self.extend(fix, true);
        } else if !self.confirm(fix) {
            return None;
        }
        self.update_pose(fix, now_s)
    }

    /// Settles the end of the trail once the device has fallen silent.
    pub fn tick(&mut self, now_s: f64) {
        if now_s - self.heard_s > SILENCE_S
            && self.live.as_ref().is_some_and(|live| live.newest().position != Vec3::ZERO)
        {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if let Some(live) = &mut self.live {
            live.flush(&self.habits, &mut self.events);
        }
    }

    fn sample(&self, fix: Fix) -> Sample {
        Sample { seq: fix.seq + self.seq_shift, t_s: fix.t_s + self.time_shift_s, position: fix.position }
    }

    fn want(&mut self, hole: Range<u64>) {
        if hole.end > hole.start.max(self.seq_shift) {
            self.wanted.push(hole.start.saturating_sub(self.seq_shift)..hole.end - self.seq_shift);
        }
    }

    fn new_stretch(&mut self, join: Join, first: Sample) -> Stretch {
        self.stretches += 1;
        Stretch::new(self.stretches, join, first)
    }

    fn begin(&mut self, fix: Fix) {
        let first = self.sample(fix);
        let live = self.new_stretch(if fix.seq == 0 { Join::Entry } else { Join::Break }, first);
        if fix.seq > 0 {
            // Stretch 0 is kept for the backlog, so that it counts as older than the live one.
            self.gaps.push(Gap { earlier: None, later: live.id, later_first: first });
            self.want(0..fix.seq);
        }
        self.habits.noise.state(fix.accuracy_m);
        self.counts.accepted += 1;
        self.live = Some(live);
    }

    /// Adds a believed fix to the live end of the trail.
    fn extend(&mut self, fix: Fix, is_continuous: bool) {
        let sample = self.sample(fix);
        let Some(mut live) = self.live.take() else { return };
        let newest = live.newest();
        self.habits.noise.state(fix.accuracy_m);
        self.counts.accepted += 1;
        if is_continuous && !self.habits.is_gap(newest, sample) {
            if sample.seq > newest.seq + 1 && !self.habits.is_same_place(newest, sample) {
                self.want(newest.seq + 1..sample.seq);
            }
            live.push(sample, &mut self.habits);
            live.settle(&self.habits, &mut self.events);
        } else if !is_continuous && live.is_unproven() {
            self.counts.rejected += 1;
            live = Stretch::new(live.id, Join::Entry, sample);
        } else {
            *(if is_continuous { &mut self.counts.gaps } else { &mut self.counts.jumps }) += 1;
            let mut earlier = std::mem::replace(&mut live, self.new_stretch(Join::Break, sample));
            earlier.flush(&self.habits, &mut self.events);
            if self.habits.is_same_place(newest, sample) {
                self.events.push(TrailEvent::Meet { stretch: earlier.id, later: live.id });
            }
            self.want(newest.seq + 1..sample.seq);
            self.gaps.push(Gap { earlier: Some(earlier), later: live.id, later_first: sample });
            if self.gaps.len() > MOST_GAPS {
                self.close_gap(0);
            }
        }
        self.live = Some(live);
    }

    /// Holds a surprising fix. Once enough agree, believes them all and returns true.
    fn confirm(&mut self, fix: Fix) -> bool {
        if let Some(&last) = self.suspects.last() {
            if fix.seq <= last.seq && last.seq - fix.seq < 64 {
                return false;
            }
            let (a, b) = (self.sample(last), self.sample(fix));
            let agrees = Habits::is_timely(a, b) && self.habits.is_reachable(a, b, b.t_s - a.t_s, None);
            if !agrees && !self.habits.is_falling(a, b) {
                self.discard_suspects();
            }
        }
        self.suspects.push(fix);
        let (first, lasted_s) = (self.suspects[0], fix.t_s - self.suspects[0].t_s);
        let is_confirmed =
            self.suspects.len() >= CONFIRMING_FIXES && (lasted_s >= CONFIRMING_S || self.suspects.len() > 64);
        let Some(newest) = self.live.as_ref().map(Stretch::newest).filter(|_| is_confirmed) else { return false };

        let clock_jumped = !Habits::is_timely(newest, self.sample(first));
        if clock_jumped {
            let missed = (self.sample(first).seq - newest.seq).min(1000);
            self.time_shift_s = newest.t_s + missed as f64 * self.habits.interval_s - first.t_s;
            self.clock_offset_s = None;
        }
        // Someone who broke into a run got here at the speed they are still going; someone teleported did not.
        let speed_mps = first.position.distance(fix.position) / lasted_s;
        let pace_mps = self.habits.pace_mps.map(|pace| pace.max(speed_mps));
        let landed = self.sample(first);
        let is_continuous = self.habits.is_reachable(newest, landed, landed.t_s - newest.t_s, pace_mps)
            || self.habits.is_falling(newest, landed);
        for (index, suspect) in std::mem::take(&mut self.suspects).into_iter().enumerate() {
            self.extend(suspect, is_continuous || index > 0);
        }
        true
    }

    fn discard_suspects(&mut self) {
        self.counts.rejected += self.suspects.len() as u64;
        self.suspects.clear();
    }

    /// An overtaken fix or part of a backlog: it may fill in the trail, but never moves the pose.
    fn accept_late(&mut self, sample: Sample) {
        let hole_holds = |gap: &Gap| {
            gap.earlier.as_ref().map_or(sample.seq == 0, |s| s.newest().seq < sample.seq)
                && sample.seq < gap.later_first.seq
        };
        let Some(index) = self.gaps.iter().position(hole_holds) else {
            self.counts.accepted += u64::from(self.live.as_mut().is_some_and(|live| live.insert(sample, &self.habits)));
            return;
        };
        let gap = &mut self.gaps[index];
        // The wearer's pace now says nothing of their pace then.
        let continues = |habits: &Habits, a: Sample, b: Sample| {
            let reached = Habits::is_timely(a, b) && habits.is_reachable(a, b, b.t_s - a.t_s, None);
            (reached || habits.is_falling(a, b)) && !habits.is_gap(a, b)
        };
        let earlier = match &mut gap.earlier {
            None => gap.earlier.insert(Stretch::new(0, Join::Entry, sample)),
            Some(earlier) if continues(&self.habits, earlier.newest(), sample) => {
                earlier.push(sample, &mut self.habits);
                earlier.settle(&self.habits, &mut self.events);
                earlier
            }
            Some(_) => return,
        };
        self.counts.accepted += 1;
        if sample.seq + 1 == gap.later_first.seq {
            earlier.flush(&self.habits, &mut self.events);
            if continues(&self.habits, sample, gap.later_first) {
                self.events.push(TrailEvent::Meet { stretch: earlier.id, later: gap.later });
            }
            self.close_gap(index);
        }
    }

    fn close_gap(&mut self, index: usize) {
        if let Some(mut earlier) = self.gaps.remove(index).earlier {
            earlier.flush(&self.habits, &mut self.events);
            self.events.push(TrailEvent::Close(earlier.id));
        }
    }

    fn update_pose(&mut self, fix: Fix, now_s: f64) -> Option<Pose> {
        let t_s = self.sample(fix).t_s;
        let live = self.live.as_ref()?;
        let allowed_s =
            self.clock_offset_s.map_or(f64::INFINITY, |offset| offset + CLOCK_SLACK * (now_s - self.heard_s));
        let at_s = t_s + *self.clock_offset_s.insert(allowed_s.min(now_s - t_s));
        self.heard_s = now_s;

        let velocity = live.velocity_now(&self.habits);
        if velocity != Vec3::ZERO {
            self.travel = Some((Heading { deg: velocity.heading_deg(), of: HeadingOf::Travel }, t_s));
        }
        let travel = self.travel.filter(|(_, seen_s)| t_s - seen_s <= TRAVEL_HEADING_S).map(|(heading, _)| heading);
        let (position, error) = live.position_now(&self.habits);
        let (interval_s, speed_mps) = (self.habits.interval_s, velocity.length());
        self.pose = Some(Pose {
            seq: fix.seq,
            at_s,
            interval_s,
            position,
            error,
            heading: fix.heading.or(travel),
            speed_mps,
            stretch: live.id,
        });
        self.pose
    }
}
