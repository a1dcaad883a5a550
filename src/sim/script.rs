//! The parts of a scenario file that say who goes where, and what happens after the order.

use anyhow::Result;
use serde::Deserialize;

use super::source::{Key, Source};
use crate::geometry::Vec3;

/// Crews with the same task. A key that is left out takes the scenario's own value.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// What its crews' names begin with.
    pub name: Option<String>,
    pub count: usize,
    pub crew: Option<usize>,
    /// Without it, crews take the exits in turn.
    pub enters_by: Option<String>,
    /// How many rooms the seed picks for each crew to search.
    pub rooms: Option<usize>,
    /// Every crew searches all of these, in order.
    #[serde(default)]
    pub searches: Vec<String>,
    /// Crews take these in turn, and wait there for the order.
    #[serde(default)]
    pub ends_in: Vec<String>,
    /// Crews take these in turn, for the rooms that are named.
    #[serde(default)]
    pub storeys: Vec<u32>,
    /// They wait outside until they are sent to a rescue.
    #[serde(default)]
    pub stands_by: bool,
}

impl Group {
    pub(super) fn names_rooms(&self) -> bool {
        !self.searches.is_empty() || !self.ends_in.is_empty()
    }

    pub(super) fn check(&self, index: usize, most_people: usize, source: &Source) -> Result<()> {
        let key = |name| Key::entry("groups", index).then(name);
        source.within(key("count"), self.count as f64, 1.0, most_people as f64)?;
        source.within(key("crew"), self.crew.unwrap_or(1) as f64, 1.0, 8.0)?;
        source.within(key("rooms"), self.rooms.unwrap_or(1) as f64, 1.0, 50.0)?;
        let is_word = |name: &String| (1..=16).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphabetic());
        let faults = [
            ("name", !self.name.as_ref().is_none_or(is_word), "must be 1 to 16 letters"),
            ("rooms", self.rooms.is_some() && self.names_rooms(), "cannot be given with searches or ends_in"),
            ("storeys", !self.storeys.is_empty() && !self.names_rooms(), "needs searches or ends_in"),
            (
                "stands_by",
                self.stands_by && (self.rooms.is_some() || self.names_rooms()),
                "cannot be given with rooms to go to",
            ),
        ];
        faults.into_iter().find(|fault| fault.1).map_or(Ok(()), |(name, _, fault)| Err(source.blame(key(name), fault)))
    }
}

/// One thing that happens. Exactly one of the optional keys is given.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// From the order.
    pub at_s: f64,
    pub collapse: Option<Collapse>,
    pub close_exit: Option<String>,
    pub open_exit: Option<String>,
    /// Who goes down.
    pub mayday: Option<String>,
    pub rescue: Option<Rescue>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collapse {
    /// The middle of a door or an exit.
    pub door: [f64; 2],
    pub storey: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rescue {
    /// A crew or a person.
    pub by: String,
    /// A person, unless `point` is given.
    pub to: Option<String>,
    pub point: Option<Vec3>,
}

impl Event {
    pub(super) fn check(&self, index: usize, limit_s: f64, source: &Source) -> Result<()> {
        let key = Key::entry("events", index);
        source.within(key.then("at_s"), self.at_s, 0.0, limit_s)?;
        let names = [&self.close_exit, &self.open_exit, &self.mayday].into_iter().flatten().count();
        if names + usize::from(self.collapse.is_some()) + usize::from(self.rescue.is_some()) != 1 {
            return Err(source.blame(key, "must each have one of collapse, close_exit, open_exit, mayday and rescue"));
        }
        Ok(())
    }
}
