//! Who is inside. With no floor plan that is a judgement, and it errs towards inside, where alarms are raised.

use serde::{Deserialize, Serialize};

use super::{Fact, Incident, Person};
use crate::geometry::Vec3;
use crate::guidance::Report;
use crate::planning::End;
use crate::scene::ResponderId;

/// Someone comes out on getting within the first of an exit, and goes in on getting beyond the second. Their
/// position's error is added to both.
const EXIT_M: (f64, f64) = (1.5, 3.0);
/// Someone whom the commander has marked as outside stays so until they are this far from where they were.
const MARKED_M: f64 = 5.0;
/// The last so much of a route shows which way is out.
const APPROACH_M: f64 = 4.0;
/// Long enough for the place where someone first appears to be known as an entry.
const SETTLING_S: f64 = 5.0;
const SAME_LEVEL_M: f64 = 2.0;

/// An exit that someone was led through. All the ground beyond it is outside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    at: Vec3,
    outward: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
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

impl Person {
    pub(super) fn inside_since_s(&self) -> Option<f64> {
        if let Whereabouts::Inside { since_s } = self.whereabouts { Some(since_s) } else { None }
    }

    pub(super) fn is_inside(&self) -> bool {
        self.inside_since_s().is_some()
    }

    /// They have never had a position, so they could be anywhere.
    pub(super) fn is_unseen(&self) -> bool {
        matches!(self.whereabouts, Whereabouts::Unseen)
    }
}

impl Incident {
    pub(super) fn locate(&mut self, id: ResponderId, report: &Report, now_s: f64) {
        let Some(pose) = report.pose else { return };
        let (here, is_guided) = (pose.position, self.person(id).directive.is_guided());
        let is_level = |there: Vec3| (there.z - here.z).abs() < SAME_LEVEL_M;
        // A closed exit may be a place indoors that was taken for a door.
        let exits = self.exits.all().filter(|exit| exit.open && is_level(exit.position));
        let exit_m = exits.map(|exit| exit.position.distance_across(here)).fold(f64::INFINITY, f64::min);
        let [is_at_exit, is_near_exit] = [EXIT_M.0, EXIT_M.1].map(|metres| exit_m <= metres + pose.error.total_m());
        let is_beyond = |over: Threshold| is_level(over.at) && (here - over.at).dot(over.outward) >= 0.0;
        let whereabouts = &mut self.person(id).whereabouts;
        let fact = match *whereabouts {
            Whereabouts::Unseen => return *whereabouts = Whereabouts::Settling { since_s: now_s },
            Whereabouts::MarkedOutside { at: None } => {
                return *whereabouts = Whereabouts::MarkedOutside { at: Some(here) };
            }
            Whereabouts::Settling { .. } if is_near_exit => Fact::CameOut { over: None },
            Whereabouts::Settling { since_s } if now_s - since_s >= SETTLING_S => Fact::WentIn,
            Whereabouts::Inside { .. } if is_at_exit || report.is_out() => {
                Fact::CameOut { over: threshold(report).filter(|_| is_guided) }
            }
            Whereabouts::Outside { over } if !is_near_exit && !over.is_some_and(is_beyond) => Fact::WentIn,
            Whereabouts::MarkedOutside { at: Some(at) } if !is_near_exit && at.distance(here) > MARKED_M => {
                Fact::WentIn
            }
            _ => return,
        };
        self.note(id, fact, now_s);
    }

    pub(super) fn go_in(&mut self, id: ResponderId, now_s: f64) {
        self.place(id, Whereabouts::Inside { since_s: now_s }, now_s);
    }

    pub(super) fn come_out(&mut self, id: ResponderId, over: Option<Threshold>, now_s: f64) {
        self.place(id, Whereabouts::Outside { over }, now_s);
    }

    pub(super) fn mark_outside(&mut self, id: ResponderId, now_s: f64) {
        self.place(id, Whereabouts::MarkedOutside { at: None }, now_s);
    }

    fn place(&mut self, id: ResponderId, whereabouts: Whereabouts, now_s: f64) {
        self.person(id).whereabouts = whereabouts;
        self.follow_air(id, now_s);
    }
}

fn threshold(report: &Report) -> Option<Threshold> {
    let line = &report.routing.as_ref().ok().filter(|route| matches!(route.end, End::Exit(_)))?.line;
    let at = line.at(f64::INFINITY);
    let approach = (at - line.at(line.length_m() - APPROACH_M)).level();
    (approach.length() > APPROACH_M / 2.0).then(|| Threshold { at, outward: approach.unit() })
}
