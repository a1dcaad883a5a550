//! The paper's first search, its Algorithm 4.

use super::PaperGraph;
use crate::geometry::length_m;
use crate::search::{Failure, Outcome, Path};

impl PaperGraph {
    /// Jumps from a track's first point to its latest neighbour, again and again, and leads back along those jumps.
    ///
    /// The paper has one walker. With more, the latest neighbour may be on a trail that never reaches this person,
    /// so the jumps keep to their own.
    pub fn jump_back(&self, track: usize, budget: u64) -> Outcome {
        let own = &self.tracks[track];
        let latest = |node: u32| self.links[node as usize].iter().copied().rfind(|next| own.contains(next));
        let (mut stack, mut expansions) = (Vec::new(), 0);
        let mut next = own.clone().next();
        let reached = loop {
            let Some(node) = next else { break Err(Failure::Unreachable) };
            stack.push(node);
            if node + 1 == own.end {
                break Ok(());
            }
            if expansions == budget {
                break Err(Failure::OverBudget);
            }
            expansions += 1;
            next = latest(node);
        };
        let bytes = stack.capacity() * size_of::<u32>();
        stack.reverse();
        let path = reached.map(|()| Path { cost: length_m(&self.points_of(&stack)), nodes: stack });
        Outcome { path, expansions, bytes }
    }
}
