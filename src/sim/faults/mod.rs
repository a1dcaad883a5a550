//! Drives the real decisions through loss, delay, duplication, reordering, outages, clock jumps and restarts, and
//! checks the four rules at every step. Then the network heals, and everyone must get out.
//!
//! `HOSELINE_SEEDS=FROM..UNTIL` picks other seeds than the usual few hundred.

mod radio;

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::radio::{Channel, Weather};
use super::Scenario;
use super::cast::Cast;
use super::station::Station;
use crate::client::{Device, Options, Request};
use crate::guidance::CUE_TTL_S;
use crate::incident::{Audience, Links, OrderKind};
use crate::scene::ResponderId;
use crate::wire::{Downlink, Uplink};

const DRILL: &str = "building = 'house'\nresponders = 3\nrooms = 1\nsensor = 'exact'";
/// The faults go on for this long after the order.
const STORM_S: f64 = 20.0;
const IDLE_TIMEOUT_S: f64 = 3.5;
/// The mean seconds between one person's changes of weather, outages and clock jumps, and the server's crashes.
const EVERY_S: [f64; 4] = [10.0, 30.0, 40.0, 40.0];

struct Wearer {
    device: Device,
    up: Channel<Uplink>,
    down: Channel<Downlink>,
    weather: Weather,
    /// When their last outage began and ends.
    outage_s: [f64; 2],
    is_connected: bool,
    /// Added to their sensor's times.
    skew_s: f64,
    /// On this connection: the quickest that a message has come, and when the newest cue was decided.
    quickest_s: f64,
    decided_s: f64,
    /// The newest fix that a cue which they played has reflected.
    reflected: Option<u64>,
    was_placed: bool,
}

impl Wearer {
    fn new() -> Self {
        let (weather, outage_s, is_connected, skew_s, quickest_s, decided_s, reflected, was_placed) =
            Default::default();
        let (device, up, down) = (Device::new(Options::default(), 0), Channel::new(), Channel::new());
        Self { device, up, down, weather, outage_s, is_connected, skew_s, quickest_s, decided_s, reflected, was_placed }
    }

    fn cut_off(&mut self) {
        self.device.disconnect();
        (self.up, self.down, self.is_connected) = (Channel::new(), Channel::new(), false);
    }

    fn suffer(&mut self, step_s: f64, now_s: f64, rng: &mut Rng) {
        let [weather, outage, jump] = [0, 1, 2].map(|fault| rng.f64() < step_s / EVERY_S[fault]);
        if weather {
            self.weather = Weather { loss: 0.5 * rng.f64(), duplication: 0.3 * rng.f64(), delay_s: 0.6 * rng.f64() };
        }
        if outage && now_s > self.outage_s[1] {
            self.outage_s = [now_s, now_s + 25.0 * rng.f64().powi(2)];
        }
        if jump {
            self.skew_s += [3.15e8, -3_600.0, 4_000.0, -30.0][rng.usize(..4)];
        }
    }

    fn hear(&mut self, message: Downlink, now_s: f64) {
        match message {
            Downlink::Welcome { clock_ms, .. } => {
                (self.quickest_s, self.reflected) = (now_s - clock_ms as f64 / 1e3, None)
            }
            Downlink::Cue(ref cue) => {
                self.decided_s = self.decided_s.max(cue.clock_ms as f64 / 1e3);
                self.quickest_s = self.quickest_s.min(now_s - cue.clock_ms as f64 / 1e3);
            }
            _ => {}
        }
        self.device.receive(message, now_s);
    }
}

