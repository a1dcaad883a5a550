//! What happens at an incident. Everything that must outlast a restart changes only by an event, so applying the
//! recorded ones in order brings the incident back.

use serde::{Deserialize, Serialize};

use super::whereabouts::Threshold;
use super::{AlarmKind, Incident, Links, OrderKind, Person, Redrawing, Refusal, Request, Stage};
use crate::geometry::Vec3;
use crate::planning::ExitView;
use crate::scene::{Edit, Floors, ResponderId};

/// These are stored as JSON, so a name that has been released never changes its meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// People are numbered from zero as they join.
    Joined {
        name: String,
    },
    /// Orders are numbered from one.
    Ordered {
        by: String,
        order: OrderKind,
    },
    /// An exit that the server was started with.
    Declared {
        name: String,
        at: Vec3,
    },
    Redrawn {
        by: String,
        change: Redrawing,
    },
    /// What the trails show of the building has changed. `entries` follow the first `kept` of those before.
    Surveyed {
        floors: Floors,
        kept: usize,
        entries: Vec<ExitView>,
    },
    Personal {
        who: ResponderId,
        #[serde(flatten)]
        fact: Fact,
    },
}

/// An event that concerns one person.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub enum Fact {
    Linked(Links),
    Requested {
        what: Request,
    },
    Advanced {
        order: u64,
        stage: Stage,
    },
    /// Their rescue has turned into the way out.
    Relieved {
        order: u64,
    },
    Gauged {
        litres: f64,
    },
    WentIn,
    /// They were inside when the last incident was closed, so where they are first seen is no way out.
    LeftInside,
    CameOut {
        over: Option<Threshold>,
    },
    /// Alarms are numbered from one.
    Raised {
        alarm: AlarmKind,
    },
    Ended {
        alarm: AlarmKind,
    },
}

impl Incident {
    /// Makes an event happen, and has it recorded.
    pub(super) fn happen(&mut self, event: Event, now_s: f64) -> Result<(), Refusal> {
        self.apply(event.clone(), now_s)?;
        self.news.events.push((now_s, event));
        Ok(())
    }

    pub(super) fn note(&mut self, who: ResponderId, fact: Fact, now_s: f64) {
        self.apply_fact(who, fact, now_s);
        self.news.events.push((now_s, Event::Personal { who, fact }));
    }

    /// If it is refused, nothing has changed.
    pub fn apply(&mut self, event: Event, at_s: f64) -> Result<(), Refusal> {
        self.expire_hazards(at_s);
        match event {
            Event::Joined { name } => {
                let id = ResponderId(self.people.len() as u32);
                self.by_name.insert(name.to_lowercase(), id);
                self.people.push(Person { name, ..Person::default() });
                self.general_evacuation.into_iter().for_each(|order| self.evacuate(id, order));
            }
            Event::Ordered { by, order } => self.take_order(order, by, at_s)?,
            Event::Declared { name, at } => self.declare_exit(&name, at)?,
            Event::Redrawn { change, .. } => self.apply_redrawing(change)?,
            Event::Surveyed { floors, kept, entries } => {
                self.floors = floors;
                self.exits.entries.truncate(kept);
                self.exits.entries.extend(entries);
            }
            Event::Personal { who, fact } if (who.0 as usize) < self.people.len() => self.apply_fact(who, fact, at_s),
            Event::Personal { who, .. } => return Err(Refusal::NoSuchResponder(who.0.to_string())),
        }
        Ok(())
    }

    fn apply_fact(&mut self, who: ResponderId, fact: Fact, at_s: f64) {
        match fact {
            Fact::Linked(links) => self.person(who).links = links,
            Fact::Requested { what: Request::WayOut } => {
                self.redirect(who, |directive| (directive.asked, directive.rescue) = (true, None))
            }
            Fact::Requested { what: Request::Stop } => self.redirect(who, |directive| directive.asked = false),
            Fact::Requested { what: Request::Mayday } => self.set_mayday(who, true, at_s),
            // It becomes an order, and is recorded as that.
            Fact::Requested { what: Request::Blocked } => {}
            Fact::Advanced { order, stage } => self.set_stage(who, order, stage),
            Fact::Relieved { order } => {
                self.set_stage(who, order, Stage::Reached);
                self.redirect(who, |directive| (directive.rescue, directive.evacuation) = (None, Some(order)));
            }
            Fact::Gauged { litres } => self.set_air(who, litres, true, at_s),
            Fact::WentIn => self.go_in(who, at_s),
            Fact::LeftInside => self.news.edits.push(Edit::NoEntry(who)),
            Fact::CameOut { over } => self.come_out(who, over, at_s),
            Fact::Raised { alarm } => self.raise(who, alarm, at_s),
            Fact::Ended { alarm } => self.end(who, alarm),
        }
    }
}
