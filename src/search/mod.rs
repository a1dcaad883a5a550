//! Graph search that knows nothing of buildings.
//!
//! Describe a problem as a [`Space`], then hand it to an algorithm. Every search has a budget of expansions
//! and says so when it runs out.

mod best_first;
mod branch;
mod field;
mod ida_star;
mod queue;
mod rbfs;
#[cfg(test)]
mod tests;

pub use best_first::{BestFirst, Priority};
pub(crate) use field::Field;
pub use ida_star::ida_star;
pub use rbfs::rbfs;

/// A graph with goals. Nodes are small whole numbers, because searches index arrays with them.
pub trait Space {
    /// Calls `visit` with each node one step from `node` and the cost of that step, which is never negative.
    /// The step may depend on `spent`, the cost of getting to `node`.
    fn steps(&self, node: u32, spent: f64, visit: impl FnMut(u32, f64));

    /// A lower bound on the cost from `node` to a goal. Infinity prunes the node.
    fn estimate(&self, node: u32) -> f64;

    /// Whether a path may end here.
    fn is_goal(&self, node: u32) -> bool;
}

/// A way from the start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Start first, goal last.
    pub nodes: Vec<u32>,
    /// The sum of the steps' costs.
    pub cost: f64,
}

/// Why a search returned no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// No path exists: asking again is useless until the graph changes.
    #[error("no path")]
    Unreachable,
    /// A path may exist, and a larger budget may find it.
    #[error("over budget")]
    OverBudget,
}

/// What a search found, and what that took.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The path, or why there is none.
    pub path: Result<Path, Failure>,
    /// How many times a node's steps were listed.
    pub expansions: u64,
    /// The most working memory allocated at once, the path apart.
    pub(crate) bytes: usize,
}
