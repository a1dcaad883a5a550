//! What every part of the engine is, and the one way in which any of them recovers from a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::messages::{Address, Effect};

/// A machine that has failed rests this long before it asks to be told everything again, and twice as long after
/// each further failure, so that one which keeps failing takes nothing else with it.
const FIRST_REST_S: f64 = 0.1;
const LONGEST_REST_S: f64 = 10.0;

/// All that a machine knows of the world outside its inputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// Seconds into the incident.
    pub now_s: f64,
    pub is_overloaded: bool,
}

impl Moment {
    pub fn at(now_s: f64) -> Self {
        Self { now_s, is_overloaded: false }
    }
}

/// A state machine that does no I/O. The same inputs at the same moments give the same effects.
pub trait Machine {
    type Input: Clone;

    fn address(&self) -> Address;

    fn handle(&mut self, moment: Moment, input: Self::Input, effects: &mut Vec<Effect>);

    /// When [`Machine::tick`] is next due. The driver keeps the timer, and hands over any waiting inputs first.
    fn deadline_s(&self) -> f64;

    fn tick(&mut self, moment: Moment, effects: &mut Vec<Effect>);

    /// A sound state to go back to: a copy, or a blank one if others can tell it again all that it holds.
    fn spare(&self) -> Self;

    /// How many inputs make a new copy worth its cost. Zero if the spare is blank.
    fn inputs_per_copy(&self) -> usize;

    /// What to handle in place of an input that it has failed over, so that the loss is marked or the caller answered.
    fn stand_in(_failed: Self::Input) -> Option<Self::Input> {
        None
    }
}

/// A machine that outlives its own panics. The state that an input has half changed is thrown away, with that input's
/// effects. The spare is brought up to date by the inputs since it was made, and the others say again what they own.
pub struct Supervised<M: Machine> {
    machine: M,
    spare: M,
    /// `None` is a tick.
    since_spare: Vec<(Moment, Option<M::Input>)>,
    /// When it last failed, and how long it then rests.
    failed_s: f64,
    rest_s: f64,
    is_resting: bool,
    #[cfg(test)]
    pub is_sabotaged: bool,
}

fn apply<M: Machine>(machine: &mut M, moment: Moment, input: Option<M::Input>, effects: &mut Vec<Effect>) {
    match input {
        Some(input) => machine.handle(moment, input, effects),
        None => machine.tick(moment, effects),
    }
}

impl<M: Machine> Supervised<M> {
    pub fn new(machine: M) -> Self {
        Self {
            spare: machine.spare(),
            machine,
            since_spare: Vec::new(),
            failed_s: f64::NEG_INFINITY,
            rest_s: 0.0,
            is_resting: false,
            #[cfg(test)]
            is_sabotaged: false,
        }
    }

    pub fn machine(&self) -> &M {
        &self.machine
    }

    pub fn into_machine(self) -> M {
        self.machine
    }

    pub fn deadline_s(&self) -> f64 {
        if self.is_resting { self.failed_s + self.rest_s } else { self.machine.deadline_s() }
    }

    /// Handles the inputs, and then whatever is due. `has_lost` says that a full mailbox has turned others away.
    pub fn run(
        &mut self,
        moment: Moment,
        inputs: impl IntoIterator<Item = M::Input>,
        has_lost: bool,
        effects: &mut Vec<Effect>,
    ) {
        for input in inputs {
            if !self.step(moment, Some(input.clone()), effects)
                && let Some(stand_in) = M::stand_in(input)
            {
                self.step(moment, Some(stand_in), effects);
            }
        }
        if has_lost {
            self.rest(moment.now_s);
        }
        if moment.now_s >= self.deadline_s() && std::mem::take(&mut self.is_resting) {
            effects.push(Effect::Failed(self.machine.address()));
        }
        if moment.now_s >= self.deadline_s() {
            self.step(moment, None, effects);
        }
    }

    /// False if it panicked.
    fn step(&mut self, moment: Moment, input: Option<M::Input>, effects: &mut Vec<Effect>) -> bool {
        let (most, earlier) = (self.machine.inputs_per_copy(), effects.len());
        let kept = (most > 0).then(|| input.clone());
        let work = || {
            apply(&mut self.machine, moment, input, effects);
            #[cfg(test)]
            if std::mem::take(&mut self.is_sabotaged) {
                std::panic::resume_unwind(Box::new("sabotage"));
            }
        };
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            effects.truncate(earlier);
            self.machine = self.spare.spare();
            for (moment, input) in self.since_spare.iter().cloned() {
                apply(&mut self.machine, moment, input, &mut Vec::new());
            }
            self.rest(moment.now_s);
            return false;
        }
        self.since_spare.extend(kept.map(|input| (moment, input)));
        if most > 0 && self.since_spare.len() >= most {
            self.spare = self.machine.spare();
            self.since_spare.clear();
        }
        true
    }

    fn rest(&mut self, now_s: f64) {
        if !std::mem::replace(&mut self.is_resting, true) {
            let is_again = now_s - self.failed_s < 2.0 * LONGEST_REST_S;
            self.rest_s = if is_again { (2.0 * self.rest_s).min(LONGEST_REST_S) } else { FIRST_REST_S };
            self.failed_s = now_s;
        }
    }
}
