use super::queue::Queue;
use super::{Failure, Outcome, Path, Space};

/// Which open node is expanded next. This is all that tells the best-first algorithms apart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Priority {
    /// Least cost so far plus estimate. Optimal if no step lowers the estimate by more than it costs.
    AStar,
    /// Least cost so far. Optimal.
    Dijkstra,
    /// A* with the estimate multiplied by a weight of at least 1. At worst that many times the optimum.
    Weighted(f64),
    /// Least estimate. No bound on the cost.
    Greedy,
}

impl Priority {
    fn key(self, spent: f64, estimate: f64) -> f64 {
        match self {
            Self::AStar => spent + estimate,
            Self::Dijkstra => spent,
            Self::Weighted(weight) => spent + weight * estimate,
            Self::Greedy => estimate,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Label {
    spent: f64,
    parent: u32,
    /// The search's `open` mark, that plus one once expanded, or something lower left by an earlier search.
    mark: u32,
}

/// A* and its relatives. Keep one and reuse it: a search then costs only as much as it explores.
///
/// ```
/// use hoseline::search::{BestFirst, Priority, Space};
///
/// /// Count up to ten: adding one costs 1, and adding three costs 2.
/// struct Counting;
///
/// impl Space for Counting {
///     fn steps(&self, node: u32, _spent: f64, mut visit: impl FnMut(u32, f64)) {
///         visit(node + 1, 1.0);
///         visit(node + 3, 2.0);
///     }
///     fn estimate(&self, node: u32) -> f64 {
///         if node > 10 { f64::INFINITY } else { f64::from(10 - node) * 2.0 / 3.0 }
///     }
///     fn is_goal(&self, node: u32) -> bool {
///         node == 10
///     }
/// }
///
/// let outcome = BestFirst::default().search(&Counting, 0, Priority::AStar, 100);
/// assert_eq!(outcome.path.unwrap().cost, 7.0);
/// ```
#[derive(Debug, Default)]
pub struct BestFirst {
    labels: Vec<Label>,
    queue: Queue,
    open: u32,
}

impl BestFirst {
    /// Searches from `start`, expanding at most `budget` nodes.
    pub fn search(&mut self, space: &impl Space, start: u32, priority: Priority, budget: u64) -> Outcome {
        if self.open >= u32::MAX - 4 {
            *self = Self::default();
        }
        self.open += 2;
        self.queue.clear();
        self.offer(space, priority, start, start, 0.0);
        let mut expansions = 0;
        let path = loop {
            let Some((_, node)) = self.queue.pop() else { break Err(Failure::Unreachable) };
            let label = &mut self.labels[node as usize];
            if label.mark != self.open {
                continue;
            }
            label.mark += 1;
            let spent = label.spent;
            if space.is_goal(node) {
                break Ok(Path { nodes: self.trace(node), cost: spent });
            }
            if expansions == budget {
                break Err(Failure::OverBudget);
            }
            expansions += 1;
            space.steps(node, spent, |next, cost| self.offer(space, priority, node, next, spent + cost));
        };
        Outcome { path, expansions, bytes: self.labels.capacity() * size_of::<Label>() + self.queue.bytes() }
    }

    fn offer(&mut self, space: &impl Space, priority: Priority, parent: u32, node: u32, spent: f64) {
        if node as usize >= self.labels.len() {
            self.labels.resize(node as usize + 1, Label::default());
        }
        let label = &mut self.labels[node as usize];
        if label.mark < self.open || (label.mark == self.open && spent < label.spent) {
            let estimate = space.estimate(node);
            if (spent + estimate).is_finite() {
                *label = Label { spent, parent, mark: self.open };
                self.queue.push(priority.key(spent, estimate), estimate, node);
            }
        }
    }

    fn trace(&self, goal: u32) -> Vec<u32> {
        let parent = |&node: &u32| Some(self.labels[node as usize].parent).filter(|&parent| parent != node);
        let mut nodes: Vec<u32> = std::iter::successors(Some(goal), parent).collect();
        nodes.reverse();
        nodes
    }
}
