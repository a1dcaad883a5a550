//! The soonest that the last person could be out, under any plan.
//!
//! Everyone is granted the shortest true way to each exit, at full pace and unhindered, and each exit its best flow.
//! For a deadline, an exit then has one slot at the deadline, one a headway before it, and so on. The deadline can be
//! met only if everyone can be matched to a slot that they can reach in time.

use anyhow::Result;

use super::world::{Building, Doorway, door_flow_per_s};
use crate::geometry::Vec3;

const PRECISION_S: f64 = 0.01;

struct Start {
    position: Vec3,
    pace_mps: f64,
    /// The earliest arrival at each exit.
    arrivals_s: Vec<f64>,
    /// They might have got through a doorway before it fell, so their ways stay as they were.
    may_have_passed: bool,
}

#[derive(Default)]
pub(super) struct Bound {
    starts: Vec<Start>,
}

impl Bound {
    /// From where each person is at the order, and their pace.
    pub fn new(people: impl Iterator<Item = (Vec3, f64)>, building: &Building) -> Self {
        let start = |(position, pace_mps)| Start {
            position,
            pace_mps,
            arrivals_s: arrivals_s(position, pace_mps, building),
            may_have_passed: false,
        };
        Self { starts: people.filter(|&(position, _)| !building.is_outside(position)).map(start).collect() }
    }

    /// `building` has the rubble in it already.
    pub fn note_collapse(&mut self, doorway: Doorway, since_s: f64, building: &Building) {
        for start in &mut self.starts {
            start.may_have_passed |= building.crow_flight_m(doorway, start.position) <= start.pace_mps * since_s;
            if !start.may_have_passed {
                start.arrivals_s = arrivals_s(start.position, start.pace_mps, building);
            }
        }
    }

    pub fn last_out_s(&self, building: &Building) -> Result<Option<f64>> {
        let Some(fastest_mps) = self.starts.iter().map(|start| start.pace_mps).reduce(f64::max) else {
            return Ok(None);
        };
        let flows = building.exits().iter().map(|exit| door_flow_per_s(exit.width_m, fastest_mps));
        let flows_per_s = flows.collect::<Result<Vec<_>, _>>()?;
        let arrivals_s: Vec<_> = self.starts.iter().map(|start| &start.arrivals_s[..]).collect();
        Ok(least_deadline_s(&arrivals_s, &flows_per_s).map(|seconds| (seconds * 10.0).floor() / 10.0))
    }
}

fn arrivals_s(position: Vec3, pace_mps: f64, building: &Building) -> Vec<f64> {
    (0..building.exits().len()).map(|exit| building.way_to_exit_m(position, exit) / pace_mps).collect()
}

/// Errs low. `None` if somebody can reach no exit.
pub(super) fn least_deadline_s(arrivals_s: &[&[f64]], flows_per_s: &[f64]) -> Option<f64> {
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let mut low_s = arrivals_s.iter().map(|person| least(person)).fold(0.0, f64::max);
    let mut high_s = Some(low_s + arrivals_s.len() as f64 / least(flows_per_s)).filter(|high_s| high_s.is_finite())?;
    while high_s - low_s > PRECISION_S {
        let deadline_s = (low_s + high_s) / 2.0;
        let mut matching =
            Matching { arrivals_s, flows_per_s, deadline_s, holders: vec![Vec::new(); flows_per_s.len()] };
        let mut everyone = 0..arrivals_s.len();
        let is_met = everyone.all(|who| matching.seat(who, &mut vec![0; flows_per_s.len()]));
        *(if is_met { &mut high_s } else { &mut low_s }) = deadline_s;
    }
    Some(low_s)
}

struct Matching<'a> {
    arrivals_s: &'a [&'a [f64]],
    flows_per_s: &'a [f64],
    deadline_s: f64,
    /// For each exit, who has each slot, counting back from the deadline.
    holders: Vec<Vec<usize>>,
}

impl Matching<'_> {
    /// Finds someone a slot, moving others along an augmenting path. `tried` counts the slots seen at each exit.
    fn seat(&mut self, who: usize, tried: &mut [usize]) -> bool {
        let (arrivals_s, flows_per_s, deadline_s) = (self.arrivals_s[who], self.flows_per_s, self.deadline_s);
        let can_reach = |exit: usize, slot: usize| arrivals_s[exit] <= deadline_s - slot as f64 / flows_per_s[exit];
        if let Some(exit) = (0..tried.len()).find(|&exit| can_reach(exit, self.holders[exit].len())) {
            self.holders[exit].push(who);
            return true;
        }
        for exit in 0..tried.len() {
            while can_reach(exit, tried[exit]) {
                let slot = tried[exit];
                tried[exit] += 1;
                if self.seat(self.holders[exit][slot], tried) {
                    self.holders[exit][slot] = who;
                    return true;
                }
            }
        }
        false
    }
}
