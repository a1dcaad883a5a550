//! The values that facts hold. They are stored, so a name that has been released never changes its meaning.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::floorplan::{Floorplan, Obstacle};
use crate::geometry::Vec3;
use crate::scene::Hazard;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Air {
    pub litres: f64,
    /// Since when they have been breathing that down. Outside they are not.
    pub used_from_s: Option<f64>,
    pub is_measured: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StandingHazard")]
pub struct Standing {
    /// That of the order which made it.
    pub id: u64,
    #[serde(flatten)]
    pub hazard: Hazard,
    pub until_s: Option<f64>,
}

/// What is done to the floor plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanChange {
    Load {
        plan: Arc<Floorplan>,
        in_use: bool,
    },
    /// Turned clockwise about the origin, shifted, and put in use.
    Move {
        turn_deg: f64,
        shift: Vec3,
    },
    Rescan {
        region: Obstacle,
        found: Vec<Obstacle>,
    },
    Remove,
}

/// An exit that someone was led through. All the ground beyond it is outside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub at: Vec3,
    pub outward: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whereabouts {
    #[default]
    Unseen,
    Settling {
        since_s: f64,
    },
    Inside {
        since_s: f64,
    },
    Outside {
        over: Option<Threshold>,
    },
    /// `at` is where their tracker had them, once that is known.
    MarkedOutside {
        at: Option<Vec3>,
    },
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlarmKind {
    Mayday,
    /// Their air, less the time to the exit, is near the reserve.
    TurnBack,
    Motionless,
    /// Neither their tracker nor their suit is connected.
    LostContact,
    NoRoute,
    /// They have not answered a roll call in time.
    NoAnswer,
    /// They keep failing to get past one place.
    Stuck,
    /// They are in contact, but no position is coming.
    PositionLost,
    /// They should be being guided, but no suit is connected.
    NoSuit,
    /// No crewmate is near them.
    Parted,
}
