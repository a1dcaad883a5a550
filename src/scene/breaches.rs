//! Notices trails that go through a plan's walls where no error of the sensor could have put them.

use super::Scene;
use super::tail::Tail;
use crate::geometry::Vec3;

/// How far a door may be from where it is drawn, before allowing for the sensor.
const DRAWING_ERROR_M: f64 = 1.5;
/// Narrower than any door.
const PROBE_M: f64 = 0.25;
/// One breach of an inner wall may be a door that was drawn shut. So many, each this far from the others, are not.
const MOST_BREACHES: usize = 1;
const APART_M: f64 = 3.0;

impl Scene {
    /// Looks at the last few metres of a trail. They breach a wall if they run straight through it, with no opening
    /// within reach on either side.
    pub(super) fn check_plan(&mut self, tail: &Tail) {
        let (walls, tip) = (self.graph.walls(), tail.tip());
        if walls.is_empty() {
            return;
        }
        let reach_m = DRAWING_ERROR_M + 3.0 * self.mark(tip.node).error.total_m();
        let Some(from) = tail.prints.iter().rev().find(|print| tip.odometer_m - print.odometer_m >= reach_m) else {
            return;
        };
        let (a, b) = (from.position, tip.position);
        let is_straight = a.distance_across(b) >= 0.9 * (tip.odometer_m - from.odometer_m);
        let (aside, probes) = ((b - a).to_the_right().unit() * PROBE_M, (reach_m / PROBE_M) as i32);
        let is_walled = |probe: i32| {
            let [first, last] = [0.3, 0.7].map(|share| a.lerp(b, share) + aside * f64::from(probe));
            walls.are_crossed(first, last, 0.0)
        };
        let at = a.lerp(b, 0.5);
        let is_new = || self.breaches.iter().all(|known| known.distance(at) > APART_M);
        if is_straight && is_walled(0) && is_new() && (-probes..=probes).all(is_walled) {
            let is_outer_wall = walls.enclose(a) != walls.enclose(b);
            self.breaches.push(at);
            if is_outer_wall || self.breaches.len() > MOST_BREACHES {
                self.contradiction = Some(at);
            }
        }
    }

    /// Where the trails have shown, since the last call, that the plan is wrong as a whole.
    pub fn take_contradiction(&mut self) -> Option<Vec3> {
        self.contradiction.take()
    }
}
