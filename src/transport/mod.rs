//! QUIC endpoints, and messages over their streams and datagrams.

mod endpoint;
mod link;
mod pinning;

pub use endpoint::{Identity, dial, listen};
pub use link::{Link, read_frame};
