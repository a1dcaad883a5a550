//! Whether a wearer is gaining on their route, and how long that takes them when nothing is in the way.

use crate::tracking::Pose;

/// Facing the way for this long without gaining on it is a stall. Error and slow fixes add to it.
const STALL_S: f64 = 2.8;
/// Less than this is no gain.
const GAIN_M: f64 = 0.2;
/// More than this at once is the line being spliced, or a way back being added for someone who has strayed.
const LEAP_M: f64 = 1.5;
/// Time limits suit anyone at least this fast. Someone who drags a casualty may not be.
const ALLOWED_FOR_MPS: f64 = 0.25;
const MOST_SLOWNESS: f64 = 3.0;
/// How far back their gains are remembered.
const MEMORY_M: f64 = 1.5;

#[derive(Clone, Debug, Default)]
pub struct Headway {
    /// What was left of the route at first, and the least that has been since.
    first_left_m: Option<f64>,
    best_left_m: Option<f64>,
    /// How long they have faced the way without reducing it, and how much of that suggests a wall.
    trying_s: f64,
    stalled_s: f64,
    /// The metres of their recent gains, and the seconds that those took. Unlike their pace, this leaves out the
    /// spells in which they gained nothing, so being stuck does not make them seem slow.
    gains: (f64, f64),
}

impl Headway {
    /// Progress so far means nothing for the line that they follow next.
    pub fn restart(&mut self) {
        *self = Self { gains: self.gains, ..Self::default() };
    }

    /// How many times longer than usual they need to show that they are moving.
    pub fn slowness(&self) -> f64 {
        let (metres, seconds) = self.gains;
        (seconds * ALLOWED_FOR_MPS / metres.max(GAIN_M)).clamp(1.0, MOST_SLOWNESS)
    }

    /// Records a period in which they faced the way. `haste` is how much of it counts towards a stall.
    pub fn has_stalled(&mut self, left_m: f64, trying_s: f64, haste: f64, pose: &Pose) -> bool {
        // A wall tells a drifting tracker's belief where the door is, given a few seconds.
        let error_m = if pose.error.drifts() { pose.error.total_m() } else { pose.error.fast_m };
        let limit_s = STALL_S + 6.0 * error_m + pose.interval_s;
        let gained_m = *self.best_left_m.get_or_insert(left_m) - left_m;
        // Scatter alone makes a few quick gains at first.
        let is_under_way = *self.first_left_m.get_or_insert(left_m) - left_m - gained_m > 4.0 * pose.error.fast_m;
        if is_under_way && (GAIN_M..LEAP_M).contains(&gained_m) {
            // Anything longer than a stall was a pause.
            let took_s = self.trying_s.min(limit_s);
            let kept = 1.0 - gained_m / MEMORY_M;
            self.gains = (self.gains.0 * kept + gained_m, self.gains.1 * kept + took_s);
        }
        if gained_m > GAIN_M || -gained_m > LEAP_M + 3.0 * pose.error.fast_m {
            (self.best_left_m, self.trying_s, self.stalled_s) = (Some(left_m), 0.0, 0.0);
        }
        self.trying_s += trying_s;
        self.stalled_s += haste * trying_s;
        self.stalled_s > limit_s * self.slowness()
    }
}
