//! Puts the running server together: store, actors, QUIC endpoint and API.

mod session;
#[cfg(test)]
mod tests;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use actix::Arbiter;
use anyhow::{Context, Result, ensure};

use crate::actors::Actors;
use crate::clock::Clock;
use crate::geometry::Vec3;
use crate::incident::Incident;
use crate::planning::Mode;
use crate::store::{LastStart, Store};
use crate::wire::{Closing, Secret};
use crate::{console, transport};

/// How soon a revoked code's connections are closed.
const REVOCATION_CHECK: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Config {
    pub data_dir: PathBuf,
    pub listen: SocketAddr,
    pub console: SocketAddr,
    pub exits: Vec<(String, Vec3)>,
    pub planner: Mode,
    pub clock: Clock,
}

impl Config {
    /// On loopback ports that the system picks.
    pub fn private(data_dir: PathBuf, clock: Clock) -> Self {
        let any_port = SocketAddr::from(([127, 0, 0, 1], 0));
        Self { data_dir, listen: any_port, console: any_port, exits: Vec::new(), planner: Mode::default(), clock }
    }
}

pub struct Server {
    pub actors: Actors,
    pub started: LastStart,
    endpoint: quinn::Endpoint,
    api: actix_web::dev::ServerHandle,
    planner_thread: Arbiter,
    _lock: std::fs::File,
}

impl Server {
    /// Starts serving on the current thread's actix system.
    pub fn start(config: Config) -> Result<Self> {
        ensure!(
            config.console.ip().is_loopback(),
            "--console must be a loopback address, because the API is not encrypted"
        );
        let mut incident = Incident::default();
        for (name, position) in &config.exits {
            incident.declare_exit(name, *position).with_context(|| format!("cannot declare the exit {name:?}"))?;
        }
        let mut store = Store::create(&config.data_dir)?;
        let lock = store.lock()?;
        let endpoint = transport::listen(config.listen, store.identity()?)?;
        let listener = TcpListener::bind(config.console)
            .with_context(|| format!("cannot serve the console on {}", config.console))?;
        let started =
            LastStart { devices: endpoint.local_addr()?, console: listener.local_addr()?, token: Secret::generate() };
        store.record_start(&started)?;

        let planner_thread = Arbiter::new();
        let actors = Actors::start(incident, config.planner, config.clock, &planner_thread);
        let serving = console::serve(listener, actors.incident.clone(), started.token.clone())?;
        let api = serving.handle();
        actix::spawn(serving);
        actix::spawn(accept(endpoint.clone(), actors.clone(), Rc::new(store)));
        Ok(Self { actors, started, endpoint, api, planner_thread, _lock: lock })
    }

    /// Tells every device to try again later, and stops.
    pub async fn stop(self) {
        self.endpoint.close((Closing::Unavailable as u32).into(), b"the server is stopping");
        self.api.stop(false).await;
        self.planner_thread.stop();
        let _ = tokio::time::timeout(Duration::from_secs(1), self.endpoint.wait_idle()).await;
    }
}

async fn accept(endpoint: quinn::Endpoint, actors: Actors, store: Rc<Store>) {
    let watcher = actix::spawn(watch_revocations(actors.clone(), store.clone()));
    while let Some(incoming) = endpoint.accept().await {
        actix::spawn(session::run(incoming, actors.clone(), store.clone()));
    }
    watcher.abort();
}

async fn watch_revocations(actors: Actors, store: Rc<Store>) {
    let mut checked = None;
    loop {
        tokio::time::sleep(REVOCATION_CHECK).await;
        let revision = store.revision().ok();
        if std::mem::replace(&mut checked, revision) != revision {
            // Only a definite answer cuts someone off: a store that cannot be read must not end their guidance.
            for listing in
                actors.directory.listings().iter().filter(|listing| matches!(store.holder(&listing.code), Ok(None)))
            {
                listing.link.close(&session::unknown_code());
            }
        }
    }
}
