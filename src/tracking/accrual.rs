//! Recognises a tracker that adds up steps, by an accuracy that it loses with every metre walked.

use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;

/// Such a tracker starts at a known place, so it first states no more error than this.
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

    /// What is left of its error so far from its start, once its trail has been fitted to a crew's.
    pub fn surveyed_m(self, from_start_m: f64) -> f64 {
        0.6 * self.0 * from_start_m
    }

    /// The random walk of its heading's error, which in 100 s changes by as much as it began with.
    pub fn turn_deg_per_root_s(self) -> f64 {
        self.start_deg() / 10.0
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Accrual {
    #[default]
    Unheard,
    /// Where its first fix and its newest were, each with its stated accuracy.
    Watching([(Vec3, f64); 2]),
    /// Its error comes and goes, or it does not say.
    Bounded,
    Reckoning(Grade),
}

impl Accrual {
    pub fn grade(self) -> Option<Grade> {
        if let Self::Reckoning(grade) = self { Some(grade) } else { None }
    }

    pub fn observe(&mut self, here: Vec3, accuracy_m: Option<f64>) {
        *self = match (*self, accuracy_m) {
            (Self::Reckoning(_), _) => return,
            (Self::Unheard, Some(now_m)) if now_m <= START_M => Self::Watching([(here, now_m); 2]),
            (Self::Watching([(start, first_m), (last, last_m)]), Some(now_m))
                if (now_m - last_m).abs() <= ROUNDING_M + MOST_SHARE * last.distance(here) =>
            {
                let share = (now_m * now_m - first_m * first_m).sqrt() / start.distance_across(here);
                match now_m >= LEAST_M.max(GROWTH * first_m) && share <= MOST_SHARE {
                    true => Self::Reckoning(Grade(share.clamp(GRADES[0], GRADES[1]))),
                    false => Self::Watching([(start, first_m), (here, now_m)]),
                }
            }
            _ => Self::Bounded,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grade(accuracy_m: impl Fn(f64) -> Option<f64>) -> Option<f64> {
        let mut accrual = Accrual::default();
        (0..200)
            .map(|step| 0.2 * f64::from(step))
            .for_each(|y| accrual.observe(Vec3::new(50.0, y, 0.0), accuracy_m(y)));
        accrual.grade().map(|grade| crate::geometry::rounded(grade.0, 3))
    }

    #[test]
    fn only_an_error_that_grows_with_the_walk_is_taken_for_dead_reckoning() {
        assert_eq!(grade(|y| Some((0.05 * y).hypot(0.03))), Some(0.05));
        assert_eq!(grade(|_| Some(0.1)), None);
        assert_eq!(grade(|_| None), None);
        assert_eq!(grade(|y| Some(if y < 10.0 { 0.1 } else { 0.6 })), None);
    }
}
