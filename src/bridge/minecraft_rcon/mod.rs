//! Serves every player on an unmodified Java server: each is a responder, and reads their cue on the action bar.

mod protocol;
mod replies;

use std::collections::BTreeMap;
use std::convert::Infallible;

use anyhow::Result;
use serde_json::json;

use self::protocol::{Rcon, WrongPassword};
use self::replies::Name;
use super::{Notices, RETRY, player_at};
use crate::client::{Client, Cue, JoinCode, Options, Playing, Request};
use crate::clock::Clock;

const POSITIONS: &str = "execute as @a run data get entity @s Pos";
const ROTATIONS: &str = "execute as @a run data get entity @s Rotation";
const POLL_S: f64 = 0.1;
/// The action bar fades by itself after about three seconds, which is how a cue expires there.
const REFRESH_S: f64 = 1.0;
/// A server may take a tick over each command, so a round ends with the bars that fit in this time.
const BARS_S: f64 = 0.2;
/// Someone missing from the list for this long has left.
const GONE_S: f64 = 2.0;
const MOST_PLAYERS: usize = 200;

struct Player {
    client: Client,
    seen_s: f64,
    /// What their action bar was last given, and when.
    shown: (Cue, f64),
}

pub struct Bridge {
    code: JoinCode,
    asks_way_out: bool,
    players: BTreeMap<Name, Player>,
    clock: Clock,
    notices: Notices,
}

impl Bridge {
    pub fn new(code: JoinCode, asks_way_out: bool) -> Self {
        Self { code, asks_way_out, players: BTreeMap::new(), clock: Clock::start(1.0), notices: Notices::default() }
    }

    /// Ends only for what trying again would not mend.
    pub async fn run(&mut self, address: &str, password: &str) -> Result<Infallible> {
        loop {
            let Err(error) = self.serve(address, password).await;
            if error.is::<WrongPassword>() || error.is::<crate::client::Error>() {
                return Err(error);
            }
            self.notices.say(format!("Waiting for RCON at {address}: {error:#}"));
            self.part_with_the_gone();
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn serve(&mut self, address: &str, password: &str) -> Result<Infallible> {
        let mut rcon = Rcon::log_in(address, password).await?;
        loop {
            let began_s = self.clock.now_s();
            self.locate(&mut rcon).await?;
            self.show_cues(&mut rcon).await?;
            self.clock.sleep_until(began_s + POLL_S).await;
        }
    }

    async fn locate(&mut self, rcon: &mut Rcon) -> Result<()> {
        let (rotations, reply) = (replies::read::<2>(&rcon.run(ROTATIONS).await?).0, rcon.run(POSITIONS).await?);
        let ((positions, strangers), now_s) = (replies::read::<3>(&reply), self.clock.now_s());
        for (name, position) in positions {
            let has_room = self.players.len() < MOST_PLAYERS || self.players.contains_key(&name);
            let Some([yaw_deg, _]) = rotations.get(&name).filter(|_| has_room) else { continue };
            let player = self.players.entry(name).or_insert_with_key(|name| {
                let options = Options { player: Some(name.as_str().to_owned()), ..Options::default() };
                let client = Client::start(self.code.clone(), options);
                if self.asks_way_out {
                    client.request(Request::WayOut);
                }
                Player { client, seen_s: now_s, shown: (Cue::Quiet, 0.0) }
            });
            player.seen_s = now_s;
            player.client.report(player_at(position.into(), *yaw_deg).taken_at(now_s));
            player.client.failure().map_or(Ok(()), Err)?;
        }
        self.part_with_the_gone();
        let names: Vec<_> = self.players.keys().map(Name::as_str).collect();
        let mut notice =
            format!("Players: {}.", if names.is_empty() { "none yet".to_owned() } else { names.join(", ") });
        notice.extend(
            (!strangers.is_empty()).then(|| format!(" NOT GUIDED, as their account is unclear: {strangers:?}.")),
        );
        notice.extend((names.len() == MOST_PLAYERS).then_some(" No more can join."));
        notice.extend(
            self.players
                .values()
                .find_map(|player| player.client.trouble())
                .map(|trouble| format!(" Hoseline: {trouble}.")),
        );
        self.notices.say(notice);
        Ok(())
    }

    fn part_with_the_gone(&mut self) {
        self.players.retain(|_, player| self.clock.now_s() - player.seen_s < GONE_S);
    }

    /// Those who have waited longest go first.
    async fn show_cues(&mut self, rcon: &mut Rcon) -> Result<()> {
        let (began_s, mut players) = (self.clock.now_s(), Vec::from_iter(&mut self.players));
        players.sort_by(|a, b| a.1.shown.1.total_cmp(&b.1.shown.1));
        for (name, player) in players.into_iter().take_while(|_| self.clock.now_s() - began_s < BARS_S) {
            let (playing, now_s) = (player.client.playing(), self.clock.now_s());
            if playing.cue != player.shown.0 || (playing.cue != Cue::Quiet && now_s - player.shown.1 >= REFRESH_S) {
                player.shown = (playing.cue, now_s);
                rcon.run(&format!("title {} actionbar {}", name.as_str(), json!({ "text": bar(&playing) }))).await?;
            }
        }
        Ok(())
    }
}

fn bar(playing: &Playing) -> String {
    let words = playing.cue.to_string().replace('_', " ").to_uppercase();
    let arrow =
        Cue::DIRECTIONS.iter().position(|&cue| cue == playing.cue).and_then(|index| "↑↗→↘↓↙←↖".chars().nth(index));
    match (arrow, playing.left_m) {
        (Some(arrow), Some(left_m)) => format!("{arrow} {words} {arrow}  {left_m:.0} m"),
        _ if playing.cue == Cue::Quiet => String::new(),
        _ => words,
    }
}
