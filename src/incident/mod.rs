//! Who is at the incident, what they have been ordered to do, and what they have asked for.

mod air;
mod alarms;
mod closing;
mod events;
mod exits;
mod hazards;
mod orders;
mod plan;
mod rescue;
mod status;
#[cfg(test)]
mod tests;
mod whereabouts;

use std::collections::BTreeMap;

pub use alarms::{Alarm, AlarmKind, Mayday};
pub use events::{Event, Fact};
pub use hazards::Standing;
pub use orders::{Audience, Order, OrderKind, Refusal, Stage, Target, checked_name};
pub use plan::{Pair, PlanInfo, Redrawing};
pub use rescue::Nearest;
use serde::{Deserialize, Serialize};
pub use status::{Detail, IncidentInfo, Links, Picture, ResponderStatus, State, Status};

use crate::geometry::Vec3;
use crate::guidance::{Directive, Report};
use crate::planning::PassageView;
use crate::scene::{Edit, Floors, Hazards, ResponderId};
use crate::tracking::{Counts, Pose};

/// Something that a wearer asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Guide me out.
    WayOut,
    /// Stop the guidance that I asked for. It does not end an evacuation or a mayday.
    Stop,
    /// I am in trouble. It starts guidance, and stands until the commander clears it.
    Mayday,
    /// The way just ahead of me is blocked, for everyone.
    Blocked,
}

#[derive(Debug, Default)]
struct Person {
    name: String,
    directive: Directive,
    links: Links,
    report: Option<Report>,
    counts: Counts,
    whereabouts: whereabouts::Whereabouts,
    air: Option<air::Air>,
    watch: alarms::Watch,
    /// When they reached the person or place that they were sent to.
    reached_s: Option<f64>,
    /// Where the colleague that they were sent to was when they came alongside.
    met_at: Option<Vec3>,
}

impl Person {
    fn pose(&self) -> Option<Pose> {
        self.report.as_ref()?.pose
    }

    fn position(&self) -> Option<Vec3> {
        Some(self.pose()?.position)
    }
}

/// What is shown of a person that no event holds.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub report: Report,
    pub counts: Counts,
    pub still_s: f64,
}

/// What the rest of the server must be told.
#[derive(Debug, Default)]
pub struct News {
    pub directives: Vec<(ResponderId, Directive)>,
    pub edits: Vec<Edit>,
    /// For every suit, if they have changed.
    pub hazards: Option<Hazards>,
    /// The floor plan has changed.
    pub is_redrawn: bool,
    /// For the record, each with its time.
    pub events: Vec<(f64, Event)>,
}

#[derive(Debug, Default)]
pub struct Incident {
    people: Vec<Person>,
    by_name: BTreeMap<String, ResponderId>,
    /// A crew's number is its index here.
    crews: Vec<String>,
    orders: Vec<Order>,
    /// An evacuation of everybody also holds for those who join after it.
    general_evacuation: Option<u64>,
    hazards: Vec<hazards::Standing>,
    alarms: alarms::Alarms,
    exits: exits::Exits,
    floors: Floors,
    drawing: plan::Drawing,
    passages: Vec<PassageView>,
    /// The way that Side Alpha faces.
    alpha_deg: Option<f64>,
    news: News,
}

impl Incident {
    /// The number of the person with this name, who joins the incident if they are new. Nobody ever leaves it.
    pub fn admit(&mut self, name: &str, now_s: f64) -> ResponderId {
        self.find(name).unwrap_or_else(|_| {
            self.happen(Event::Joined { name: name.to_owned() }, now_s).expect("nobody is refused");
            ResponderId(self.people.len() as u32 - 1)
        })
    }

    /// In the order that they joined.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.people.iter().map(|person| person.name.as_str())
    }

    pub fn find(&self, name: &str) -> Result<ResponderId, Refusal> {
        self.by_name.get(&name.trim().to_lowercase()).copied().ok_or_else(|| Refusal::NoSuchResponder(name.to_owned()))
    }

    fn ids(&self) -> impl Iterator<Item = ResponderId> + use<> {
        (0..self.people.len() as u32).map(ResponderId)
    }

    fn person(&mut self, id: ResponderId) -> &mut Person {
        &mut self.people[id.0 as usize]
    }

    fn redirect(&mut self, id: ResponderId, change: impl FnOnce(&mut Directive)) {
        let directive = &mut self.people[id.0 as usize].directive;
        let before = *directive;
        change(directive);
        if *directive != before {
            self.news.directives.push((id, *directive));
        }
    }

    /// What has changed since the last call.
    pub fn take_news(&mut self) -> News {
        std::mem::take(&mut self.news)
    }

    /// Does what the passing of time calls for.
    pub fn tick(&mut self, now_s: f64) {
        self.expire_hazards(now_s);
        self.keep_watch(now_s);
    }

    pub fn link(&mut self, id: ResponderId, links: Links, now_s: f64) {
        if self.person(id).links != links {
            self.note(id, Fact::Linked(links), now_s);
        }
    }

    pub fn request(&mut self, id: ResponderId, what: Request, now_s: f64) -> Result<(), Refusal> {
        match what {
            Request::Blocked => self.block_ahead_of(id, now_s),
            _ => self.happen(Event::Personal { who: id, fact: Fact::Requested { what } }, now_s),
        }
    }

    /// Someone in trouble is led out, even if they were on their way to someone else.
    fn set_mayday(&mut self, id: ResponderId, stands: bool, now_s: f64) {
        self.redirect(id, |directive| {
            (directive.mayday, directive.rescue) = (stands, directive.rescue.filter(|_| !stands))
        });
        if stands { self.raise(id, AlarmKind::Mayday, now_s) } else { self.end(id, AlarmKind::Mayday) }
    }

    /// Acts on how someone is getting on.
    pub fn report(&mut self, id: ResponderId, report: Report, counts: Counts, now_s: f64) {
        let directive = self.person(id).directive;
        match (directive.rescue, directive.evacuation) {
            (Some((order, goal)), _) => self.follow_rescue(id, order, goal, &report, now_s),
            (None, Some(order)) if report.is_out() => self.advance(id, order, Stage::Out, now_s),
            _ => {}
        }
        self.locate(id, &report, now_s);
        let person = self.person(id);
        report.pose.into_iter().for_each(|pose| person.watch.see(&pose));
        (person.report, person.counts) = (Some(report), counts);
    }

    /// How someone was at their last report.
    pub fn sighting(&self, id: ResponderId) -> Option<Sighting> {
        let person = &self.people[id.0 as usize];
        Some(Sighting { report: person.report.clone()?, counts: person.counts, still_s: person.still_s() })
    }

    /// Takes back a recorded sighting, and decides nothing by it.
    pub fn recall(&mut self, id: ResponderId, Sighting { report, counts, still_s }: Sighting) {
        let Some(person) = self.people.get_mut(id.0 as usize) else { return };
        person.watch.still = report.pose.map(|pose| (pose.position, pose.at_s - still_s));
        (person.report, person.counts) = (Some(report), counts);
    }

    pub fn directive(&self, id: ResponderId) -> Directive {
        self.people[id.0 as usize].directive
    }
}
