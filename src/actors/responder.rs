//! One for each person: turns their fixes into a pose for their suit and a trail for the scene.

use std::sync::Arc;

use actix::{Actor, Addr, Context, Handler};

use super::scene::{SceneActor, Trail};
use super::suit::{SuitActor, Tracked};
use super::{Commons, message};
use crate::floorplan::Walls;
use crate::journal::{Entry, Track};
use crate::scene::ResponderId;
use crate::tracking::{Fix, Pose, Tracker};
use crate::wire::{Downlink, FixMessage, Role};

/// How often the tracker is copied, and is looked at while its device is silent.
const TICK_S: f64 = 1.0;

pub struct ResponderActor {
    id: ResponderId,
    tracker: Tracker,
    /// A copy to go back to after a panic, and when it was made.
    sound: Tracker,
    copied_s: f64,
    /// The number of a fix that caused one. If it comes again, it is taken for no place at all.
    poison: Option<u64>,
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
        Self {
            id,
            sound: tracker.clone(),
            copied_s: 0.0,
            tracker,
            poison: None,
            epoch: 0,
            boot,
            recorded_boot: boot,
            suit,
            scene,
            commons,
        }
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
        let result = self.commons.guard("tracker for one responder", || work(&mut self.tracker));
        if result.is_none() {
            self.tracker.clone_from(&self.sound);
        }
        result
    }

    /// A fix is recorded only once it has been got through, or it would keep the incident from resuming.
    fn accept(&mut self, mut fix: Fix, now_s: f64) -> Option<Pose> {
        if self.poison == Some(fix.seq) {
            fix.t_s = f64::NAN;
        }
        let Some(pose) = self.guarded(|tracker| tracker.accept(fix, now_s)) else {
            self.poison = Some(fix.seq);
            return None;
        };
        let boot = self.boot.filter(|_| std::mem::replace(&mut self.recorded_boot, self.boot) != self.boot);
        self.commons.journal.record(now_s, Entry::Fix { who: self.id, fix, boot });
        pose
    }

    fn pass_on(&mut self) {
        let events = self.tracker.take_events();
        if !events.is_empty() {
            self.scene.do_send(Trail(self.id, events));
        }
        // A server that is shedding fixes asks for them again only if the trail is broken without them.
        let asks = !self.commons.vitals.is_overloaded() || self.tracker.has_gaps();
        for hole in self.tracker.take_wanted().into_iter().filter(|_| asks) {
            self.commons.directory.send(self.id, Role::Tracker, &Downlink::resend(hole));
        }
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        let now_s = self.commons.clock.now_s();
        self.guarded(|tracker| tracker.tick(now_s));
        self.pass_on();
        self.sound.clone_from(&self.tracker);
        self.commons.again((self.tracker.silent_from_s() - now_s + 0.01).max(TICK_S), context, Self::tick);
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
            let has_restarted = self.boot.replace(boot) != Some(boot);
            self.guarded(|tracker| tracker.reconnect(has_restarted));
            self.pass_on();
            self.sound.clone_from(&self.tracker);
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
        self.commons.vitals.fixes.add(fixes.len() as u64);
        let poses = fixes.into_iter().filter_map(|fix| self.accept(fix.into(), now_s)).collect();
        // A full mailbox means that the suit actor is behind, and then a later pose serves it better.
        let _ = self.suit.try_send(Tracked(poses, self.tracker.counts()));
        self.pass_on();
        if now_s - self.copied_s >= TICK_S {
            (self.sound, self.copied_s) = (self.tracker.clone(), now_s);
        }
    }
}

pub struct Walled(pub Walls);
message!(Walled => ());

impl Handler<Walled> for ResponderActor {
    type Result = ();

    fn handle(&mut self, Walled(walls): Walled, _: &mut Context<Self>) {
        self.sound.set_walls(walls.clone());
        self.tracker.set_walls(walls);
    }
}

#[cfg(test)]
impl Handler<super::vitals::Sabotage> for ResponderActor {
    type Result = ();

    fn handle(&mut self, _: super::vitals::Sabotage, _: &mut Context<Self>) {
        self.guarded(|tracker| panic!("sabotage of {:?}", std::mem::take(tracker).counts()));
    }
}
