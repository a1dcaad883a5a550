//! The server under test, as its commander reaches it.

use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder};

use crate::machine::Process;

pub struct Target {
    agent: ureq::Agent,
    host: String,
    bearer: String,
    address: Option<String>,
    /// The server and its directory, if they are ours.
    own: Option<(Process, tempfile::TempDir)>,
}

impl Target {
    /// A server of our own, on loopback.
    pub fn start() -> Result<Self> {
        let (program, dir) = (std::env::current_exe()?, tempfile::tempdir()?);
        let command = |line: &str| {
            let mut command = Command::new(&program);
            command.args(line.split(' ')).arg("--data-dir").arg(dir.path()).env("HOSELINE_LOG", "error");
            command
        };
        let server = Process::start(
            command("serve --listen 127.0.0.1:0 --console 127.0.0.1:0 --max-responders 20000").stdout(Stdio::null()),
        )?;
        for _ in 0..200 {
            std::thread::sleep(Duration::from_millis(50));
            if let Some(link) = String::from_utf8(command("login loadtest").output()?.stdout)?.lines().next() {
                return Ok(Self { own: Some((server, dir)), ..Self::named(link, None)? });
            }
        }
        bail!("the server did not start")
    }

    pub fn named(link: &str, address: Option<String>) -> Result<Self> {
        let parts = link.trim().strip_prefix("http://").and_then(|rest| rest.split_once("/#"));
        let (host, token) =
            parts.context("the link must be http://HOST:PORT/#TOKEN; for another machine's console, forward a port")?;
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(30)));
        let this = Self {
            agent: config.build().into(),
            host: host.to_owned(),
            bearer: format!("Bearer {token}"),
            address,
            own: None,
        };
        let responders: Vec<Value> = serde_json::from_str(&this.call("api/v1/responders", None)?)?;
        ensure!(responders.is_empty(), "that server's incident has people in it, and the test would order them out");
        Ok(this)
    }

    fn call(&self, path: &str, body: Option<Value>) -> Result<String> {
        let url = format!("http://{}/{path}", self.host);
        let mut response = match body {
            Some(body) => self.agent.post(url).header("Authorization", &self.bearer).send_json(body),
            None => self.agent.get(url).header("Authorization", &self.bearer).call(),
        }?;
        let text = response.body_mut().read_to_string()?;
        ensure!(response.status().is_success(), "{path}: {text}");
        Ok(text)
    }

    pub fn order(&self, order: Value) -> Result<()> {
        self.call("api/v1/orders?simulated=true", Some(order)).map(drop)
    }

    pub fn enroll(&self, name: &str) -> Result<hoseline::client::JoinCode> {
        let invitation: Value = serde_json::from_str(
            &self.call("api/v1/devices", Some(json!({ "name": name, "address": self.address, "simulated": true })))?,
        )?;
        Ok(invitation["code"].as_str().unwrap_or_default().parse()?)
    }

    /// CPU seconds and resident bytes, where the server's system tells them.
    pub fn usage(&self) -> Option<(f64, u64)> {
        if let Some((server, _)) = &self.own {
            return server.usage();
        }
        let text = self.call("metrics", None).ok()?;
        let figure = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<f64>().ok());
        Some((figure("process_cpu_seconds_total")?, figure("process_resident_memory_bytes")? as u64))
    }

    /// Takes every frame that a console would, for as long as the server sends them.
    pub fn attach_console(&self) -> Result<()> {
        let request = ClientRequestBuilder::new(format!("ws://{}/api/v1/live", self.host).parse()?)
            .with_header("Authorization", &self.bearer);
        let limits = tungstenite::protocol::WebSocketConfig::default().max_frame_size(None);
        let (mut socket, _) =
            tungstenite::client::client_with_config(request, TcpStream::connect(&self.host)?, Some(limits))?;
        std::thread::spawn(move || while socket.read().is_ok() {});
        Ok(())
    }
}
