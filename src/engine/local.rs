//! Runs the whole engine in one thread, on whatever clock it is given: for simulations, for files and for the record.

use std::collections::VecDeque;
use std::sync::Arc;

use super::charter::Charter;
use super::incident::IncidentKeeper;
use super::machine::{Machine, Moment, Supervised};
use super::mailbox::{Lane, Mailbox, PERSONAL, SHARED};
use super::messages::{Address, Answer, Call, Effect, Estimates, Setup, Track};
use super::planner::RoutePlanner;
use super::responder::Responder;
use super::scene::SceneKeeper;
use super::suit::Suit;
use super::surveyor::Surveyor;
use super::wiring::{Delivery, Output, Reply, route};
use crate::guidance::CRUMBS;
use crate::incident::{Incident, Refusal};
use crate::scene::ResponderId;

/// A machine and its mailbox. Inputs wait while there is no machine.
struct Slot<M: Machine> {
    machine: Option<Supervised<M>>,
    mailbox: Mailbox<M::Input>,
    inputs: Vec<M::Input>,
    /// It is not run before then, as if its thread were busy.
    stalled_until_s: f64,
}

/// A [`Slot`] of any machine.
trait Runnable {
    fn due_s(&self) -> f64;
    fn run(&mut self, moment: Moment, effects: &mut Vec<Effect>);
    #[cfg(test)]
    fn upset(&mut self, stalled_until_s: Option<f64>);
}

impl<M: Machine> Slot<M> {
    fn new(machine: Option<M>, bound: usize) -> Self {
        let (machine, mailbox) = (machine.map(Supervised::new), Mailbox::new(bound));
        Self { machine, mailbox, inputs: Vec::new(), stalled_until_s: f64::NEG_INFINITY }
    }

    /// True if nothing was waiting before.
    fn push(&mut self, lane: Lane, input: M::Input) -> bool {
        let was_empty = self.mailbox.is_empty();
        self.mailbox.push(lane, input);
        was_empty
    }
}

impl<M: Machine> Runnable for Slot<M> {
    fn due_s(&self) -> f64 {
        match &self.machine {
            None => f64::INFINITY,
            Some(machine) if self.mailbox.is_empty() => machine.deadline_s().max(self.stalled_until_s),
            Some(_) => self.stalled_until_s,
        }
    }

    fn run(&mut self, moment: Moment, effects: &mut Vec<Effect>) {
        if let (true, Some(machine)) = (moment.now_s >= self.due_s(), &mut self.machine) {
            let has_lost = self.mailbox.take(&mut self.inputs);
            machine.run(moment, self.inputs.drain(..), has_lost, effects);
        }
    }

    #[cfg(test)]
    fn upset(&mut self, stalled_until_s: Option<f64>) {
        match (stalled_until_s, &mut self.machine) {
            (Some(until_s), _) => self.stalled_until_s = until_s,
            (None, Some(machine)) => machine.is_sabotaged = true,
            (None, None) => {}
        }
    }
}

pub struct Engine {
    setup: Arc<Setup>,
    people: Vec<(Slot<Responder>, Slot<Suit>)>,
    scene: Slot<SceneKeeper>,
    charter: Slot<Charter>,
    surveyor: Slot<Surveyor>,
    planner: Slot<RoutePlanner>,
    incident: Slot<IncidentKeeper>,
    /// So many people's responders wait for [`Engine::install`].
    awaited: usize,
    /// Only trails are being laid: nobody is guided, and nothing leaves the engine.
    pub(super) is_catching_up: bool,
    ready: VecDeque<Address>,
    /// No machine is due before then.
    next_due_s: f64,
    effects: Vec<Effect>,
    outputs: Vec<Output>,
    /// If set, machines that are ready run in an order that it picks.
    pub shuffle: Option<fastrand::Rng>,
}

impl Engine {
    /// A new incident, which starts at zero seconds.
    pub fn new(setup: Setup) -> Self {
        let mut engine = Self::without_estimates(setup, Incident::default());
        engine.install(Estimates::default());
        engine.put(Effect::Started { troubles: Vec::new(), resumes_from_s: None });
        engine.run(0.0);
        engine
    }

    /// The incident decides nothing until it is started, and there are no routes until estimates are installed.
    pub fn without_estimates(setup: Setup, incident: Incident) -> Self {
        Self {
            people: Vec::new(),
            scene: Slot::new(None, SHARED),
            charter: Slot::new(Some(Charter::default()), SHARED),
            surveyor: Slot::new(Some(Surveyor), SHARED),
            planner: Slot::new(Some(RoutePlanner::new(setup.planner, setup.venue)), SHARED),
            awaited: incident.ids().len(),
            incident: Slot::new(Some(IncidentKeeper::new(setup.clone(), incident)), SHARED),
            setup: Arc::new(setup),
            is_catching_up: false,
            ready: VecDeque::new(),
            next_due_s: f64::NEG_INFINITY,
            effects: Vec::new(),
            outputs: Vec::new(),
            shuffle: None,
        }
    }

    pub fn install(&mut self, Estimates { tracks, ground, .. }: Estimates) {
        let mut tracks = tracks.into_iter();
        for who in (0..self.awaited as u32).map(ResponderId) {
            self.enlist(who);
            let responder = Responder::new(who, tracks.next().unwrap_or_default());
            self.people[who.0 as usize].0.machine = Some(Supervised::new(responder));
        }
        self.scene.machine = Some(Supervised::new(SceneKeeper::new(ground)));
        self.next_due_s = f64::NEG_INFINITY;
        self.put(Effect::Rebuilt);
    }

