//! Corrects the trails of trackers that add up steps, whose heading turns and whose stride is a little wrong.
//!
//! Each trail is first made to agree with itself, by the building's main directions where it has any. Those that began at
//! one door are then fitted to each other, and last the doors' parties are. The measurements are never changed.

mod aligning;
mod fitting;
mod grain;
mod ground;
mod shape;
#[cfg(test)]
mod tests;
mod trail;

pub use shape::{Traverse, Tread};

use self::aligning::{SAME_DOOR_M, gather_party, join_parties};
use self::trail::Trail;
use crate::geometry::{Correction, Vec3};

#[derive(Debug)]
pub struct Corrected {
    /// Of each tread.
    pub places: Vec<Vec3>,
    /// For the last tread, and whatever follows it.
    pub correction: Correction,
    /// The index of one of the trails that it has been aligned with, and the same for them all.
    pub frame: usize,
}

pub fn correct(trails: &[&Traverse]) -> Vec<Corrected> {
    let mut loose: Vec<_> = trails.iter().enumerate().map(|(number, traverse)| Trail::new(number, traverse)).collect();
    let mut parties = Vec::new();
    while !loose.is_empty() {
        loose.sort_by_key(|trail| (trail.grain_deg.is_none(), std::cmp::Reverse(trail.shape.places.len())));
        parties.push(gather_party(&mut loose));
    }
    parties.sort_by_key(|party| std::cmp::Reverse(party.len()));
    if let Some((first, rest)) = parties.split_first_mut() {
        for party in rest {
            if party[0].start().distance(first[0].start()) > SAME_DOOR_M && join_parties(first, party) {
                first.append(party);
            }
        }
    }
    let mut trails: Vec<_> = parties.into_iter().flatten().collect();
    trails.sort_by_key(|trail| trail.number);
    let corrected = |Trail { shape, frame, .. }: Trail| Corrected {
        correction: shape.correction(shape.legs() - 1),
        places: shape.places,
        frame,
    };
    trails.into_iter().map(corrected).collect()
}
