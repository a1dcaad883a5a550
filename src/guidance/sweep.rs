//! Leads someone who has met a wall along it, first one way and then the other, to find the opening.
//!
//! It is also how a stuck person is told from a resting one: only the first answers to the changed cue.

use crate::geometry::{Vec3, bearing_deg};
use crate::tracking::{HeadingOf, Pose};

/// A side is given up when they have got no farther along it for this long.
const PATIENCE_S: f64 = 4.0;
/// A turn towards the sweep of this much is a response.
const TURNED_DEG: f64 = 20.0;
/// They are through the wall once they have got this far ahead.
const THROUGH_M: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// They are through, this far to the side of where they were stopped.
    Through(Vec3),
    /// They tried both ways.
    Shut,
    /// They did not respond.
    Resting,
}

#[derive(Clone, Debug)]
pub struct Sweep {
    spot: Vec3,
    ahead: Vec3,
    aside: Vec3,
    reach_m: f64,
    is_second_side: bool,
    /// The farthest they have got along this side, and when.
    farthest: (f64, f64),
    began_at: Vec3,
    /// How far they were from facing the sweep when this side began.
    first_off_deg: Option<f64>,
    has_responded: bool,
}

impl Sweep {
    /// `side` is 1 to try the right first, and -1 for the left.
    pub fn new(spot: Vec3, ahead: Vec3, side: f64, reach_m: f64, now_s: f64) -> Self {
        let aside = ahead.to_the_right() * side;
        Self {
            spot,
            ahead,
            aside,
            reach_m,
            is_second_side: false,
            farthest: (0.0, now_s),
            began_at: spot,
            first_off_deg: None,
            has_responded: false,
        }
    }

    pub fn carry(&mut self, shift: Vec3) {
        (self.spot, self.began_at) = (self.spot + shift, self.began_at + shift);
    }

    /// Slanting into the wall, so that a hand stays on it and an opening is not passed by.
    pub fn direction(&self) -> Vec3 {
        self.ahead + self.aside
    }

    /// `place` is the pose's position with its scatter filtered out. `slowness` stretches the time that they are given.
    pub fn update(&mut self, place: Vec3, pose: &Pose, slowness: f64) -> Option<Verdict> {
        let (offset, noise_m) = (place - self.spot, pose.error.fast_m);
        let (ahead_m, aside_m) = (offset.dot(self.ahead), offset.dot(self.aside));
        if ahead_m > THROUGH_M + 0.5 * noise_m {
            return Some(Verdict::Through(self.aside * (aside_m - ahead_m).max(0.0)));
        }
        let facing = pose.heading.filter(|heading| heading.of != HeadingOf::Travel);
        let off_deg = facing.map(|heading| bearing_deg(heading.deg, self.direction()).abs());
        let has_turned =
            off_deg.is_some_and(|now_deg| now_deg < *self.first_off_deg.get_or_insert(now_deg) - TURNED_DEG);
        self.has_responded |=
            has_turned || (place - self.began_at).dot(self.aside) > 0.3 + 2.0 * noise_m + pose.error.slow_m;
        if aside_m > self.farthest.0 + 0.35 {
            self.farthest = (aside_m, pose.at_s);
        }
        let patience_s = slowness * (PATIENCE_S + 2.0 * noise_m + pose.interval_s);
        if aside_m < self.reach_m && pose.at_s - self.farthest.1 < patience_s {
            return None;
        }
        // Someone already facing the first way need not have turned, so only the second side shows that they respond.
        let faced_it = !self.is_second_side && self.first_off_deg.is_some_and(|deg| deg < 1.5 * TURNED_DEG);
        if !self.has_responded && !faced_it {
            return Some(Verdict::Resting);
        }
        if self.is_second_side {
            return Some(Verdict::Shut);
        }
        (self.aside, self.is_second_side, self.has_responded) = (self.aside * -1.0, true, false);
        (self.farthest, self.began_at, self.first_off_deg) = ((-aside_m, pose.at_s), place, None);
        None
    }
}
