//! An unbroken run of believed fixes, settling into evenly spaced steps.

use std::collections::VecDeque;

use super::gate::Habits;
use super::smoothing::{Fit, Sample, WIDEST_S, fit, half_width_s};
use super::{Error, Join, Step, StretchId, TrailEvent};
use crate::geometry::Vec3;

/// Fine enough to keep a doorway's shape.
const SPACING_M: f64 = 0.5;
/// How long a missing fix is waited for, which leaves time to ask for it again.
const HOLE_WAIT_S: f64 = 2.0;
/// A fall is measured from this long before a moment to this long after it.
const FALL_HALF_S: f64 = 0.5;
/// Anything less can be climbed back up.
const LEAST_DROP_M: f64 = 1.5;
/// Slower than this is a still person's position wandering.
const STILL_MPS: f64 = 0.12;
/// Bounds memory for a device that sends much faster than any walker needs.
const MOST_SAMPLES: usize = 512;

#[derive(Clone, Debug)]
pub struct Stretch {
    pub id: StretchId,
    samples: VecDeque<Sample>,
    /// How many of `samples` have been turned into steps, or passed over.
    settled: usize,
    last_step: Option<Step>,
    next_join: Join,
}

impl Stretch {
    pub fn new(id: StretchId, join: Join, first: Sample) -> Self {
        Self { id, samples: VecDeque::from([first]), settled: 0, last_step: None, next_join: join }
    }

    pub fn newest(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }

    /// Whether this may be only a tracker's start-up garbage: a fix or two, or nothing but zeros.
    pub fn is_unproven(&self) -> bool {
        self.next_join == Join::Entry && (self.samples.len() < 3 || self.newest().position == Vec3::ZERO)
    }

    pub fn push(&mut self, sample: Sample, habits: &mut Habits) {
        let before = self.newest();
        if sample.seq == before.seq + 1 {
            let elapsed_s = (sample.t_s - before.t_s).min(2.0 * habits.interval_s);
            habits.interval_s = (habits.interval_s + 0.3 * (elapsed_s - habits.interval_s)).min(2.0);
        }
        if let Some(&earlier) = self.samples.iter().nth_back(1) {
            habits.noise.observe([earlier, before, sample]);
        }
        self.samples.push_back(sample);
        let oldest_needed_s = self.samples[self.settled.min(self.samples.len() - 1)].t_s - WIDEST_S;
        while self.samples.len() > MOST_SAMPLES || (self.settled > 2 && self.samples[0].t_s < oldest_needed_s) {
            self.samples.pop_front();
            self.settled = self.settled.saturating_sub(1);
        }
        self.measure_pace(habits);
    }

    /// Rises at once and falls slowly, so that a halt does not make the next stride look like a jump.
    fn measure_pace(&self, habits: &mut Habits) {
        let newest = self.newest();
        let scatter_m = habits.noise.doubtful_scatter_m();
        let since = self.samples[self.index_at(newest.t_s - 1.0 - 3.0 * scatter_m)];
        let elapsed_s = newest.t_s - since.t_s;
        if elapsed_s >= 0.9 {
            let speed_mps = (newest.position.distance_across(since.position) - 2.0 * scatter_m).max(0.0) / elapsed_s;
            let pace = habits.pace_mps.get_or_insert(speed_mps);
            let memory_s = if speed_mps > *pace { 1.5 } else { 6.0 };
            *pace += (speed_mps - *pace) * (habits.interval_s / memory_s).min(1.0);
        }
    }

    /// The last sample at or before `t_s`, or else the first.
    fn index_at(&self, t_s: f64) -> usize {
        self.samples.partition_point(|sample| sample.t_s <= t_s).saturating_sub(1)
    }

    /// Slots in a fix that was overtaken, if its place has not settled yet and it fits there.
    pub fn insert(&mut self, sample: Sample, habits: &Habits) -> bool {
        let index = self.samples.partition_point(|held| held.seq < sample.seq);
        let fits = (self.settled..self.samples.len()).contains(&index)
            && habits.follows(sample, self.samples[index])
            && (index == 0 || habits.follows(self.samples[index - 1], sample));
        if fits {
            self.samples.insert(index, sample);
        }
        fits
    }

    fn half_width_s(habits: &Habits) -> f64 {
        half_width_s(habits.noise.scatter_m(), habits.pace_mps.unwrap_or(1.0).max(0.5), habits.interval_s)
    }

    fn error(fit: Fit, habits: &Habits) -> Error {
        Error { fast_m: habits.noise.scatter_m() * fit.residue, slow_m: habits.noise.wander_m() }
    }

    /// Where the newest sample really was. With no later ones to lean on, it looks farther back.
    pub fn position_now(&self, habits: &Habits) -> (Vec3, Error) {
        let fit = fit(&self.samples, self.samples.len() - 1, (1.3 * Self::half_width_s(habits)).min(WIDEST_S));
        (fit.position, Self::error(fit, habits))
    }

