//! The inputs that wait for one machine. Every bound on a queue between machines is here.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use crate::scene::ResponderId;

/// For each of a person's two machines: about twice the fixes that one message can hold.
pub const PERSONAL: usize = 4_096;
/// For the others: several inputs for each of the most responders that a server can be set to take.
pub const SHARED: usize = 400_000;
/// Live fixes wait in line up to this many.
const MOST_PERISHABLE: usize = 16;

/// How an input waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// In order, and never replaced. A mailbox that has no room for it has failed, and its machine recovers.
    Reliable,
    /// It replaces a waiting input of the same kind about the same person.
    Newest(Option<ResponderId>),
    /// In order while the machine keeps up. Once it is behind, each replaces the last.
    Perishable,
}

#[derive(Debug)]
pub struct Mailbox<I> {
    inputs: Vec<I>,
    /// Where those are that can be replaced.
    places: HashMap<(Discriminant<I>, Option<ResponderId>), usize>,
    bound: usize,
    has_lost: bool,
}

impl<I> Mailbox<I> {
    pub fn new(bound: usize) -> Self {
        Self { inputs: Vec::new(), places: HashMap::new(), bound, has_lost: false }
    }

    /// Returns false if this or an older input will now never be handled.
    pub fn push(&mut self, lane: Lane, input: I) -> bool {
        let key = match lane {
            Lane::Newest(subject) => Some((discriminant(&input), subject)),
            Lane::Perishable if self.inputs.len() >= MOST_PERISHABLE => Some((discriminant(&input), None)),
            Lane::Perishable | Lane::Reliable => None,
        };
        if let Some(&place) = key.and_then(|key| self.places.get(&key)) {
            self.inputs[place] = input;
            return false;
        }
        if self.inputs.len() == self.bound {
            self.has_lost = true;
            return false;
        }
        self.places.extend(key.map(|key| (key, self.inputs.len())));
        self.inputs.push(input);
        true
    }

    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty()
    }

    /// Whether whoever can wait should do so before sending more.
    pub fn is_crowded(&self) -> bool {
        self.inputs.len() >= self.bound / 4
    }

    /// Swaps all that waits for an empty vector, and says whether any input has been turned away.
    pub fn take(&mut self, into: &mut Vec<I>) -> bool {
        assert!(into.is_empty());
        // One burst must not cost every person its memory for good.
        into.shrink_to(self.bound / 256);
        std::mem::swap(&mut self.inputs, into);
        self.places.clear();
        std::mem::take(&mut self.has_lost)
    }
}
