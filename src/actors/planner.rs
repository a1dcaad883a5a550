//! Runs the searches on a thread of its own, so that none of them can delay a cue.

use std::collections::BTreeMap;
use std::sync::Arc;

use actix::{Actor, Addr, Context, Handler, MessageResult};

use super::incident::{IncidentActor, Surveyed};
use super::suit::{Planned, SuitActor};
use super::{Commons, message};
use crate::planning::{Goal, Planner, Situation};
use crate::scene::{Change, ResponderId};

/// How often the commander's overview is renewed. It reads the whole graph, so it is done on this thread.
const OVERVIEW_S: f64 = 3.0;

pub struct PlannerActor {
    planner: Planner,
    suits: BTreeMap<ResponderId, Addr<SuitActor>>,
    incident: Addr<IncidentActor>,
    surveyed_s: f64,
    /// It has been rebuilt, and knows nothing until it is given the whole graph.
    is_blank: bool,
    commons: Arc<Commons>,
}

impl PlannerActor {
    pub fn new(incident: Addr<IncidentActor>, commons: Arc<Commons>) -> Self {
        let planner = Planner::new(commons.setup.planner).at(commons.setup.venue);
        Self { planner, suits: BTreeMap::new(), incident, surveyed_s: 0.0, is_blank: false, commons }
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = self.commons.clone().guard("planner", || work(self));
        if result.is_none() {
            self.planner.start_over();
            self.is_blank = true;
        }
        result
    }

    fn plan(&mut self, batch: Batch) {
        self.planner.apply(&batch.changes);
        batch.situations.into_iter().for_each(|(responder, situation)| self.planner.situate(responder, situation));
        let now_s = self.commons.clock.now_s();
        for (responder, update) in self.planner.plan(now_s) {
            if let Some(suit) = self.suits.get(&responder) {
                suit.do_send(Planned(update));
            }
        }
        if now_s - self.surveyed_s >= OVERVIEW_S {
            self.surveyed_s = now_s;
            self.incident.do_send(Surveyed(self.planner.overview()));
        }
        self.commons.vitals.planned_ms.set((self.commons.clock.now_s() * 1e3) as u64);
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
        MessageResult(self.guarded(|this| this.planner.lengths_to(goal)).unwrap_or_default())
    }
}

/// The answer is false if the planner needs the whole graph again.
pub struct Batch {
    /// The changes build the graph from nothing.
    pub is_whole: bool,
    pub changes: Vec<Change>,
    pub situations: BTreeMap<ResponderId, Situation>,
}
message!(Batch => bool);

impl Handler<Batch> for PlannerActor {
    type Result = bool;

    fn handle(&mut self, batch: Batch, _: &mut Context<Self>) -> bool {
        if batch.is_whole {
            self.planner.start_over();
            self.is_blank = false;
        }
        !self.is_blank && self.guarded(|this| this.plan(batch)).is_some()
    }
}

#[cfg(test)]
impl Handler<super::vitals::Sabotage> for PlannerActor {
    type Result = ();

    fn handle(&mut self, _: super::vitals::Sabotage, _: &mut Context<Self>) {
        self.guarded(|_| panic!("sabotage"));
    }
}