    /// The level velocity lately, or zero if scatter or wander could account for it.
    pub fn velocity_now(&self, habits: &Habits) -> Vec3 {
        let span_s = (1.3 * Self::half_width_s(habits)).max(0.8).max(1.5 * habits.interval_s);
        let fit = fit(&self.samples, self.samples.len() - 1, span_s);
        let doubt_mps = STILL_MPS + 3.0 * habits.noise.scatter_m() * fit.residue / span_s;
        Some(fit.velocity.level()).filter(|velocity| velocity.length() > doubt_mps).unwrap_or_default()
    }

    /// Turns into steps the samples that later ones can no longer change.
    pub fn settle(&mut self, habits: &Habits, events: &mut Vec<TrailEvent>) {
        if self.is_unproven() || !habits.noise.is_known() {
            return;
        }
        let (newest_s, half_width_s) = (self.newest().t_s, Self::half_width_s(habits));
        // The far edge of the window carries next to no weight, and is not worth waiting for.
        let lag_s = (0.7 * half_width_s).max(FALL_HALF_S + 0.2);
        while let Some(next) = self.samples.get(self.settled) {
            let after_hole = self.settled > 0 && next.seq > self.samples[self.settled - 1].seq + 1;
            if newest_s - next.t_s < if after_hole { lag_s.max(HOLE_WAIT_S) } else { lag_s } {
                break;
            }
            self.settle_next(habits, half_width_s, false, events);
        }
    }

    /// Settles everything, because no more is coming for now.
    pub fn flush(&mut self, habits: &Habits, events: &mut Vec<TrailEvent>) {
        while self.settled < self.samples.len() {
            self.settle_next(habits, Self::half_width_s(habits), self.settled + 1 == self.samples.len(), events);
        }
    }

    fn settle_next(&mut self, habits: &Habits, half_width_s: f64, is_last: bool, events: &mut Vec<TrailEvent>) {
        let index = self.settled;
        self.settled += 1;
        let fit = fit(&self.samples, index, half_width_s);
        let (t_s, error) = (self.samples[index].t_s, Self::error(fit, habits));
        if let Some(last) = self.last_step {
            if self.fell_before(index, habits) {
                self.next_join = Join::Drop;
                if !is_last && index + 1 < self.samples.len() && self.fell_before(index + 1, habits) {
                    return;
                }
            }
            let moved_m = last.position.distance(fit.position);
            let spacing_m = SPACING_M.max(3.5 * error.fast_m);
            let is_walking = moved_m >= STILL_MPS * (t_s - last.t_s) || moved_m >= spacing_m + 2.0 * error.total_m();
            let is_due = moved_m >= spacing_m && is_walking;
            let is_corner = self.turns_at(index, last.position, error);
            if !(is_due || is_corner || (is_last && moved_m > spacing_m / 2.0 + 2.0 * error.total_m())) {
                return;
            }
            if self.next_join == Join::Drop && last.position.z - fit.position.z < SPACING_M {
                self.next_join = Join::Walk;
            }
        }
        let step = Step { stretch: self.id, join: self.next_join, position: fit.position, error, t_s };
        (self.last_step, self.next_join) = (Some(step), Join::Walk);
        events.push(TrailEvent::Step(step));
    }

    /// Whether skipping this sample would cut a corner. Only a precise sensor can show that.
    fn turns_at(&self, index: usize, last_step: Vec3, error: Error) -> bool {
        let cut_m = |next: &Sample| self.samples[index].position.distance_to_segment(last_step, next.position);
        error.total_m() < 0.05 && self.samples.get(index + 1).is_some_and(|next| cut_m(next) > 0.25)
    }

    /// Whether the way into this sample is part of a fall: too far and too fast for stairs or a ladder.
    fn fell_before(&self, index: usize, habits: &Habits) -> bool {
        let Some(previous) = index.checked_sub(1).map(|i| self.samples[i]) else { return false };
        let (sample, scatter_m) = (self.samples[index], habits.noise.vertical_scatter_m());
        if sample.position.z - previous.position.z > 2.0 * scatter_m - 0.02 {
            return false;
        }
        let middle_s = (previous.t_s + sample.t_s) / 2.0;
        let before = self.samples[self.index_at(middle_s - FALL_HALF_S)];
        let after = self.samples[self.index_at(middle_s + FALL_HALF_S).max(index)];
        let fallen_m = before.position.z - after.position.z - 4.0 * scatter_m;
        let fastest_descent_mps = habits.pace_mps.unwrap_or(0.0).max(1.6);
        fallen_m >= LEAST_DROP_M
            && fallen_m > fastest_descent_mps * (after.t_s - before.t_s)
            && fallen_m > before.position.distance_across(after.position)
    }
}
