//! The exits: those that are declared or, with none, the places where people came in; and the floor plan's.
//! The incident alone makes and changes them, and everything else knows them by number.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::orders::checked_name;
use super::{Change, Event, Incident, Refusal};
use crate::floorplan::Egress;
use crate::geometry::{STOREY_M, Vec3};
use crate::scene::{EntryPoint, Exit, ExitId, Origin, Serves, is_on_same_ground};

/// An exit that the server is started with is one that the incident has, if they are this close.
const SAME_POINT_M: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExitView {
    /// It keeps this number whatever else changes.
    pub id: ExitId,
    pub name: String,
    pub position: Vec3,
    pub open: bool,
    /// False for a place where somebody came in, which counts only until an exit is declared.
    pub declared: bool,
    /// It is known only from the floor plan.
    pub mapped: bool,
}

impl Incident {
    /// Those that are anybody's way out, open or closed.
    pub(super) fn exits(&self) -> impl Iterator<Item = &Exit> {
        self.exits.values().filter(|exit| exit.serves == Serves::Everyone)
    }

    /// The plan's come last.
    pub(super) fn exit_views(&self) -> Vec<ExitView> {
        let view = |exit: &Exit| ExitView {
            id: exit.id,
            name: exit.name.clone(),
            position: exit.position.rounded(),
            open: exit.is_open,
            declared: exit.origin == Origin::Declared,
            mapped: exit.origin == Origin::Mapped,
        };
        let mut views: Vec<_> = self.exits().map(view).collect();
        views.sort_by_key(|view| view.mapped);
        views
    }

    fn find_exit(&self, name: &str) -> Result<&Exit, Refusal> {
        let folded = name.trim().to_lowercase();
        self.exits().find(|exit| exit.name.to_lowercase() == folded).ok_or_else(|| Refusal::NoSuchExit(name.to_owned()))
    }

    fn checked_exit_name(&self, name: &str) -> Result<String, Refusal> {
        match self.find_exit(checked_name(name)?) {
            Ok(_) => Err(Refusal::Invalid("there is already an exit of that name")),
            Err(_) => Ok(name.trim().to_owned()),
        }
    }

    fn next_exit_id(&self) -> ExitId {
        self.exits.len() as ExitId
    }

    /// Declares an exit that the server was started with, unless the incident has one there already.
    pub fn start_with_exit(&mut self, name: &str, at: Vec3, now_s: f64) -> Result<(), Refusal> {
        let is_there = |exit: &&Exit| exit.origin == Origin::Declared && exit.position.distance(at) < SAME_POINT_M;
        let changes = match self.exits().find(is_there) {
            None => self.declaring(name, at, now_s)?,
            // It has just been vouched for, so it serves newcomers too.
            Some(exit) if Some(exit.since_s) < self.question_s => {
                vec![Change::Exit(Exit { since_s: now_s, ..exit.clone() })]
            }
            Some(_) => return Ok(()),
        };
        self.happen(Event::Declared { name: name.to_owned(), at }, changes, now_s);
        Ok(())
    }

    /// Once an exit is declared, entry points no longer serve.
    pub(super) fn declaring(&self, name: &str, position: Vec3, now_s: f64) -> Result<Vec<Change>, Refusal> {
        let (id, name) = (self.next_exit_id(), self.checked_exit_name(name)?);
        if !position.is_plausible() {
            return Err(Refusal::Invalid("that point is out of the world"));
        }
        let (origin, serves) = (Origin::Declared, Serves::Everyone);
        let mut changes =
            vec![Change::Exit(Exit { id, name, position, origin, serves, is_open: true, since_s: now_s })];
        for entry in self.exits.values().filter(|exit| exit.entry_of().is_some() && exit.serves != Serves::Nobody) {
            changes.push(Change::Exit(Exit { serves: Serves::Nobody, ..entry.clone() }));
        }
        Ok(changes)
    }

    pub(super) fn renaming(&self, name: &str, to: &str) -> Result<Vec<Change>, Refusal> {
        let exit = self.find_exit(name)?;
        Ok(vec![Change::Exit(Exit { name: self.checked_exit_name(to)?, ..exit.clone() })])
    }

