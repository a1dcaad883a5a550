//! Runs the searches on a thread of its own, so that none of them can delay a cue.

use std::collections::BTreeMap;

use actix::{Actor, Addr, Context, Handler, MessageResult};

use super::incident::{IncidentActor, Surveyed};
use super::message;
use super::suit::{Planned, SuitActor};
use crate::clock::Clock;
use crate::planning::{Goal, Planner, Situation};
use crate::scene::{Change, ResponderId};

/// How often the commander's overview is renewed. It reads the whole graph, so it is done on this thread.
const OVERVIEW_S: f64 = 3.0;

pub struct PlannerActor {
    planner: Planner,
    suits: BTreeMap<ResponderId, Addr<SuitActor>>,
    incident: Addr<IncidentActor>,
    surveyed_s: f64,
    clock: Clock,
}

impl PlannerActor {
    pub fn new(planner: Planner, clock: Clock, incident: Addr<IncidentActor>) -> Self {
        Self { planner, suits: BTreeMap::new(), incident, surveyed_s: 0.0, clock }
    }
}

impl Actor for PlannerActor {
    type Context = Context<Self>;
}

/// Where to send someone's routes.
pub struct Introduce(pub ResponderId, pub Addr<SuitActor>);
message!(Introduce => ());

impl Handler<Introduce> for PlannerActor {
    type Result = ();

    fn handle(&mut self, Introduce(responder, suit): Introduce, _: &mut Context<Self>) {
        self.suits.insert(responder, suit);
    }
}

/// Asks how far everyone is from a goal by route.
pub struct Measure(pub Goal);
message!(Measure => BTreeMap<ResponderId, f64>);

impl Handler<Measure> for PlannerActor {
    type Result = MessageResult<Measure>;

    fn handle(&mut self, Measure(goal): Measure, _: &mut Context<Self>) -> Self::Result {
        MessageResult(self.planner.lengths_to(goal))
    }
}

pub struct Batch {
    pub changes: Vec<Change>,
    pub situations: BTreeMap<ResponderId, Situation>,
}
message!(Batch => ());

impl Handler<Batch> for PlannerActor {
    type Result = ();

    fn handle(&mut self, batch: Batch, _: &mut Context<Self>) {
        self.planner.apply(&batch.changes);
        batch.situations.into_iter().for_each(|(responder, situation)| self.planner.situate(responder, situation));
        for (responder, update) in self.planner.plan(self.clock.now_s()) {
            if let Some(suit) = self.suits.get(&responder) {
                suit.do_send(Planned(update));
            }
        }
        if self.clock.now_s() - self.surveyed_s >= OVERVIEW_S {
            self.surveyed_s = self.clock.now_s();
            self.incident.do_send(Surveyed(self.planner.overview()));
        }
    }
}