    pub fn into_estimates(self) -> Estimates {
        let responders = self.people.into_iter().filter_map(|(responder, _)| responder.machine);
        let tracks = responders.map(|responder| responder.into_machine().into_track()).collect();
        let ground = self.scene.machine.map(|scene| scene.into_machine().into_ground()).unwrap_or_default();
        Estimates { through: 0, tracks, ground }
    }

    fn enlist(&mut self, who: ResponderId) {
        if who.0 as usize == self.people.len() {
            let responder = (self.people.len() >= self.awaited).then(|| Responder::new(who, Track::default()));
            let suit = Suit::new(who, self.setup.venue.pace_mps, CRUMBS);
            self.people.push((Slot::new(responder, PERSONAL), Slot::new(Some(suit), PERSONAL)));
        }
    }

    pub fn put(&mut self, effect: Effect) {
        route(effect, &mut |delivery| self.deliver(delivery));
    }

    fn deliver(&mut self, delivery: Delivery) {
        let (address, was_idle) = match delivery {
            Delivery::Enlist(who) => return self.enlist(who),
            Delivery::Responder(who, lane, input) => {
                let Some((responder, _)) = self.people.get_mut(who.0 as usize) else { return };
                (Address::Responder(who), responder.push(lane, input))
            }
            Delivery::Scene(lane, input) => (Address::Scene, self.scene.push(lane, input)),
            Delivery::Incident(lane, input) => (Address::Incident, self.incident.push(lane, input)),
            _ if self.is_catching_up => return,
            Delivery::Suit(who, lane, input) => (Address::Suit(who), self.people[who.0 as usize].1.push(lane, input)),
            Delivery::Charter(lane, input) => (Address::Charter, self.charter.push(lane, input)),
            Delivery::Surveyor(lane, input) => (Address::Surveyor, self.surveyor.push(lane, input)),
            Delivery::Planner(lane, input) => (Address::Planner, self.planner.push(lane, input)),
            Delivery::Outside(output) => return self.outputs.push(output),
        };
        if was_idle {
            self.ready.push_back(address);
        }
    }

    fn slot(&mut self, address: Address) -> &mut dyn Runnable {
        match address {
            Address::Responder(who) => &mut self.people[who.0 as usize].0,
            Address::Suit(who) => &mut self.people[who.0 as usize].1,
            Address::Scene => &mut self.scene,
            Address::Charter => &mut self.charter,
            Address::Surveyor => &mut self.surveyor,
            Address::Planner => &mut self.planner,
            Address::Incident => &mut self.incident,
        }
    }

    pub fn addresses(&self) -> impl Iterator<Item = Address> + use<> {
        let people = (0..self.people.len() as u32).map(ResponderId);
        let personal = people.flat_map(|who| [Address::Responder(who), Address::Suit(who)]);
        [Address::Incident].into_iter().chain(personal).chain([
            Address::Charter,
            Address::Surveyor,
            Address::Scene,
            Address::Planner,
        ])
    }

    /// Does everything that is due by this time.
    pub fn run(&mut self, now_s: f64) {
        if now_s >= self.next_due_s {
            self.next_due_s = f64::INFINITY;
            self.ready.extend(self.addresses());
        }
        let mut effects = std::mem::take(&mut self.effects);
        loop {
            if let (Some(rng), 2..) = (&mut self.shuffle, self.ready.len()) {
                self.ready.swap(0, rng.usize(..self.ready.len()));
            }
            let Some(address) = self.ready.pop_front() else { break };
            let slot = self.slot(address);
            slot.run(Moment::at(now_s), &mut effects);
            let due_s = slot.due_s();
            self.next_due_s = self.next_due_s.min(due_s);
            for effect in effects.drain(..) {
                self.put(effect);
            }
        }
        self.effects = effects;
    }

    /// Makes a call that the incident answers at once, and takes the answer without waiting for any record.
    pub fn call(&mut self, call: Call, now_s: f64) -> Result<Answer, Refusal> {
        let was_catching_up = std::mem::take(&mut self.is_catching_up);
        self.put(Effect::Called(0, call));
        self.run(now_s);
        self.is_catching_up = was_catching_up;
        for (index, output) in self.outputs.iter().enumerate().rev() {
            if let Output::Reply(Reply::Caller(0, answer)) | Output::OnceRecorded(Reply::Caller(0, answer)) = output {
                let answer = answer.clone();
                self.outputs.remove(index);
                return answer;
            }
        }
        Err(Refusal::Unavailable("the incident did not answer".to_owned()))
    }

    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outputs)
    }

    pub fn incident(&self) -> &Incident {
        self.incident.machine.as_ref().expect("it never waits for estimates").machine().incident()
    }

    #[cfg(any(test, feature = "internals"))]
    pub fn guide(&self, who: ResponderId) -> &crate::guidance::Guide {
        self.people[who.0 as usize].1.machine.as_ref().expect("it never waits for estimates").machine().guide()
    }

    #[cfg(feature = "internals")]
    pub fn stall_planner(&mut self) {
        self.planner.stalled_until_s = f64::INFINITY;
    }

    #[cfg(test)]
    pub fn graph(&self) -> &crate::scene::Graph {
        self.scene.machine.as_ref().unwrap().machine().ground().scene.graph()
    }

    /// Stalls a machine until then or, with no time, has it panic at the end of its next step.
    #[cfg(test)]
    pub fn upset(&mut self, address: Address, stalled_until_s: Option<f64>) {
        self.slot(address).upset(stalled_until_s);
    }
}
