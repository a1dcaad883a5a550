//! Map matching: a particle filter that corrects a sensor's drift, using the fact that nobody walks through walls.
//!
//! Each particle is a guess at the error, and drifts as the sensor might. Those that take the wearer through a wall of
//! the plan are weighted down. If only an error far beyond the sensor's own would explain a walk, the plan is wrong
//! there, and the filter is reset.

use serde::{Deserialize, Serialize};

use fastrand::Rng;

use super::{Pose, Sigma};
use crate::floorplan::Walls;
use crate::geometry::Vec3;

const GUESSES: usize = 200;
/// Sensors that drift by less gain nothing, and those that scatter by more would seem to cross every wall.
const LEAST_DRIFT_M: f64 = 0.25;
const MOST_SCATTER_M: f64 = 0.15;
/// How long drift is taken to last.
const MEMORY_S: f64 = 45.0;
/// The particles are updated once the wearer has moved this far.
const UPDATE_AFTER_M: f64 = 0.3;
/// They are also updated after this long, since a still sensor drifts too.
const UPDATE_AFTER_S: f64 = 1.0;
/// Less than half a body, to allow for scatter and for the plan's own error.
const BODY_M: f64 = 0.15;
/// The chance that the plan is wrong about a wall.
const THROUGH: f64 = 0.02;
/// The largest error that is believed, in standard deviations.
const LARGEST_ERROR: f64 = 3.5;
/// The particles can agree and still be wrong, so no less error than this is claimed.
const LEAST_ERROR_M: f64 = 0.2;
/// The correction follows the particles' mean this gradually, so that it is not taken for movement.
const SETTLING_S: f64 = 1.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matcher {
    #[serde(skip)]
    walls: Walls,
    guesses: Vec<Vec3>,
    /// The pose at the particles' last update.
    last: Option<Pose>,
    /// The particles' mean and standard deviation.
    best: (Vec3, f64),
    /// What is added to positions, and when that was last changed.
    shift: (Vec3, f64),
    #[serde(skip, default = "seeded")]
    rng: Rng,
}

fn seeded() -> Rng {
    Rng::with_seed(0)
}

impl Matcher {
    pub fn new(walls: Walls) -> Self {
        Self {
            walls,
            guesses: Vec::new(),
            last: None,
            best: Default::default(),
            shift: Default::default(),
            rng: seeded(),
        }
    }

    /// The plan has changed, but what is known of the sensor has not.
    pub fn set_walls(&mut self, walls: Walls) {
        self.walls = walls;
    }

    pub fn follow(&mut self, pose: Pose) {
        if pose.error.slow_m < LEAST_DRIFT_M || pose.error.fast_m > MOST_SCATTER_M {
            (self.last, self.best.0) = (None, Vec3::ZERO);
        } else {
            match self.last.filter(|last| {
                last.stretch == pose.stretch && self.best.0.length() <= LARGEST_ERROR * pose.error.slow_m
            }) {
                None => self.scatter(pose),
                Some(last)
                    if last.position.distance(pose.position) >= UPDATE_AFTER_M
                        || pose.at_s - last.at_s >= UPDATE_AFTER_S =>
                {
                    self.stride(last, pose)
                }
                Some(_) => {}
            }
        }
        let share = ((pose.at_s - self.shift.1) / SETTLING_S).clamp(0.0, 1.0);
        self.shift = (self.shift.0.lerp(self.best.0, share), pose.at_s);
    }

    pub fn correct(&self, position: Vec3, error: Sigma) -> (Vec3, Sigma) {
        let slow_m = if self.last.is_some() { self.best.1.max(LEAST_ERROR_M).min(error.slow_m) } else { error.slow_m };
        (position + self.shift.0, Sigma { slow_m, ..error })
    }

    fn noise(rng: &mut Rng) -> Vec3 {
        Vec3::along(360.0 * rng.f64()) * (-2.0 * (1.0 - rng.f64()).ln()).sqrt()
    }

    fn scatter(&mut self, pose: Pose) {
        self.guesses = (0..GUESSES).map(|_| Self::noise(&mut self.rng) * pose.error.slow_m).collect();
        (self.last, self.best) = (Some(pose), (Vec3::ZERO, pose.error.slow_m));
    }

    fn stride(&mut self, last: Pose, pose: Pose) {
        let (drift_m, kept) = (pose.error.slow_m, (-(pose.at_s - last.at_s).max(0.05) / MEMORY_S).exp());
        let reach_m = last.position.distance(pose.position) + 5.0 * drift_m;
        let walls: Vec<_> = self.walls.near(pose.position, reach_m).map(|wall| wall.grown(BODY_M)).collect();
        let mut weights = [0.0; GUESSES];
        for (guess, weight) in self.guesses.iter_mut().zip(&mut weights) {
            let from = last.position + *guess;
            *guess = *guess * kept + Self::noise(&mut self.rng) * (drift_m * (1.0 - kept * kept).sqrt());
            *weight =
                if walls.iter().any(|wall| wall.is_crossed(from, pose.position + *guess)) { THROUGH } else { 1.0 };
        }
        // Resampling: each particle is copied in proportion to its weight.
        let (spacing, mut survivors) = (weights.iter().sum::<f64>() / GUESSES as f64, Vec::with_capacity(GUESSES));
        let mut credit = spacing * self.rng.f64();
        for (&guess, weight) in self.guesses.iter().zip(weights) {
            credit += weight;
            while credit >= spacing && survivors.len() < GUESSES {
                credit -= spacing;
                survivors.push(guess);
            }
        }
        let share = 1.0 / survivors.len() as f64;
        let mean = survivors.iter().fold(Vec3::ZERO, |sum, &guess| sum + guess * share);
        let variance = survivors.iter().map(|guess| guess.distance_squared(mean)).sum::<f64>() * share / 2.0;
        (self.guesses, self.last, self.best) = (survivors, Some(pose), (mean, variance.sqrt()));
    }
}
