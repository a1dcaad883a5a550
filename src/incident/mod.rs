//! Who is at the incident, what they have been ordered to do, and what they have asked for.

mod orders;
mod status;

use std::collections::BTreeMap;

pub use orders::{Audience, Order, OrderKind, Stage};
use serde::{Deserialize, Serialize};
pub use status::{Links, ResponderStatus, Status};

use crate::guidance::{Cue, Directive, Report};
use crate::scene::{Floors, ResponderId};
use crate::tracking::Counts;

/// Something that a wearer asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Guide me out.
    WayOut,
    /// Stop the guidance that I asked for. It does not end an evacuation.
    Stop,
}

/// Why an order was not taken.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("nobody called {0:?} has joined this incident")]
    NoSuchResponder(String),
}

#[derive(Debug)]
struct Person {
    name: String,
    directive: Directive,
    report: Option<(Report, Counts)>,
}

#[derive(Debug, Default)]
pub struct Incident {
    people: Vec<Person>,
    by_name: BTreeMap<String, ResponderId>,
    orders: Vec<Order>,
    /// An evacuation of everybody also holds for those who join after it.
    general_evacuation: Option<u64>,
    redirected: Vec<ResponderId>,
    pub floors: Floors,
}

impl Incident {
    /// The number of the person with this name, who joins the incident if they are new. Nobody ever leaves it.
    pub fn admit(&mut self, name: &str) -> ResponderId {
        if let Some(&id) = self.by_name.get(name) {
            return id;
        }
        let id = ResponderId(self.people.len() as u32);
        self.by_name.insert(name.to_owned(), id);
        self.people.push(Person { name: name.to_owned(), directive: Directive::default(), report: None });
        if let Some(order) = self.general_evacuation {
            self.evacuate(id, order);
        }
        id
    }

    fn find(&self, name: &str) -> Result<ResponderId, Refusal> {
        self.by_name.get(name).copied().ok_or_else(|| Refusal::NoSuchResponder(name.to_owned()))
    }

    fn redirect(&mut self, id: ResponderId, change: impl FnOnce(&mut Directive)) {
        change(&mut self.people[id.0 as usize].directive);
        self.redirected.push(id);
    }

    /// The directives that have changed since the last call.
    pub fn take_directives(&mut self) -> Vec<(ResponderId, Directive)> {
        self.redirected.drain(..).map(|id| (id, self.people[id.0 as usize].directive)).collect()
    }

    pub fn request(&mut self, id: ResponderId, request: Request) {
        self.redirect(id, |directive| directive.asked = request == Request::WayOut);
    }

    pub fn report(&mut self, id: ResponderId, report: Report, counts: Counts) {
        if let Some(order) =
            self.people[id.0 as usize].directive.evacuation.filter(|_| report.signal.cue == Cue::Arrived)
        {
            self.advance(id, order, Stage::Out);
        }
        self.people[id.0 as usize].report = Some((report, counts));
    }
}
