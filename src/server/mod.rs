//! Puts the running server together: store, actors, QUIC endpoint and API.

mod session;
#[cfg(test)]
mod tests;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::actors::{Incidents, Setup};
use crate::console::{Console, Source};
use crate::planning::Mode;
use crate::store::{LastStart, Login, Rank, Store};
use crate::transport;
use crate::wire::{Closing, Secret};

const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// How soon a revoked code's connections are closed.
const REVOCATION_CHECK: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Config {
    pub listen: SocketAddr,
    pub console: SocketAddr,
    /// PEM files for the console's TLS, in place of the server's own certificate: the chain and the key.
    pub certificate: Option<(PathBuf, PathBuf)>,
    pub setup: Setup,
}

impl Config {
    /// On loopback ports that the system picks.
    pub fn private(data_dir: PathBuf, speed: f64) -> Self {
        let setup = Setup {
            data_dir,
            exits: Vec::new(),
            plan: None,
            planner: Mode::default(),
            venue: Default::default(),
            speed,
        };
        Self { listen: ANY_LOOPBACK_PORT, console: ANY_LOOPBACK_PORT, certificate: None, setup }
    }
}

pub struct Server {
    pub incidents: Incidents,
    pub started: LastStart,
    pub console: Console,
    endpoint: quinn::Endpoint,
    _lock: std::fs::File,
}

impl Server {
    /// Starts serving on the current thread's actix system.
    pub fn start(Config { listen, console, certificate, setup }: Config) -> Result<Self> {
        let mut store = Store::create(&setup.data_dir)?;
        let lock = store.lock()?;
        let endpoint = transport::listen(listen, store.identity()?)?;
        let listener = TcpListener::bind(console).with_context(|| format!("cannot serve the console on {console}"))?;
        let console = listener.local_addr()?;
        let (plain, secure) = match (certificate, console.ip().is_loopback()) {
            (None, true) => (listener, None),
            (files, _) => {
                let tls = files
                    .map_or_else(|| store.identity()?.tls(), |(chain, key)| transport::tls_from_files(&chain, &key));
                (TcpListener::bind(ANY_LOOPBACK_PORT)?, Some((listener, tls?)))
            }
        };
        let (devices, api, token) = (endpoint.local_addr()?, plain.local_addr()?, Secret::generate());
        let started = LastStart { devices, console, api, token: token.clone() };

        let consoles_store = Store::open(&setup.data_dir)?;
        let incidents = Incidents::start(setup)?;
        // A full disk must not keep an incident from resuming. Logins that were made before still work.
        if let Err(error) = store.record_start(&started) {
            tracing::error!(%error, "the command line cannot be told where this server is");
        }
        let operator = (token, Login { name: "operator".to_owned(), role: Rank::Commander });
        let console = Console::start(Source::Live(incidents.clone(), consoles_store.into()), operator, plain, secure)?;
        actix::spawn(accept(endpoint.clone(), incidents.clone(), Rc::new(store)));
        Ok(Self { incidents, started, console, endpoint, _lock: lock })
    }

    /// Tells every device to try again later, and stops. The incident stays open.
    pub async fn stop(self) {
        self.endpoint.close((Closing::Unavailable as u32).into(), b"the server is stopping");
        self.console.stop().await;
        self.incidents.stop().await;
        let _ = tokio::time::timeout(Duration::from_secs(1), self.endpoint.wait_idle()).await;
    }
}

async fn accept(endpoint: quinn::Endpoint, incidents: Incidents, store: Rc<Store>) {
    let watcher = actix::spawn(watch_revocations(incidents.clone(), store.clone()));
    while let Some(incoming) = endpoint.accept().await {
        actix::spawn(session::run(incoming, incidents.clone(), store.clone()));
    }
    watcher.abort();
}

async fn watch_revocations(incidents: Incidents, store: Rc<Store>) {
    let mut checked = None;
    loop {
        tokio::time::sleep(REVOCATION_CHECK).await;
        let revision = store.revision().ok();
        if std::mem::replace(&mut checked, revision) != revision {
            // Only a definite answer cuts someone off: a store that cannot be read must not end their guidance.
            let listings = incidents.current().commons.directory.listings();
            for listing in listings.iter().filter(|listing| matches!(store.holder(&listing.code), Ok(None))) {
                listing.link.close(&session::unknown_code());
            }
        }
    }
}
