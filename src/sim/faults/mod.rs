//! Drives the engine through loss, delay, duplication, reordering, outages, clock jumps, stalls, panics and crashes,
//! and checks the rules at every step. Then the network heals, and everyone must get out.
//!
//! `HOSELINE_SEEDS=FROM..UNTIL` picks other seeds than the usual few hundred.

mod radio;
mod server;
mod wearer;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use self::radio::Weather;
use self::server::Server;
use self::wearer::Wearer;
use super::Scenario;
use super::cast::Cast;
use crate::client::Request;
use crate::engine::Setup;
use crate::incident::{Audience, OrderKind};
use crate::wire::Downlink;

const DRILL: &str = "building = 'house'\nresponders = 3\nrooms = 1\nsensor = 'exact'";
/// The faults go on for this long after the order.
const STORM_S: f64 = 20.0;
const CRASH_EVERY_S: f64 = 40.0;
/// Someone who has had a route has one again after this long in contact with a server that has its estimates.
const ROUTE_AGAIN_S: f64 = 15.0;

/// What has been seen of one person so far.
#[derive(Clone, Default)]
struct Seen {
    had_position: bool,
    had_route: bool,
    /// When they last had a route, or an excuse for having none.
    excused_s: f64,
}

struct Run {
    rng: Rng,
    cast: Cast,
    server: Server,
    wearers: Vec<Wearer>,
    seen: Vec<Seen>,
    now_s: f64,
    heals_s: f64,
    mayday_s: Option<f64>,
    is_mayday_heard: bool,
}

impl Run {
    fn step(&mut self) -> Result<()> {
        let Self { rng, cast, server, wearers, now_s, .. } = self;
        let (step_s, now_s, is_storm) = (cast.step_s(), *now_s, *now_s < self.heals_s);
        for (who, epoch, message) in server.step(now_s, rng)? {
            if let Downlink::Route { waypoints, exit, .. } = &message {
                ensure!(waypoints.is_empty() || exit.is_some(), "rule 1: a route ends short of an exit");
                let walled = waypoints.windows(2).find(|leg| !cast.is_walkable(leg[0], leg[1]));
                ensure!(walled.is_none(), "rule 1: a route goes through a wall: {walled:?}");
            }
            for wearer in wearers.iter_mut() {
                wearer.send_down(who, epoch, message.clone(), now_s, rng);
            }
        }
        if server.back_s.is_none() && is_storm {
            server.suffer(step_s, now_s, rng);
            if rng.f64() < step_s / CRASH_EVERY_S {
                server.crash(now_s + 8.0 * rng.f64())?;
                wearers.iter_mut().for_each(Wearer::cut_off);
            }
        }
        // The commander repeats the order until they are told that it was given.
        if self.heals_s.is_finite() && server.acknowledged.is_empty() && rng.f64() < step_s {
            server.order(OrderKind::Evacuate { who: Audience::All });
        }
        if self.mayday_s.take_if(|at_s| now_s >= *at_s + self.heals_s - STORM_S).is_some() {
            wearers[0].device.request(Request::Mayday, now_s);
        }
        for (who, wearer) in wearers.iter_mut().enumerate() {
            if is_storm {
                wearer.suffer(step_s, now_s, rng)
            } else {
                wearer.weather = Weather::default()
            }
            wearer.keep_connected(server, now_s, rng);
            let playing = wearer.listen(now_s)?;
            if let Some(reading) = cast.step(who, || playing, now_s) {
                wearer.device.report(reading.taken_at(now_s + wearer.skew_s), now_s);
            }
            wearer.talk(server, now_s, rng)?;
        }
        self.is_mayday_heard |= wearers[0].device.is_mayday_heard();
        if cast.smoke_falls(now_s) {
            self.heals_s = now_s + STORM_S;
        }
        self.now_s += step_s;
        self.check_board()
    }

    fn check_board(&mut self) -> Result<()> {
        let (status, is_up) =
            (self.server.engine.incident().status(Default::default(), self.now_s), self.server.back_s.is_none());
        for (wearer, seen) in self.wearers.iter().zip(&mut self.seen) {
            let (name, shown) = (&wearer.name, status.responders.iter().find(|one| one.name == wearer.name));
            let has_route = shown.is_some_and(|one| one.route.is_some());
            if has_route || !seen.had_route || !wearer.is_in_contact(self.now_s) || !self.server.has_estimates() {
                seen.excused_s = self.now_s;
            }
            ensure!(self.now_s - seen.excused_s < ROUTE_AGAIN_S, "{name} has lost their route: {shown:?}");
            let is_placed = shown.is_some_and(|one| one.position.is_some() && one.position_age_s.is_some());
            ensure!(!is_up || !seen.had_position || is_placed, "rule 3: {name} has vanished");
            // A position that was shown only for the last moments before a crash may not have been written.
            seen.had_position |= shown.is_some_and(|one| one.fixes.accepted > 50) && is_up;
            seen.had_route |= has_route;
        }
        let has_mayday = status.responders.iter().any(|one| one.name == self.wearers[0].name && one.mayday);
        ensure!(!self.is_mayday_heard || has_mayday, "rule 4: an acknowledged mayday was lost");
        Ok(())
    }
}

fn run(seed: u64) -> Result<()> {
    let mut rng = Rng::with_seed(seed);
    let cast = Cast::new(&Scenario::parse(DRILL)?, &mut rng)?;
    let server = Server::new(Setup { exits: cast.exits(), ..Setup::default() }, &mut rng);
    let (wearers, mayday_s): (Vec<_>, _) = (cast.names().map(Wearer::new).collect(), Some(STORM_S * rng.f64()));
    let seen = vec![Seen::default(); wearers.len()];
    let mut run =
        Run { rng, cast, server, wearers, seen, now_s: 0.0, heals_s: f64::INFINITY, mayday_s, is_mayday_heard: false };
    while !run.cast.is_over(run.now_s) {
        run.step().with_context(|| format!("at {:.1} s", run.now_s))?;
    }
    let (outcome, status) = (run.cast.outcome(), run.server.engine.incident().status(Default::default(), run.now_s));
    let stranded: Vec<_> = status.responders.iter().map(|one| (one.cue, &one.no_route, one.position)).collect();
    ensure!(outcome.out == outcome.responders, "only {} got out: {stranded:?}", outcome.out);
    Ok(())
}

#[test]
fn the_rules_hold_through_every_fault_and_then_everyone_gets_out() {
    let seeds = std::env::var("HOSELINE_SEEDS").unwrap_or("0..300".to_owned());
    let (from, until) = seeds.split_once("..").expect("HOSELINE_SEEDS is FROM..UNTIL");
    let seeds = from.parse().unwrap()..until.parse().unwrap();
    let failures: Vec<_> =
        seeds.filter_map(|seed| run(seed).err().map(|error| format!("seed {seed}: {error:#}"))).collect();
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
