//! Puts a drifting tracker's positions on the map.
//!
//! Two corrections apply in turn. A belief refines the tracker's own frame as its wearer goes: always against a plan's
//! walls, and for a tracker that adds up steps against the trails too, while they are being led with no plan. The scene's
//! survey then takes that frame to the map.

use serde::{Deserialize, Serialize};

use super::accrual::Accrual;
use super::belief::{Belief, Drift};
use super::contact::Contact;
use super::landmarks::{Landmarks, Trodden};
use super::{Heading, Pose, Sigma, Step};
use crate::floorplan::Walls;
use crate::geometry::{Correction, Vec3};

/// Sensors that wander by less gain nothing, and those that scatter by more would seem to cross every wall.
const LEAST_WANDER_M: f64 = 0.25;
const MOST_SCATTER_M: f64 = 0.15;
/// The belief is updated once the wearer has moved this far, or after this long, since a still sensor wanders too.
const UPDATE_AFTER_M: f64 = 0.3;
const UPDATE_AFTER_S: f64 = 1.0;
/// The guesses can agree and still be wrong, so no less error than this is claimed.
pub const LEAST_ERROR_M: f64 = 0.2;
/// A survey leaves about this share of a tracker's errors, between its wearer and the trails that lead out.
const SURVEYED_SHARE: f64 = 0.2;
/// The refinement follows the belief this gradually, so that a cue does not flicker.
const SETTLING_S: f64 = 0.7;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Placing {
    #[serde(skip)]
    walls: Walls,
    has_plan: bool,
    /// Only while they are being led.
    #[serde(skip)]
    trodden: Option<Trodden>,
    /// Their suit says to walk straight on.
    pub is_urged: bool,
    accrual: Accrual,
    contact: Contact,
    /// With the pose at its last update.
    belief: Option<Box<(Belief, Pose)>>,
    refinement: Correction,
    refined_s: f64,
    survey: Correction,
}

impl Placing {
    pub fn set_walls(&mut self, walls: Walls) {
        // What is known of the tracker outlasts a change to the plan.
        if std::mem::replace(&mut self.has_plan, !walls.is_empty()) != self.has_plan {
            self.belief = None;
        }
        // No more surveys will come, so the belief carries on from the last.
        if self.has_plan {
            (self.refinement, self.survey) = (self.correction(), Correction::default());
        }
        self.walls = walls;
    }

    pub fn set_survey(&mut self, survey: Correction, trodden: Option<Trodden>) {
        self.trodden = trodden;
        if self.accrual.grade().is_some() && !self.has_plan {
            self.survey = survey;
        }
    }

    /// The tracker has a new frame.
    pub fn restart(&mut self) {
        *self = Self {
            walls: self.walls.clone(),
            has_plan: self.has_plan,
            trodden: self.trodden.take(),
            ..Self::default()
        };
    }

    /// From the tracker's frame to the map.
    pub fn correction(&self) -> Correction {
        self.refinement.then(&self.survey)
    }

    /// Takes each pose in order, in the tracker's frame.
    pub fn follow(&mut self, pose: &Pose, fix: Vec3, accuracy_m: Option<f64>) {
        self.accrual.observe(fix, accuracy_m);
        let wanders = (pose.error.slow_m >= LEAST_WANDER_M).then_some(Drift::Wanders(pose.error.slow_m));
        let drift =
            self.accrual.grade().map(Drift::Reckons).or(wanders).filter(|_| pose.error.fast_m <= MOST_SCATTER_M);
        let wanted = match drift.filter(|_| self.has_plan || self.trodden.is_some()) {
            Some(drift) => self.believe(pose, drift),
            None => {
                self.belief = None;
                // What was learnt of an error that never returns holds good.
                if self.accrual.grade().is_some() || self.refinement == Correction::default() {
                    return;
                }
                Correction::default()
            }
        };
        let share = ((pose.at_s - std::mem::replace(&mut self.refined_s, pose.at_s)) / SETTLING_S).clamp(0.0, 1.0);
        self.refinement = self.refinement.towards(&wanted, share, pose.position);
    }

    fn believe(&mut self, pose: &Pose, drift: Drift) -> Correction {
        let (here, has_plan, survey) = (pose.position, self.has_plan, self.survey);
        self.belief.take_if(|held| matches!(drift, Drift::Wanders(_)) && held.1.stretch != pose.stretch);
        let (belief, last) = &mut **self.belief.get_or_insert_with(|| {
            let unknown_share = if has_plan { 1.0 } else { SURVEYED_SHARE };
            let spread_m = if has_plan { pose.error.slow_m } else { LEAST_ERROR_M };
            Box::new((Belief::new(self.refinement.about(here), spread_m, drift, unknown_share), *pose))
        });
        let touched = self.contact.feel(pose, self.is_urged);
        let (moved_m, elapsed_s) = (last.position.distance(here), pose.at_s - last.at_s);
        if moved_m >= UPDATE_AFTER_M || elapsed_s >= UPDATE_AFTER_S || touched.is_some() {
            let reach_m = moved_m + 4.0 * belief.spread_m + LEAST_ERROR_M;
            let landmarks = match &self.trodden {
                Some(trodden) if !has_plan => Landmarks::Trails(trodden),
                _ => Landmarks::of_plan(&self.walls, survey.apply(belief.opinion.apply(here)), reach_m),
            };
            let touched = touched.map(|towards| towards.turned(belief.opinion.turn_deg + survey.turn_deg));
            // Nobody knows which way they went across a break.
            let is_walked = last.stretch == pose.stretch;
            belief.follow(here, elapsed_s.max(0.0), drift, |from, to| match is_walked {
                true => landmarks.likelihood(survey.apply(from), survey.apply(to), touched),
                false => 1.0,
            });
            *last = *pose;
        }
        belief.opinion
    }

    fn error(&self, error: Sigma) -> Sigma {
        let slow_m = match (&self.belief, self.accrual.grade()) {
            (Some(held), _) if self.has_plan => held.0.spread_m.max(LEAST_ERROR_M),
            (Some(held), Some(_)) => held.0.spread_m.clamp(LEAST_ERROR_M, 3.0 * LEAST_ERROR_M),
            (None, Some(_)) => (SURVEYED_SHARE * error.slow_m).max(LEAST_ERROR_M),
            _ => return error,
        };
        Sigma { slow_m, ..error }
    }

    /// How far off the map itself they may be, this far from their door. A survey makes trails agree, but cannot show
    /// that they all lie askew.
    pub fn map_error_m(&self, from_door_m: f64) -> f64 {
        self.accrual.grade().filter(|_| !self.has_plan).map_or(0.0, |grade| grade.surveyed_m(from_door_m))
    }

    pub fn pose(&self, pose: Pose) -> Pose {
        pose.corrected(&self.correction(), self.error(pose.error))
    }

    /// One that is for the scene to survey is left in the tracker's frame.
    pub fn step(&self, step: Step) -> Step {
        let grade = self.accrual.grade().filter(|_| !self.has_plan);
        let correction = if grade.is_some() { self.refinement } else { self.correction() };
        Step { position: correction.apply(step.position), error: self.error(step.error), grade, ..step }
    }
}

impl Pose {
    pub(super) fn corrected(self, correction: &Correction, error: Sigma) -> Self {
        let heading = self
            .heading
            .map(|heading| Heading { deg: (heading.deg + correction.turn_deg).rem_euclid(360.0), ..heading });
        Self { position: correction.apply(self.position), heading, error, ..self }
    }
}
