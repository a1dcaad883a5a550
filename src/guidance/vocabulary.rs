//! From a bearing to a direction cue.

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

use super::Cue;
use crate::geometry::signed_deg;

/// A direction is kept this far past its sector's edge, which is more than a head sways in a stride.
const HYSTERESIS_DEG: f64 = 7.0;

/// The directions that a wearer is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Vocabulary {
    /// Eight sectors of 45°, with hysteresis.
    #[default]
    Eight,
    /// Forward, left, right and turn around, with the thresholds of Laffan and others (2022).
    Paper,
}

impl Vocabulary {
    pub(crate) fn word(self, bearing_deg: f64, previous: Cue) -> Cue {
        match self {
            Self::Eight => match previous.sector_deg() {
                Some(middle_deg) if signed_deg(bearing_deg - middle_deg).abs() <= 22.5 + HYSTERESIS_DEG => previous,
                _ => Cue::DIRECTIONS[(bearing_deg / 45.0).round().rem_euclid(8.0) as usize],
            },
            // The paper's α is π plus the bearing.
            Self::Paper => match bearing_deg.to_radians() {
                radians if radians.abs() < 0.5 => Cue::Forward,
                radians if radians.abs() >= FRAC_PI_2 + 0.5 => Cue::TurnAround,
                radians if radians < 0.0 => Cue::Left,
                _ => Cue::Right,
            },
        }
    }
}
