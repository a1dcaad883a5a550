use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Nodes by a key that is never negative, least first. Among equal keys, the least `tie` goes first.
#[derive(Debug, Default)]
pub(super) struct Queue(BinaryHeap<Reverse<(u64, u32, u32)>>);

impl Queue {
    pub fn push(&mut self, key: f64, tie: f64, node: u32) {
        // Floats that are not negative sort as their bits do.
        self.0.push(Reverse((key.to_bits(), (tie as f32).to_bits(), node)));
    }

    pub fn pop(&mut self) -> Option<(f64, u32)> {
        self.0.pop().map(|Reverse((key, _, node))| (f64::from_bits(key), node))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u64, u32, u32)>()
    }
}
