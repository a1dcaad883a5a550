//! Tells a tracker that has forgotten where it is from a wearer who has come out.
//!
//! A tracker that resets goes back to its origin, which is usually the door. All that it then reports is wrong by
//! however far in its wearer was, so none of it is believed.

use serde::{Deserialize, Serialize};

use super::Fix;
use crate::geometry::Vec3;

/// A reset lands this near where the tracker began, allowing for a step since.
const HOME_M: f64 = 1.0;
/// Someone this near an exit could be told that they had arrived.
const DOORSTEP_M: f64 = 2.0;
/// A shorter leap misleads no more than a poor sensor does.
const LEAP_M: f64 = 4.0;

/// How a fix stands to the last one that was believed.
pub struct Leap<'a> {
    pub from: Vec3,
    /// Nobody could have gone so far in the time.
    pub is_impossible: bool,
    /// No backlog will show the way between them.
    pub is_unseen: bool,
    pub landings: Landings<'a>,
}

/// Where a tracker may land when it resets.
#[derive(Clone, Copy)]
pub struct Landings<'a> {
    /// One standard deviation of the sensor's scatter.
    pub scatter_m: f64,
    /// Where this tracker began.
    pub start: Option<Vec3>,
    pub exits: &'a [Vec3],
}

impl Landings<'_> {
    pub fn is_leap(self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) > LEAP_M + 6.0 * self.scatter_m
    }

    fn is_home(self, at: Vec3) -> bool {
        [Vec3::ZERO].into_iter().chain(self.start).any(|home| home.distance(at) <= HOME_M + 3.0 * self.scatter_m)
    }

    fn is_at_exit(self, at: Vec3) -> bool {
        self.exits.iter().any(|exit| exit.distance(at) <= DOORSTEP_M + 3.0 * self.scatter_m)
    }

    /// Whether it may have landed at one, and gone a few steps since.
    pub fn are_near(self, at: Vec3) -> bool {
        [Vec3::ZERO].iter().chain(&self.start).chain(self.exits).any(|&landing| !self.is_leap(landing, at))
    }

    fn include(self, at: Vec3) -> bool {
        self.is_home(at) || self.is_at_exit(at)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResetWatch {
    /// While the position is lost: the number and place of the last fix.
    lost: Option<(u64, Vec3)>,
    /// Where the position was lost, if that was in an earlier incident.
    lost_at: Option<Vec3>,
    was_suspected: bool,
}

impl ResetWatch {
    pub fn is_lost(&self) -> bool {
        self.lost.is_some()
    }

    /// The wearer has been seen outside, so the tracker may be right after all.
    pub fn trust(&mut self) {
        (self.lost, self.lost_at) = (None, None);
    }

    pub fn suspect(&mut self, lost_at: Vec3) {
        if !std::mem::replace(&mut self.was_suspected, true) {
            self.lost_at = Some(lost_at);
        }
    }

    pub fn rejects(&mut self, fix: &Fix, leap: &Leap) -> bool {
        let (here, landings) = (fix.position, leap.landings);
        let (from, is_unseen) = self.lost_at.map_or((leap.from, leap.is_unseen), |lost_at| (lost_at, true));
        let is_far = |there: Vec3| landings.is_leap(there, here);
        let is_reset = || leap.is_impossible && landings.include(here) || is_unseen && landings.is_home(here);
        let is_lost = match self.lost {
            None => is_far(from) && is_reset(),
            // It has found itself again if it leaps once more: back to where it was, or to anywhere else at one fix.
            Some((seq, last)) => !is_far(last) || is_far(from) && (is_reset() || fix.seq != seq + 1),
        };
        (self.lost, self.lost_at) = (is_lost.then_some((fix.seq, here)), self.lost_at.filter(|_| is_lost));
        is_lost
    }
}
