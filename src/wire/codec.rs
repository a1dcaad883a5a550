//! Bytes to messages and back, and the reasons for closing a connection.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Downlink, Hello, Uplink, VERSION, Word};
use crate::guidance::Forward;
use crate::incident::Request;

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
    #[derive(Deserialize)]
    struct Preferences {
        profile: Feel,
    }
    #[derive(Deserialize)]
    struct Feel {
        forward: Word<Option<Forward>>,
    }
    let Versions { version, min_version } = decode(bytes)?;
    if !(min_version.unwrap_or(version)..=version).contains(&VERSION) {
        let older = if version < VERSION { "device" } else { "server" };
        let reason =
            format!("the device speaks protocol version {version} and the server {VERSION}: upgrade the {older}");
        return Err(WireError::new(Closing::Version, reason));
    }
    // Any stand-in could swap front and back for this wearer.
    if decode(bytes).is_ok_and(|Preferences { profile }| profile.forward == Word::Unknown) {
        return Err(WireError::new(Closing::Version, "the profile's `forward` is not known here: upgrade the server"));
    }
    let Uplink::Hello(hello) = decode(bytes)? else {
        return Err(WireError::new(Closing::Malformed, "the first message must be a hello"));
    };
    if hello.roles.is_empty() {
        return Err(WireError::new(Closing::Version, "the hello has no role that this server knows"));
    }
    hello.profile.check().map_err(|cause| WireError::new(Closing::Malformed, cause))?;
    Ok(hello)
}

/// Reads a later message on a device's stream. A request of a kind that we do not know is [`Uplink::Unknown`].
pub fn decode_uplink(bytes: &[u8]) -> Result<Uplink, WireError> {
    #[derive(Deserialize)]
    struct Asking {
        r#type: String,
        what: Option<Word<Request>>,
    }
    decode(bytes).or_else(|error| match decode(bytes) {
        Ok(Asking { r#type, what: Some(Word::Unknown) }) if r#type == "request" => Ok(Uplink::Unknown),
        _ => Err(error),
    })
}

/// The answer to a message that we do not know, if it awaits one. An `ack` would claim that it had been acted on.
pub fn refusal(bytes: &[u8]) -> Option<Downlink> {
    #[derive(Deserialize)]
    struct Numbered {
        id: u64,
    }
    let Numbered { id } = decode(bytes).ok()?;
    Some(Downlink::Refused { id, reason: "the server does not know this kind of message: upgrade it".to_owned() })
}
