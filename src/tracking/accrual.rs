//! Recognises a tracker that adds up steps: by its own word, by an accuracy that it loses with every metre walked, or by
//! steps that follow its heading more closely than any compass would.

use serde::{Deserialize, Serialize};

use super::{Fix, HeadingOf, TrackerKind};
use crate::geometry::Vec3;

/// Such a tracker starts at a known place, so an honest one first states no more error than this.
const START_M: f64 = 0.15;
/// It is recognised once it states this many times its first error, and at least this much.
const GROWTH: f64 = 3.0;
const LEAST_M: f64 = 0.12;
/// No such tracker loses more of each metre. The accuracy of a radio fix leaps about, even at a standstill.
const MOST_SHARE: f64 = 0.3;
/// Allows for an accuracy that is rounded to centimetres.
const ROUNDING_M: f64 = 0.02;
/// A good sensor on the boot, and a poor phone. Claims beyond these are not believed.
const GRADES: [f64; 2] = [0.025, 0.12];
/// In a metre's walk, steps stray from their own heading by about the first of these. A position and a heading that are
/// measured apart differ by the second.
const ASIDE_M: [f64; 2] = [0.04, 0.15];
/// That evidence settles it at these odds, as a logarithm: some 20,000 to one.
const SURE_ODDS: f64 = 10.0;

/// How much error a tracker that adds up steps gains with each metre from its start. Its parts are standard deviations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade(pub f64);

impl Grade {
    /// The error of its heading at the start, which is the larger part.
    pub fn start_deg(self) -> f64 {
        (1.2 * self.0).to_degrees()
    }

    /// By what share every stride is too long or too short.
    pub fn stride_share(self) -> f64 {
        0.8 * self.0
    }

    /// What is left of its error so far from a known place, once its trail has been fitted to a crew's.
    pub fn surveyed_m(self, from_known_m: f64) -> f64 {
        0.6 * self.0 * from_known_m
    }

