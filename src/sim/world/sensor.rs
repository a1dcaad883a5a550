//! Position trackers, and how they err.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::chance::{Chance, Wander};
use super::reckoning::Reckoning;
use crate::geometry::Vec3;

/// A compass is misled by the steel nearby, which changes as its wearer moves from room to room.
const HEADING_MEMORY_S: f64 = 20.0;
/// No tracker claims to be perfect.
const BEST_ACCURACY_M: f64 = 0.01;

/// A kind of tracker. Errors are standard deviations for each horizontal axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sensor {
    /// No error, as in a game.
    Exact,
    /// Ultra-wideband ranging: 0.15 m, changing over seconds.
    Uwb,
    /// 0.8 m afresh on every fix, as the paper's mod adds. Heights err only upward.
    Jitter,
    /// 0.5 m, changing over a minute.
    Drift,
    /// The same at 1.5 m. Heights are no worse, as if from a barometer.
    HeavyDrift,
    /// Adds up steps from the door, as a sensor on the boot does, so that its error never returns.
    Reckoning,
    /// The same, three times worse.
    Phone,
    /// A phone that counts steps along its heading, even those that are taken against a wall, and says so.
    Steps,
}

#[derive(Clone, Copy, Debug)]
struct Errors {
    /// New on every fix.
    white_m: f64,
    wander_m: f64,
    memory_s: f64,
    /// Wanders, if anything does.
    vertical_m: f64,
}

impl Sensor {
    fn errors(self) -> Errors {
        let (white_m, wander_m, memory_s, vertical_m) = match self {
            Self::Exact => (0.0, 0.0, 1.0, 0.0),
            Self::Uwb => (0.05, 0.15, 3.0, 0.2),
            Self::Jitter => (0.8, 0.0, 1.0, 0.8),
            Self::Drift => (0.05, 0.5, 60.0, 0.3),
            Self::HeavyDrift => (0.05, 1.5, 60.0, 0.3),
            Self::Reckoning | Self::Phone | Self::Steps => (0.02, 0.02, 60.0, 0.2),
        };
        Errors { white_m, wander_m, memory_s, vertical_m }
    }
}

/// What a tracker reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// Where it takes the feet to be.
    pub position: Vec3,
    /// Degrees clockwise from north.
    pub heading_deg: f64,
    /// Its honest claim: one standard deviation for each horizontal axis.
    pub accuracy_m: f64,
}

/// One person's tracker.
#[derive(Clone, Debug)]
pub struct Instrument {
    errors: Errors,
    heading_error_deg: f64,
    position: [Wander; 3],
    heading: Wander,
    reckoning: Option<Reckoning>,
    rng: Rng,
}

impl Instrument {
    /// A tracker that is as wrong at first as it will be later. `heading_error_deg` is a standard deviation.
    pub fn new(sensor: Sensor, heading_error_deg: f64, rng: &mut Rng) -> Self {
        let errors = sensor.errors();
        let position = std::array::from_fn(|_| Wander::new(errors.memory_s, rng));
        let grade = match sensor {
            Sensor::Reckoning => Some(1.0),
            Sensor::Phone | Sensor::Steps => Some(3.0),
            _ => None,
        };
        let (heading, reckoning) = (Wander::new(HEADING_MEMORY_S, rng), grade.map(|grade| Reckoning::new(grade, rng)));
        Self { errors, heading_error_deg, position, heading, reckoning, rng: rng.fork() }
    }

    /// The fix for a true pose, `dt_s` after the previous one.
    pub fn read(&mut self, position: Vec3, heading_deg: f64, dt_s: f64) -> Reading {
        let (Errors { white_m, wander_m, vertical_m, .. }, rng) = (self.errors, &mut self.rng);
        let [east, north, up] = if wander_m > 0.0 {
            self.position.each_mut().map(|wander| wander.advance(dt_s, rng))
        } else {
            [0.0, 0.0, rng.normal().abs()]
        };
        let [x, y] = [east, north].map(|wander| wander * wander_m + rng.normal() * white_m);
        let compass_deg = self.heading.advance(dt_s, rng) * self.heading_error_deg;
        let (position, turned_deg, accrued_m) = match &mut self.reckoning {
            Some(reckoning) => reckoning.follow(position, dt_s, rng),
            None => (position, compass_deg, 0.0),
        };
        Reading {
            position: position + Vec3::new(x, y, up * vertical_m),
            heading_deg: (heading_deg + turned_deg).rem_euclid(360.0),
            accuracy_m: white_m.hypot(wander_m).hypot(accrued_m).max(BEST_ACCURACY_M),
        }
    }
}
