//! Everyone's way out, found with A* on the planner's own copy of the graph.

mod costs;
mod paper;
mod planner;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use paper::PaperGraph;
pub use planner::Planner;
use serde::{Deserialize, Serialize};
pub use survey::{Survey, WayOut};

use crate::geometry::{Polyline, Vec3};
use crate::scene::ExitId;

/// Blindfolded crews were measured at 0.39 to 0.50 m/s. An ordinary walking pace would promise too much.
pub const BLIND_PACE_MPS: f64 = 0.45;

/// A whole way from someone to an exit. There are no partial ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Rises with every route that the planner makes.
    pub id: u64,
    pub line: Polyline,
    /// One standard deviation of the line's own error.
    pub error_m: f64,
    pub exit: ExitId,
    pub exit_name: String,
    /// From its start to its end, at the person's pace.
    pub duration_s: f64,
}

impl Route {
    /// A line that no planner is keeping current.
    pub fn bare(line: Polyline, error_m: f64) -> Self {
        Self { id: 0, duration_s: line.length_m() / BLIND_PACE_MPS, line, error_m, exit: 0, exit_name: String::new() }
    }
}

/// Why someone has no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum NoRoute {
    #[error("no usable position has been reported")]
    NoPosition,
    #[error("no trail reaches an exit")]
    NoExit,
    #[error("the trail is broken by a jump or a gap, and the part beyond it meets no other trail that leads out")]
    Broken,
    #[error("the only known way back is up a drop")]
    BelowDrop,
    #[error("the search ran over its budget")]
    OverBudget,
}

pub type Plan = Result<Arc<Route>, NoRoute>;

/// What the planner needs to know about a person, besides the graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Situation {
    pub position: Vec3,
    pub pace_mps: f64,
    pub is_guided: bool,
    /// Set while they are being guided along a route and are on it.
    pub progress: Option<Progress>,
    /// How many times they have failed to get past the place where they are.
    pub setbacks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub route: u64,
    pub left_m: f64,
}
