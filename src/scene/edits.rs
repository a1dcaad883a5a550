//! What the commander changes in the scene.

use std::sync::Arc;

use super::{Change, Chart, Exit, Hazards, ResponderId, Scene, Serves};
use crate::floorplan::Egress;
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
    /// Where this person is first seen will be no entry point.
    NoEntry(ResponderId),
    Chart(Option<Arc<Chart>>),
    /// All that the plan now has, each with whether it is open.
    MappedExits(Vec<(Egress, bool)>),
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
            Edit::SetExitOpen { name, is_open } => {
                self.change_exit(&name, |exit| exit.is_open = is_open);
                self.lay_mapped_ways();
            }
            Edit::NoEntry(responder) => drop(self.without_entry.insert(responder)),
            Edit::Chart(chart) => self.set_chart(chart),
            Edit::MappedExits(exits) => self.set_mapped_exits(exits),
            Edit::Hazards(hazards) => self.change(Change::Hazards(hazards)),
            Edit::RenameExit { name, to } => self.change_exit(&name, |exit| exit.name = to),
            Edit::Capacity { at, per_s } => {
                self.capacities.push(Change::Capacity { at, per_s });
                self.change(Change::Capacity { at, per_s });
            }
        }
    }

    fn change_exit(&mut self, name: &str, change: impl FnOnce(&mut Exit)) {
        let named = self.graph.exits().iter().find(|(_, exit)| exit.name == name && exit.serves != Serves::Nobody);
        if let Some((id, mut exit)) = named.map(|(&id, exit)| (id, Box::new(exit.clone()))) {
            change(&mut exit);
            self.change(Change::Exit(id, exit));
        }
    }
}
