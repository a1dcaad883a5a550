//! The newest steps of a trail, which are still to be linked and merged.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::NodeId;
use crate::geometry::Vec3;

/// A recent step. Its node is gone once it has merged, but the place still shows which way the trail ran.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Footprint {
    pub node: NodeId,
    pub position: Vec3,
    pub odometer_m: f64,
}

/// A piece of trail that has left trodden ground, and kept beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Swerve {
    pub from: NodeId,
    pub prints: Vec<Footprint>,
}

impl Swerve {
    pub fn holds(&self, node: NodeId) -> bool {
        self.prints.iter().any(|print| print.node == node)
    }
}

/// The growing end of a stretch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tail {
    pub prints: VecDeque<Footprint>,
    /// How many of `prints` have had their links inferred with the trail known on both sides.
    pub linked: usize,
    /// How many of `prints` have been considered for merging. Their nodes may be gone.
    pub weighed: usize,
    /// The node that the last of those merged into.
    pub twin: Option<NodeId>,
    pub swerve: Option<Swerve>,
    /// The tips of other trails that its own has met head-on.
    pub met: Vec<NodeId>,
}

impl Tail {
    pub fn tip(&self) -> Footprint {
        self.prints[self.prints.len() - 1]
    }
}
