//! The exits: those that are declared or, with none, the places where people came in.

use super::orders::checked_name;
use super::{Event, Incident, Refusal};
use crate::geometry::Vec3;
use crate::planning::{ExitView, Overview};
use crate::scene::{Edit, SAME_DOOR_M};

#[derive(Debug, Default)]
pub struct Exits {
    declared: Vec<ExitView>,
    pub entries: Vec<ExitView>,
}

impl Exits {
    pub fn all(&self) -> &[ExitView] {
        if self.declared.is_empty() { &self.entries } else { &self.declared }
    }

    fn all_mut(&mut self) -> &mut [ExitView] {
        if self.declared.is_empty() { &mut self.entries } else { &mut self.declared }
    }

    fn find(&self, name: &str) -> Result<usize, Refusal> {
        let index = self.all().iter().position(|exit| exit.name.to_lowercase() == name.trim().to_lowercase());
        index.ok_or_else(|| Refusal::NoSuchExit(name.to_owned()))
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
        self.exits.declared.push(ExitView { name: name.clone(), position: at.rounded(), open: true, declared: true });
        self.news.edits.push(Edit::DeclareExit { name, at });
        Ok(())
    }

    pub(super) fn rename_exit(&mut self, name: &str, to: &str) -> Result<(), Refusal> {
        let (index, to) = (self.exits.find(name)?, self.exits.checked_new_name(to)?);
        let name = std::mem::replace(&mut self.exits.all_mut()[index].name, to.clone());
        self.news.edits.push(Edit::RenameExit { name, to });
        Ok(())
    }

    /// Entry points that are side by side are one door.
    pub(super) fn set_exit_open(&mut self, name: &str, is_open: bool) -> Result<(), Refusal> {
        let ExitView { name, position, .. } = self.exits.all()[self.exits.find(name)?].clone();
        let is_same = |exit: &&mut ExitView| {
            exit.name == name || (!exit.declared && exit.position.distance(position) < SAME_DOOR_M)
        };
        self.exits.all_mut().iter_mut().filter(is_same).for_each(|exit| exit.open = is_open);
        self.news.edits.push(Edit::SetExitOpen { name, is_open });
        Ok(())
    }
}