    /// Exits that are side by side are one door, unless the commander has declared both.
    pub(super) fn opening(&self, name: &str, is_open: bool) -> Result<Vec<Change>, Refusal> {
        let named = self.find_exit(name)?;
        let is_same_door = |exit: &&Exit| {
            let are_both_declared = exit.origin == Origin::Declared && named.origin == Origin::Declared;
            exit.id == named.id || !are_both_declared && exit.is_beside(named.position)
        };
        Ok(self.exits().filter(is_same_door).map(|exit| Change::Exit(Exit { is_open, ..exit.clone() })).collect())
    }

    fn is_closed_at(&self, position: Vec3) -> bool {
        self.exits().any(|exit| !exit.is_open && exit.is_beside(position))
    }

    /// Takes in where someone was first seen.
    pub fn enter(&mut self, EntryPoint { who, position, is_upstairs }: EntryPoint, now_s: f64) {
        let person = self.person(who);
        let declared = || self.exits().filter(|exit| exit.origin == Origin::Declared);
        let has_declared = declared().next().is_some();
        if person.has_no_entry || declared().any(|exit| exit.since_s >= person.directive.ground_from_s) {
            return;
        }
        let entry = Exit {
            id: self.next_exit_id(),
            name: format!("Entry {}", who.0 + 1),
            position,
            origin: Origin::Entry { who, is_upstairs },
            serves: Serves::OwnerAtLast,
            is_open: !self.is_closed_at(position),
            since_s: now_s,
        };
        let mut changes = if has_declared { vec![Change::Exit(entry)] } else { self.reviewing_entries(entry) };
        changes.push(Change::NoEntry(who));
        self.happen(Event::Surveyed, changes, now_s);
    }

    /// The ground is the level where most people came in, and the lower of two that are equal.
    fn reviewing_entries(&self, newest: Exit) -> Vec<Change> {
        let entries = || self.exits.values().filter(|exit| exit.entry_of().is_some()).chain([&newest]);
        let is_candidate = |exit: &&Exit| matches!(exit.origin, Origin::Entry { is_upstairs: false, .. });
        let mut places: Vec<Vec3> = entries().filter(is_candidate).map(|exit| exit.position).collect();
        places.sort_by(|a, b| a.z.total_cmp(&b.z));
        let peers =
            |low: &Vec3| places.partition_point(|p| p.z <= low.z + STOREY_M) - places.partition_point(|p| p.z < low.z);
        let ground = places.iter().rev().copied().max_by_key(peers);
        let mut changes = Vec::new();
        for entry in entries() {
            let is_on_ground = ground.is_some_and(|ground| is_on_same_ground(ground, entry.position));
            let serves = if is_on_ground { Serves::Everyone } else { Serves::OwnerAtLast };
            if serves != entry.serves || entry.id == newest.id {
                changes.push(Change::Exit(Exit { serves, ..entry.clone() }));
            }
        }
        changes
    }

    /// Replaces the plan's exits by these, but for those that have been declared already.
    pub(super) fn mapping(&self, drawn: &[Egress], now_s: f64) -> Vec<Change> {
        let (old, mut kept): (Vec<_>, Vec<_>) = self.exits().cloned().partition(|exit| exit.origin == Origin::Mapped);
        let first_new = kept.len();
        for (number, Egress { name, position }) in (1..).zip(drawn) {
            let is_free = |name: &String| kept.iter().all(|exit| exit.name.to_lowercase() != name.to_lowercase());
            let names = checked_name(name).ok().map(str::to_owned).into_iter().chain([format!("Door {number}")]);
            let is_declared = |exit: &Exit| exit.origin == Origin::Declared && exit.is_beside(*position);
            if let (Some(name), false) = (names.into_iter().find(is_free), kept.iter().any(is_declared)) {
                kept.push(Exit {
                    id: self.next_exit_id() + (kept.len() - first_new) as ExitId,
                    name,
                    position: position.rounded(),
                    origin: Origin::Mapped,
                    serves: Serves::Everyone,
                    is_open: !self.is_closed_at(*position),
                    since_s: now_s,
                });
            }
        }
        let retired = old.into_iter().map(|exit| Exit { serves: Serves::Nobody, ..exit });
        retired.chain(kept.split_off(first_new)).map(Change::Exit).collect()
    }
}
