//! How long each person's air will last.

use super::values::Air;
use super::{Change, Incident, Person, Personal};
use crate::scene::ResponderId;

/// A "30-minute" cylinder, the rate measured for people searching, and the third that must be left on the way out.
const FULL_L: f64 = 1240.0;
const USE_L_PER_S: f64 = 70.0 / 60.0;
const RESERVE_L: f64 = FULL_L / 3.0;
/// A gauge reports often, and a reading this close to what was expected changes nothing.
const SAME_L: f64 = 5.0;

impl Air {
    pub(super) fn reserve_at_s(self) -> Option<f64> {
        Some(self.used_from_s? + (self.litres - RESERVE_L) / USE_L_PER_S)
    }

    fn litres_at(self, now_s: f64) -> f64 {
        self.litres - self.used_from_s.map_or(0.0, |from_s| (now_s - from_s) * USE_L_PER_S)
    }
}

impl Person {
    /// The time until their reserve, less the time to the exit by the last way that was known.
    pub(super) fn spare_air_s(&self, now_s: f64) -> Option<f64> {
        let to_exit_s = self.to_exit_s.filter(|_| self.is_inside()).unwrap_or(0.0);
        Some((self.air?.litres_at(now_s) - RESERVE_L) / USE_L_PER_S - to_exit_s)
    }
}

impl Incident {
    /// Takes a cylinder's own reading.
    pub fn gauge(&mut self, id: ResponderId, litres: f64, now_s: f64) {
        let is_expected = |air: Air| air.is_measured && (air.litres_at(now_s) - litres).abs() < SAME_L;
        if (0.0..=20.0 * FULL_L).contains(&litres) && !self.person(id).air.is_some_and(is_expected) {
            let air = Air { litres, used_from_s: self.person(id).is_inside().then_some(now_s), is_measured: true };
            self.note(id, Personal::Gauged { litres }, vec![Change::Air(id, air)], now_s);
        }
    }

    pub(super) fn refilling(&self, id: ResponderId, now_s: f64) -> Change {
        let used_from_s = self.person(id).is_inside().then_some(now_s);
        Change::Air(id, Air { litres: FULL_L, used_from_s, is_measured: false })
    }

    /// Starts or stops the use of their air, as they go in or come out. With no gauge, a cylinder is taken to be
    /// full when its wearer first goes in.
    pub(super) fn breathing(&self, id: ResponderId, is_inside: bool, now_s: f64) -> Option<Change> {
        let full = Air { litres: FULL_L, used_from_s: None, is_measured: false };
        let air = self.person(id).air.or(is_inside.then_some(full))?;
        Some(Change::Air(id, Air { litres: air.litres_at(now_s), used_from_s: is_inside.then_some(now_s), ..air }))
    }
}
