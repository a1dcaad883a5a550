//! The exits as the commander has ordered them, which the planner's overview shows only seconds later.

use std::collections::BTreeMap;

use super::orders::checked_name;
use super::{Incident, Refusal};
use crate::geometry::Vec3;
use crate::planning::ExitView;
use crate::scene::{Edit, SAME_DOOR_M};

#[derive(Debug, Default)]
pub struct Ordered {
    declared: Vec<ExitView>,
    /// The last word on each exit that has been closed or opened, by name.
    is_open: BTreeMap<String, bool>,
}

impl Incident {
    /// The declared exits or, with none, the places where people came in.
    pub(super) fn exits(&self) -> Vec<ExitView> {
        let Ordered { declared, is_open } = &self.exits;
        let known = if declared.is_empty() { &self.overview.exits } else { declared };
        known
            .iter()
            .map(|exit| ExitView { open: *is_open.get(&exit.name).unwrap_or(&exit.open), ..exit.clone() })
            .collect()
    }

    fn find_exit(&self, name: &str) -> Result<ExitView, Refusal> {
        let exit = self.exits().into_iter().find(|exit| exit.name.to_lowercase() == name.trim().to_lowercase());
        exit.ok_or_else(|| Refusal::NoSuchExit(name.to_owned()))
    }

    pub fn declare_exit(&mut self, name: &str, at: Vec3) -> Result<(), Refusal> {
        let name = checked_name(name)?.to_owned();
        if self.find_exit(&name).is_ok() {
            return Err(Refusal::Invalid("there is already an exit of that name"));
        }
        if !at.is_plausible() {
            return Err(Refusal::Invalid("that point is out of the world"));
        }
        self.exits.declared.push(ExitView { name: name.clone(), position: at.rounded(), open: true });
        self.news.edits.push(Edit::DeclareExit { name, at });
        Ok(())
    }

    pub(super) fn set_exit_open(&mut self, name: &str, is_open: bool) -> Result<(), Refusal> {
        let ExitView { name, position, .. } = self.find_exit(name)?;
        if self.exits.declared.is_empty() {
            let same_door = self.overview.exits.iter().filter(|entry| entry.position.distance(position) < SAME_DOOR_M);
            self.exits.is_open.extend(same_door.map(|entry| (entry.name.clone(), is_open)));
        }
        self.exits.is_open.insert(name.clone(), is_open);
        self.news.edits.push(Edit::SetExitOpen { name, is_open });
        Ok(())
    }
}
