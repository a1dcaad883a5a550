//! Bytes to messages and back, and the reasons for closing a connection.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Hello, Uplink, VERSION};

/// The longest message on the stream from a device: several times a full batch of trail.
pub const MOST_UPLINK_BYTES: usize = 64 * 1024;
/// The longest message to a device: a route of tens of kilometres.
pub const MOST_DOWNLINK_BYTES: usize = 1024 * 1024;
/// Our own messages nest four deep.
const MOST_NESTING: usize = 16;

/// QUIC application error codes. The close's reason says the same in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Done = 0,
    Unauthorized = 1,
    Version = 2,
    Malformed = 3,
    TooLarge = 4,
    Replaced = 5,
    /// Worth trying again: the server is stopping, or the peer was too slow.
    Unavailable = 6,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct WireError {
    pub closing: Closing,
    pub reason: String,
}

impl WireError {
    pub fn new(closing: Closing, reason: impl Into<String>) -> Self {
        Self { closing, reason: reason.into() }
    }
}

fn write(message: &impl Serialize, mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.reserve(320);
    rmp_serde::encode::write_named(&mut bytes, message)
        .expect("our messages are plain data, and a vector takes any length");
    bytes
}

/// A message as a datagram.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    write(message, Vec::new())
}

/// A message as it goes on the stream, behind its length.
pub fn frame(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = write(message, vec![0; 4]);
    let length = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&length.to_be_bytes());
    bytes
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    // serde would also take an array, field by field, and that would freeze the order of our fields.
    if !matches!(bytes.first(), Some(0x80..=0x8f | 0xde | 0xdf)) {
        return Err(WireError::new(Closing::Malformed, "malformed message: not a MessagePack map"));
    }
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(MOST_NESTING);
    T::deserialize(&mut deserializer).map_err(|error| {
        let cause: String = error.to_string().chars().take(160).collect();
        WireError::new(Closing::Malformed, format!("malformed message: {cause}"))
    })
}

/// Reads a connection's first message. The version is checked first, as the rest may differ between versions.
pub fn decode_hello(bytes: &[u8]) -> Result<Hello, WireError> {
    #[derive(Deserialize)]
    struct Versions {
        version: u32,
        min_version: Option<u32>,
    }
    let Versions { version, min_version } = decode(bytes)?;
    if !(min_version.unwrap_or(version)..=version).contains(&VERSION) {
        let older = if version < VERSION { "device" } else { "server" };
        let reason =
            format!("the device speaks protocol version {version} and the server {VERSION}: upgrade the {older}");
        return Err(WireError::new(Closing::Version, reason));
    }
    let Uplink::Hello(hello) = decode(bytes)? else {
        return Err(WireError::new(Closing::Malformed, "the first message must be a hello"));
    };
    if hello.roles.is_empty() {
        return Err(WireError::new(Closing::Malformed, "a hello needs at least one role"));
    }
    hello.profile.check().map_err(|cause| WireError::new(Closing::Malformed, cause))?;
    Ok(hello)
}
