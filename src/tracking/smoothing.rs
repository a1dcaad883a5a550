//! Local linear regression over a run of fixes.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;

/// No estimate looks farther back or ahead, which bounds both memory and how late a trail settles.
pub const WIDEST_S: f64 = 4.0;

/// The ratio of the two widths in [`fit_bends`].
pub const WIDER: f64 = 1.4;

/// A fix that has been believed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub seq: u64,
    pub t_s: f64,
    pub position: Vec3,
    /// The way here from the sample before was part of a fall.
    pub fell: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The share of one fix's scatter that is left in `position`.
    pub residue: f64,
}

/// How far either side of a moment to average. Wider removes more scatter and rounds off more of each corner;
/// the sum of the two errors is least near this width.
pub fn half_width_s(scatter_m: f64, pace_mps: f64, interval_s: f64) -> f64 {
    (4.5 * (scatter_m * scatter_m * interval_s / (pace_mps * pace_mps)).cbrt()).min(WIDEST_S)
}

/// The last sample at or before `t_s`, or else the first.
pub fn index_at(samples: &VecDeque<Sample>, t_s: f64) -> usize {
    samples.partition_point(|sample| sample.t_s <= t_s).saturating_sub(1)
}

/// The motion at the sample `index`, from its neighbours within `half_width_s`. It never looks across a fall,
/// which would smear that into a slope.
pub fn fit(samples: &VecDeque<Sample>, index: usize, half_width_s: f64) -> Fit {
    let centre = samples[index];
    let inside = |sample: &&Sample| (sample.t_s - centre.t_s).abs() < half_width_s;
    let mut is_cut_off = centre.fell;
    let earlier = samples.range(..index).rev().take_while(|sample| !std::mem::replace(&mut is_cut_off, sample.fell));
    let later = samples.range(index + 1..).take_while(|sample| !sample.fell);
    let neighbours = earlier.take_while(inside).chain(later.take_while(inside));
    let (mut w, mut wt, mut wtt, mut wp, mut wtp) = (1.0, 0.0, 0.0, Vec3::ZERO, Vec3::ZERO);
    for sample in neighbours {
        let (t, offset) = (sample.t_s - centre.t_s, sample.position - centre.position);
        let weight = (1.0 - (t / half_width_s).powi(2)).powi(2);
        (w, wt, wtt) = (w + weight, wt + weight * t, wtt + weight * t * t);
        (wp, wtp) = (wp + offset * weight, wtp + offset * (weight * t));
    }
    let determinant = w * wtt - wt * wt;
    if determinant < 1e-9 {
        return Fit { position: centre.position, velocity: Vec3::ZERO, residue: 1.0 };
    }
    Fit {
        position: centre.position + (wp * wtt - wtp * wt) * (1.0 / determinant),
        velocity: (wtp * w - wp * wt) * (1.0 / determinant),
        residue: (wtt / determinant).sqrt(),
    }
}

/// The same with hindsight. A straight-line fit pulls every bend inwards, which on stairs puts the trail through
/// the wall between the flights. That pull grows with the square of the width, so two widths can cancel it.
pub fn fit_bends(samples: &VecDeque<Sample>, index: usize, half_width_s: f64) -> Fit {
    let [narrow, wide] = [1.0, WIDER].map(|factor| fit(samples, index, factor * half_width_s));
    let gain = 1.0 / (WIDER * WIDER - 1.0);
    Fit {
        position: narrow.position + (narrow.position - wide.position) * gain,
        velocity: wide.velocity,
        residue: narrow.residue,
    }
}
