//! One for each person: streams their cues, whether or not the planner is keeping up.

use std::sync::Arc;

use actix::{Actor, Addr, AsyncContext, Context, Handler};

use super::incident::{IncidentActor, Reported};
use super::scene::{SceneActor, SetBack, Situated};
use super::{Directory, message};
use crate::clock::Clock;
use crate::guidance::{Directive, Guide, Profile};
use crate::planning::Update;
use crate::scene::{Hazards, ResponderId};
use crate::tracking::{Counts, Pose};
use crate::wire::{Downlink, Role};

pub struct SuitActor {
    id: ResponderId,
    guide: Guide,
    counts: Counts,
    scene: Addr<SceneActor>,
    incident: Addr<IncidentActor>,
    directory: Arc<Directory>,
    clock: Clock,
}

impl SuitActor {
    pub fn new(
        id: ResponderId,
        scene: Addr<SceneActor>,
        incident: Addr<IncidentActor>,
        directory: Arc<Directory>,
        clock: Clock,
    ) -> Self {
        Self { id, guide: Guide::default(), counts: Counts::default(), scene, incident, directory, clock }
    }

    fn speak(&mut self) {
        for message in Downlink::due(&mut self.guide, self.clock.now_s()) {
            self.directory.send(self.id, Role::Suit, &message);
        }
    }

    fn situate(&self) {
        if let Some(situation) = self.guide.situation() {
            self.scene.do_send(Situated(self.id, situation));
        }
    }

    fn tell_order(&self) {
        self.directory.send(self.id, Role::Suit, &Downlink::order(self.guide.directive()));
    }

    /// Sets its own next timer, because an interval would fire the ticks that it missed in a burst.
    fn tick(&mut self, context: &mut Context<Self>) {
        self.speak();
        self.situate();
        self.incident.do_send(Reported(self.id, self.guide.report(), self.counts));
        context.run_later(self.clock.real(self.guide.next_refresh_s() - self.clock.now_s()), Self::tick);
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
        self.guide.direct(directive, self.clock.now_s());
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

/// A suit has connected.
pub struct Worn(pub Profile);
message!(Worn => ());

impl Handler<Worn> for SuitActor {
    type Result = ();

    fn handle(&mut self, Worn(profile): Worn, _: &mut Context<Self>) {
        self.guide.greet(profile);
        self.tell_order();
        self.speak();
    }
}
