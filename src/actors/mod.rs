//! Thin shells that give each decision module one owner, a mailbox and a clock.
//!
//! ```text
//! tracker → responder → scene → planner
//!               ↓ pose    ↑        ↓ route
//!    suit  ←   suit ──────┴────────┘        incident ⇄ suit, console
//! ```

mod charting;
mod directory;
pub mod incident;
pub mod planner;
pub mod responder;
pub mod scene;
mod succession;
pub mod suit;
pub mod vitals;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use actix::{Actor, ActorContext, Addr, Arbiter, ArbiterHandle, AsyncContext, Context};
pub use directory::Directory;
pub use succession::{Incidents, Setup};

use crate::clock::Clock;
use crate::journal::{Cover, Entry, Journal, Restored};

/// What all the actors of one incident share.
pub struct Commons {
    pub cover: Cover,
    pub directory: Directory,
    pub journal: Journal,
    pub clock: Clock,
    pub vitals: vitals::Vitals,
    setup: Setup,
    is_over: AtomicBool,
}

impl Commons {
    fn new(cover: Cover, journal: Journal, clock: Clock, setup: Setup) -> Self {
        let vitals = vitals::Vitals::default();
        vitals.planned_ms.set((clock.now_s() * 1e3) as u64);
        Self { cover, directory: Directory::default(), journal, clock, vitals, setup, is_over: false.into() }
    }

    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed)
    }

    fn record(&self, entry: Entry) {
        self.journal.record(self.clock.now_s(), entry);
    }

    /// Runs `tick` after this long, or stops the actor if the incident is over by then. An actor sets each next
    /// timer itself, because an interval would fire the ticks that it missed in a burst.
    fn again<A>(
        self: &Arc<Self>,
        after_s: f64,
        context: &mut Context<A>,
        tick: fn(&mut A, &mut Context<A>),
    ) -> actix::SpawnHandle
    where
        A: Actor<Context = Context<A>>,
    {
        let commons = self.clone();
        context.run_later(self.clock.real(after_s), move |actor, context| match commons.is_over() {
            true => context.stop(),
            false => tick(actor, context),
        })
    }
}

/// The actors that an incident has one of.
#[derive(Clone)]
pub struct Actors {
    pub incident: Addr<incident::IncidentActor>,
    pub scene: Addr<scene::SceneActor>,
    #[cfg(test)]
    pub planner: Addr<planner::PlannerActor>,
    pub commons: Arc<Commons>,
    pub planner_thread: ArbiterHandle,
}

impl Actors {
    /// Starts the planner on a thread of its own, and the rest on this one: a fix then becomes a cue without
    /// waking another thread. `troubles` are for the commander.
    fn start(restored: Restored, commons: Commons, troubles: Vec<String>) -> Self {
        let Restored { incident: state, scene, trails, tracks } = restored;
        let (commons, planner_thread, context) = (Arc::new(commons), Arbiter::new().handle(), Context::new());
        let (incident, theirs) = (context.address(), commons.clone());
        let planner = planner::PlannerActor::start_in_arbiter(&planner_thread, move |_| {
            crate::system::yield_to_cues();
            planner::PlannerActor::new(incident, theirs)
        });
        let scene = scene::SceneActor::new(scene, trails, planner.clone(), commons.clone()).start();
        let mut actor = incident::IncidentActor::new(state, troubles, scene.clone(), planner.clone(), commons.clone());
        tracks.into_iter().for_each(|track| actor.enlist(track, context.address()));
        Self {
            incident: context.run(actor),
            scene,
            #[cfg(test)]
            planner,
            commons,
            planner_thread,
        }
    }

    /// The incident actor holds the orders, so nothing can stand in for it. Only its record can bring it back.
    pub fn has_failed(&self) -> bool {
        !self.incident.connected() && !self.commons.is_over()
    }

    /// Stops every actor, and puts the last of the record on the disk.
    async fn stop(&self) {
        self.commons.is_over.store(true, Ordering::Relaxed);
        self.planner_thread.stop();
        self.commons.journal.end().await;
    }
}

/// Declares a mailbox message and the type of its answer.
macro_rules! message {
    ($message:ty => $answer:ty) => {
        impl actix::Message for $message {
            type Result = $answer;
        }
    };
}
use message;
