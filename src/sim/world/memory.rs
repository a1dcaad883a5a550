//! The way back that someone who can see remembers: the doors they came by, without the loops.

use fastrand::Rng;

use super::building::Building;
use super::sweep::Search;
use super::ways::Mouth;
use crate::geometry::Vec3;

impl Building {
    /// From the room where a search ends to just outside the door where it began, straight across each room.
    pub(super) fn way_back(&self, rng: &mut Rng, search: &Search) -> Vec<Vec3> {
        let mut way_in: Vec<Mouth> = Vec::new();
        for &mouth in &search.mouths {
            // A room seen before is recognised, and left by the door that first led into it.
            match way_in.iter().position(|&earlier| self.ways.cell(earlier) == self.ways.cell(mouth)) {
                Some(first) => way_in.truncate(first + 1),
                None => way_in.push(mouth),
            }
        }
        way_in.into_iter().rev().flat_map(|mouth| self.pass(rng, mouth.opposite())).collect()
    }
}
