//! Thin shells that give each decision module one owner, a mailbox and a clock.
//!
//! ```text
//! tracker → responder → scene → planner
//!               ↓ pose    ↑        ↓ route
//!    suit  ←   suit ──────┴────────┘        incident ⇄ suit, console
//! ```

mod directory;
pub mod incident;
pub mod planner;
pub mod responder;
pub mod scene;
pub mod suit;

use std::sync::Arc;

use actix::{Actor, Addr, Arbiter, AsyncContext, Context};
pub use directory::Directory;

use crate::clock::Clock;
use crate::incident::Incident;
use crate::planning::Mode;

/// The actors that there is one of.
#[derive(Clone)]
pub struct Actors {
    pub incident: Addr<incident::IncidentActor>,
    pub directory: Arc<Directory>,
    pub clock: Clock,
    /// Random, so that devices can tell a restart from a reconnect.
    pub incident_id: u64,
}

impl Actors {
    /// Starts the planner on `planner_thread`, and the rest on this one: a fix then becomes a cue without
    /// waking another thread.
    pub fn start(state: Incident, mode: Mode, clock: Clock, planner_thread: &Arbiter) -> Self {
        let directory = Arc::new(Directory::default());
        let context = Context::new();
        let incident = context.address();
        let planner = planner::PlannerActor::start_in_arbiter(&planner_thread.handle(), move |_| {
            planner::PlannerActor::new(mode, clock, incident)
        });
        let scene = scene::SceneActor::new(clock, planner.clone()).start();
        let incident = context.run(incident::IncidentActor::new(state, clock, directory.clone(), scene, planner));
        Self { incident, directory, clock, incident_id: fastrand::u64(..1 << 53) }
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
