//! The incident as the commander is shown it.

use serde::{Deserialize, Serialize};

use super::hazards::Standing;
use super::{Incident, Order, Person};
use crate::geometry::Vec3;
use crate::guidance::Cue;
use crate::planning::{End, Overview};
use crate::scene::{Floor, ResponderId};
use crate::tracking::{Counts, Heading};

/// Past this error after filtering, simulated walkers fail too often; `docs/routing.md` has the figures.
const TRUSTED_ERROR_M: f64 = 0.75;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub elapsed_s: f64,
    pub responders: Vec<ResponderStatus>,
    pub orders: Vec<Order>,
    pub hazards: Vec<Standing>,
    #[serde(flatten)]
    pub overview: Overview,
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
    pub crew: Option<String>,
    pub mayday: bool,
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
    pub air: Option<AirStatus>,
    pub fixes: Counts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteStatus {
    /// The exit's name. `None` on the way to a colleague or a point, or merely out of a hazard.
    pub exit: Option<String>,
    /// Where it leads, and why that way.
    pub reason: String,
    pub length_m: f64,
    /// For a rescuer, by way of their target. `None` if no way out is known.
    pub time_to_exit_s: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AirStatus {
    /// Until the reserve, less the time to the exit if that is known.
    pub spare_s: f64,
    /// False if it is estimated from the time inside.
    pub measured: bool,
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl Incident {
    pub fn status(&self, now_s: f64, links: impl Fn(ResponderId) -> Links) -> Status {
        let responders =
            self.by_name.values().map(|&id| self.people[id.0 as usize].status(now_s, links(id), self)).collect();
        Status {
            elapsed_s: hundredths(now_s),
            responders,
            orders: self.orders.clone(),
            hazards: self.hazards.clone(),
            overview: Overview { exits: self.exits(), ..self.overview.clone() },
        }
    }
}

impl Person {
    fn status(&self, now_s: f64, online: Links, incident: &Incident) -> ResponderStatus {
        let report = self.report.as_ref().map(|(report, _)| report);
        let pose = report.and_then(|report| report.pose);
        let route = report.and_then(|report| report.plan.as_ref().ok().zip(report.left));
        let route = route.zip(report).map(|((route, (metres, seconds)), report)| RouteStatus {
            exit: matches!(route.end, End::Exit(_)).then(|| route.to.clone()),
            reason: route.reason.clone(),
            length_m: hundredths(metres),
            time_to_exit_s: (route.end != End::Clear).then(|| (seconds + route.onward_m / report.pace_mps).round()),
        });
        let to_exit_s = route.as_ref().and_then(|route| route.time_to_exit_s).unwrap_or(0.0);
        let air = |reserve_at_s: f64| AirStatus {
            spare_s: (reserve_at_s - now_s - to_exit_s).round(),
            measured: self.air.is_measured,
        };
        ResponderStatus {
            name: self.name.clone(),
            crew: self.directive.crew.map(|crew| incident.crews[crew as usize].clone()),
            mayday: self.directive.mayday,
            air: self.air.reserve_at_s.map(air),
            online,
            position: pose.map(|pose| pose.position.rounded()),
            position_age_s: pose.map(|pose| hundredths(now_s - pose.at_s)),
            accuracy_m: pose.map(|pose| hundredths(pose.error.total_m())),
            guidance_unreliable: pose.is_some_and(|pose| pose.error.total_m() > TRUSTED_ERROR_M),
            floor: pose.and_then(|pose| incident.overview.floors.at(pose.position.z)),
            setbacks: report.map_or(0, |report| report.setbacks),
            heading: pose.and_then(|pose| pose.heading),
            cue: report.map_or(Cue::Quiet, |report| report.signal.cue),
            route,
            no_route: report.and_then(|report| report.plan.as_ref().err()).map(ToString::to_string),
            fixes: self.report.as_ref().map(|&(_, counts)| counts).unwrap_or_default(),
        }
    }
}