    /// The random walk of its heading's error, which in 100 s changes by as much as it began with.
    pub fn turn_deg_per_root_s(self) -> f64 {
        self.start_deg() / 10.0
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Accrual {
    /// The last that it said of itself.
    pub kind: Option<TrackerKind>,
    claims: Claims,
    last: Option<Fix>,
    /// How far it has gone along its heading and across it, in this metre.
    strayed_m: [f64; 2],
    /// That it adds up steps, as a logarithm.
    odds: f64,
}

/// What its stated accuracy has shown.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
enum Claims {
    #[default]
    Unheard,
    /// With where its first fix was, and what that stated.
    Watching(Vec3, f64),
    /// Its error comes and goes, or it does not say.
    Bounded,
    Growing(Grade),
}

impl Accrual {
    pub fn grade(&self) -> Option<Grade> {
        match (self.kind, self.claims) {
            (Some(TrackerKind::Absolute), _) => None,
            (_, Claims::Growing(grade)) => Some(grade),
            (None, _) if self.odds < SURE_ODDS => None,
            _ => Some(Grade((GRADES[0] * GRADES[1]).sqrt())),
        }
    }

    /// The error that it last stated.
    pub fn stated_m(&self) -> Option<f64> {
        self.last?.accuracy_m
    }

    /// A fix as the smoothing should take it. An error that has added up is no wander, and does not blur the next steps.
    pub fn steadied(&self, fix: &Fix) -> Fix {
        Fix {
            accuracy_m: if self.grade().is_some() {
                Some(fix.accuracy_m.map_or(LEAST_M, |m| m.min(LEAST_M)))
            } else {
                fix.accuracy_m
            },
            ..*fix
        }
    }

    pub fn observe(&mut self, fix: &Fix) {
        self.kind = fix.tracker.or(self.kind);
        let last = self.last.replace(*fix).unwrap_or(*fix);
        self.hear_claim(&last, fix);
        // One that claims to be exact is taken at its word: a game's player follows their heading too.
        if self.odds.abs() < SURE_ODDS && fix.accuracy_m.is_some_and(|stated_m| stated_m > 2.0 * ASIDE_M[0]) {
            self.weigh_step(&last, fix);
        }
    }

    fn hear_claim(&mut self, last: &Fix, fix: &Fix) {
        self.claims = match (self.claims, last.accuracy_m.zip(fix.accuracy_m)) {
            (Claims::Growing(_), _) => return,
            (Claims::Unheard, Some((_, now_m))) if now_m <= START_M => Claims::Watching(fix.position, now_m),
            (Claims::Watching(start, first_m), Some((last_m, now_m)))
                if (now_m - last_m).abs() <= ROUNDING_M + MOST_SHARE * last.position.distance(fix.position) =>
            {
                let share = (now_m * now_m - first_m * first_m).sqrt() / start.distance_across(fix.position);
                match now_m >= LEAST_M.max(GROWTH * first_m) && share <= MOST_SHARE {
                    true => Claims::Growing(Grade(share.clamp(GRADES[0], GRADES[1]))),
                    false => return,
                }
            }
            _ => Claims::Bounded,
        };
    }

    fn weigh_step(&mut self, last: &Fix, fix: &Fix) {
        let Some(heading) = fix.heading.filter(|heading| heading.of != HeadingOf::Travel) else { return };
        let (step, ahead, [along_m, aside_m]) =
            (fix.position - last.position, Vec3::along(heading.deg), self.strayed_m);
        self.strayed_m = [along_m + step.dot(ahead), aside_m + step.dot(ahead.to_the_right())];
        if self.strayed_m[0] >= 1.0 {
            let [own, apart] = ASIDE_M.map(|sigma_m| -0.5 * (self.strayed_m[1] / sigma_m).powi(2) - sigma_m.ln());
            // One sidestep, or one sharp turn, proves little.
            let odds = (own - apart).max(-SURE_ODDS / 4.0);
            // A heading that was worked out from the positions fits them to within their rounding, and proves nothing.
            self.odds += if self.strayed_m[1].abs() > ROUNDING_M / 2.0 { odds } else { 0.0 };
            self.strayed_m = [0.0; 2];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracking::Heading;

    /// Of a walk north, whose fix at each distance is so amended.
    fn grade(amend: impl Fn(f64, &mut Fix)) -> Option<f64> {
        let mut accrual = Accrual::default();
        for y in (0..200).map(|step| 0.2 * f64::from(step)) {
            let mut fix = Fix { position: Vec3::new(50.0, y, 0.0), ..Fix::default() };
            amend(y, &mut fix);
            accrual.observe(&fix);
        }
        accrual.grade().map(|grade| crate::geometry::rounded(grade.0, 3))
    }

    #[test]
    fn an_error_that_grows_with_the_walk_is_taken_for_dead_reckoning() {
        assert_eq!(grade(|y, fix| fix.accuracy_m = Some((0.05 * y).hypot(0.03))), Some(0.05));
        assert_eq!(grade(|_, fix| fix.accuracy_m = Some(0.1)), None);
        assert_eq!(grade(|_, _| {}), None);
        assert_eq!(grade(|y, fix| fix.accuracy_m = Some(if y < 10.0 { 0.1 } else { 0.6 })), None);
    }

    #[test]
    fn so_are_steps_that_follow_their_heading_too_well_unless_the_tracker_is_exact() {
        let facing = |deg: f64, accuracy_m: f64| {
            grade(|_, fix| {
                (fix.heading, fix.accuracy_m) = (Some(Heading { deg, of: HeadingOf::Torso }), Some(accuracy_m))
            })
        };
        assert_eq!(
            [facing(1.5, 0.2), facing(8.0, 0.2), facing(0.0, 0.2), facing(1.5, 0.01)],
            [Some(0.055), None, None, None]
        );
    }

    #[test]
    fn a_trackers_own_word_outranks_both() {
        assert_eq!(grade(|_, fix| fix.tracker = Some(TrackerKind::Inertial)), Some(0.055));
        let absolute =
            |y: f64, fix: &mut Fix| (fix.accuracy_m, fix.tracker) = (Some(0.05 * y), Some(TrackerKind::Absolute));
        assert_eq!(grade(absolute), None);
    }
}
