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
    /// One standard deviation of the sensor's scatter.
    pub scatter_m: f64,
    /// Where this tracker began, and the exits.
    pub start: Option<Vec3>,
    pub exits: &'a [Vec3],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResetWatch {
    /// While the position is lost: the number and place of the last fix.
    lost: Option<(u64, Vec3)>,
}

impl ResetWatch {
    pub fn is_lost(&self) -> bool {
        self.lost.is_some()
    }

    /// The wearer has been seen outside, so the tracker may be right after all.
    pub fn trust(&mut self) {
        self.lost = None;
    }

    pub fn rejects(&mut self, fix: &Fix, leap: &Leap) -> bool {
        let (here, spread_m) = (fix.position, 3.0 * leap.scatter_m);
        let is_far = |there: Vec3| there.distance(here) > LEAP_M + 2.0 * spread_m;
        let is_home = [Vec3::ZERO].into_iter().chain(leap.start).any(|home| home.distance(here) <= HOME_M + spread_m);
        let is_reset = || {
            let is_at_exit = || leap.exits.iter().any(|exit| exit.distance(here) <= DOORSTEP_M + spread_m);
            is_home && (leap.is_impossible || leap.is_unseen) || leap.is_impossible && is_at_exit()
        };
        let is_lost = match self.lost {
            None => is_far(leap.from) && is_reset(),
            // It has found itself again if it leaps once more: back to where it was, or to anywhere else at one fix.
            Some((seq, last)) => !is_far(last) || is_far(leap.from) && (is_reset() || fix.seq != seq + 1),
        };
        self.lost = is_lost.then_some((fix.seq, here));
        is_lost
    }
}
