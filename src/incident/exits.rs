//! The exits: those that are declared or, with none, the places where people came in; and the floor plan's.

use super::orders::checked_name;
use super::{Event, Incident, Refusal};
use crate::floorplan::Egress;
use crate::geometry::Vec3;
use crate::planning::{ExitView, Overview};
use crate::scene::{Edit, SAME_DOOR_M};

#[derive(Debug, Default)]
pub struct Exits {
    declared: Vec<ExitView>,
    pub entries: Vec<ExitView>,
    mapped: Vec<ExitView>,
    /// The plan's own, from which those were made.
    drawn: Vec<Egress>,
}

impl Exits {
    pub fn all(&self) -> impl Iterator<Item = &ExitView> {
        if self.declared.is_empty() { &self.entries } else { &self.declared }.iter().chain(&self.mapped)
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut ExitView> {
        if self.declared.is_empty() { &mut self.entries } else { &mut self.declared }.iter_mut().chain(&mut self.mapped)
    }

    fn find(&self, name: &str) -> Result<ExitView, Refusal> {
        let found = self.all().find(|exit| exit.name.to_lowercase() == name.trim().to_lowercase());
        found.cloned().ok_or_else(|| Refusal::NoSuchExit(name.to_owned()))
    }

    fn checked_new_name(&self, name: &str) -> Result<String, Refusal> {
        let name = checked_name(name)?.to_owned();
        if self.find(&name).is_ok() { Err(Refusal::Invalid("there is already an exit of that name")) } else { Ok(name) }
    }
}

impl Incident {
    /// Takes in what the planner has made of the trails.
    pub fn survey(&mut self, Overview { floors, exits, passages }: Overview, now_s: f64) {
        self.passages = passages;
        // It may be from before the latest order, so an entry that is known keeps its name and state.
        let known = &self.exits.entries;
        let as_ordered =
            |entry: ExitView| known.iter().find(|old| old.position == entry.position).cloned().unwrap_or(entry);
        let mut entries: Vec<_> = exits.into_iter().filter(|exit| !exit.declared).map(as_ordered).collect();
        entries.dedup();
        if floors != self.floors || entries != *known {
            let kept = entries.iter().zip(known).take_while(|(new, old)| new == old).count();
            let event = Event::Surveyed { floors, kept, entries: entries.split_off(kept) };
            self.happen(event, now_s).expect("a survey is never refused");
        }
    }

    /// Declares an exit that the server was started with, unless the incident has one there already.
    pub fn start_with_exit(&mut self, name: &str, at: Vec3, now_s: f64) -> Result<(), Refusal> {
        match self.exits.declared.iter().any(|exit| exit.position == at.rounded()) {
            true => Ok(()),
            false => self.happen(Event::Declared { name: name.to_owned(), at }, now_s),
        }
    }

    pub fn declare_exit(&mut self, name: &str, at: Vec3) -> Result<(), Refusal> {
        let name = self.exits.checked_new_name(name)?;
        if !at.is_plausible() {
            return Err(Refusal::Invalid("that point is out of the world"));
        }
        self.exits.declared.push(ExitView {
            name: name.clone(),
            position: at.rounded(),
            open: true,
            declared: true,
            mapped: false,
        });
        self.news.edits.push(Edit::DeclareExit { name, at });
        Ok(())
    }

    pub(super) fn rename_exit(&mut self, name: &str, to: &str) -> Result<(), Refusal> {
        let (name, to) = (self.exits.find(name)?.name, self.exits.checked_new_name(to)?);
        self.exits.all_mut().filter(|exit| exit.name == name).for_each(|exit| exit.name = to.clone());
        self.news.edits.push(Edit::RenameExit { name, to });
        Ok(())
    }

    /// Exits that are side by side are one door, unless the commander has declared both.
    pub(super) fn set_exit_open(&mut self, name: &str, is_open: bool) -> Result<(), Refusal> {
        let named = self.exits.find(name)?;
        let is_same = |exit: &&mut ExitView| {
            exit.name == named.name
                || !(exit.declared && named.declared) && exit.position.distance(named.position) < SAME_DOOR_M
        };
        for exit in self.exits.all_mut().filter(is_same) {
            exit.open = is_open;
            self.news.edits.push(Edit::SetExitOpen { name: exit.name.clone(), is_open });
        }
        Ok(())
    }

    /// Takes the exits of the plan that is in use, but for those that are known already.
    pub(super) fn map_exits(&mut self) {
        let drawn = self.plan_in_use().map(|plan| plan.exits.clone()).unwrap_or_default();
        if drawn == self.exits.drawn {
            return;
        }
        let closed: Vec<_> = self.exits.all().filter(|exit| !exit.open).map(|exit| exit.position).collect();
        self.exits.mapped.clear();
        for (number, Egress { name, position }) in (1..).zip(&drawn) {
            let is_beside = |other: &Vec3| other.distance(*position) < SAME_DOOR_M;
            let name =
                self.exits.checked_new_name(name).or_else(|_| self.exits.checked_new_name(&format!("Door {number}")));
            if let (Ok(name), false) = (name, self.exits.declared.iter().any(|exit| is_beside(&exit.position))) {
                let (position, open) = (position.rounded(), !closed.iter().any(is_beside));
                self.exits.mapped.push(ExitView { name, position, open, declared: false, mapped: true });
            }
        }
        let told = |exit: &ExitView| (Egress { name: exit.name.clone(), position: exit.position }, exit.open);
        self.news.edits.push(Edit::MappedExits(self.exits.mapped.iter().map(told).collect()));
        self.exits.drawn = drawn;
    }
}
