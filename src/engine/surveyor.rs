//! Corrects the trails that drift. That can take seconds, so it is a machine of its own.

use super::machine::{Machine, Moment};
use super::messages::{Address, Effect};
use crate::scene::Fieldwork;

#[derive(Debug)]
pub struct Surveyor;

impl Machine for Surveyor {
    type Input = Fieldwork;

    fn address(&self) -> Address {
        Address::Surveyor
    }

    fn handle(&mut self, _: Moment, fieldwork: Fieldwork, effects: &mut Vec<Effect>) {
        effects.push(Effect::WorkedOut(fieldwork.work_out()));
    }

    fn deadline_s(&self) -> f64 {
        f64::INFINITY
    }

    fn tick(&mut self, _: Moment, _: &mut Vec<Effect>) {}

    fn spare(&self) -> Self {
        Self
    }

    fn inputs_per_copy(&self) -> usize {
        0
    }
}
