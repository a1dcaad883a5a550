//! What the commander changes in the scene.

use super::{Change, Exit, Hazards, SAME_DOOR_M, Scene, Serves};
use crate::geometry::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    DeclareExit {
        name: String,
        at: Vec3,
    },
    SetExitOpen {
        name: String,
        is_open: bool,
    },
    RenameExit {
        name: String,
        to: String,
    },
    /// All that there now are.
    Hazards(Hazards),
    Capacity {
        at: Vec3,
        per_s: f64,
    },
}

impl Scene {
    pub fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::DeclareExit { name, at } => drop(self.declare_exit(&name, at)),
            Edit::SetExitOpen { name, is_open } => self.set_exit_open(&name, is_open),
            Edit::Hazards(hazards) => self.change(Change::Hazards(hazards)),
            Edit::RenameExit { name, to } => {
                if let Some((&id, exit)) = self.graph.exits().iter().find(|(_, exit)| exit.name == name) {
                    self.change(Change::Exit(id, Box::new(Exit { name: to, ..exit.clone() })));
                }
            }
            Edit::Capacity { at, per_s } => {
                self.capacities.push(Change::Capacity { at, per_s });
                self.change(Change::Capacity { at, per_s });
            }
        }
    }

    /// Entry points that are side by side are one door, and open and close together.
    fn set_exit_open(&mut self, name: &str, is_open: bool) {
        let graph = &self.graph;
        let Some(named) = graph.exits().values().find(|exit| exit.name == name) else { return };
        let is_same = |exit: &Exit| {
            let both_entries = exit.entry_of.is_some() && named.entry_of.is_some() && exit.serves != Serves::Nobody;
            exit.name == name
                || (both_entries && graph.position(exit.node).distance(graph.position(named.node)) < SAME_DOOR_M)
        };
        let same = graph.exits().iter().filter(|(_, exit)| is_same(exit));
        let changes: Vec<_> =
            same.map(|(&id, exit)| Change::Exit(id, Box::new(Exit { is_open, ..exit.clone() }))).collect();
        changes.into_iter().for_each(|change| self.change(change));
    }
}
