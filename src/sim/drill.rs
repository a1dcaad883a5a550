//! A whole drill on a virtual clock. A seed replays exactly.

use anyhow::Result;

use super::cast::Cast;
use super::paper_station::PaperStation;
use super::timeline;
use super::{Method, Outcome, Scenario};
use crate::client::{Device, Options};
use crate::engine::{Call, Effect, Engine, Output, Reply, Sender, Setup};
use crate::incident::{Audience, OrderKind, Request};
use crate::scene::ResponderId;
use crate::wire::{Downlink, Role, Uplink};

const COMMANDER: &str = "scenario";

/// Whatever is at the other end of the devices' radios.
enum Base {
    Hoseline(Box<Engine>),
    Paper(PaperStation),
    /// Unguided walkers ignore their suits, so nothing need be worked out for them.
    Nobody,
}

/// Each person has one connection throughout.
fn sender(who: usize) -> Sender {
    Sender { who: ResponderId(who as u32), epoch: 1 }
}

impl Base {
    fn new(scenario: &Scenario, cast: &Cast, devices: &mut [Device]) -> Result<Self> {
        Ok(match (scenario.guided, scenario.method) {
            (false, _) => Self::Nobody,
            (true, Method::Paper) => Self::Paper(PaperStation::new(&cast.exits(), cast.names())),
            (true, Method::Hoseline) => {
                let plan = cast.plan.clone().map(|plan| (plan.into(), true));
                let setup = Setup { exits: cast.exits(), plan, planner: scenario.planner, ..Setup::default() };
                setup.check()?;
                let mut engine = Engine::new(setup);
                for (who, (name, device)) in cast.names().zip(devices).enumerate() {
                    engine.call(Call::Admit(name.to_owned()), 0.0)?;
                    device.receive(Downlink::welcome(name, 0.0), 0.0);
                    engine.put(Effect::Connected(sender(who), device.greeting()));
                }
                let mut base = Self::Hoseline(Box::new(engine));
                for crew in cast.crews() {
                    base.order(crew, 0.0)?;
                }
                base
            }
        })
    }

    fn step(&mut self, now_s: f64) -> Vec<(usize, Downlink)> {
        match self {
            Self::Hoseline(engine) => {
                engine.run(now_s);
                let for_device = |output| match output {
                    Output::Device(_, Role::Display, _) => None,
                    Output::Device(who, _, message)
                    | Output::Reply(Reply::Device(Sender { who, .. }, message))
                    | Output::OnceRecorded(Reply::Device(Sender { who, .. }, message)) => {
                        Some((who.0 as usize, message))
                    }
                    _ => None,
                };
                engine.take_outputs().into_iter().filter_map(for_device).collect()
            }
            Self::Paper(station) => station.step(now_s),
            Self::Nobody => Vec::new(),
        }
    }

    fn receive(&mut self, who: usize, message: Uplink) {
        match self {
            Self::Hoseline(engine) => engine.put(Effect::Heard(sender(who), message)),
            Self::Paper(station) => station.receive(who, &message),
            Self::Nobody => {}
        }
    }

    /// The paper's method has no orders but the one to leave.
    fn order(&mut self, order: OrderKind, now_s: f64) -> Result<()> {
        if let Self::Hoseline(engine) = self {
            engine.call(Call::Order { order, by: COMMANDER.to_owned() }, now_s)?;
        }
        Ok(())
    }

    fn evacuate(&mut self, now_s: f64) -> Result<()> {
        match self {
            Self::Hoseline(_) => self.order(OrderKind::Evacuate { who: Audience::All }, now_s)?,
            Self::Paper(station) => station.evacuate()?,
            Self::Nobody => {}
        }
        Ok(())
    }
}

pub fn simulate(scenario: &Scenario, seed: u64) -> Result<Outcome> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut cast = Cast::new(scenario, rng)?;
    let mut devices: Vec<_> = cast.names().map(|_| Device::new(Options::default(), 0)).collect();
    let mut base = Base::new(scenario, &cast, &mut devices)?;

    let mut now_s = 0.0;
    while !cast.is_over(now_s) {
        for (who, message) in base.step(now_s) {
            if let Downlink::Route { exit: Some(exit), .. } = &message {
                cast.note_route(who, exit);
            }
            if !matches!(message, Downlink::Cue(_)) || rng.f64() >= scenario.loss {
                devices[who].receive(message, now_s);
            }
        }
        for (who, device) in devices.iter_mut().enumerate() {
            if let Some(reading) = cast.step(who, || device.playing(now_s), now_s) {
                device.report(reading, now_s);
            }
            if cast.confirms(who) {
                device.request(Request::Outside, now_s);
            }
            for message in device.take_outbox() {
                if !matches!(message, Uplink::Fix(_)) || rng.f64() >= scenario.loss {
                    base.receive(who, message);
                }
            }
        }
        // Fixes are taken as they come. What the engine says of them is heard at the next step.
        if let Base::Hoseline(engine) = &mut base {
            engine.run(now_s);
        }
        if cast.smoke_falls(now_s) {
            base.evacuate(now_s)?;
        }
        for call in cast.unfold(now_s) {
            match call {
                timeline::Call::Order(order) => base.order(order, now_s)?,
                timeline::Call::Mayday(who) => devices[who].request(Request::Mayday, now_s),
            }
        }
        now_s += cast.step_s();
    }
    Ok(Outcome { lower_bound_s: cast.lower_bound_s()?, ..cast.outcome() })
}
