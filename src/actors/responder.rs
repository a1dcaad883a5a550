//! One for each person: turns their fixes into a pose for their suit and a trail for the scene.

use std::sync::Arc;

use actix::{Actor, Addr, AsyncContext, Context, Handler};

use super::scene::{SceneActor, Trail};
use super::suit::{SuitActor, Tracked};
use super::{Directory, message};
use crate::clock::Clock;
use crate::scene::ResponderId;
use crate::tracking::Tracker;
use crate::wire::{Downlink, FixMessage, Role};

const TICK_S: f64 = 1.0;

pub struct ResponderActor {
    id: ResponderId,
    tracker: Tracker,
    /// The tracker's connection and boot.
    epoch: u64,
    boot: Option<u64>,
    suit: Addr<SuitActor>,
    scene: Addr<SceneActor>,
    directory: Arc<Directory>,
    clock: Clock,
}

impl ResponderActor {
    pub fn new(
        id: ResponderId,
        suit: Addr<SuitActor>,
        scene: Addr<SceneActor>,
        directory: Arc<Directory>,
        clock: Clock,
    ) -> Self {
        Self { id, tracker: Tracker::default(), epoch: 0, boot: None, suit, scene, directory, clock }
    }

    fn pass_on(&mut self) {
        let events = self.tracker.take_events();
        if !events.is_empty() {
            self.scene.do_send(Trail(self.id, events));
        }
        for hole in self.tracker.take_wanted() {
            self.directory.send(self.id, Role::Tracker, &Downlink::resend(hole));
        }
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        self.tracker.tick(self.clock.now_s());
        self.pass_on();
        context.run_later(self.clock.real(TICK_S), Self::tick);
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
        let now_s = self.clock.now_s();
        let poses = fixes.into_iter().filter_map(|fix| self.tracker.accept(fix.into(), now_s)).collect();
        // A full mailbox means that the suit actor is behind, and then a later pose serves it better.
        let _ = self.suit.try_send(Tracked(poses, self.tracker.counts()));
        self.pass_on();
    }
}
