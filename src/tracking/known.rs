//! The last place at which a tracker that adds up steps was known to be right: its start, or a check-in.

use serde::{Deserialize, Serialize};

use super::Grade;
use crate::geometry::{Vec3, is_same_floor};

/// A long stride. Nobody stands farther than this from a mark that they check in at.
const STRIDE_M: f64 = 1.0;
/// A tracker's error is taken never to reach this many standard deviations.
const SIGMAS: f64 = 4.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Known {
    /// On the map.
    pub at: Vec3,
    /// How far the tracker has gone since, up to a place in its own frame.
    walked_m: f64,
    counted_to: Vec3,
}

impl Known {
    pub fn new(at: Vec3, position: Vec3) -> Self {
        Self { at, walked_m: 0.0, counted_to: position }
    }

    pub fn follow(&mut self, position: Vec3) {
        if self.counted_to.distance(position) >= STRIDE_M {
            self.walked_m += std::mem::replace(&mut self.counted_to, position).distance(position);
        }
    }

    /// Whether a check-in is news, from someone who seems to be `here` on the map. One that is farther off than their
    /// tracker could have drifted is of the wrong mark.
    pub fn heeds(&self, at: Vec3, here: Vec3, grade: Grade) -> bool {
        let most_m = STRIDE_M + SIGMAS * grade.0 * self.walked_m;
        self.walked_m > 0.0 && is_same_floor(here.z, at.z) && here.distance_across(at) <= most_m
    }
}
