//! The hazards that stand, whoever reported them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Incident, OrderKind, Refusal};
use crate::geometry::Shape;
use crate::scene::{Edit, Effect, Hazard, Hazards, ResponderId};

/// Far more than any commander could keep track of.
const MOST_HAZARDS: usize = 1_000;
/// What "this way is blocked" blocks: enough for a doorway, and clear of the person who says so.
const BLOCKAGE_RADIUS_M: f64 = 0.9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StandingHazard")]
pub struct Standing {
    /// That of the order which made it.
    pub id: u64,
    #[serde(flatten)]
    pub hazard: Hazard,
    pub until_s: Option<f64>,
}

impl Incident {
    pub fn hazards(&self) -> Hazards {
        self.hazards.iter().map(|standing| standing.hazard).collect()
    }

    fn publish_hazards(&mut self) {
        let hazards = self.hazards();
        self.news.edits.push(Edit::Hazards(hazards.clone()));
        self.news.hazards = Some(hazards);
    }

    pub(super) fn add_hazard(
        &mut self,
        id: u64,
        hazard: Hazard,
        for_s: Option<f64>,
        now_s: f64,
    ) -> Result<(), Refusal> {
        if !hazard.shape.is_solid() {
            return Err(Refusal::Invalid("a hazard needs a radius above zero, or a box with some size on every axis"));
        }
        if for_s.is_some_and(|seconds| !(1.0..=86_400.0).contains(&seconds)) {
            return Err(Refusal::Invalid("a hazard's duration must be from 1 s to a day"));
        }
        if self.hazards.len() == MOST_HAZARDS {
            return Err(Refusal::Invalid("there are already 1,000 hazards; lift some first"));
        }
        self.hazards.push(Standing { id, hazard, until_s: for_s.map(|seconds| now_s + seconds) });
        self.publish_hazards();
        Ok(())
    }

    pub(super) fn lift(&mut self, id: u64) -> Result<(), Refusal> {
        let index = self.hazards.iter().position(|standing| standing.id == id).ok_or(Refusal::NoSuchHazard(id))?;
        self.hazards.remove(index);
        self.publish_hazards();
        Ok(())
    }

    /// Lifts the hazards whose time is up.
    pub fn expire_hazards(&mut self, now_s: f64) {
        let before = self.hazards.len();
        self.hazards.retain(|standing| standing.until_s.is_none_or(|until_s| now_s < until_s));
        if self.hazards.len() < before {
            self.publish_hazards();
        }
    }

    pub(super) fn block_ahead_of(&mut self, id: ResponderId, now_s: f64) -> Result<(), Refusal> {
        let report = self.person(id).report.as_ref();
        let centre = report
            .filter(|report| report.pose.is_some_and(|pose| pose.is_fresh(now_s)))
            .and_then(|report| report.ahead);
        let centre =
            centre.ok_or(Refusal::Invalid("there is no current position and heading to place a blockage by"))?;
        // A request that is sent again after a lost acknowledgement is the same blockage.
        if self.hazards.iter().any(|s| s.hazard.effect == Effect::Blocked && s.hazard.shape.depth_m(centre) > 0.7) {
            return Ok(());
        }
        let shape = Shape::Sphere { centre, radius_m: BLOCKAGE_RADIUS_M };
        let by = self.person(id).name.clone();
        self.order(OrderKind::Hazard { shape, effect: Effect::Blocked, for_s: None }, &by, now_s).map(drop)
    }
}
