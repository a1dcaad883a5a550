//! One incident after another: resumes the open one, and starts the next when the commander closes it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tokio::sync::{mpsc, oneshot, watch};

use super::incident::Close;
use super::{Actors, Commons};
use crate::clock::{Clock, calendar};
use crate::floorplan::Floorplan;
use crate::geometry::Vec3;
use crate::incident::{Incident, Redrawing};
use crate::journal::{self, Cover, Journal, Recording, Restored};
use crate::planning::Mode;
use crate::scene::Venue;

/// What every incident on a server starts from.
#[derive(Clone, Debug)]
pub struct Setup {
    pub data_dir: PathBuf,
    pub exits: Vec<(String, Vec3)>,
    /// With whether it is known to lie where the trails will.
    pub plan: Option<(Arc<Floorplan>, bool)>,
    pub planner: Mode,
    pub venue: Venue,
    pub most_responders: usize,
    /// How many times faster than life the clock runs.
    pub speed: f64,
}

struct Change {
    by: String,
    force: bool,
    speed: Option<f64>,
    /// Why not, if it was not done.
    done: oneshot::Sender<Result<(), String>>,
}

/// A handle on whichever incident is the current one. It can be used from any thread.
#[derive(Clone)]
pub struct Incidents {
    current: watch::Receiver<Actors>,
    changes: mpsc::Sender<Change>,
}

impl Incidents {
    /// Starts the actors on this thread.
    pub fn start(setup: Setup) -> Result<Self> {
        let mut trial = Incident::default();
        for (name, at) in &setup.exits {
            trial.declare_exit(name, *at).with_context(|| format!("cannot declare the exit {name:?}"))?;
        }
        let ((publish, current), (changes, asked)) = (watch::channel(setup.resume()), mpsc::channel(1));
        actix::spawn(succeed(setup, publish, asked));
        Ok(Self { current, changes })
    }

    pub fn current(&self) -> Actors {
        self.current.borrow().clone()
    }

    /// Waits until this incident is no longer the current one.
    pub async fn ended(&self, number: u32) {
        let _ = self.current.clone().wait_for(|actors| actors.commons.cover.number != number).await;
    }

    /// Closes the incident and starts the next, or says why not. Without `force`, everyone must be out.
    pub async fn next(&self, by: &str, force: bool, speed: Option<f64>) -> Result<(), String> {
        let (done, result) = oneshot::channel();
        let _ = self.changes.send(Change { by: by.to_owned(), force, speed, done }).await;
        result.await.unwrap_or_else(|_| Err("the server is stopping".to_owned()))
    }

    /// Leaves the incident open, to be resumed.
    pub async fn stop(&self) {
        self.current().stop().await;
    }
}

async fn succeed(mut setup: Setup, current: watch::Sender<Actors>, mut asked: mpsc::Receiver<Change>) {
    while let Some(Change { by, force, speed, done }) = asked.recv().await {
        let old = current.borrow().clone();
        let incident = match old.incident.send(Close { force, by: by.clone() }).await {
            Ok(Ok(next)) => next,
            Ok(Err(reason)) => {
                let _ = done.send(Err(reason));
                continue;
            }
            Err(_) => return,
        };
        tracing::info!(incident = old.commons.cover.number, by, "incident closed");
        setup.speed = speed.unwrap_or(setup.speed);
        let tracks = incident.names().map(|_| Default::default()).collect();
        let next = Restored { incident, tracks, ..Restored::default() };
        let next = setup.run(Cover::new(old.commons.cover.number + 1, true), next, 0.0, Vec::new());
        current.send_replace(next.clone());
        tokio::join!(old.stop(), next.commons.journal.sync());
        let _ = done.send(Ok(()));
    }
}

impl Setup {
    /// A record that cannot be read is left as it is, and never keeps the server from starting.
    fn resume(&self) -> Actors {
        let afresh =
            |number, follows, troubles| self.run(Cover::new(number, follows), Restored::default(), 0.0, troubles);
        let Some(number) = journal::numbers(&self.data_dir).pop() else { return afresh(1, false, Vec::new()) };
        let resumed = Recording::open_unless_blank(&journal::path_of(&self.data_dir, number)).and_then(|recording| {
            let Some(recording) = recording else { return Ok(afresh(number, false, Vec::new())) };
            if recording.cover.closed_s.is_some() {
                return Ok(afresh(number + 1, true, Vec::new()));
            }
            let restored = catch_unwind(AssertUnwindSafe(|| Restored::from(&recording)));
            let mut restored = restored.map_err(|_| anyhow!("going through its record failed"))??;
            // Air was breathed while the server was down. A calendar that has been set back is not believed.
            let since_s = calendar().duration_since(recording.cover.started).as_secs_f64();
            let now_s = since_s.max(recording.end_s);
            restored.incident.resume(now_s);
            tracing::info!(incident = number, responders = restored.tracks.len(), "incident resumed");
            Ok(self.run(Cover { number, ..recording.cover }, restored, now_s, Vec::new()))
        });
        resumed.unwrap_or_else(|error| {
            let trouble =
                format!("Incident {number} could not be resumed, so give any standing orders again: {error:#}");
            tracing::error!("{trouble}");
            afresh(number + 1, false, vec![trouble])
        })
    }

    fn run(&self, cover: Cover, mut restored: Restored, now_s: f64, mut troubles: Vec<String>) -> Actors {
        for (name, at) in &self.exits {
            if restored.incident.start_with_exit(name, *at, now_s).is_err() {
                troubles.push(format!(
                    "The exit {name} stays where this incident had it. The next will have it at its new place."
                ));
            }
        }
        if let Some((plan, in_use)) = self.plan.as_ref().filter(|_| !restored.incident.has_had_a_plan()) {
            let _ = restored.incident.redraw(
                Redrawing::Load { plan: Box::new(Floorplan::clone(plan)), in_use: *in_use },
                "operator",
                now_s,
            );
        }
        let journal = Journal::start(journal::path_of(&self.data_dir, cover.number), cover.clone());
        Actors::start(restored, Commons::new(cover, journal, Clock::resume(now_s, self.speed), self.clone()), troubles)
    }
}
