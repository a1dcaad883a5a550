//! A whole drill on a virtual clock. A seed replays exactly.

use anyhow::Result;

use super::cast::Cast;
use super::paper_station::PaperStation;
use super::station::Station;
use super::timeline::Call;
use super::{Method, Outcome, Scenario};
use crate::client::{Device, Options};
use crate::incident::{Audience, OrderKind, Redrawing, Request};
use crate::wire::{Downlink, Uplink};

const COMMANDER: &str = "scenario";

/// Whatever is at the other end of the devices' radios.
enum Base {
    Hoseline(Box<Station>),
    Paper(PaperStation),
    /// Unguided walkers ignore their suits, so nothing need be worked out for them.
    Nobody,
}

impl Base {
    fn new(scenario: &Scenario, cast: &Cast) -> Result<Self> {
        Ok(match (scenario.guided, scenario.method) {
            (false, _) => Self::Nobody,
            (true, Method::Paper) => Self::Paper(PaperStation::new(&cast.exits(), cast.names())),
            (true, Method::Hoseline) => {
                let mut station = Station::new(&cast.exits(), scenario.planner)?;
                cast.names().for_each(|name| station.admit(name, 0.0));
                if let Some(plan) = cast.plan.clone() {
                    station.incident.redraw(Redrawing::Load { plan: Box::new(plan), in_use: true }, COMMANDER, 0.0)?;
                }
                for crew in cast.crews() {
                    station.incident.order(crew, COMMANDER, 0.0)?;
                }
                Self::Hoseline(Box::new(station))
            }
        })
    }

    fn step(&mut self, now_s: f64) -> Vec<(usize, Downlink)> {
        match self {
            Self::Hoseline(station) => station.step(now_s),
            Self::Paper(station) => station.step(now_s),
            Self::Nobody => Vec::new(),
        }
    }

    fn receive(&mut self, who: usize, message: Uplink, now_s: f64) {
        match self {
            Self::Hoseline(station) => station.receive(who, message, now_s),
            Self::Paper(station) => station.receive(who, &message),
            Self::Nobody => {}
        }
    }

    /// The paper's method has no orders but the one to leave.
    fn order(&mut self, order: OrderKind, now_s: f64) -> Result<()> {
        if let Self::Hoseline(station) = self {
            station.incident.order(order, COMMANDER, now_s)?;
        }
        Ok(())
    }

    fn evacuate(&mut self, now_s: f64) -> Result<()> {
        match self {
            Self::Hoseline(station) => {
                station.incident.order(OrderKind::Evacuate { who: Audience::All }, COMMANDER, now_s)?;
            }
            Self::Paper(station) => station.evacuate()?,
            Self::Nobody => {}
        }
        Ok(())
    }
}

pub fn simulate(scenario: &Scenario, seed: u64) -> Result<Outcome> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut cast = Cast::new(scenario, rng)?;
    let mut base = Base::new(scenario, &cast)?;
    let mut devices: Vec<_> = cast.names().map(|_| Device::new(Options::default(), 0)).collect();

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
            for message in device.take_outbox() {
                if !matches!(message, Uplink::Fix(_)) || rng.f64() >= scenario.loss {
                    base.receive(who, message, now_s);
                }
            }
        }
        if cast.smoke_falls(now_s) {
            base.evacuate(now_s)?;
        }
        for call in cast.unfold(now_s) {
            match call {
                Call::Order(order) => base.order(order, now_s)?,
                Call::Mayday(who) => devices[who].request(Request::Mayday, now_s),
            }
        }
        now_s += cast.step_s();
    }
    Ok(Outcome { lower_bound_s: cast.lower_bound_s()?, ..cast.outcome() })
}
