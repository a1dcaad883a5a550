//! Owns the scene graph, and feeds its changes to the planner one batch at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, MessageResult, SpawnHandle, WrapFuture};

use super::planner::{Batch, PlannerActor};
use super::{Commons, message};
use crate::journal::Entry;
use crate::planning::Situation;
use crate::scene::{Edit, ResponderId, Scene, Setback, TrailMap, Trails};
use crate::tracking::TrailEvent;

/// The pause between the planner finishing one batch and being given the next.
const BATCH_S: f64 = 0.1;

pub struct SceneActor {
    scene: Scene,
    trails: TrailMap,
    /// Only each person's newest, so a busy planner never has old ones to work through.
    situations: BTreeMap<ResponderId, Situation>,
    planner: Addr<PlannerActor>,
    /// Set between batches, while the planner is idle.
    pause: Option<SpawnHandle>,
    commons: Arc<Commons>,
}

impl SceneActor {
    pub fn new(scene: Scene, trails: TrailMap, planner: Addr<PlannerActor>, commons: Arc<Commons>) -> Self {
        Self { scene, trails, situations: BTreeMap::new(), planner, pause: None, commons }
    }

    fn feed_planner(&mut self, context: &mut Context<Self>) {
        self.pause = None;
        self.scene.set_time(self.commons.clock.now_s());
        let batch = Batch { changes: self.scene.take_changes(), situations: std::mem::take(&mut self.situations) };
        context.spawn(self.planner.send(batch).into_actor(self).map(|_, actor, context| {
            actor.pause = Some(actor.commons.again(BATCH_S, context, Self::feed_planner));
        }));
    }
}

impl Actor for SceneActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.feed_planner(context);
    }
}

pub struct Trail(pub ResponderId, pub Vec<TrailEvent>);
message!(Trail => ());

impl Handler<Trail> for SceneActor {
    type Result = ();

    fn handle(&mut self, Trail(responder, events): Trail, _: &mut Context<Self>) {
        let now_s = self.commons.clock.now_s();
        for event in events {
            self.trails.record(responder, event, now_s);
            self.scene.record(responder, event);
        }
    }
}

/// Asks for the picture of the trails, but for this many segments.
pub struct GetTrails(pub usize);
message!(GetTrails => Trails);

impl Handler<GetTrails> for SceneActor {
    type Result = MessageResult<GetTrails>;

    fn handle(&mut self, GetTrails(from): GetTrails, _: &mut Context<Self>) -> Self::Result {
        MessageResult(self.trails.since(from, f64::INFINITY))
    }
}

pub struct SetBack(pub ResponderId, pub Setback);
message!(SetBack => ());

impl Handler<SetBack> for SceneActor {
    type Result = ();

    fn handle(&mut self, SetBack(responder, setback): SetBack, _: &mut Context<Self>) {
        tracing::info!(responder = responder.0, count = setback.count, "no way through");
        self.scene.set_back(responder, &setback);
        self.commons.record(Entry::Setback(responder, setback));
    }
}

pub struct Situated(pub ResponderId, pub Situation);
message!(Situated => ());

impl Handler<Situated> for SceneActor {
    type Result = ();

    fn handle(&mut self, Situated(responder, situation): Situated, _: &mut Context<Self>) {
        self.scene.set_steered(responder, situation.guided_s.is_some());
        self.situations.insert(responder, situation);
    }
}

pub struct Edited(pub Edit);
message!(Edited => ());

impl Handler<Edited> for SceneActor {
    type Result = ();

    /// Goes to the planner without waiting for the next batch, if the planner is free.
    fn handle(&mut self, Edited(edit): Edited, context: &mut Context<Self>) {
        self.scene.edit(edit);
        if let Some(pause) = self.pause.take() {
            context.cancel_future(pause);
            self.feed_planner(context);
        }
    }
}
