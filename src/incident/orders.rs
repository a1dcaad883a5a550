//! The commander's orders, and how far each has got with each person.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Incident;
use crate::geometry::{Shape, Vec3};
use crate::scene::{Edit, Effect, Hazard, ResponderId};

/// Whom an order is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    All,
    Responder(String),
    Crew(String),
}

/// Where rescuers are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Wherever they are, or were last known to be.
    Responder(String),
    Point(Vec3),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum OrderKind {
    Evacuate {
        who: Audience,
    },
    /// Ends an evacuation or a rescue.
    Cancel {
        who: Audience,
    },
    Rescue {
        who: Audience,
        to: Target,
    },
    Crew {
        name: String,
        members: Vec<String>,
    },
    /// Raises one for somebody who called it by radio.
    Mayday {
        responder: String,
    },
    ClearMayday {
        responder: String,
    },
    Hazard {
        shape: Shape,
        effect: Effect,
        for_s: Option<f64>,
    },
    Lift {
        hazard: u64,
    },
    Exit {
        name: String,
        at: Vec3,
    },
    CloseExit {
        name: String,
    },
    OpenExit {
        name: String,
    },
    /// How many people a second the door, stair or ladder at a place can take.
    Capacity {
        at: Vec3,
        per_s: f64,
    },
}

/// Why an order was not taken. Nothing has changed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("nobody called {0:?} has joined this incident")]
    NoSuchResponder(String),
    #[error("there is no crew called {0:?}")]
    NoSuchCrew(String),
    #[error("there is no exit called {0:?}")]
    NoSuchExit(String),
    #[error("no hazard numbered {0} stands")]
    NoSuchHazard(u64),
    #[error("{0}")]
    Invalid(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Sent,
    /// Their device has it.
    Received,
    /// They have answered it themselves.
    Acknowledged,
    /// They got to the person or place that they were sent to.
    Reached,
    Out,
}

impl Stage {
    pub fn of_receipt(acknowledged: bool) -> Self {
        if acknowledged { Self::Acknowledged } else { Self::Received }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub id: u64,
    pub order: OrderKind,
    /// Seconds into the incident.
    pub at_s: f64,
    /// The responder who reported it, if it is not the commander's.
    pub by: Option<String>,
    /// By name.
    pub stages: BTreeMap<String, Stage>,
}

pub(super) fn checked_name(name: &str) -> Result<&str, Refusal> {
    let is_good = |name: &&str| (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control);
    Some(name.trim())
        .filter(is_good)
        .ok_or(Refusal::Invalid("a name needs 1 to 64 characters, and no control characters"))
}

impl Incident {
    pub fn order(&mut self, kind: OrderKind, now_s: f64) -> Result<&Order, Refusal> {
        let id = self.orders.len() as u64 + 1;
        self.orders.push(Order { id, order: kind.clone(), at_s: now_s, by: None, stages: BTreeMap::new() });
        if let Err(refusal) = self.carry_out(id, kind, now_s) {
            self.orders.pop();
            return Err(refusal);
        }
        Ok(&self.orders[id as usize - 1])
    }

    fn carry_out(&mut self, id: u64, kind: OrderKind, now_s: f64) -> Result<(), Refusal> {
        match kind {
            OrderKind::Evacuate { who } => {
                self.audience(&who)?.into_iter().for_each(|person| self.evacuate(person, id));
                self.general_evacuation = if who == Audience::All { Some(id) } else { self.general_evacuation };
            }
            OrderKind::Cancel { who } => {
                for person in self.audience(&who)? {
                    self.redirect(person, |directive| (directive.evacuation, directive.rescue) = (None, None));
                }
                self.general_evacuation = self.general_evacuation.filter(|_| who != Audience::All);
            }
            OrderKind::Rescue { who, to } => {
                let goal = self.goal(&to)?;
                for person in self.rescuers(&who, goal)? {
                    self.address(person, id);
                    self.person(person).reached_s = None;
                    self.redirect(person, |directive| {
                        (directive.evacuation, directive.rescue) = (None, Some((id, goal)))
                    });
                }
            }
            OrderKind::Crew { name, members } => self.form_crew(&name, &members)?,
            OrderKind::Mayday { responder } => self.raise_mayday(self.find(&responder)?),
            OrderKind::ClearMayday { responder } => {
                self.redirect(self.find(&responder)?, |directive| directive.mayday = false)
            }
            OrderKind::Hazard { shape, effect, for_s } => {
                self.add_hazard(id, Hazard { shape, effect }, for_s, now_s)?
            }
            OrderKind::Lift { hazard } => self.lift(hazard)?,
            OrderKind::Exit { name, at } => self.declare_exit(&name, at)?,
            OrderKind::CloseExit { name } => self.set_exit_open(&name, false)?,
            OrderKind::OpenExit { name } => self.set_exit_open(&name, true)?,
            OrderKind::Capacity { at, per_s } if at.is_plausible() && (0.01..=20.0).contains(&per_s) => {
                self.news.edits.push(Edit::Capacity { at, per_s });
            }
            OrderKind::Capacity { .. } => {
                return Err(Refusal::Invalid("a capacity needs a place, and 0.01 to 20 people a second"));
            }
        }
        Ok(())
    }

    pub(super) fn audience(&self, who: &Audience) -> Result<Vec<ResponderId>, Refusal> {
        match who {
            Audience::All => Ok(self.by_name.values().copied().collect()),
            Audience::Responder(name) => Ok(vec![self.find(name)?]),
            Audience::Crew(name) => Ok(self.members(self.find_crew(name)?)),
        }
    }

    fn address(&mut self, person: ResponderId, order: u64) {
        self.orders[order as usize - 1].stages.insert(self.people[person.0 as usize].name.clone(), Stage::Sent);
    }

    pub(super) fn evacuate(&mut self, person: ResponderId, order: u64) {
        self.address(person, order);
        self.redirect(person, |directive| (directive.evacuation, directive.rescue) = (Some(order), None));
    }

    /// Notes how far an order has got. Stages never go back, and an order that is not theirs is ignored.
    pub fn advance(&mut self, person: ResponderId, order: u64, stage: Stage) {
        let order = (order as usize).checked_sub(1).and_then(|index| self.orders.get_mut(index));
        if let Some(reached) = order.and_then(|order| order.stages.get_mut(&self.people[person.0 as usize].name)) {
            *reached = stage.max(*reached);
        }
    }
}
