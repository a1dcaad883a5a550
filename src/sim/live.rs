//! A drill against a real server, with each person on a QUIC connection of their own.

use anyhow::Result;

use super::cast::Cast;
use super::{Outcome, Scenario};
use crate::actors::incident::{Command, GetStatus};
use crate::client::{Client, Options};
use crate::clock::Clock;
use crate::incident::{Audience, OrderKind, Status};
use crate::server::{Config, Server};
use crate::store::Store;

pub struct LiveDrill {
    cast: Cast,
    clients: Vec<Client>,
    server: Server,
    clock: Clock,
    /// The cast's own time. If the machine stalls, they pause and do not act out the missed steps blind.
    now_s: f64,
    due_s: f64,
    _data_dir: tempfile::TempDir,
}

impl LiveDrill {
    pub async fn start(scenario: &Scenario, seed: u64, speed: f64) -> Result<Self> {
        let cast = Cast::new(scenario, &mut fastrand::Rng::with_seed(seed))?;
        let (data_dir, clock) = (tempfile::tempdir()?, Clock::start(speed));
        let server =
            Server::start(Config { exits: cast.exits(), ..Config::private(data_dir.path().to_owned(), clock) })?;
        let store = Store::open(data_dir.path())?;
        let codes: Vec<_> = cast.names().map(|name| store.enroll(name, None)).collect::<Result<_>>()?;
        let clients: Vec<_> = codes.into_iter().map(|code| Client::start_on(code, Options::default(), clock)).collect();
        for client in &clients {
            client.connected().await?;
        }
        for (name, members) in cast.crews() {
            server.actors.incident.send(Command(OrderKind::Crew { name, members })).await??;
        }
        Ok(Self { cast, clients, server, clock, now_s: 0.0, due_s: clock.now_s(), _data_dir: data_dir })
    }

    pub fn now_s(&self) -> f64 {
        self.now_s
    }

    pub fn is_over(&self) -> bool {
        self.cast.is_over(self.now_s)
    }

    /// Waits for the next step and takes it. Returns whether the evacuation was ordered in it.
    pub async fn step(&mut self) -> Result<bool> {
        self.clock.sleep_until(self.due_s).await;
        for (who, client) in self.clients.iter().enumerate() {
            if let Some(reading) = self.cast.step(who, || client.playing(), self.now_s) {
                client.report(reading);
            }
            if client.awaits_acknowledgement() {
                client.acknowledge();
            }
        }
        let orders = self.cast.smoke_falls(self.now_s);
        if orders {
            self.server.actors.incident.send(Command(OrderKind::Evacuate { who: Audience::All })).await??;
        }
        self.now_s += self.cast.step_s();
        self.due_s += self.cast.step_s();
        Ok(orders)
    }

    /// What the server knows.
    pub async fn status(&self) -> Result<Status> {
        Ok(self.server.actors.incident.send(GetStatus).await?)
    }

    /// What really happened.
    pub fn outcome(&self) -> Outcome {
        self.cast.outcome()
    }

    pub async fn stop(self) {
        drop(self.clients);
        self.server.stop().await;
    }
}
