//! Runs the responders through their searches and evacuations, and measures the server meanwhile.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::join_all;
use hoseline::client::{Client, Cue, JoinCode};
use hoseline::internals::client_on;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::Load;
use crate::latency::{Ledger, first_due};
use crate::machine::sockets;
use crate::measured::Measured;
use crate::target::Target;
use crate::walker::{self, IN_A_BUILDING, SEARCH_S, Walker};

/// About when the first of them gets out.
const EVACUATION_S: f64 = 60.0;
/// Before anybody moves: long enough to fill all that the server keeps of a responder's fixes.
const STANDING: Duration = Duration::from_secs(8);
/// Measuring begins this long after the order, by when every first cue should have come.
const ORDER_S: f64 = 1.0;
/// How long the last fixes' answers are waited for.
const GRACE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_RECONNECTING: usize = 1_000;

pub struct Drill {
    pub measured: Measured,
    /// From the order to the last responder's first cue. `None` if somebody never got one.
    pub first_cue_ms: Option<f64>,
    /// The share of the measured fixes at which the cue was a direction, a hold or an arrival.
    pub led_share: f64,
    pub reconnect_s: Option<f64>,
    /// After each evacuation.
    pub memory_mb: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Standing,
    /// For the so-manyth time.
    Searching(u32),
    Ordered,
    Measured,
    Draining,
}

struct Responder {
    client: Client,
    ledger: RefCell<Ledger>,
    first_cue: Cell<Option<Instant>>,
    led: Cell<u64>,
}

impl Responder {
    async fn walk(self: Rc<Self>, mut walker: Walker, start: Instant, interval: Duration, phase: Rc<Cell<Phase>>) {
        let mut search = 0;
        for due in std::iter::successors(Some(start), |due| Some(*due + interval)) {
            sleep_until(due).await;
            let playing = self.client.playing();
            match phase.get() {
                Phase::Standing => {}
                Phase::Searching(count) if std::mem::replace(&mut search, count) != count => walker.search_again(),
                Phase::Searching(_) => walker.search(interval.as_secs_f64()),
                _ => walker.follow(playing.bearing_deg, interval.as_secs_f64()),
            }
            let number = self.client.report(walker.reading().taken_at((due - start).as_secs_f64()));
            if phase.get() == Phase::Measured {
                self.ledger.borrow_mut().expect(number, due);
                let is_led = playing.bearing_deg.is_some() || matches!(playing.cue, Cue::Hold | Cue::Arrived);
                self.led.set(self.led.get() + u64::from(is_led && !playing.offline));
            }
        }
    }

    async fn listen(self: Rc<Self>) {
        while let Ok(playing) = self.client.next().await {
            let now = Instant::now();
            if let (Some(number), false) = (playing.fix, playing.offline) {
                self.ledger.borrow_mut().hear(number, now);
                self.first_cue.set(self.first_cue.get().or((playing.cue != Cue::Quiet).then_some(now)));
            }
        }
    }
}

/// From another thread, so that nobody stops reporting meanwhile.
async fn call<T: Send + 'static>(target: &Arc<Target>, work: impl FnOnce(&Target) -> T + Send + 'static) -> Result<T> {
    let target = target.clone();
    Ok(tokio::task::spawn_blocking(move || work(&target)).await?)
}

async fn order(target: &Arc<Target>, order: Value) -> Result<()> {
    call(target, |target| target.order(order)).await?
}

async fn connect(codes: &[JoinCode]) -> Option<Vec<Client>> {
    let clients: Vec<_> = sockets().zip(codes).map(|(socket, code)| client_on(socket, code.clone())).collect();
    let joined = timeout(PATIENCE, join_all(clients.iter().map(Client::connected))).await.ok()?;
    joined.iter().all(Result::is_ok).then_some(clients)
}

