//! Messages from a device.

use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;
use crate::guidance::Profile;
use crate::incident::Request;
use crate::tracking::{Fix, Heading, HeadingOf};

/// How many fixes our client puts in one `trail` message.
pub const MOST_TRAIL_FIXES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Uplink {
    Hello(Hello),
    Fix(FixMessage),
    Trail {
        id: u64,
        fixes: Vec<FixMessage>,
    },
    Request {
        id: u64,
        what: Request,
    },
    Receipt {
        order: u64,
        acknowledged: bool,
    },
    #[serde(other)]
    Unknown,
}

/// What a device is to its responder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It reports their position.
    Tracker,
    /// It plays their cues.
    Suit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub secret: super::Secret,
    pub roles: Vec<Role>,
    /// Differs each time the device starts numbering its fixes from zero.
    pub boot: u64,
    #[serde(default)]
    pub profile: Profile,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FixMessage {
    pub seq: u64,
    pub t: f64,
    pub pos: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading_of: Option<HeadingOf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
}

impl From<FixMessage> for Fix {
    fn from(message: FixMessage) -> Self {
        let heading = message.heading.map(|deg| Heading { deg, of: message.heading_of.unwrap_or(HeadingOf::Torso) });
        Self { seq: message.seq, t_s: message.t, position: message.pos, heading, accuracy_m: message.accuracy }
    }
}
