//! Makes each version of the floor plan ready for the scene. That can take seconds, so it is a machine of its own.

use std::sync::Arc;

use super::machine::{Machine, Moment};
use super::messages::{Address, Effect};
use crate::floorplan::Floorplan;
use crate::scene::Chart;

#[derive(Debug, Default)]
pub struct Charter {
    chart: Option<Arc<Chart>>,
}

impl Machine for Charter {
    type Input = Option<Arc<Floorplan>>;

    fn address(&self) -> Address {
        Address::Charter
    }

    fn handle(&mut self, _: Moment, plan: Self::Input, effects: &mut Vec<Effect>) {
        self.chart = plan.map(|plan| Arc::new(Chart::of(plan, self.chart.as_deref())));
        effects.push(Effect::Charted(self.chart.clone()));
    }

    fn deadline_s(&self) -> f64 {
        f64::INFINITY
    }

    fn tick(&mut self, _: Moment, _: &mut Vec<Effect>) {}

    fn spare(&self) -> Self {
        Self::default()
    }

    fn inputs_per_copy(&self) -> usize {
        0
    }
}
