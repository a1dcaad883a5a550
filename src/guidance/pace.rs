//! How fast one wearer really gets along a route, on the level and on stairs.

use crate::geometry::{Polyline, Vec3};
use crate::planning::LADDER_SLOWNESS;
use crate::scene::BLIND_PACE_MPS;

/// At first the usual pace counts as this many seconds of the wearer's own, and then ever fewer.
const PRIOR_S: f64 = 20.0;
/// Nobody who is moving at all is slower.
const SLOWEST_MPS: f64 = BLIND_PACE_MPS / 4.0;
/// Older seconds count for less, as people tire or pick up a casualty.
const MEMORY_S: f64 = 45.0;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    usual_mps: f64,
    /// Metres gained and seconds taken, on the level and on slopes.
    measured: [(f64, f64); 2],
}

fn is_sloped(step: Vec3) -> bool {
    step.z.abs() > 0.35 * step.level().length()
}

impl Pace {
    pub fn new(usual_mps: f64) -> Self {
        Self { usual_mps, measured: Default::default() }
    }

    /// Takes in a spell in which nobody was in their way.
    pub fn observe(&mut self, step: Vec3, gained_m: f64, elapsed_s: f64) {
        // Turning round to set off is no part of their pace.
        if self.measured[0].1 + self.measured[1].1 == 0.0 && gained_m < 1.5 * SLOWEST_MPS * elapsed_s {
            return;
        }
        let (metres, seconds) = &mut self.measured[usize::from(is_sloped(step))];
        let kept = 1.0 - elapsed_s / MEMORY_S;
        (*metres, *seconds) = (*metres * kept + gained_m, *seconds * kept + elapsed_s);
    }

    fn blend((metres, seconds): (f64, f64), usual_mps: f64) -> f64 {
        let prior_s = PRIOR_S * (1.0 - 1.25 * seconds / MEMORY_S).max(0.1);
        // The floor keeps the time to exit finite for someone who has stopped.
        ((metres + usual_mps * prior_s) / (seconds + prior_s)).max(SLOWEST_MPS)
    }

    /// Over all ground.
    pub fn mps(self) -> f64 {
        let [level, sloped] = self.measured;
        Self::blend((level.0 + sloped.0, level.1 + sloped.1), self.usual_mps)
    }

    /// How long the rest of a line will take them.
    pub fn seconds_for(self, line: &Polyline, from_m: f64) -> f64 {
        let paces_mps = self.measured.map(|measured| Self::blend(measured, self.mps()));
        let mut last = line.at(from_m);
        let seconds = |point: Vec3| {
            let step = point - std::mem::replace(&mut last, point);
            let slowness = if step.z.abs() > 2.0 * step.level().length() { LADDER_SLOWNESS } else { 1.0 };
            slowness * step.length() / paces_mps[usize::from(is_sloped(step))]
        };
        line.piece(from_m..f64::INFINITY).map(seconds).sum()
    }
}
