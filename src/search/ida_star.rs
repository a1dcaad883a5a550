use super::branch::{Branch, Step};
use super::{Failure, Outcome, Space};

/// Iterative-deepening A*: depth-first passes, each allowed the least cost that the pass before it turned down.
///
/// The path is optimal. Only the current path and its untried steps are remembered, so a node is expanded again in
/// every pass and by every way of reaching it, and each time counts against `budget`. That suits few distinct costs
/// and few ways to each node. On a map, use [`BestFirst`](super::BestFirst).
///
/// ```
/// use hoseline::search::{Space, ida_star};
///
/// /// Get from 1 to 10 by adding one or doubling.
/// struct Doubling;
///
/// impl Space for Doubling {
///     fn steps(&self, node: u32, _spent: f64, mut visit: impl FnMut(u32, f64)) {
///         visit(node + 1, 1.0);
///         visit(node * 2, 1.0);
///     }
///     fn estimate(&self, node: u32) -> f64 {
///         if node > 10 { f64::INFINITY } else { 0.0 }
///     }
///     fn is_goal(&self, node: u32) -> bool {
///         node == 10
///     }
/// }
///
/// assert_eq!(ida_star(&Doubling, 1, 100).path.unwrap().nodes, [1, 2, 4, 5, 10]);
/// ```
pub fn ida_star(space: &impl Space, start: u32, budget: u64) -> Outcome {
    let (mut branch, mut expansions) = (Branch::default(), 0);
    let first = Step::to(space, start, 0.0);
    let (mut allowed, mut turned_down) = (first.map_or(0.0, |step| step.least), f64::INFINITY);
    let mut next = first;
    let path = loop {
        let Some(step) = next else { break Err(Failure::Unreachable) };
        if space.is_goal(step.node) {
            break Ok(branch.ending_with(step));
        }
        if expansions == budget {
            break Err(Failure::OverBudget);
        }
        expansions += 1;
        branch.advance(space, step, |onward| {
            if onward.least > allowed {
                turned_down = turned_down.min(onward.least);
                return None;
            }
            Some(onward)
        });
        next = branch.backtrack();
        if next.is_none() && turned_down.is_finite() {
            (next, allowed, turned_down) = (first, turned_down, f64::INFINITY);
        }
    };
    Outcome { path, expansions, bytes: branch.bytes() }
}
