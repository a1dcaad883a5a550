//! Where routes end: the exits that the operator declares or, with none declared, where people came in.

use super::evidence::{Mark, SAME_FLOOR_M};
use super::{Change, NodeId, ResponderId, Scene, Terrain, Way};
use crate::geometry::Vec3;
use crate::tracking::Join;

/// A trail serves an exit if it passes this close, give or take its own error. Any wider could reach a trail
/// behind the wall beside the door.
const DOORSTEP_M: f64 = 1.0;
/// Entry points this close are one door.
pub const SAME_DOOR_M: f64 = 3.0;
/// Entries this close in height are on one level: less than any storey, more than sloping ground and noise.
const SAME_LEVEL_M: f64 = 2.2;

/// How much two entries can differ in height and both be on the ground. Beyond the width of a building, the
/// ground itself may rise by one in twenty.
fn level_tolerance_m(a: Vec3, b: Vec3) -> f64 {
    SAME_LEVEL_M + 0.05 * (a.distance_across(b) - 100.0).max(0.0)
}

pub type ExitId = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Exit {
    pub name: String,
    pub node: NodeId,
    pub serves: Serves,
    /// Whose entry point it is; `None` if it was declared.
    pub entry_of: Option<ResponderId>,
    pub is_open: bool,
}

impl Exit {
    pub fn serves_everyone(&self) -> bool {
        self.is_open && self.serves == Serves::Everyone
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serves {
    Everyone,
    /// An entry off the ground level, where a tracker may merely have been switched on. It serves the person
    /// who started there, and only if they have no other way out.
    OwnerAtLast,
    Nobody,
}

#[derive(Debug)]
pub struct Entry {
    exit: ExitId,
    position: Vec3,
    /// The highest that this person has been since.
    climbed_to_m: f64,
    /// Someone had already climbed to this height from a lower entry, so it is inside.
    is_upstairs: bool,
}

impl Scene {
    /// Declares an exit, after which entry points no longer serve.
    pub fn declare_exit(&mut self, name: &str, position: Vec3) -> ExitId {
        let node = self.add_node(position, Mark::default());
        let id = self.add_exit(Exit {
            name: name.to_owned(),
            node,
            serves: Serves::Everyone,
            entry_of: None,
            is_open: true,
        });
        self.reach_from_trails(node);
        self.doors.push(node);
        self.review_entries();
        self.lay_mapped_ways();
        id
    }

    pub(super) fn reach_from_trails(&mut self, door: NodeId) {
        let mut near = Vec::new();
        self.octree.within(self.graph.position(door), 4.0 * DOORSTEP_M, |other| near.push(other));
        near.into_iter().for_each(|other| self.try_doorstep(other, door));
    }

    pub(super) fn add_exit(&mut self, exit: Exit) -> ExitId {
        let id = self.graph.exits().len() as ExitId;
        self.change(Change::Exit(id, Box::new(exit)));
        id
    }

    fn try_doorstep(&mut self, node: NodeId, door: NodeId) {
        let offset = self.graph.position(door) - self.graph.position(node);
        let error_m = self.graph.error_m(node).min(1.5);
        if offset.level().length() <= DOORSTEP_M + error_m && offset.z.abs() <= SAME_FLOOR_M {
            // The longer the unwalked step, the dearer, so that routes keep to the trail for as long as it helps.
            let doubt_m = offset.level().length() as f32;
            self.connect(node, door, Way { terrain: Terrain::Doorstep, walkers: 0, doubt_m, minute: self.minute });
        }
    }

    /// Joins a new trail node to the exits that it reaches, or makes it one.
    pub(super) fn reach_exits(&mut self, responder: ResponderId, node: NodeId, join: Join) {
        for index in 0..self.doors.len() {
            self.try_doorstep(node, self.doors[index]);
        }
        self.mapped_exits().collect::<Vec<_>>().into_iter().for_each(|door| self.try_doorstep(node, door));
        let position = self.graph.position(node);
        let height_m = position.z;
        if let Some(entry) = self.entries.get_mut(&responder) {
            entry.climbed_to_m = entry.climbed_to_m.max(height_m);
        } else if join == Join::Entry && self.doors.is_empty() && !self.without_entry.contains(&responder) {
            let climbed_here = |e: &Entry| {
                e.position.z < height_m - level_tolerance_m(e.position, position)
                    && e.climbed_to_m > height_m - SAME_FLOOR_M
            };
            let is_upstairs = self.entries.values().any(climbed_here);
            let name = format!("Entry {}", responder.0 + 1);
            let is_beside = |exit: &&Exit| self.graph.position(exit.node).distance(position) < SAME_DOOR_M;
            let is_open = self.graph.exits().values().filter(is_beside).all(|exit| exit.is_open);
            let exit = self.add_exit(Exit { name, node, serves: Serves::Nobody, entry_of: Some(responder), is_open });
            self.entries.insert(responder, Entry { exit, position, climbed_to_m: height_m, is_upstairs });
            self.review_entries();
        }
    }

    /// The ground is the level where most people came in, and the lower of two that are equal.
    fn review_entries(&mut self) {
        let mut places: Vec<Vec3> = self.entries.values().filter(|e| !e.is_upstairs).map(|e| e.position).collect();
        places.sort_by(|a, b| a.z.total_cmp(&b.z));
        let peers = |low: &Vec3| {
            places.partition_point(|p| p.z <= low.z + SAME_LEVEL_M) - places.partition_point(|p| p.z < low.z)
        };
        let Some(ground) = places.iter().rev().copied().max_by_key(peers) else { return };
        let verdict = |entry: &Entry| {
            let rise_m = entry.position.z - ground.z;
            let serves = match rise_m.abs() <= level_tolerance_m(ground, entry.position) {
                _ if !self.doors.is_empty() => Serves::Nobody,
                true => Serves::Everyone,
                false => Serves::OwnerAtLast,
            };
            let exit = &self.graph.exits()[&entry.exit];
            (exit.serves != serves).then(|| Change::Exit(entry.exit, Box::new(Exit { serves, ..exit.clone() })))
        };
        for change in self.entries.values().filter_map(verdict).collect::<Vec<_>>() {
            self.change(change);
        }
    }
}
