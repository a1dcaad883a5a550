//! How long each person's air will last.

use super::{Fact, Incident, Person};
use crate::scene::ResponderId;

/// A "30-minute" cylinder, the rate measured for people searching, and the third that must be left on the way out.
pub(super) const FULL_L: f64 = 1240.0;
const USE_L_PER_S: f64 = 70.0 / 60.0;
const RESERVE_L: f64 = FULL_L / 3.0;
/// A gauge reports often, and a reading this close to what was expected changes nothing.
const SAME_L: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Air {
    litres: f64,
    /// Since when they have been breathing that down. Outside they are not.
    used_from_s: Option<f64>,
    pub is_measured: bool,
}

impl Air {
    fn litres_at(self, now_s: f64) -> f64 {
        self.litres - self.used_from_s.map_or(0.0, |from_s| (now_s - from_s) * USE_L_PER_S)
    }
}

impl Person {
    /// The time until their reserve, less the time to the exit if that is known.
    pub(super) fn spare_air_s(&self, now_s: f64) -> Option<f64> {
        let to_exit_s = self.time_to_exit_s().filter(|_| self.is_inside()).unwrap_or(0.0);
        Some((self.air?.litres_at(now_s) - RESERVE_L) / USE_L_PER_S - to_exit_s)
    }
}

impl Incident {
    /// Takes a cylinder's own reading.
    pub fn gauge(&mut self, id: ResponderId, litres: f64, now_s: f64) {
        let is_expected = |air: Air| air.is_measured && (air.litres_at(now_s) - litres).abs() < SAME_L;
        if (0.0..=20.0 * FULL_L).contains(&litres) && !self.person(id).air.is_some_and(is_expected) {
            self.note(id, Fact::Gauged { litres }, now_s);
        }
    }

    /// Starts or stops the use of their air, as they go in or come out. With no gauge, a cylinder is taken to be
    /// full when its wearer first goes in.
    pub(super) fn follow_air(&mut self, id: ResponderId, now_s: f64) {
        let (air, is_inside) = (self.person(id).air, self.person(id).is_inside());
        match air {
            Some(air) => self.set_air(id, air.litres_at(now_s), air.is_measured, now_s),
            None if is_inside => self.set_air(id, FULL_L, false, now_s),
            None => {}
        }
    }

    pub(super) fn set_air(&mut self, id: ResponderId, litres: f64, is_measured: bool, now_s: f64) {
        let used_from_s = self.person(id).is_inside().then_some(now_s);
        self.person(id).air = Some(Air { litres, used_from_s, is_measured });
        let reserve_at_s = used_from_s.map(|from_s| from_s + (litres - RESERVE_L) / USE_L_PER_S);
        self.redirect(id, |directive| directive.reserve_at_s = reserve_at_s);
    }
}
