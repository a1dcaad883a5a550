//! Who is inside. With no floor plan that is a judgement, and it errs towards inside, where alarms are raised.

use super::values::{Threshold, Whereabouts};
use super::{Change, Incident, Person, Personal};
use crate::geometry::{Vec3, is_same_floor};
use crate::guidance::Report;
use crate::planning::End;
use crate::scene::ResponderId;

/// Someone comes out on getting this near an exit, and goes in on getting this far from it. Their position's error is
/// added to both.
const OUT_M: f64 = 1.5;
const IN_M: f64 = 3.0;
/// Someone whom the commander has marked as outside stays so until they are this far from where they were.
const MARKED_M: f64 = 5.0;
/// The last so much of a route shows which way is out.
const APPROACH_M: f64 = 4.0;
/// Long enough for the place where someone first appears to be known as an entry.
const SETTLING_S: f64 = 5.0;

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
        let is_level = |there: Vec3| is_same_floor(there.z, here.z);
        let from_s = self.person(id).directive.ground_from_s;
        // A closed exit may be a place indoors that was taken for a door.
        let exits = self.exits().filter(|exit| exit.is_open && exit.since_s >= from_s && is_level(exit.position));
        let exit_m = exits.map(|exit| exit.position.distance_across(here)).fold(f64::INFINITY, f64::min);
        let [is_at_exit, is_near_exit] = [OUT_M, IN_M].map(|metres| exit_m <= metres + pose.error.total_m());
        let is_beyond = |over: Threshold| is_level(over.at) && (here - over.at).dot(over.outward) >= 0.0;
        let whereabouts = &mut self.observed(id).whereabouts;
        let now = match *whereabouts {
            Whereabouts::Unseen => return *whereabouts = Whereabouts::Settling { since_s: now_s },
            Whereabouts::MarkedOutside { at: None } => {
                return *whereabouts = Whereabouts::MarkedOutside { at: Some(here) };
            }
            Whereabouts::Settling { .. } if is_near_exit => Whereabouts::Outside { over: None },
            Whereabouts::Settling { since_s } if now_s - since_s >= SETTLING_S => {
                Whereabouts::Inside { since_s: now_s }
            }
            Whereabouts::Inside { .. } if is_at_exit || report.is_out() => {
                Whereabouts::Outside { over: threshold(report).filter(|_| is_guided) }
            }
            Whereabouts::Outside { over } if !is_near_exit && !over.is_some_and(is_beyond) => {
                Whereabouts::Inside { since_s: now_s }
            }
            Whereabouts::MarkedOutside { at: Some(at) } if !is_near_exit && at.distance(here) > MARKED_M => {
                Whereabouts::Inside { since_s: now_s }
            }
            _ => return,
        };
        let fact = if matches!(now, Whereabouts::Inside { .. }) { Personal::WentIn } else { Personal::CameOut };
        self.note(id, fact, self.placing(id, now, now_s), now_s);
    }

    pub(super) fn marking_outside(&self, id: ResponderId, now_s: f64) -> Vec<Change> {
        self.placing(id, Whereabouts::MarkedOutside { at: None }, now_s)
    }

    fn placing(&self, id: ResponderId, whereabouts: Whereabouts, now_s: f64) -> Vec<Change> {
        let air = self.breathing(id, matches!(whereabouts, Whereabouts::Inside { .. }), now_s);
        [Change::Whereabouts(id, whereabouts)].into_iter().chain(air).collect()
    }
}

fn threshold(report: &Report) -> Option<Threshold> {
    let line = &report.routing.as_ref().ok().filter(|route| matches!(route.end, End::Exit(_)))?.line;
    let at = line.at(f64::INFINITY);
    let approach = (at - line.at(line.length_m() - APPROACH_M)).level();
    (approach.length() > APPROACH_M / 2.0).then(|| Threshold { at, outward: approach.unit() })
}
