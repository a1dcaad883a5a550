//! How long each person's air will last, which decides who goes first.

use super::Incident;
use crate::guidance::Report;
use crate::scene::ResponderId;

/// A "30-minute" cylinder, the rate measured for people searching, and the third that must be left on the way out.
const FULL_L: f64 = 1240.0;
const USE_L_PER_S: f64 = 70.0 / 60.0;
const RESERVE_L: f64 = FULL_L / 3.0;
/// Someone is taken to be on air once they are this far from an exit.
const INSIDE_M: f64 = 5.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Air {
    /// When they will reach their reserve; `None` until they have gone in.
    pub reserve_at_s: Option<f64>,
    pub is_measured: bool,
}

impl Incident {
    /// Takes a cylinder's own reading.
    pub fn gauge(&mut self, id: ResponderId, litres: f64, now_s: f64) {
        if (0.0..=20.0 * FULL_L).contains(&litres) {
            self.set_air(id, litres, true, now_s);
        }
    }

    /// With no gauge, a cylinder is taken to be full when its wearer first goes in.
    pub(super) fn breathe(&mut self, id: ResponderId, report: &Report, now_s: f64) {
        if self.person(id).air.reserve_at_s.is_none() && report.left.is_some_and(|(metres, _)| metres > INSIDE_M) {
            self.set_air(id, FULL_L, false, now_s);
        }
    }

    fn set_air(&mut self, id: ResponderId, litres: f64, is_measured: bool, now_s: f64) {
        let reserve_at_s = now_s + (litres - RESERVE_L) / USE_L_PER_S;
        self.person(id).air = Air { reserve_at_s: Some(reserve_at_s), is_measured };
        // A gauge reports often, and a few seconds change nobody's place in a queue.
        if self.person(id).directive.reserve_at_s.is_none_or(|told_s| (told_s - reserve_at_s).abs() > 5.0) {
            self.redirect(id, |directive| directive.reserve_at_s = Some(reserve_at_s));
        }
    }
}
