//! One for each person: streams their cues, whether or not the planner is keeping up.

use std::sync::Arc;

use actix::{Actor, Addr, Context, Handler};

use super::incident::{IncidentActor, Reported};
use super::scene::{SceneActor, SetBack, Situated};
use super::{Commons, message};
use crate::guidance::{Cue, Directive, Guide, Profile};
use crate::journal::Entry;
use crate::planning::Update;
use crate::scene::{Hazards, ResponderId};
use crate::tracking::{Counts, Pose};
use crate::wire::Downlink;

pub struct SuitActor {
    id: ResponderId,
    guide: Guide,
    counts: Counts,
    /// The last in the record.
    cue: Option<Cue>,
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
        Self { id, guide, counts, cue: None, scene, incident, commons }
    }

    fn speak(&mut self) {
        for message in Downlink::due(&mut self.guide, self.commons.clock.now_s()) {
            self.commons.directory.show(self.id, &message);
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
        self.speak();
        self.situate();
        self.incident.do_send(Reported(self.id, self.guide.report(), self.counts));
        self.commons.again(self.guide.next_refresh_s() - self.commons.clock.now_s(), context, Self::tick);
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

    fn handle(&mut self, Tracked(poses, counts): Tracked, _: &mut Context<Self>) {
        self.counts = counts;
        poses.into_iter().for_each(|pose| self.guide.set_pose(pose));
        if let Some(setback) = self.guide.take_setback() {
            self.scene.do_send(SetBack(self.id, setback));
        }
        self.speak();
    }
}

pub struct Planned(pub Update);
message!(Planned => ());

impl Handler<Planned> for SuitActor {
    type Result = ();

    fn handle(&mut self, Planned(update): Planned, _: &mut Context<Self>) {
        self.guide.update(update);
        self.speak();
    }
}

pub struct Directed(pub Directive);
message!(Directed => ());

impl Handler<Directed> for SuitActor {
    type Result = ();

    fn handle(&mut self, Directed(directive): Directed, _: &mut Context<Self>) {
        let before = Downlink::order(self.guide.directive());
        self.guide.direct(directive, self.commons.clock.now_s());
        if Downlink::order(directive) != before {
            self.tell_order();
        }
        self.situate();
        self.speak();
    }
}

pub struct Warned(pub Hazards);
message!(Warned => ());

impl Handler<Warned> for SuitActor {
    type Result = ();

    fn handle(&mut self, Warned(hazards): Warned, _: &mut Context<Self>) {
        self.guide.set_hazards(hazards);
        self.speak();
    }
}

/// A suit has connected with its profile, or a display without one.
pub struct Worn(pub Option<Profile>);
message!(Worn => ());

impl Handler<Worn> for SuitActor {
    type Result = ();

    fn handle(&mut self, Worn(profile): Worn, _: &mut Context<Self>) {
        self.guide.greet(profile.unwrap_or(self.guide.profile));
        self.tell_order();
        self.speak();
    }
}
