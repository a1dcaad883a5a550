//! The commander's orders, and how far each has got with each person.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Incident, Refusal};
use crate::scene::ResponderId;

/// Whom an order is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    All,
    Responder(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum OrderKind {
    Evacuate { who: Audience },
    Cancel { who: Audience },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Sent,
    /// Their device has it.
    Received,
    /// They have answered it themselves.
    Acknowledged,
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
    /// By name.
    pub stages: BTreeMap<String, Stage>,
}

impl Incident {
    pub fn order(&mut self, kind: OrderKind, now_s: f64) -> Result<&Order, Refusal> {
        let (OrderKind::Evacuate { who } | OrderKind::Cancel { who }) = &kind;
        let (audience, is_general) = (self.audience(who)?, *who == Audience::All);
        let evacuates = matches!(kind, OrderKind::Evacuate { .. });
        let id = self.orders.len() as u64 + 1;
        self.orders.push(Order { id, order: kind, at_s: now_s, stages: BTreeMap::new() });
        if is_general {
            self.general_evacuation = evacuates.then_some(id);
        }
        for person in audience {
            match evacuates {
                true => self.evacuate(person, id),
                false => self.redirect(person, |directive| directive.evacuation = None),
            }
        }
        Ok(&self.orders[self.orders.len() - 1])
    }

    fn audience(&self, who: &Audience) -> Result<Vec<ResponderId>, Refusal> {
        match who {
            Audience::All => Ok(self.by_name.values().copied().collect()),
            Audience::Responder(name) => Ok(vec![self.find(name)?]),
        }
    }

    pub(super) fn evacuate(&mut self, person: ResponderId, order: u64) {
        self.orders[order as usize - 1].stages.insert(self.people[person.0 as usize].name.clone(), Stage::Sent);
        self.redirect(person, |directive| directive.evacuation = Some(order));
    }

    /// Notes how far an order has got. Stages never go back, and an order that is not theirs is ignored.
    pub fn advance(&mut self, person: ResponderId, order: u64, stage: Stage) {
        let order = (order as usize).checked_sub(1).and_then(|index| self.orders.get_mut(index));
        if let Some(reached) = order.and_then(|order| order.stages.get_mut(&self.people[person.0 as usize].name)) {
            *reached = stage.max(*reached);
        }
    }
}