pub async fn drill(target: Target, load: Load) -> Result<Drill> {
    eprintln!("Enrolling {} responders", load.responders);
    let codes =
        (0..load.responders).map(|index| target.enroll(&format!("load-{index}"))).collect::<Result<Vec<_>>>()?;
    for building in 0..load.responders.div_ceil(IN_A_BUILDING) {
        target
            .order(json!({ "kind": "exit", "name": format!("Building {building}"), "at": walker::exit(building) }))?;
    }
    target.attach_console()?;
    let (idle, target, mut clients) = (target.usage(), Arc::new(target), Vec::new());
    for codes in codes.chunks(250) {
        clients.extend(connect(codes).await.context("the server did not let everybody join")?);
    }
    let enlist = |client| {
        Rc::new(Responder { client, ledger: RefCell::default(), first_cue: Cell::default(), led: Cell::default() })
    };
    let (crowd, phase, start): (Vec<_>, _, _) =
        (clients.into_iter().map(enlist).collect(), Rc::new(Cell::new(Phase::Standing)), Instant::now());
    let spawn = |(index, one): (usize, &Rc<Responder>)| {
        let (due, interval) = (first_due(start, index, load), Duration::from_secs_f64(1.0 / load.rate_hz));
        [
            actix::spawn(one.clone().walk(Walker::new(index), due, interval, phase.clone())),
            actix::spawn(one.clone().listen()),
        ]
    };
    let tasks: Vec<_> = crowd.iter().enumerate().flat_map(spawn).collect();
    sleep(STANDING).await;
    let standing = call(&target, Target::usage).await?;

    let (mut cpu_s, mut memory, mut first_cue_ms) = (Some(0.0), Vec::new(), Some(0.0_f64));
    let rounds = (load.seconds / EVACUATION_S).ceil() as u32;
    for round in 0..rounds {
        eprintln!("Searching and evacuating, round {} of {rounds}", round + 1);
        phase.set(Phase::Searching(round));
        sleep(Duration::from_secs_f64(SEARCH_S)).await;
        crowd.iter().for_each(|one| one.first_cue.set(None));
        let ordered = Instant::now();
        phase.set(Phase::Ordered);
        order(&target, json!({ "kind": "evacuate", "who": "all" })).await?;
        sleep_until(ordered + Duration::from_secs_f64(ORDER_S)).await;
        let before = call(&target, Target::usage).await?;
        phase.set(Phase::Measured);
        sleep(Duration::from_secs_f64(load.seconds / f64::from(rounds))).await;
        phase.set(Phase::Draining);
        let after = call(&target, Target::usage).await?;
        sleep(GRACE).await;
        crowd.iter().for_each(|one| one.ledger.borrow_mut().close(Instant::now()));
        cpu_s = cpu_s.zip(before.zip(after)).map(|(sum_s, (before, after))| sum_s + after.0 - before.0);
        memory.extend(after.map(|(_, bytes)| bytes));
        let latest = |latest_ms: f64, one: &Rc<Responder>| {
            Some(latest_ms.max((one.first_cue.get()? - ordered).as_secs_f64() * 1e3))
        };
        first_cue_ms = first_cue_ms.and_then(|so_far_ms| crowd.iter().try_fold(so_far_ms, latest));
        if round + 1 < rounds {
            order(&target, json!({ "kind": "cancel", "who": "all" })).await?;
        }
    }

    let ledgers: Vec<_> = crowd.iter().map(|one| one.ledger.take()).collect();
    let grown_bytes = idle.zip(standing).map(|((_, idle), (_, loaded))| loaded.saturating_sub(idle));
    let (measured, led) =
        (Measured::of(ledgers, cpu_s, grown_bytes), crowd.iter().map(|one| one.led.get()).sum::<u64>());
    // The rest go on reporting.
    let count = load.responders.min(MOST_RECONNECTING);
    eprintln!("Reconnecting {count} at once");
    tasks[..2 * count].iter().for_each(|task| task.abort());
    drop(crowd);
    let started = Instant::now();
    let reconnect_s = connect(&codes[..count]).await.map(|_| started.elapsed().as_secs_f64());
    tasks.iter().for_each(|task| task.abort());
    let (led_share, memory_mb) =
        (led as f64 / measured.fixes as f64, memory.into_iter().map(|bytes| bytes as f64 / 1e6).collect());
    Ok(Drill { measured, first_cue_ms, led_share, reconnect_s, memory_mb })
}
