//! The incident as the commander is shown it.

use serde::{Deserialize, Serialize};

use super::{Incident, Order, Person};
use crate::geometry::Vec3;
use crate::guidance::Cue;
use crate::scene::{Floor, Floors, ResponderId};
use crate::tracking::{Counts, Heading};

/// Past this error after filtering, simulated walkers fail too often; `docs/routing.md` has the figures.
const TRUSTED_ERROR_M: f64 = 0.75;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub elapsed_s: f64,
    pub responders: Vec<ResponderStatus>,
    pub orders: Vec<Order>,
    pub floors: Floors,
}

/// Which of a responder's devices are connected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    pub tracker: bool,
    pub suit: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ResponderStatus {
    pub name: String,
    pub online: Links,
    /// The last known, however old.
    pub position: Option<Vec3>,
    pub position_age_s: Option<f64>,
    pub accuracy_m: Option<f64>,
    /// Their sensor's lingering error is too large for their cues to be relied on.
    pub guidance_unreliable: bool,
    /// `None` between floors, or on one that too little has been walked to know it.
    pub floor: Option<Floor>,
    pub heading: Option<Heading>,
    pub cue: Cue,
    /// How many times they have failed to get past the place where they are.
    pub setbacks: u32,
    pub route: Option<RouteStatus>,
    /// Why `route` is missing.
    pub no_route: Option<String>,
    pub fixes: Counts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteStatus {
    pub exit: String,
    pub length_m: f64,
    pub time_to_exit_s: f64,
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Incident {
    pub fn status(&self, now_s: f64, links: impl Fn(ResponderId) -> Links) -> Status {
        let responders = self
            .by_name
            .values()
            .map(|&id| self.people[id.0 as usize].status(now_s, links(id), &self.floors))
            .collect();
        Status { elapsed_s: hundredths(now_s), responders, orders: self.orders.clone(), floors: self.floors.clone() }
    }
}

impl Person {
    fn status(&self, now_s: f64, online: Links, floors: &Floors) -> ResponderStatus {
        let report = self.report.as_ref().map(|(report, _)| report);
        let pose = report.and_then(|report| report.pose);
        let route = report.and_then(|report| report.plan.as_ref().ok().zip(report.left));
        ResponderStatus {
            name: self.name.clone(),
            online,
            position: pose.map(|pose| pose.position.rounded()),
            position_age_s: pose.map(|pose| hundredths(now_s - pose.at_s)),
            accuracy_m: pose.map(|pose| hundredths(pose.error.total_m())),
            guidance_unreliable: pose.is_some_and(|pose| pose.error.total_m() > TRUSTED_ERROR_M),
            floor: pose.and_then(|pose| floors.at(pose.position.z)),
            setbacks: report.map_or(0, |report| report.setbacks),
            heading: pose.and_then(|pose| pose.heading),
            cue: report.map_or(Cue::Quiet, |report| report.signal.cue),
            route: route.map(|(route, (metres, seconds))| RouteStatus {
                exit: route.exit_name.clone(),
                length_m: hundredths(metres),
                time_to_exit_s: seconds.round(),
            }),
            no_route: report.and_then(|report| report.plan.as_ref().err()).map(ToString::to_string),
            fixes: self.report.as_ref().map(|&(_, counts)| counts).unwrap_or_default(),
        }
    }
}
