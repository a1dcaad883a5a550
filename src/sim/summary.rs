//! Many drills in a few figures.

use serde::Serialize;

use super::{Method, Outcome, Scenario, Sensor, Visibility};

/// Someone who did not get out counts as infinitely slow, and a figure that falls on such a person is `None`.
/// Leaving them out would make a method look faster for every person that it loses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// Always true, so that a saved result cannot be mistaken for a trial with people.
    pub simulated: bool,
    pub visibility: Visibility,
    pub guided: bool,
    /// `None` when unguided.
    pub method: Option<Method>,
    pub sensor: Sensor,
    pub walkers: usize,
    pub out: usize,
    pub share_out: f64,
    pub median_s: Option<f64>,
    pub p90_s: Option<f64>,
    /// Of each person's time to their own `ideal_s`.
    pub median_ratio: Option<f64>,
    pub runs: Vec<Run>,
}

/// Enough of one drill to pick it out for a replay.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Run {
    pub seed: u64,
    pub responders: usize,
    pub out: usize,
    pub last_out_s: Option<f64>,
}

impl Summary {
    pub fn new(scenario: &Scenario, runs: &[(u64, Outcome)]) -> Self {
        let people = || runs.iter().flat_map(|(_, outcome)| &outcome.people);
        let times: Vec<_> = people().map(|person| person.out_s.unwrap_or(f64::INFINITY)).collect();
        let ratios: Vec<_> = people().zip(&times).map(|(person, out_s)| out_s / person.ideal_s).collect();
        let out = people().filter(|person| person.out_s.is_some()).count();
        let run = |&(seed, Outcome { responders, out, last_out_s, .. }): &(u64, Outcome)| Run {
            seed,
            responders,
            out,
            last_out_s,
        };
        Self {
            simulated: true,
            visibility: scenario.visibility,
            guided: scenario.guided,
            method: scenario.guided.then_some(scenario.method),
            sensor: scenario.sensor,
            walkers: times.len(),
            out,
            share_out: out as f64 / times.len() as f64,
            median_s: percentile(&times, 50),
            p90_s: percentile(&times, 90),
            median_ratio: percentile(&ratios, 50).map(|ratio| (ratio * 1e3).round() / 1e3),
            runs: runs.iter().map(run).collect(),
        }
    }
}

/// By nearest rank, because there is no interpolating towards infinity.
fn percentile(values: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() * percent).div_ceil(100);
    Some(sorted[rank.checked_sub(1)?]).filter(|value| value.is_finite())
}
