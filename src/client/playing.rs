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
    /// Offline, and leading back along the wearer's own trail, because the server's route is missing or has failed.
    pub retracing: bool,
    /// The position is too vague for directions to be relied on. Their pulse is then split, as it is offline.
    #[serde(rename = "guidance_unreliable", skip_serializing_if = "std::ops::Not::not")]
    pub unreliable: bool,
}

impl Playing {
    pub(crate) fn offline(signal: Signal, profile: &Profile) -> Self {
        let (bearing_deg, pattern) =
            (signal.bearing_deg.map(|deg| deg as f32), Pattern::of(signal, profile).doubted(signal));
        Self {
            cue: signal.cue,
            bearing_deg,
            turn: signal.turn,
            pattern,
            left_m: None,
            left_s: None,
            fix: None,
            offline: true,
            retracing: false,
            unreliable: false,
        }
    }

    /// Where the server's pattern cannot be played as it was meant, the device's own for that word stands in.
    pub(super) fn sent(message: CueMessage, profile: &Profile) -> Self {
        let CueMessage { cue, zones, pulse_ms, bearing, turn, fix, left_m, left_s, unreliable, .. } = message;
        // A word that we do not know reads as "no guidance", and must not keep the feel of what it was.
        let is_meant = cue != Cue::NoGuidance;
        let (bearing_deg, turn) = (bearing.filter(|_| is_meant), turn.filter(|_| is_meant));
        let pattern = match zones.known().filter(|_| is_meant) {
            Some(zones) => Pattern { zones, pulse_ms },
            None => Pattern::of(Signal { turn, ..cue.into() }, profile),
        };
        Self { cue, bearing_deg, turn, pattern, left_m, left_s, fix, offline: false, retracing: false, unreliable }
    }
}
