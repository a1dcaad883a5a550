//! Merges a trail into ground that was walked before, so that the graph grows with area and not with time.
//!
//! Nearness alone would merge through walls, and a merge cannot be undone. So a node merges only when walked
//! edges have kept the trail company for some way both before and after it: the vaguer the sensor, the farther.

use super::evidence::SAME_FLOOR_M;
use super::laying::{Footprint, Tail};
use super::{Change, NodeId, ResponderId, Scene, Way};
use crate::tracking::Error;

/// The most company that is ever asked for, on each side of a node.
const LONGEST_MARGIN_M: f64 = 10.0;

/// The company needed on each side of a node before it merges.
fn margin_m(error_m: f64) -> f64 {
    (1.0 + 8.0 * error_m).min(LONGEST_MARGIN_M)
}

/// How well walked edges through some node follow a trail.
#[derive(Clone, Copy, Debug)]
pub struct Company {
    /// Behind the node, and ahead of it.
    runs: [Run; 2],
    pub mean_offset_m: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Run {
    length_m: f64,
    /// How far from the node it gets. Milling about on one side of a wall proves nothing.
    reach_m: f64,
}

impl Company {
    pub fn metres(self) -> f64 {
        self.runs.iter().map(|run| run.length_m.min(1.5 * run.reach_m)).sum()
    }
}

impl Scene {
    /// Whether a node is part of the tail that is being compared, and so no evidence about it.
    fn is_own(&self, tail: &Tail, since_m: f64, node: NodeId) -> bool {
        let mark = self.mark(node);
        mark.odometer_m >= since_m && mark.stretch == self.mark(tail.first).stretch
    }

    /// Moves along walked edges from `node` for as long as that gets nearer to the footprint.
    fn approach(&self, mut node: NodeId, print: &Footprint, avoid: impl Fn(NodeId) -> bool) -> (NodeId, f64) {
        let mut best = self.graph.position(node).distance_squared(print.position);
        loop {
            let from = node;
            for next in self.graph.footpaths(from) {
                let squared = self.graph.position(next).distance_squared(print.position);
                if squared < best && !avoid(next) {
                    (node, best) = (next, squared);
                }
            }
            if node == from {
                return (node, best.sqrt());
            }
        }
    }

    /// Follows the tail both ways from its footprint `index`, and walked edges from `other` alongside it.
    pub(super) fn company(&self, tail: &Tail, index: usize, other: NodeId) -> Company {
        let centre = tail.prints[index];
        let error_m = self.mark(centre.node).relative_error_m(self.mark(other));
        // Nodes are a step apart, so even the same line is up to half a step from the nearest.
        let farthest_m = 0.45 + 2.0 * error_m;
        let margin_m = margin_m(error_m) + 0.5;
        // Someone who has doubled back is compared with their own way in, which starts just behind them.
        let since_m = match self.is_own(tail, centre.odometer_m - margin_m, other) {
            true => (self.mark(other).odometer_m + centre.odometer_m) / 2.0,
            false => centre.odometer_m - margin_m,
        };
        let (mut offsets_m, mut count) = (0.0, 0.0);
        let mut follow = |prints: &mut dyn Iterator<Item = &Footprint>| {
            let (mut node, mut side) = (other, Run::default());
            for print in prints.take_while(|print| print.odometer_m >= since_m - 1.0) {
                let (next, offset_m) = self.approach(node, print, |node| self.is_own(tail, since_m, node));
                if offset_m > farthest_m || (self.graph.position(next).z - print.position.z).abs() > SAME_FLOOR_M {
                    break;
                }
                let reach_m = side.reach_m.max(centre.position.distance(print.position));
                (node, side) = (next, Run { length_m: (print.odometer_m - centre.odometer_m).abs(), reach_m });
                (offsets_m, count) = (offsets_m + offset_m, count + 1.0);
                if side.length_m >= margin_m {
                    break;
                }
            }
            side
        };
        let runs = [follow(&mut tail.prints.range(..=index).rev()), follow(&mut tail.prints.range(index..))];
        Company { runs, mean_offset_m: offsets_m / f64::max(count, 1.0) }
    }

    /// Weighs for merging the footprints that are now far enough behind the tip.
    pub(super) fn merge_behind(&mut self, responder: ResponderId, tail: &mut Tail) {
        let tip = tail.tip();
        let delay_m = margin_m(1.5 * self.mark(tip.node).error.total_m() + 0.03) + 0.5;
        while tail.weighed < tail.linked && tip.odometer_m - tail.prints[tail.weighed].odometer_m >= delay_m {
            tail.twin = self.find_twin(tail, tail.weighed);
            if let Some(twin) = tail.twin {
                self.refine(twin, tail.prints[tail.weighed].node);
                self.contract(responder, tail.prints[tail.weighed].node, twin);
            }
            tail.weighed += 1;
        }
        while tail.weighed > 1
            && tail.prints[tail.weighed].odometer_m - tail.prints[1].odometer_m > LONGEST_MARGIN_M + 1.0
        {
            tail.prints.pop_front();
            (tail.weighed, tail.linked) = (tail.weighed - 1, tail.linked - 1);
        }
    }

