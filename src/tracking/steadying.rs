//! Steadies a position that scatters, by the wearer's heading: people mostly go the way that they face.
//!
//! It is a Kalman filter on their place and pace. Averaging alone is both noisier, and late at every turn.

use serde::{Deserialize, Serialize};

use super::smoothing::Sample;
use crate::geometry::Vec3;

/// How far they get in other ways than straight ahead, as by sliding along a wall, for each root of a second.
const ASIDE_M_PER_ROOT_S: f64 = 0.2;
/// How fast their pace changes, for each root of a second.
const HASTE_MPS_PER_ROOT_S: f64 = 0.1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Steadying {
    pub place: Vec3,
    pace_mps: f64,
    /// The variance of the place, its covariance with the pace, and the variance of the pace.
    doubt: [f64; 3],
    t_s: f64,
}

impl Steadying {
    pub fn new(place: Vec3, error_m: f64, pace_mps: f64, t_s: f64) -> Self {
        Self { place, pace_mps, doubt: [error_m * error_m, 0.0, error_m * error_m], t_s }
    }

    pub fn follow(self, fix: Sample, heading_deg: f64, scatter_m: f64) -> Self {
        let (dt_s, ahead, [place, both, pace]) = (fix.t_s - self.t_s, Vec3::along(heading_deg), self.doubt);
        let expected = self.place + ahead * (self.pace_mps * dt_s);
        let place = place + dt_s * (2.0 * both + dt_s * pace + ASIDE_M_PER_ROOT_S.powi(2));
        let (both, pace) = (both + dt_s * pace, pace + dt_s * HASTE_MPS_PER_ROOT_S.powi(2));
        let (off, total) = ((fix.position - expected).level(), place + scatter_m * scatter_m);
        Self {
            place: expected + off * (place / total),
            pace_mps: self.pace_mps + off.dot(ahead) * both / total,
            doubt: [place - place * place / total, both - place * both / total, pace - both * both / total],
            t_s: fix.t_s,
        }
    }
}
