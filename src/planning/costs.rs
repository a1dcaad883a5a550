//! What a step costs, in metres of level walking, and the search space that follows from it.

use crate::scene::{Edge, ExitId, Graph, NodeId, ResponderId, Serves, Terrain};
use crate::search::{Field, Space};

/// Someone fell here. It is a way out only if there is no other for a long way round.
const DROP_M: f64 = 300.0;
/// Nobody is led over a drop of more than a storey.
const HIGHEST_DROP_M: f32 = 5.0;
/// Another exit must be this much nearer before it replaces the one that someone has.
pub const EXIT_LOYALTY_M: f64 = 3.0;

/// The share added to a step for each metre of its error. It keeps routes on trail that many have averaged.
const VAGUENESS: f64 = 1.1;
/// For each step off their own trail, of someone who has learned to distrust the rest.
const WARINESS_M: f64 = 5.0;

/// How long a step takes, as metres of level walking.
pub fn effort_m(edge: &Edge) -> f64 {
    let slowness = match edge.way.terrain {
        Terrain::Ladder => 2.0,
        // Blind, people are hardly slower on stairs than on the level, and the slope already adds length.
        _ => 1.0,
    };
    slowness * f64::from(edge.length_m)
}

/// The least that a step costs anybody.
pub fn base_m(edge: &Edge) -> f64 {
    let fall_m = match edge.way.terrain {
        Terrain::Drop if edge.rise_m.abs() > HIGHEST_DROP_M => f64::INFINITY,
        Terrain::Drop => DROP_M,
        _ => 0.0,
    };
    effort_m(edge) * (1.0 + VAGUENESS * f64::from(edge.error_m)) + f64::from(edge.way.doubt_m) + fall_m
}

/// One person's search for a way out.
pub struct Escape<'a> {
    pub graph: &'a Graph,
    /// Least costs to the exits that serve everyone. Without it, the search is for the person's own entry.
    pub field: Option<&'a Field>,
    pub responder: ResponderId,
    pub loyal_to: Option<ExitId>,
    /// Other ways have failed them, so ground that they have not walked themselves costs extra.
    pub is_wary: bool,
}

impl Escape<'_> {
    /// The price of ending at `node`, if it is an exit for this person.
    fn ending_m(&self, node: NodeId) -> Option<f64> {
        let (id, exit) = self.graph.exit_at(node)?;
        let serves = match exit.serves {
            Serves::Everyone => true,
            Serves::OwnerAtLast => self.field.is_none() && exit.entry_of == Some(self.responder),
            Serves::Nobody => false,
        };
        serves.then_some(if self.loyal_to.is_none_or(|loyal| loyal == id) { 0.0 } else { EXIT_LOYALTY_M })
    }
}

impl Space for Escape<'_> {
    fn steps(&self, node: NodeId, _spent_m: f64, mut visit: impl FnMut(NodeId, f64)) {
        for edge in self.graph.edges(node).iter().filter(|edge| edge.leads_out()) {
            let is_foreign = self.is_wary && edge.way.walkers & self.responder.bit() == 0;
            let wariness_m = if is_foreign { WARINESS_M } else { 0.0 };
            visit(edge.to, base_m(edge) + wariness_m + self.ending_m(edge.to).unwrap_or(0.0));
        }
    }

    fn estimate(&self, node: NodeId) -> f64 {
        self.field.map_or(0.0, |field| field.cost(node))
    }

    fn is_goal(&self, node: NodeId) -> bool {
        self.ending_m(node).is_some()
    }
}
