//! QUIC endpoints, and messages over their streams and datagrams.

mod backlog;
mod endpoint;
mod link;
mod pinning;

pub use backlog::Backlog;
#[cfg(any(test, feature = "internals"))]
pub use endpoint::provider;
pub use endpoint::{Identity, Socket, dial, listen, tls_from_files};
pub use link::{Link, read_frame};
