//! One for each person: streams their cues, whether or not the planner is keeping up.

use std::sync::Arc;

use actix::{Actor, Addr, AsyncContext, Context, Handler, SpawnHandle};

use super::incident::{IncidentActor, Reported};
use super::scene::{SceneActor, SetBack, Situated};
use super::{Commons, message};
use crate::guidance::{Cue, Directive, Guide, Profile};
use crate::journal::Entry;
use crate::planning::Update;
use crate::scene::{Hazards, ResponderId};
use crate::tracking::{Counts, Pose};
use crate::wire::Downlink;

/// Keeps a guide that fails at every tick from spinning.
const SOONEST_S: f64 = 0.02;
/// A fix that comes this long after a tick stands in for the next, which saves waking for it.
const EARLY_TICK_S: f64 = 0.45;

pub struct SuitActor {
    id: ResponderId,
    guide: Guide,
    counts: Counts,
    /// The last in the record.
    cue: Option<Cue>,
    /// When the last tick was, and the timer for the next.
    ticked: (f64, SpawnHandle),
    scene: Addr<SceneActor>,
    incident: Addr<IncidentActor>,
    commons: Arc<Commons>,
}

impl SuitActor {
    pub fn new(
        id: ResponderId,
        guide: Guide,
        counts: Counts,
        scene: Addr<SceneActor>,
        incident: Addr<IncidentActor>,
        commons: Arc<Commons>,
    ) -> Self {
        Self { id, guide, counts, cue: None, ticked: Default::default(), scene, incident, commons }
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if self.commons.clone().guard("guide for one suit", || work(self)).is_none() {
            self.guide.start_over(self.commons.setup.venue.pace_mps);
        }
    }

    /// Changes the guide, and then sends whatever is due.
    fn change(&mut self, work: impl FnOnce(&mut Self)) {
        self.guarded(|this| {
            work(this);
            this.speak();
        });
    }

    fn speak(&mut self) {
        self.guide.is_terse = self.commons.vitals.is_overloaded();
        for message in Downlink::due(&mut self.guide, self.commons.clock.now_s()) {
            self.commons.directory.show(self.id, &message);
            self.commons.vitals.cues.add(u64::from(matches!(message, Downlink::Cue(_))));
            if let Downlink::Cue(message) = message
                && self.cue.replace(message.cue) != Some(message.cue)
            {
                self.commons.record(Entry::Cue(self.id, message.cue));
            }
        }
    }

    fn situate(&self) {
        if let Some(situation) = self.guide.situation() {
            self.scene.do_send(Situated(self.id, situation));
        }
    }

    fn tell_order(&self) {
        self.commons.directory.show(self.id, &Downlink::order(self.guide.directive()));
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        self.guarded(Self::speak);
        self.report(context);
    }

    /// Tells the planner and the commander how the wearer stands, and sets the next tick.
    fn report(&mut self, context: &mut Context<Self>) {
        self.guarded(|this| {
            this.situate();
            this.incident.do_send(Reported(this.id, this.guide.report(), this.counts));
        });
        let now_s = self.commons.clock.now_s();
        let wait_s = (self.guide.next_refresh_s() - now_s).max(SOONEST_S);
        self.ticked = (now_s, self.commons.again(wait_s, context, Self::tick));
    }
}

impl Actor for SuitActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.tick(context);
    }
}

/// The poses that came of some fixes, oldest first.
pub struct Tracked(pub Vec<Pose>, pub Counts);
message!(Tracked => ());

impl Handler<Tracked> for SuitActor {
    type Result = ();

    fn handle(&mut self, Tracked(poses, counts): Tracked, context: &mut Context<Self>) {
        self.counts = counts;
        self.change(|this| {
            poses.into_iter().for_each(|pose| this.guide.set_pose(pose));
            this.guide.take_setback().into_iter().for_each(|setback| this.scene.do_send(SetBack(this.id, setback)));
        });
        if self.commons.clock.now_s() - self.ticked.0 >= EARLY_TICK_S && !self.commons.is_over() {
            context.cancel_future(self.ticked.1);
            self.report(context);
        }
    }
}

pub struct Planned(pub Update);
message!(Planned => ());

impl Handler<Planned> for SuitActor {
    type Result = ();

    fn handle(&mut self, Planned(update): Planned, _: &mut Context<Self>) {
        self.change(|this| this.guide.update(update));
    }
}

pub struct Directed(pub Directive);
message!(Directed => ());

impl Handler<Directed> for SuitActor {
    type Result = ();

    fn handle(&mut self, Directed(directive): Directed, _: &mut Context<Self>) {
        let before = Downlink::order(self.guide.directive());
        self.change(|this| {
            this.guide.direct(directive, this.commons.clock.now_s());
            this.situate();
        });
        if Downlink::order(directive) != before {
            self.tell_order();
        }
    }
}

pub struct Warned(pub Hazards);
message!(Warned => ());

impl Handler<Warned> for SuitActor {
    type Result = ();

    fn handle(&mut self, Warned(hazards): Warned, _: &mut Context<Self>) {
        self.change(|this| this.guide.set_hazards(hazards));
    }
}

/// A suit has connected with its profile, or a display without one.
pub struct Worn(pub Option<Profile>);
message!(Worn => ());

impl Handler<Worn> for SuitActor {
    type Result = ();

    fn handle(&mut self, Worn(profile): Worn, _: &mut Context<Self>) {
        self.tell_order();
        self.change(|this| this.guide.greet(profile.unwrap_or(this.guide.profile)));
    }
}

#[cfg(test)]
impl Handler<super::vitals::Sabotage> for SuitActor {
    type Result = ();

    fn handle(&mut self, _: super::vitals::Sabotage, _: &mut Context<Self>) {
        self.change(|_| panic!("sabotage"));
    }
}
