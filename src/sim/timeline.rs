//! A scenario's events, with their names resolved, in the order that they happen.

use anyhow::Result;

use super::Scenario;
use super::roster::exit_named;
use super::script::{Collapse, Event, Rescue};
use super::source::{Key, Source};
use super::trainee::Trainee;
use super::world::{Building, Doorway};
use crate::incident::{Audience, OrderKind, Target};

/// What the server is told of an event.
pub enum Call {
    Order(OrderKind),
    /// This person presses their button.
    Mayday(usize),
}

pub(super) enum Happening {
    Collapse(Doorway),
    /// It changes nothing in the building.
    Order(OrderKind),
    Mayday(usize),
    Rescue {
        party: Vec<usize>,
        casualty: Option<usize>,
        order: OrderKind,
    },
}

/// Each with its time from the order, earliest first.
pub(super) fn resolve(scenario: &Scenario, building: &Building, trainees: &[Trainee]) -> Result<Vec<(f64, Happening)>> {
    let resolve = |(index, event): (usize, &Event)| {
        let names = Names { source: &scenario.source, key: Key::entry("events", index), building, trainees };
        Ok((event.at_s, names.happening(event)?))
    };
    let mut timeline: Vec<_> = scenario.events.iter().enumerate().map(resolve).collect::<Result<_>>()?;
    timeline.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(timeline)
}

struct Names<'a> {
    source: &'a Source,
    key: Key,
    building: &'a Building,
    trainees: &'a [Trainee],
}

impl Names<'_> {
    fn happening(&self, event: &Event) -> Result<Happening> {
        let exit = |key, name: &String| {
            exit_named(self.building, name).map(|_| name.clone()).map_err(|fault| self.blame(key, fault))
        };
        Ok(match event {
            Event { collapse: Some(Collapse { door, storey }), .. } => {
                let storey = storey.unwrap_or(1);
                let fault = || self.blame("collapse", format!("finds no door at {door:?} on storey {storey}"));
                Happening::Collapse(self.building.doorway_at(*door, storey).ok_or_else(fault)?)
            }
            Event { close_exit: Some(name), .. } => {
                Happening::Order(OrderKind::CloseExit { name: exit("close_exit", name)? })
            }
            Event { open_exit: Some(name), .. } => {
                Happening::Order(OrderKind::OpenExit { name: exit("open_exit", name)? })
            }
            Event { mayday: Some(name), .. } => Happening::Mayday(self.person("mayday", name)?),
            Event { rescue: Some(rescue), .. } => self.rescue(rescue)?,
            _ => return Err(self.source.blame(self.key.clone(), "has one in which nothing happens")),
        })
    }

    fn rescue(&self, Rescue { by, to, point }: &Rescue) -> Result<Happening> {
        let is_sent = |&who: &usize| [&self.trainees[who].crew, &self.trainees[who].name].contains(&by);
        let party: Vec<_> = (0..self.trainees.len()).filter(is_sent).collect();
        let who = match party[..] {
            [] => return Err(self.blame("rescue", format!("is by {by:?}, which is no crew or person in the drill"))),
            [only] => Audience::Responder(self.trainees[only].name.clone()),
            _ => Audience::Crew(by.clone()),
        };
        let (casualty, to) = match (to, point) {
            (Some(name), None) => (Some(self.person("rescue", name)?), Target::Responder(name.clone())),
            (None, Some(point)) if point.is_plausible() => (None, Target::Point(*point)),
            _ => return Err(self.blame("rescue", "needs either `to`, a person, or `point`, a place".into())),
        };
        if casualty.is_some_and(|casualty| party.contains(&casualty)) {
            return Err(self.blame("rescue", "sends somebody to themselves".into()));
        }
        Ok(Happening::Rescue { party, casualty, order: OrderKind::Rescue { who, to } })
    }

    fn person(&self, key: &'static str, name: &str) -> Result<usize> {
        let fault = || {
            self.blame(
                key,
                format!("names {name:?}, who is not in the drill; names are like {:?}", self.trainees[0].name),
            )
        };
        self.trainees.iter().position(|trainee| trainee.name == name).ok_or_else(fault)
    }

    fn blame(&self, key: &'static str, fault: String) -> anyhow::Error {
        self.source.blame(self.key.then(key), fault)
    }
}
