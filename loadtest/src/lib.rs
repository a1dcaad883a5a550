//! What the benchmarks share: walks to run on, and a measure of memory.

pub mod heap;
pub mod sensor;
pub mod walks;
