//! The commander's orders, and how far each has got with each person.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::air::FULL_L;
use super::{Event, Fact, Incident};
use crate::geometry::{Shape, Vec3};
use crate::guidance::Directive;
use crate::scene::{Edit, Effect, Hazard, ResponderId};

/// Whom an order is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    All,
    Responder(String),
    Crew(String),
}

/// Where rescuers are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Wherever they are, or were last known to be.
    Responder(String),
    Point(Vec3),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// Each person is to answer within this many seconds. It replaces any earlier roll call of theirs.
    RollCall {
        who: Audience,
        within_s: f64,
    },
    /// They answered the roll call by radio.
    Answer {
        responder: String,
    },
    /// Stops an alarm's sound. The alarm stands for as long as its cause.
    Silence {
        alarm: u64,
    },
    /// They have been seen outside, whatever their tracker says.
    MarkOutside {
        responder: String,
    },
    /// They have a full cylinder again.
    FreshAir {
        responder: String,
    },
    /// With no members, it is disbanded.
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
    RenameExit {
        name: String,
        to: String,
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
    /// The way that Side Alpha faces, in degrees clockwise from north.
    Street {
        alpha_deg: f64,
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
    #[error("no alarm numbered {0} stands")]
    NoSuchAlarm(u64),
    #[error("{0}")]
    Invalid(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    pub id: u64,
    pub order: OrderKind,
    /// Seconds into the incident.
    pub at_s: f64,
    /// Whose login gave it, or the responder who reported it.
    pub by: String,
    /// Somebody is still under it.
    pub stands: bool,
    /// By name.
    pub stages: BTreeMap<String, Stage>,
}

/// Names are parts of URLs, where dots alone would mean a directory.
pub fn checked_name(name: &str) -> Result<&str, Refusal> {
    let is_good =
        |name: &&str| name.chars().count() <= 64 && name.contains(|c| c != '.') && !name.contains(char::is_control);
    Some(name.trim())
        .filter(is_good)
        .ok_or(Refusal::Invalid("a name needs 1 to 64 characters, not all dots, and no control characters"))
}

impl Incident {
    pub fn order(&mut self, order: OrderKind, by: &str, now_s: f64) -> Result<Order, Refusal> {
        self.happen(Event::Ordered { by: by.to_owned(), order }, now_s)?;
        Ok(self.orders_from(self.orders.len() - 1).pop().expect("an order has just been taken"))
    }

    pub fn last_order(&self) -> Option<&Order> {
        self.orders.last()
    }

    pub fn orders(&self) -> Vec<Order> {
        self.orders_from(0)
    }

    /// The orders from this index on, after any earlier ones that still stand.
    pub(super) fn orders_from(&self, first: usize) -> Vec<Order> {
        let under = |Directive { evacuation, rescue, roll_call, .. }: Directive| {
            [evacuation, rescue.map(|(id, _)| id), roll_call.map(|(id, _)| id)]
        };
        let directed = self.people.iter().flat_map(|person| under(person.directive));
        let hazards = self.hazards.iter().map(|hazard| hazard.id);
        let standing: BTreeSet<_> = directed.chain([self.general_evacuation]).flatten().chain(hazards).collect();
        let earlier = standing.range(..=first as u64).map(|&id| &self.orders[id as usize - 1]);
        let shown = |order: &Order| Order { stands: standing.contains(&order.id), ..order.clone() };
        earlier.chain(&self.orders[first..]).map(shown).collect()
    }

    pub(super) fn take_order(&mut self, kind: OrderKind, by: String, at_s: f64) -> Result<(), Refusal> {
        let id = self.orders.len() as u64 + 1;
        self.orders.push(Order { id, order: kind.clone(), at_s, by, stands: false, stages: BTreeMap::new() });
        self.carry_out(id, kind, at_s).inspect_err(|_| drop(self.orders.pop()))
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
            OrderKind::RollCall { who, within_s } if (10.0..=600.0).contains(&within_s) => {
                for person in self.audience(&who)? {
                    self.address(person, id);
                    self.redirect(person, |directive| directive.roll_call = Some((id, now_s)));
                }
            }
            OrderKind::RollCall { .. } => return Err(Refusal::Invalid("a roll call allows 10 to 600 seconds")),
            OrderKind::Answer { responder } => {
                let person = self.find(&responder)?;
                let called = self.person(person).directive.roll_call;
                let (order, _) = called.ok_or(Refusal::Invalid("no roll call is waiting for their answer"))?;
                self.set_stage(person, order, Stage::Acknowledged);
            }
            OrderKind::Silence { alarm } => self.silence(alarm)?,
            OrderKind::MarkOutside { responder } => {
                let person = self.find(&responder)?;
                self.mark_outside(person, now_s);
                let evacuation = self.person(person).directive.evacuation;
                evacuation.into_iter().for_each(|order| self.set_stage(person, order, Stage::Out));
            }
            OrderKind::FreshAir { responder } => self.set_air(self.find(&responder)?, FULL_L, false, now_s),
            OrderKind::Mayday { responder } => self.set_mayday(self.find(&responder)?, true, now_s),
            OrderKind::ClearMayday { responder } => self.set_mayday(self.find(&responder)?, false, now_s),
            OrderKind::Hazard { shape, effect, for_s } => {
                self.add_hazard(id, Hazard { shape, effect }, for_s, now_s)?
            }
            OrderKind::Lift { hazard } => self.lift(hazard)?,
            OrderKind::Exit { name, at } => self.declare_exit(&name, at)?,
            OrderKind::RenameExit { name, to } => self.rename_exit(&name, &to)?,
            OrderKind::CloseExit { name } => self.set_exit_open(&name, false)?,
            OrderKind::OpenExit { name } => self.set_exit_open(&name, true)?,
            OrderKind::Street { alpha_deg } if alpha_deg.is_finite() => {
                self.alpha_deg = Some(alpha_deg.rem_euclid(360.0))
            }
            OrderKind::Street { .. } => return Err(Refusal::Invalid("that is not a direction")),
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
    pub fn advance(&mut self, person: ResponderId, order: u64, stage: Stage, now_s: f64) {
        if self.stage(person, order).is_some_and(|reached| *reached < stage) {
            self.note(person, Fact::Advanced { order, stage }, now_s);
        }
    }

    pub(super) fn set_stage(&mut self, person: ResponderId, order: u64, stage: Stage) {
        self.stage(person, order).into_iter().for_each(|reached| *reached = stage.max(*reached));
        if stage == Stage::Acknowledged {
            self.redirect(person, |directive| directive.roll_call = directive.roll_call.filter(|&(id, _)| id != order));
        }
    }

    fn stage(&mut self, person: ResponderId, order: u64) -> Option<&mut Stage> {
        let order = self.orders.get_mut((order as usize).checked_sub(1)?)?;
        order.stages.get_mut(&self.people[person.0 as usize].name)
    }
}
