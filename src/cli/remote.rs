//! Calls the API of the server that is running on a data directory.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{LastStart, Store};

/// Several times the status of the most responders that a server takes.
const MOST_ANSWER_BYTES: u64 = 256 << 20;

pub struct Remote {
    agent: ureq::Agent,
    pub start: LastStart,
}

impl Remote {
    pub fn find(data_dir: &Path) -> Result<Self> {
        let store = Store::open(data_dir)?;
        // Once the server has gone, its port may be anybody's, and they must not be sent the token.
        let Some(start) = store.last_start()?.filter(|_| store.is_served()) else {
            bail!("no server is running on {0}; start one with `hoseline serve --data-dir {0}`", data_dir.display());
        };
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        Ok(Self { agent: config.timeout_global(Some(Duration::from_secs(10))).build().into(), start })
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.read(self.authorize(self.agent.get(self.url(route))).call())
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        self.read(self.authorize(self.agent.post(self.url(route))).send_json(body))
    }

    /// For a call that changes something. Once it has been sent, a server that does not answer may still act on it.
    pub fn give<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        self.post(route, body).map_err(|error| match error.downcast_ref() {
            None => error,
            Some(ureq::Error::Io(cause)) if cause.kind() == std::io::ErrorKind::ConnectionRefused => error,
            Some(_) => error.context(
                "the order MAY HAVE BEEN GIVEN, or may yet be: look at `hoseline status` before you repeat it",
            ),
        })
    }

    fn url(&self, route: &str) -> String {
        format!("http://{}/api/v1/{route}", self.start.api)
    }

    fn authorize<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        request.header("Authorization", format!("Bearer {}", self.start.token.expose()))
    }

    fn read<T: DeserializeOwned>(&self, response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<T> {
        let mut response = response.with_context(|| format!("the server at {} does not answer", self.start.api))?;
        if !response.status().is_success() {
            let body: serde_json::Value = response.body_mut().read_json().unwrap_or_default();
            bail!("{}", body["error"].as_str().unwrap_or(response.status().as_str()));
        }
        Ok(response.body_mut().with_config().limit(MOST_ANSWER_BYTES).read_json()?)
    }
}

/// Makes a call from another thread, since this one may be running the server, or devices that must not pause.
pub async fn call<T: Send + 'static>(
    data_dir: &Path,
    call: impl FnOnce(Remote) -> Result<T> + Send + 'static,
) -> Result<T> {
    let data_dir = data_dir.to_owned();
    tokio::task::spawn_blocking(move || call(Remote::find(&data_dir)?)).await?
}
