//! The incident's floor plan. It guides nobody until somebody has said that it lies where the trails do.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, Incident, Refusal};
use crate::floorplan::{Floorplan, MOST_OBSTACLES, Obstacle};
use crate::geometry::Vec3;

/// Points closer together than this say too little of the angle.
const LEAST_BASELINE_M: f64 = 3.0;
/// The two pairs may differ in length by this share, plus metres. Any more is a wrong point or a wrong scale.
const MISFIT: (f64, f64) = (0.1, 1.0);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Redrawing {
    Load {
        plan: Box<Floorplan>,
        in_use: bool,
    },
    /// With no pairs, it is put in use where it lies.
    Align(Vec<Pair>),
    Rescan {
        region: Obstacle,
        found: Vec<Obstacle>,
    },
    Remove,
}

/// A spot on the plan as it now lies, and where that really is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub plan: Vec3,
    pub trail: Vec3,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanInfo {
    /// Rises with each change.
    pub version: u64,
    pub name: String,
    /// False until it has been lined up or confirmed. Until then routes ignore it.
    pub in_use: bool,
}

#[derive(Debug, Default)]
pub struct Drawing {
    plan: Option<Arc<Floorplan>>,
    version: u64,
    in_use: bool,
}

impl Incident {
    pub fn plan(&self) -> Option<(PlanInfo, Arc<Floorplan>)> {
        let Drawing { plan, version, in_use } = &self.drawing;
        plan.clone().map(|plan| (PlanInfo { version: *version, name: plan.name.clone(), in_use: *in_use }, plan))
    }

    pub fn plan_in_use(&self) -> Option<Arc<Floorplan>> {
        self.drawing.plan.clone().filter(|_| self.drawing.in_use)
    }

    pub fn has_had_a_plan(&self) -> bool {
        self.drawing.version > 0
    }

    pub fn redraw(&mut self, change: Redrawing, by: &str, now_s: f64) -> Result<(), Refusal> {
        self.happen(Event::Redrawn { by: by.to_owned(), change }, now_s)
    }

    pub(super) fn apply_redrawing(&mut self, change: Redrawing) -> Result<(), Refusal> {
        let current = || self.drawing.plan.as_deref().cloned().ok_or(Refusal::Invalid("no floor plan is loaded"));
        let (plan, in_use) = match change {
            Redrawing::Load { plan, in_use } => (Some(*plan), in_use),
            Redrawing::Align(pairs) => (Some(aligned(current()?, &pairs)?), true),
            Redrawing::Rescan { region, found } => {
                let mut plan = current()?;
                plan.rescan(region, &found);
                if plan.obstacles.len() > MOST_OBSTACLES {
                    return Err(Refusal::Invalid("the plan would have over 50,000 obstacles"));
                }
                (Some(plan), self.drawing.in_use)
            }
            Redrawing::Remove => (None, false),
        };
        self.drawing = Drawing { plan: plan.map(Arc::new), version: self.drawing.version + 1, in_use };
        self.news.is_redrawn = true;
        self.map_exits();
        Ok(())
    }
}

fn aligned(plan: Floorplan, pairs: &[Pair]) -> Result<Floorplan, Refusal> {
    let [a, b] = match *pairs {
        [] => return Ok(plan),
        [a, b] if [a.plan, a.trail, b.plan, b.trail].iter().all(|point| point.is_plausible()) => [a, b],
        _ => return Err(Refusal::Invalid("a plan is lined up by two pairs of points")),
    };
    let (drawn, real) = ((b.plan - a.plan).level(), (b.trail - a.trail).level());
    if drawn.length() < LEAST_BASELINE_M {
        return Err(Refusal::Invalid(
            "choose two spots at least 3 m apart, and better at opposite ends of the building",
        ));
    }
    if (drawn.length() - real.length()).abs() > MISFIT.0 * real.length() + MISFIT.1 {
        return Err(Refusal::Invalid(
            "the two spots are not as far apart on the plan as they really are; check them, and the plan's scale",
        ));
    }
    let turn_deg = real.heading_deg() - drawn.heading_deg();
    Ok(plan.moved(turn_deg, a.trail.lerp(b.trail, 0.5) - a.plan.lerp(b.plan, 0.5).turned(turn_deg)))
}
