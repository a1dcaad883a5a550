//! QUIC endpoints, and messages over their streams and datagrams.

mod endpoint;
mod link;
mod pinning;

#[cfg(test)]
pub use endpoint::provider;
pub use endpoint::{Identity, dial, listen, tls_from_files};
pub use link::{Link, read_frame};
