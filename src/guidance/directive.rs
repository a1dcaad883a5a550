//! What the incident asks of a wearer's guide, and what the guide reports back.

use super::{Cue, Signal};
use crate::geometry::Vec3;
use crate::planning::{End, Goal, Plan};
use crate::tracking::Pose;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Directive {
    /// They asked for the way out.
    pub asked: bool,
    /// The evacuation order that they are under.
    pub evacuation: Option<u64>,
    /// The rescue order that they are under, and where it sends them.
    pub rescue: Option<(u64, Goal)>,
    pub mayday: bool,
    pub crew: Option<u32>,
    /// When their air reaches its reserve.
    pub reserve_at_s: Option<f64>,
}

impl Directive {
    pub fn is_guided(self) -> bool {
        self.asked || self.mayday || self.evacuation.is_some() || self.rescue.is_some()
    }

    pub fn goal(self) -> Goal {
        self.rescue.map_or(Goal::Out, |(_, goal)| goal)
    }
}

/// How someone is getting on.
#[derive(Clone, Debug)]
pub struct Report {
    pub pose: Option<Pose>,
    pub signal: Signal,
    pub plan: Plan,
    /// Metres and seconds to the end of their route.
    pub left: Option<(f64, f64)>,
    pub pace_mps: f64,
    pub setbacks: u32,
    /// The ground just in front of them.
    pub ahead: Option<Vec3>,
}

impl Report {
    pub fn is_out(&self) -> bool {
        self.signal.cue == Cue::Arrived && self.plan.as_ref().is_ok_and(|route| matches!(route.end, End::Exit(_)))
    }
}
