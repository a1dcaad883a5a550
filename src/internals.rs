//! What the benchmarks in `loadtest/` need of the private code.
//!
//! This carries no promise of compatibility: any release may change or remove any of it.

pub use crate::formats::walk::read as read_walk;
pub use crate::geometry::Vec3;
pub use crate::planning::{PaperGraph, Survey};
pub use crate::scene::{ResponderId, Scene};
pub use crate::tracking::{Fix, Tracker};
