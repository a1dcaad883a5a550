//! One for each person: turns their fixes into a pose for their suit and a trail for the scene.

use std::sync::Arc;

use actix::{Actor, Addr, Context, Handler};

use super::scene::{SceneActor, Trail};
use super::suit::{SuitActor, Tracked};
use super::{Commons, message};
use crate::floorplan::Walls;
use crate::journal::{Entry, Track};
use crate::scene::ResponderId;
use crate::tracking::{Fix, Tracker};
use crate::wire::{Downlink, FixMessage, Role};

const TICK_S: f64 = 1.0;

pub struct ResponderActor {
    id: ResponderId,
    tracker: Tracker,
    /// The tracker's connection and boot.
    epoch: u64,
    boot: Option<u64>,
    /// The boot that the record has for this person.
    recorded_boot: Option<u64>,
    suit: Addr<SuitActor>,
    scene: Addr<SceneActor>,
    commons: Arc<Commons>,
}

impl ResponderActor {
    pub fn new(
        id: ResponderId,
        track: Track,
        suit: Addr<SuitActor>,
        scene: Addr<SceneActor>,
        commons: Arc<Commons>,
    ) -> Self {
        let Track { tracker, boot } = track;
        Self { id, tracker, epoch: 0, boot, recorded_boot: boot, suit, scene, commons }
    }

    fn pass_on(&mut self) {
        let events = self.tracker.take_events();
        if !events.is_empty() {
            self.scene.do_send(Trail(self.id, events));
        }
        for hole in self.tracker.take_wanted() {
            self.commons.directory.send(self.id, Role::Tracker, &Downlink::resend(hole));
        }
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        self.tracker.tick(self.commons.clock.now_s());
        self.pass_on();
        self.commons.again(TICK_S, context, Self::tick);
    }
}

impl Actor for ResponderActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.tick(context);
    }
}

pub struct Connected {
    pub epoch: u64,
    pub boot: u64,
}
message!(Connected => ());

impl Handler<Connected> for ResponderActor {
    type Result = ();

    fn handle(&mut self, Connected { epoch, boot }: Connected, _: &mut Context<Self>) {
        if epoch > self.epoch {
            self.epoch = epoch;
            self.tracker.reconnect(self.boot.replace(boot) != Some(boot));
            self.pass_on();
        }
    }
}

pub struct Fixes {
    pub epoch: u64,
    pub fixes: Vec<FixMessage>,
}
message!(Fixes => ());

impl Handler<Fixes> for ResponderActor {
    type Result = ();

    fn handle(&mut self, Fixes { epoch, fixes }: Fixes, _: &mut Context<Self>) {
        if epoch != self.epoch {
            return;
        }
        let now_s = self.commons.clock.now_s();
        let accept = |fix: Fix| {
            let boot = self.boot.filter(|_| std::mem::replace(&mut self.recorded_boot, self.boot) != self.boot);
            self.commons.journal.record(now_s, Entry::Fix { who: self.id, fix, boot });
            self.tracker.accept(fix, now_s)
        };
        let poses = fixes.into_iter().map(Fix::from).filter_map(accept).collect();
        // A full mailbox means that the suit actor is behind, and then a later pose serves it better.
        let _ = self.suit.try_send(Tracked(poses, self.tracker.counts()));
        self.pass_on();
    }
}

pub struct Walled(pub Walls);
message!(Walled => ());

impl Handler<Walled> for ResponderActor {
    type Result = ();

    fn handle(&mut self, Walled(walls): Walled, _: &mut Context<Self>) {
        self.tracker.set_walls(walls);
    }
}
