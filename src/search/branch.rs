//! The one path that a depth-first search holds, kept on the heap so that its length is no danger to the stack.

use super::{Path, Space};

/// A way to extend the branch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub node: u32,
    pub spent: f64,
    /// No path that takes this step reaches a goal for less.
    pub least: f64,
}

impl Step {
    /// None if the space prunes the node.
    pub fn to(space: &impl Space, node: u32, spent: f64) -> Option<Self> {
        let least = spent + space.estimate(node);
        least.is_finite().then_some(Self { node, spent, least })
    }
}

#[derive(Debug, Default)]
pub(super) struct Branch {
    /// Each node from the start on, and where its steps begin in `steps`.
    nodes: Vec<(u32, usize)>,
    steps: Vec<Step>,
    /// A bit for each node, set while it is on the branch. Scanning `nodes` would make long paths quadratic.
    taken: Vec<u64>,
}

impl Branch {
    /// Takes a step, and stores what `keep` makes of each step onward that closes no cycle.
    pub fn advance(&mut self, space: &impl Space, step: Step, mut keep: impl FnMut(Step) -> Option<Step>) {
        self.nodes.push((step.node, self.steps.len()));
        self.flip(step.node);
        space.steps(step.node, step.spent, |next, cost| {
            if !self.holds(next) {
                self.steps.extend(Step::to(space, next, step.spent + cost).and_then(&mut keep));
            }
        });
    }

    /// Drops the last node and its steps.
    pub fn retreat(&mut self) {
        if let Some((node, first)) = self.nodes.pop() {
            self.flip(node);
            self.steps.truncate(first);
        }
    }

    /// The stored steps from the last node.
    pub fn onward(&mut self) -> &mut [Step] {
        let first = self.nodes.last().map_or(0, |&(_, first)| first);
        &mut self.steps[first..]
    }

    /// Removes the newest stored step, and retreats to the node that it leaves from.
    pub fn backtrack(&mut self) -> Option<Step> {
        while !self.nodes.is_empty() && self.onward().is_empty() {
            self.retreat();
        }
        self.steps.pop()
    }

    pub fn ending_with(&self, step: Step) -> Path {
        Path { nodes: self.nodes.iter().map(|&(node, _)| node).chain([step.node]).collect(), cost: step.spent }
    }

    /// Nothing here ever shrinks, so this is also the most it has held.
    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<(u32, usize)>()
            + self.steps.capacity() * size_of::<Step>()
            + self.taken.capacity() * size_of::<u64>()
    }

    fn holds(&self, node: u32) -> bool {
        self.taken.get(node as usize / 64).is_some_and(|word| word & (1 << (node % 64)) != 0)
    }

    fn flip(&mut self, node: u32) {
        let word = node as usize / 64;
        if word >= self.taken.len() {
            self.taken.resize(word + 1, 0);
        }
        self.taken[word] ^= 1 << (node % 64);
    }
}
