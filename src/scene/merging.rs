//! Merges a trail into ground that was walked before, so that the graph grows with area and not with time.
//!
//! Nearness alone would merge through walls, and a merge cannot be undone. So a node merges only when walked
//! edges have run beside the trail for some way both before and after it: the vaguer the sensor, the farther.

use super::overlap::{Effort, LONGEST_MARGIN_M, WORN, margin_m};
use super::tail::Tail;
use super::{Change, NodeId, ResponderId, Scene, Terrain, Way};
use crate::tracking::Sigma;

/// Bounds the search for a walk that already joins two nodes.
const MOST_SEEN: usize = 96;
/// Less than half a body.
const CORNER_M: f64 = 0.2;

impl Scene {
    /// Considers merging the footprints that are now far enough behind the tip.
    pub(super) fn merge_behind(&mut self, responder: ResponderId, tail: &mut Tail) {
        let tip = tail.tip();
        let delay_m = margin_m(1.5 * self.mark(tip.node).error.total_m() + 0.03) + 0.5;
        // Only a vague sensor can have someone following a route on the wrong side of a wall.
        let is_steered = self.steered.contains(&responder) && !self.mark(tip.node).is_exact();
        while tail.weighed < tail.linked && tip.odometer_m - tail.prints[tail.weighed].odometer_m >= delay_m {
            tail.twin = self.find_twin(tail, tail.weighed, is_steered);
            match is_steered || self.mark(tail.prints[tail.weighed].node).error.total_m() < CORNER_M {
                true => tail.swerve = None,
                false => self.follow_swerve(responder, tail),
            }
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

    fn find_twin(&mut self, tail: &Tail, index: usize, is_steered: bool) -> Option<NodeId> {
        let print = &tail.prints[index];
        let mark = self.mark(print.node);
        if mark.is_fixed
            || self.is_barred(print.node)
            || self.graph.edges(print.node).iter().any(|edge| edge.way.is_walked() && !edge.is_footpath())
        {
            return None;
        }
        // A corner may be the end of a wall, which an edge from a twin farther along would cut.
        let sides = tail.prints.get(index.wrapping_sub(1)).zip(tail.prints.get(index + 1));
        let is_corner = mark.is_exact()
            && sides.is_some_and(|(a, b)| print.position.distance_to_segment(a.position, b.position) > CORNER_M);
        let is_twin = |other: NodeId, effort| {
            let theirs = self.mark(other);
            if mark.walk.is_some() != theirs.walk.is_some()
                || !self.are_aligned(mark, theirs)
                || is_corner && self.graph.position(other).distance(print.position) > CORNER_M
            {
                return false;
            }
            let error_m = mark.relative_error_m(self.mark(other));
            let overlap = self.overlap(tail, index, other, effort);
            let near_m = self.near_m(other, error_m);
            // Someone walking to and fro never gets far, but then the trail that they overlap is their own.
            let least_reach_m = if mark.is_same_sensor(self.mark(other)) { 0.0 } else { 0.35 * margin_m(error_m) };
            !self.is_walled_off(print.node, other)
                && overlap.runs.iter().all(|run| run.length_m >= margin_m(error_m) && run.reach_m >= least_reach_m)
                && overlap.mean_offset_m <= near_m
                && self.graph.position(other).distance(print.position) <= 1.5 * near_m
        };
        let is_behind = |node| self.is_own(tail, print.odometer_m - margin_m(1.5 * mark.error.total_m()), node);
        let is_recent = |node| self.is_own(tail, print.odometer_m - 3.0 * LONGEST_MARGIN_M, node);
        // Staying with the last twin's trail keeps the merged line from hopping between neighbouring ones.
        let last = tail
            .twin
            .filter(|&twin| self.graph.contains(twin) && !is_behind(twin) && self.mark(twin).stretch.is_some());
        let onward = last.map(|twin| self.approach(twin, print, is_behind));
        let mut nearest = None;
        let twin = onward.filter(|&node| is_twin(node, Effort::Quick)).or_else(|| {
            let radius_m = 0.6 + 3.0 * mark.error.total_m();
            nearest = Some(self.octree.nearest(print.position, radius_m, |node| !is_behind(node))?);
            let is_old = |node| !is_steered && !is_recent(node) && (self.mark(node).passes >= WORN || mark.is_exact());
            let old = onward.filter(|&node| is_old(node)).into_iter().chain(self.octree.nearest(
                print.position,
                radius_m,
                is_old,
            ));
            let mut tries = old.map(|node| (node, Effort::Thorough)).chain(nearest.map(|node| (node, Effort::Quick)));
            tries.find(|&(node, effort)| is_twin(node, effort)).map(|(node, _)| node)
        });
        if let Some(passed) = twin.or(nearest).filter(|_| !is_steered) {
            let (mut passed_mark, own) = (*self.mark(passed), &mut self.marks[print.node as usize]);
            passed_mark.tread(own);
            self.marks[passed as usize] = passed_mark;
        }
        twin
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
        self.marks[twin as usize].error = Sigma { fast_m: held.fast_m * kept, slow_m: held.slow_m * kept };
        self.octree.remove(from, twin);
        self.octree.insert(position, twin);
        self.change(Change::MoveNode { node: twin, position, error_m: (held_m * kept) as f32 });
    }

    /// Removes `node` and hands its walked edges to `twin`, so that whatever was connected stays connected.
    fn contract(&mut self, responder: ResponderId, node: NodeId, twin: NodeId) {
        let kept: Vec<_> = self
            .graph
            .edges(node)
            .iter()
            .filter(|edge| edge.way.is_walked() || edge.way.terrain == Terrain::Doorstep)
            .copied()
            .collect();
        // The vaguer the sensor, the farther apart along one way the twins of two neighbouring steps can be.
        let most_steps =
            3 + if self.mark(twin).passes >= WORN { (16.0 * self.mark(node).error.slow_m) as u32 } else { 0 };
        self.remove_node(node);
        for edge in kept.into_iter().filter(|edge| edge.to != twin) {
            let Some(chain) = self.short_walk(twin, edge.to, most_steps) else {
                self.connect(twin, edge.to, edge.way);
                continue;
            };
            for pair in chain.windows(2) {
                if let Some(way) = self.graph.way(pair[0], pair[1]) {
                    let doubt_m = if way.is_walked() { way.doubt_m } else { 0.0 };
                    self.connect(
                        pair[0],
                        pair[1],
                        Way {
                            walkers: way.walkers | responder.bit(),
                            doubt_m,
                            minute: way.minute.max(self.minute()),
                            ..way
                        },
                    );
                }
            }
        }
    }

    /// A walk that makes a new edge between its ends needless.
    fn short_walk(&self, from: NodeId, to: NodeId, most_steps: u32) -> Option<Vec<NodeId>> {
        // Each node with the index of the one before it, and its steps from the start.
        let (mut seen, mut index) = (vec![(from, 0, 0)], 0);
        while let Some(&(node, _, steps)) = seen.get(index).filter(|entry| entry.2 < most_steps) {
            for next in self.onward(node) {
                if next == to {
                    let back = std::iter::successors(Some(index), |&at| (at > 0).then(|| seen[at].1));
                    return Some(std::iter::once(to).chain(back.map(|at| seen[at].0)).collect());
                }
                if seen.len() < MOST_SEEN && seen.iter().all(|entry| entry.0 != next) {
                    seen.push((next, index, steps + 1));
                }
            }
            index += 1;
        }
        None
    }
}
