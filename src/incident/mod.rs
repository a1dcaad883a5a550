//! Who is at the incident, what they have been ordered to do, and what they have asked for.

mod air;
mod exits;
mod hazards;
mod orders;
mod rescue;
mod status;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use hazards::Standing;
pub use orders::{Audience, Order, OrderKind, Refusal, Stage, Target};
pub use rescue::Nearest;
use serde::{Deserialize, Serialize};
pub use status::{Links, ResponderStatus, Status};

use crate::geometry::Vec3;
use crate::guidance::{Directive, Report};
use crate::planning::Overview;
use crate::scene::{Edit, Hazards, ResponderId};
use crate::tracking::Counts;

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

#[derive(Debug)]
struct Person {
    name: String,
    directive: Directive,
    report: Option<(Report, Counts)>,
    air: air::Air,
    /// When they reached the person or place that they were sent to.
    reached_s: Option<f64>,
    /// Where the colleague that they were sent to was when they came alongside.
    met_at: Option<Vec3>,
}

impl Person {
    fn position(&self) -> Option<Vec3> {
        Some(self.report.as_ref()?.0.pose?.position)
    }
}

/// What the rest of the server must be told.
#[derive(Debug, Default)]
pub struct News {
    pub directives: Vec<(ResponderId, Directive)>,
    pub edits: Vec<Edit>,
    /// For every suit, if they have changed.
    pub hazards: Option<Hazards>,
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
    exits: exits::Ordered,
    pub overview: Overview,
    news: News,
}

impl Incident {
    /// The number of the person with this name, who joins the incident if they are new. Nobody ever leaves it.
    pub fn admit(&mut self, name: &str) -> ResponderId {
        if let Ok(id) = self.find(name) {
            return id;
        }
        let id = ResponderId(self.people.len() as u32);
        self.by_name.insert(name.to_lowercase(), id);
        let (directive, air) = Default::default();
        self.people.push(Person { name: name.to_owned(), directive, report: None, air, reached_s: None, met_at: None });
        if let Some(order) = self.general_evacuation {
            self.evacuate(id, order);
        }
        id
    }

    fn find(&self, name: &str) -> Result<ResponderId, Refusal> {
        self.by_name.get(&name.trim().to_lowercase()).copied().ok_or_else(|| Refusal::NoSuchResponder(name.to_owned()))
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

    pub fn request(&mut self, id: ResponderId, request: Request, now_s: f64) -> Result<(), Refusal> {
        match request {
            Request::WayOut => self.redirect(id, |directive| (directive.asked, directive.rescue) = (true, None)),
            Request::Stop => self.redirect(id, |directive| directive.asked = false),
            Request::Mayday => self.raise_mayday(id),
            Request::Blocked => return self.block_ahead_of(id, now_s),
        }
        Ok(())
    }

    /// Someone in trouble is led out, even if they were on their way to someone else.
    fn raise_mayday(&mut self, id: ResponderId) {
        self.redirect(id, |directive| (directive.mayday, directive.rescue) = (true, None));
    }

    pub fn report(&mut self, id: ResponderId, report: Report, counts: Counts, now_s: f64) {
        let directive = self.person(id).directive;
        match (directive.rescue, directive.evacuation) {
            (Some((order, goal)), _) => self.follow_rescue(id, order, goal, &report, now_s),
            (None, Some(order)) if report.is_out() => self.advance(id, order, Stage::Out),
            _ => {}
        }
        self.breathe(id, &report, now_s);
        self.person(id).report = Some((report, counts));
    }
}
