//! The end of the way out, for someone whose position cannot show at once that they are through the door.
//!
//! The door may be farther on than it seems, so they are told that it is near, and the cues go on past the route's end.

use super::corridor::Corridor;
use super::directive::EXIT_NEAR;
use crate::geometry::Vec3;
use crate::planning::{End, Route};
use crate::scene::Hazards;
use crate::tracking::{Footing, Pose};

/// They are told from a couple of strides before it.
const NEAR_EXIT_M: f64 = 1.0;
/// They are led on this far past it. Indoors, a wall would have stopped them by then.
const LED_ON_M: f64 = 3.0;

#[derive(Clone, Debug, Default)]
pub struct Arrival {
    /// The way on from an exit. Only a route from well inside shows it: a short one may come from the street.
    outward: Option<(End, Vec3)>,
    /// Since when they have been near it.
    near_s: Option<f64>,
}

impl Arrival {
    /// `leaving` is their route to an exit, if they are being led along one. They may be outside unless `is_inside`.
    pub fn watch(&mut self, leaving: Option<(&Route, &mut Corridor)>, pose: &Pose, is_inside: bool, hazards: &Hazards) {
        let since_s = self.near_s.take();
        let Some((route, corridor)) = leaving else { return };
        self.outward.take_if(|(end, _)| *end != route.end);
        if is_inside && corridor.to_go_m() > LED_ON_M + NEAR_EXIT_M {
            let [before, end] = [LED_ON_M / 2.0, 0.0].map(|back_m| route.line.at(route.line.length_m() - back_m));
            self.outward = Some((route.end, (end - before).level().unit()));
        }
        if corridor.to_go_m() <= NEAR_EXIT_M && !pose.is_surely_clear() {
            if let Some((_, outward)) = self.outward {
                corridor.lead_on(outward * LED_ON_M, hazards);
            }
            self.near_s = (!self.is_through(corridor, pose)).then(|| since_s.unwrap_or(pose.at_s));
        }
    }

    /// Whether they are at the corridor's end, and their position shows that they are through the exit there.
    pub fn is_through(&self, corridor: &Corridor, pose: &Pose) -> bool {
        let is_tested = pose.footing == Footing::Untested && (corridor.is_led_on() || self.outward.is_none());
        corridor.has_arrived() && pose.is_sure() && (pose.footing == Footing::Clear || is_tested)
    }

    pub fn is_near(&self) -> bool {
        self.near_s.is_some()
    }

    /// Whether the suit says so just now.
    pub fn is_told(&self, now_s: f64) -> bool {
        self.near_s.is_some_and(|since_s| EXIT_NEAR.is_due(since_s, now_s))
    }
}