    fn find_twin(&self, tail: &Tail, index: usize) -> Option<NodeId> {
        let print = &tail.prints[index];
        let mark = self.mark(print.node);
        if mark.is_fixed
            || self.is_barred(print.node)
            || self.graph.edges(print.node).iter().any(|edge| edge.way.is_walked() && !edge.is_footpath())
        {
            return None;
        }
        let since_m = print.odometer_m - margin_m(1.5 * mark.error.total_m());
        let is_own = |node| self.is_own(tail, since_m, node);
        let is_twin = |&other: &NodeId| {
            let error_m = mark.relative_error_m(self.mark(other));
            let company = self.company(tail, index, other);
            let near_m = 0.2 + 1.9 * error_m;
            // Someone pacing a short beat never gets far, but then it is their own trail that they are treading.
            let least_reach_m = if mark.is_same_sensor(self.mark(other)) { 0.0 } else { 0.35 * margin_m(error_m) };
            company.runs.iter().all(|run| run.length_m >= margin_m(error_m) && run.reach_m >= least_reach_m)
                && company.mean_offset_m <= near_m
                && self.graph.position(other).distance(print.position) <= 1.5 * near_m
        };
        // Staying with the last twin's trail keeps the merged line from hopping between neighbouring ones.
        let last =
            tail.twin.filter(|&twin| self.graph.contains(twin) && !is_own(twin) && self.mark(twin).stretch.is_some());
        let onward = last.map(|twin| self.approach(twin, print, is_own).0);
        onward.filter(is_twin).or_else(|| {
            let radius_m = 0.4 + 2.5 * mark.error.total_m();
            self.octree
                .nearest(print.position, radius_m, |node| !is_own(node))
                .filter(|&node| Some(node) != onward)
                .filter(is_twin)
        })
    }

    /// Moves `twin` towards the mean of everyone who has walked there, whose errors partly cancel.
    fn refine(&mut self, twin: NodeId, node: NodeId) {
        let (held, new) = (self.mark(twin).error, self.mark(node).error);
        let (held_m, new_m) = (held.total_m(), new.total_m());
        // Past a dozen walkers, the differences between their lines outweigh what is left of the error.
        if self.mark(twin).is_fixed
            || held_m < 0.1_f64.max(0.3 * new_m)
            || !self.mark(twin).is_independent_of(self.mark(node))
        {
            return;
        }
        let share = held_m.powi(2) / (held_m.powi(2) + new_m.powi(2));
        let (from, kept) = (self.graph.position(twin), (1.0 - share).sqrt());
        let position = from.lerp(self.graph.position(node), share);
        self.marks[twin as usize].error = Error { fast_m: held.fast_m * kept, slow_m: held.slow_m * kept };
        self.octree.remove(from, twin);
        self.octree.insert(position, twin);
        self.change(Change::MoveNode { node: twin, position, error_m: (held_m * kept) as f32 });
    }

    /// Removes `node` and hands its walked edges to `twin`, so that whatever was connected stays connected.
    fn contract(&mut self, responder: ResponderId, node: NodeId, twin: NodeId) {
        let kept: Vec<_> = self.graph.edges(node).iter().filter(|edge| !edge.way.is_inferred()).copied().collect();
        self.remove_node(node);
        for edge in kept.into_iter().filter(|edge| edge.to != twin) {
            let Some(chain) = self.short_walk(twin, edge.to) else {
                self.connect(twin, edge.to, edge.way);
                continue;
            };
            for pair in chain.windows(2) {
                if let Some(way) = self.graph.way(pair[0], pair[1]) {
                    self.connect(pair[0], pair[1], Way { walkers: way.walkers | responder.bit(), ..way });
                }
            }
        }
    }

    /// A walk of at most three edges, which makes a new edge between its ends needless.
    fn short_walk(&self, from: NodeId, to: NodeId) -> Option<Vec<NodeId>> {
        let graph = &self.graph;
        let reaches = |node: NodeId| graph.footpaths(node).any(|next| next == to);
        let two = || graph.footpaths(from).find(|&a| reaches(a)).map(|a| vec![from, a, to]);
        let three = || {
            graph.footpaths(from).find_map(|a| graph.footpaths(a).find(|&b| reaches(b)).map(|b| vec![from, a, b, to]))
        };
        reaches(from).then(|| vec![from, to]).or_else(two).or_else(three)
    }
}