fn run(seed: u64) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let mut cast = Cast::new(&Scenario::parse(DRILL)?, rng)?;
    let (mut station, mut wearers) = (Station::new(&cast.exits(), Default::default())?, Vec::new());
    station.keep_record();
    for name in cast.names() {
        station.admit(name, 0.0);
        wearers.push(Wearer::new());
    }
    let (step_s, mut now_s, mut heals_s, mut mayday_s) = (cast.step_s(), 0.0, f64::INFINITY, Some(20.0 * rng.f64()));
    // While the server is down: since when, and until when.
    let (mut crash, mut is_order_due, mut is_mayday_heard) = (None::<[f64; 2]>, false, false);
    while !cast.is_over(now_s) {
        if let Some([crashed_s, _]) = crash.take_if(|[_, until_s]| now_s >= *until_s) {
            station.restart(crashed_s, now_s)?;
        }
        if crash.is_none() {
            if std::mem::take(&mut is_order_due) {
                station.incident.order(OrderKind::Evacuate { who: Audience::All }, "commander", now_s)?;
            }
            for (who, message) in station.step(now_s) {
                if let Downlink::Route { waypoints, exit, .. } = &message {
                    ensure!(
                        waypoints.is_empty() || exit.is_some(),
                        "rule 1: a route ends short of an exit, at {now_s:.1}"
                    );
                    let walled = waypoints.windows(2).find(|leg| !cast.is_walkable(leg[0], leg[1]));
                    ensure!(walled.is_none(), "rule 1: a route goes through a wall at {now_s:.1}: {walled:?}");
                }
                let (wearer, is_datagram) = (&mut wearers[who], matches!(message, Downlink::Cue(_)));
                if wearer.is_connected {
                    wearer.down.send(message, is_datagram, wearer.weather, [now_s, wearer.outage_s[1]], rng);
                }
            }
            let status = station.incident.status(Default::default(), now_s);
            ensure!(status.responders.len() == wearers.len(), "rule 3: somebody vanished at {now_s:.1}");
            for (one, wearer) in status.responders.iter().zip(&mut wearers) {
                ensure!(
                    !wearer.was_placed || one.position.zip(one.position_age_s).is_some(),
                    "rule 3: {} has no place at {now_s:.1}",
                    one.name
                );
                wearer.was_placed |=
                    one.fixes.accepted > 0 && one.position_age_s > Some(1.0) || one.fixes.accepted > 200;
            }
            ensure!(
                !is_mayday_heard || status.responders[0].mayday,
                "rule 4: an acknowledged mayday was lost by {now_s:.1}"
            );
            if now_s < heals_s && rng.f64() < step_s / EVERY_S[3] {
                crash = Some([now_s, now_s + 8.0 * rng.f64()]);
                wearers.iter_mut().for_each(Wearer::cut_off);
            }
        }
        if mayday_s.take_if(|at_s| now_s >= *at_s && heals_s.is_finite()).is_some() {
            wearers[0].device.request(Request::Mayday, now_s);
        }
        for (who, wearer) in wearers.iter_mut().enumerate() {
            if now_s < heals_s {
                wearer.suffer(step_s, now_s, rng)
            } else {
                wearer.weather = Weather::default()
            }
            let is_out_of_reach = now_s < wearer.outage_s[1];
            if wearer.is_connected && is_out_of_reach && now_s > wearer.outage_s[0] + IDLE_TIMEOUT_S {
                wearer.cut_off();
                station.incident.link(ResponderId(who as u32), Links::default(), now_s);
            } else if !wearer.is_connected && !is_out_of_reach && crash.is_none() {
                station.connect(who, now_s);
                wearer.is_connected = true;
            }
            wearer.down.arrived(now_s).into_iter().for_each(|message| wearer.hear(message, now_s));
            let playing = wearer.device.playing(now_s);
            if !playing.offline {
                // No device can know the delay that all messages share, and it allows for its clock's drift.
                let age_s = now_s - wearer.decided_s - wearer.quickest_s;
                ensure!(age_s <= CUE_TTL_S + 0.1, "rule 2: a cue {age_s:.2} s old is playing at {now_s:.1}");
                ensure!(
                    playing.fix >= std::mem::replace(&mut wearer.reflected, playing.fix),
                    "rule 4: an older cue replaced a newer at {now_s:.1}"
                );
            }
            if let Some(reading) = cast.step(who, || playing, now_s) {
                wearer.device.report(reading.taken_at(now_s + wearer.skew_s), now_s);
            }
            for message in wearer.device.take_outbox() {
                ensure!(wearer.is_connected, "rule 4: something was queued for a dead connection at {now_s:.1}");
                let is_datagram = matches!(message, Uplink::Fix(_));
                wearer.up.send(message, is_datagram, wearer.weather, [now_s, wearer.outage_s[1]], rng);
            }
            wearer.up.arrived(now_s).into_iter().for_each(|message| station.receive(who, message, now_s));
        }
        is_mayday_heard |= wearers[0].device.is_mayday_heard();
        if cast.smoke_falls(now_s) {
            (is_order_due, heals_s) = (true, now_s + STORM_S);
        }
        now_s += step_s;
    }
    let (outcome, status) = (cast.outcome(), station.incident.status(Default::default(), now_s));
    let stranded: Vec<_> = status.responders.iter().map(|one| (one.cue, &one.no_route, one.position)).collect();
    ensure!(outcome.out == outcome.responders, "only {} got out: {stranded:?}", outcome.out);
    Ok(())
}

#[test]
fn the_four_rules_hold_through_every_fault_and_then_everyone_gets_out() {
    let seeds = std::env::var("HOSELINE_SEEDS").unwrap_or("0..300".to_owned());
    let (from, until) = seeds.split_once("..").expect("HOSELINE_SEEDS is FROM..UNTIL");
    let seeds = from.parse().unwrap()..until.parse().unwrap();
    let failures: Vec<_> =
        seeds.filter_map(|seed| run(seed).err().map(|error| format!("seed {seed}: {error}"))).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn pulling_a_route_taut_over_a_guess_clips_no_wall() {
    run(3122).unwrap();
}

#[test]
fn fixes_lost_while_rounding_a_wall_are_not_guessed_across() {
    run(6595).unwrap();
}
