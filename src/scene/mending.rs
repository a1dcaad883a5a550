//! Makes the scene sound again after a panic has cut some change to it short.

use super::{NodeId, ResponderId, Scene};
use crate::octree::Octree;
use crate::tracking::StretchId;

impl Scene {
    /// The graph changes only by whole steps, so it is kept, and what is derived from it is made afresh. Every trail
    /// goes on from its last node. `cut_short` is the stretch that was being laid, if one was.
    pub fn mend(&mut self, cut_short: Option<(ResponderId, StretchId)>) {
        let tips = std::mem::take(&mut self.tails).into_iter().map(|(key, tail)| (key, tail.tip().node));
        let lost = cut_short.and_then(|key| Some((key, self.graph.anchor(key.0)?)));
        for (key, tip) in tips.chain(lost).filter(|&(_, tip)| self.graph.contains(tip)).collect::<Vec<_>>() {
            self.marks[tip as usize].is_fixed = true;
            self.meetings.entry(key).or_default().push(tip);
        }
        let mut octree = Octree::<NodeId>::default();
        self.graph
            .nodes()
            .filter(|&node| self.mark(node).stretch.is_some())
            .for_each(|node| octree.insert(self.graph.position(node), node));
        self.octree = octree;
        self.restate();
    }
}
