//! The demo's drill page, on a port of its own. A visitor's keys move a simulated body, whose tracker and suit are an
//! ordinary client of the server. The page may see the building; the server never does.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Payload};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use actix_ws::{Message, MessageStream, Session};
use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::Scenario;
use crate::client::{Client, Options, Reading, Request, Vec3};
use crate::clock::Clock;
use crate::console::{self, Failure};
use crate::store::Store;
use crate::wire::Secret;

const STEP_S: f64 = 0.05;
const FASTEST_MPS: f64 = 1.8;
/// A page that says nothing for this long is in the background, and its keys are taken to be up.
const HELD_S: f64 = 1.0;
const MOST_VISITS: usize = 1_000;

pub struct Tower {
    pub data_dir: PathBuf,
    pub scenario: Scenario,
    pub seed: u64,
    /// The console's link, whose token also opens this page.
    pub link: String,
    pub token: Secret,
}

struct Site {
    tower: Tower,
    visits: AtomicUsize,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input {
    Move { heading: f64, ahead: f64, right: f64 },
    Request { what: Request },
    Answer,
}

pub struct DrillPage {
    site: Arc<Site>,
    address: SocketAddr,
    handle: ServerHandle,
}

impl DrillPage {
    pub fn start(tower: Tower) -> Result<Self> {
        let (site, listener) =
            (Arc::new(Site { tower, visits: 0.into() }), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let (data, address) = (Data::from(site.clone()), listener.local_addr()?);
        let app = move || {
            let app = App::new().app_data(data.clone()).wrap(console::headers());
            app.route("/walk", web::get().to(arrive)).default_service(web::get().to(console::file))
        };
        let serving = HttpServer::new(app).workers(1).disable_signals().shutdown_timeout(1).listen(listener)?.run();
        let handle = serving.handle();
        actix::spawn(serving);
        Ok(Self { site, address, handle })
    }

    pub fn link(&self) -> String {
        console::link(false, format_args!("{}/drill", self.address), &self.site.tower.token)
    }

    pub fn has_been_visited(&self) -> bool {
        self.site.visits.load(Ordering::Relaxed) > 0
    }

    pub async fn stop(self) {
        self.handle.stop(false).await;
    }
}

async fn arrive(site: Data<Site>, request: HttpRequest, body: Payload) -> Result<HttpResponse, Failure> {
    if console::token(&request).is_none_or(|token| token.hash() != site.tower.token.hash()) {
        return Err(Failure::new(StatusCode::UNAUTHORIZED, "open the link that `hoseline demo` printed"));
    }
    let number = site.visits.fetch_add(1, Ordering::Relaxed) + 1;
    if number > MOST_VISITS {
        return Err(Failure::unavailable(format!("this demo has had {MOST_VISITS} visits; start it again")));
    }
    let (response, mut session, heard) =
        actix_ws::handle_with_protocols(&request, body, &["hoseline"]).map_err(Failure::malformed)?;
    actix_web::rt::spawn(async move {
        if let Err(error) = walk(&site.tower, format!("Visitor {number}"), &mut session, heard).await {
            tracing::debug!(%error, "a visit ended");
        }
        let _ = session.close(None).await;
    });
    Ok(response)
}

async fn walk(tower: &Tower, name: String, session: &mut Session, mut heard: MessageStream) -> Result<()> {
    // The same seed as the simulated crews', so the same building.
    let building = tower.scenario.build(&mut fastrand::Rng::with_seed(tower.seed))?;
    let client = Client::start(Store::open(&tower.data_dir)?.enroll_simulated(&name, None)?, Options::default());
    let (clock, door) = (Clock::start(1.0), &building.exits()[0]);
    let (mut position, mut heading_deg) = (door.muster, (door.door - door.muster).heading_deg());
    let mut greeting = building.drawing();
    for (key, value) in [
        ("type", json!("building")),
        ("name", json!(name)),
        ("console", json!(tower.link)),
        ("heading", json!(heading_deg)),
    ] {
        greeting[key] = value;
    }
    session.text(greeting.to_string()).await?;

    let (mut stride, mut pressed_s, mut due_s) = (Vec3::ZERO, 0.0, 0.0);
    loop {
        tokio::select! {
            message = heard.recv() => match message {
                Some(Ok(Message::Text(text))) => match serde_json::from_str(&text)? {
                    Input::Move { heading, ahead, right } => {
                        let wish = Vec3::new(right.clamp(-1.0, 1.0), ahead.clamp(-1.0, 1.0), 0.0).turned(heading);
                        stride = wish * (FASTEST_MPS * STEP_S / wish.length().max(1.0));
                        (heading_deg, pressed_s) = (heading.rem_euclid(360.0), clock.now_s());
                    }
                    Input::Request { what } => client.request(what),
                    Input::Answer => client.acknowledge(),
                },
                Some(Ok(Message::Close(_)) | Err(_)) | None => break,
                Some(Ok(_)) => {}
            },
            () = clock.sleep_until(due_s) => {
                due_s = (due_s + STEP_S).max(clock.now_s() + STEP_S / 2.0);
                let step = if clock.now_s() - pressed_s < HELD_S { stride } else { Vec3::ZERO };
                let next = building.slide(position, step);
                let blocked = std::mem::replace(&mut position, next).distance(next) < 0.7 * step.length();
                client.report(Reading::at(position).facing(heading_deg).within(0.01));
                let state = json!({
                    "type": "state",
                    "position": position.rounded(),
                    "outside": building.is_outside(position),
                    "blocked": blocked,
                    "awaits_answer": client.awaits_acknowledgement(),
                    "playing": client.playing(),
                });
                session.text(state.to_string()).await?;
            }
        }
    }
    client.close().await;
    Ok(())
}
