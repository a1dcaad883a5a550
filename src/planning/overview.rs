//! What the planner knows of the building, for the commander.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::passages::{Passages, Source};
use crate::geometry::{Vec3, rounded};
use crate::scene::{Floors, Graph, Serves};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overview {
    pub floors: Floors,
    pub exits: Vec<ExitView>,
    /// Only those that somebody is booked through, or whose capacity is more than a guess from the trails.
    pub passages: Vec<PassageView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExitView {
    pub name: String,
    pub position: Vec3,
    pub open: bool,
    /// False for a place where somebody came in, which counts only until an exit is declared.
    pub declared: bool,
    /// It is known only from the floor plan.
    pub mapped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PassageView {
    pub position: Vec3,
    pub per_s: f64,
    pub source: Source,
    pub booked: usize,
}

impl Overview {
    pub(super) fn of(graph: &Graph, passages: &Passages) -> Self {
        let storey_m = passages.venue.storey_m;
        let exits = graph.exits().values().filter(|exit| exit.serves == Serves::Everyone);
        let exits = exits.map(|exit| ExitView {
            name: exit.name.clone(),
            position: graph.position(exit.node).rounded(),
            open: exit.is_open,
            declared: exit.entry_of.is_none(),
            mapped: false,
        });
        let passages =
            passages.all.iter().filter(|passage| !passage.bookings.is_empty() || passage.source != Source::Trails);
        let passages = passages.map(|passage| PassageView {
            position: passage.centre.rounded(),
            per_s: rounded(1.0 / passage.headway_s, 2),
            source: passage.source,
            booked: passage.bookings.len(),
        });
        Self { floors: Floors::of(graph, storey_m), exits: exits.collect(), passages: passages.collect() }
    }
}
