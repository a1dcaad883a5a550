use serde::Serialize;

use crate::guidance::{Cue, Pattern, Profile, Side, Signal};
use crate::wire::CueMessage;

/// What the suit should be doing now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Playing {
    /// The word.
    pub cue: Cue,
    /// For a direction: degrees from straight ahead, right positive.
    #[serde(rename = "bearing", skip_serializing_if = "Option::is_none")]
    pub bearing_deg: Option<f32>,
    /// A turn that is a few seconds ahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Side>,
    /// The vibration.
    #[serde(flatten)]
    pub pattern: Pattern,
    /// Metres to the exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_m: Option<f32>,
    /// Seconds to the exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_s: Option<f32>,
    /// The sequence number of the newest fix that the cue reflects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<u64>,
    /// The device made this cue itself, because it has no current one from the server.
    pub offline: bool,
}

impl Playing {
    pub(super) fn offline(signal: Signal, profile: &Profile) -> Self {
        let (bearing_deg, pattern) = (signal.bearing_deg.map(|deg| deg as f32), Pattern::of(signal, profile));
        Self {
            cue: signal.cue,
            bearing_deg,
            turn: signal.turn,
            pattern,
            left_m: None,
            left_s: None,
            fix: None,
            offline: true,
        }
    }

    pub(super) fn sent(message: CueMessage) -> Self {
        let CueMessage { cue, zones, pulse_ms, bearing, turn, fix, left_m, left_s, .. } = message;
        Self {
            cue,
            bearing_deg: bearing,
            turn,
            pattern: Pattern { zones, pulse_ms },
            left_m,
            left_s,
            fix,
            offline: false,
        }
    }
}
