//! Owns the scene graph, and feeds its changes to the planner one batch at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use actix::{Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, MessageResult, SpawnHandle, WrapFuture};

use super::planner::{Batch, PlannerActor};
use super::{Commons, message};
use crate::journal::Entry;
use crate::planning::Situation;
use crate::scene::{Edit, ResponderId, Scene, Setback, TrailMap, Trails};
use crate::tracking::{StretchId, TrailEvent};

/// The least and the most pause between the planner finishing one batch and being given the next.
const BATCH_S: (f64, f64) = (0.1, 0.5);
/// Within those it rests this many times as long as it worked, since each batch has it look at everybody.
const REST: f64 = 15.0;
/// After the planner has failed, so that one which keeps failing does not take the main thread with it.
const RECOVERY_S: f64 = 1.0;

pub struct SceneActor {
    scene: Scene,
    trails: TrailMap,
    /// Only each person's newest, so a busy planner never has old ones to work through.
    situations: BTreeMap<ResponderId, Situation>,
    planner: Addr<PlannerActor>,
    /// Set between batches, while the planner is idle.
    pause: Option<SpawnHandle>,
    /// The next batch is the whole graph.
    is_restated: bool,
    commons: Arc<Commons>,
}

impl SceneActor {
    pub fn new(scene: Scene, trails: TrailMap, planner: Addr<PlannerActor>, commons: Arc<Commons>) -> Self {
        Self { scene, trails, situations: BTreeMap::new(), planner, pause: None, is_restated: false, commons }
    }

    fn feed_planner(&mut self, context: &mut Context<Self>) {
        self.pause = None;
        self.scene.set_time(self.commons.clock.now_s());
        let (is_whole, situations) = (std::mem::take(&mut self.is_restated), std::mem::take(&mut self.situations));
        let batch = Batch { is_whole, changes: self.scene.take_changes(), situations };
        let sent = Instant::now();
        context.spawn(self.planner.send(batch).into_actor(self).map(move |has_kept_up, actor, context| {
            let has_failed = matches!(has_kept_up, Ok(false));
            if has_failed {
                actor.scene.restate();
                actor.is_restated = true;
            }
            let rest_s = (REST * sent.elapsed().as_secs_f64()).clamp(BATCH_S.0, BATCH_S.1);
            actor.pause =
                Some(actor.commons.again(if has_failed { RECOVERY_S } else { rest_s }, context, Self::feed_planner));
        }));
    }

    /// `laying` is the stretch that the work adds a step to, if it does.
    fn guarded(&mut self, laying: Option<(ResponderId, StretchId)>, work: impl FnOnce(&mut Scene)) {
        if self.commons.guard("scene", || work(&mut self.scene)).is_none() {
            self.scene.mend(laying);
            self.is_restated = true;
        }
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
            let laying = if let TrailEvent::Step(step) = event { Some((responder, step.stretch)) } else { None };
            self.guarded(laying, |scene| scene.record(responder, event));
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
        self.guarded(None, |scene| scene.set_back(responder, &setback));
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
        self.guarded(None, |scene| scene.edit(edit));
        if let Some(pause) = self.pause.take() {
            context.cancel_future(pause);
            self.feed_planner(context);
        }
    }
}

#[cfg(test)]
impl Handler<super::vitals::Sabotage> for SceneActor {
    type Result = ();

    fn handle(&mut self, _: super::vitals::Sabotage, _: &mut Context<Self>) {
        self.guarded(None, |_| panic!("sabotage"));
    }
}
