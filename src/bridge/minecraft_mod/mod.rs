//! Runs beside the paper's mod: reports its player's pose, and draws their route in the game.

mod protocol;

use std::convert::Infallible;

use anyhow::Result;

use self::protocol::{Drawing, Game, Node, OUR_PLAYER};
use super::{Notices, RETRY, player_at};
use crate::client::{Client, Cue, Reading, Vec3};
use crate::clock::Clock;
use crate::geometry::Axes;

/// The game's own tick.
const POLL_S: f64 = 0.05;
/// The mod records a node this often, and scatters it by this much: always upward in height.
const NODE_S: f64 = 0.25;
const JITTER_M: f64 = 0.8;
const MEAN_LIFT_M: f64 = 0.64;
/// Nothing says how long passed between two recordings, so it is taken to be too long to join them unless they meet.
const BREAK_S: f64 = 10.0;
const TRIES: usize = 3;
/// The route's waypoints, and the lines between them, are green.
const ROUTE_MARKER: Marker = Marker { rgba: 0x35d0_7fff, size_blocks: 0.15 };
/// The next waypoint is amber and large, so that it stands out.
const NEXT_MARKER: Marker = Marker { rgba: 0xffc5_3dff, size_blocks: 0.5 };
/// Clear of the floor.
const DRAWN_ABOVE_M: f64 = 0.4;
/// A corner this near is as good as reached.
const REACHED_M: f64 = 0.5;
const MOST_DRAWN: usize = 500;

/// How a waypoint is drawn in the game.
struct Marker {
    rgba: u32,
    size_blocks: f32,
}

pub struct Bridge<'a> {
    address: &'a str,
    client: &'a Client,
    clock: Clock,
    has_reported: bool,
    /// The waypoints in the game, unless a connection was lost while there were some.
    shown: Option<Vec<Vec3>>,
    /// How many of our nodes the game may hold.
    drawn: usize,
    notices: Notices,
}

impl<'a> Bridge<'a> {
    pub fn new(address: &'a str, client: &'a Client) -> Self {
        Self {
            address,
            client,
            clock: Clock::start(1.0),
            has_reported: false,
            shown: None,
            drawn: 0,
            notices: Notices::default(),
        }
    }

    pub async fn run(&mut self) -> Infallible {
        loop {
            let Err(error) = self.follow().await;
            self.notices.say(format!("Waiting for the mod at {}: {error:#}", self.address));
            tokio::time::sleep(RETRY).await;
        }
    }

    /// Takes the route out of the game, if the game is still there.
    pub async fn close(mut self) {
        if self.drawn > 0
            && let Ok(mut game) = Game::connect(self.address).await
        {
            let _ = self.show(&mut game, Vec::new()).await;
            // Its answer shows that it has dealt with the drawing.
            let _ = game.location().await;
        }
    }

    async fn follow(&mut self) -> Result<Infallible> {
        let mut recorded = if self.has_reported { Vec::new() } else { self.recorded().await? };
        let (mut game, mut due_s) = (Game::connect(self.address).await?, 0.0);
        self.shown = None;
        loop {
            self.clock.sleep_until(due_s).await;
            let (location, now_s) = (game.location().await?, self.clock.now_s());
            due_s = (due_s + POLL_S).max(now_s + POLL_S / 2.0);
            self.notices.say(if location.is_some() {
                "Following the player."
            } else {
                "Waiting for a world to be loaded."
            });
            if let Some((position, yaw_deg)) = location {
                if !std::mem::replace(&mut self.has_reported, true) {
                    self.client.backfill(&trail(recorded.split_off(0), position, now_s));
                }
                self.client.report(player_at(position, yaw_deg).taken_at(now_s));
            }
            let ahead = self.waypoints();
            if self.shown.as_ref() != Some(&ahead) {
                self.show(&mut game, ahead).await?;
            }
        }
    }

    /// The nodes that the mod has recorded, in order. Notes any that an earlier bridge left drawn.
    async fn recorded(&mut self) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        for attempt in 1..=TRIES {
            match Game::connect(self.address).await?.nodes(&mut nodes).await {
                Ok(()) => break,
                Err(error) if attempt == TRIES => {
                    self.notices.say(format!("Some recorded nodes were not imported: {error:#}"))
                }
                Err(_) => {}
            }
        }
        nodes.sort_by_key(|node| (node.player, node.sequence));
        nodes.dedup_by_key(|node| (node.player, node.sequence));
        let ours = nodes.extract_if(.., |node| node.player == OUR_PLAYER).map(|node| node.sequence as usize + 1);
        self.drawn = ours.fold(self.drawn, usize::max);
        Ok(nodes)
    }

    /// The corners that are still ahead, while the server is leading the player along them.
    fn waypoints(&self) -> Vec<Vec3> {
        let playing = self.client.playing();
        let is_led = playing.cue.sector_deg().is_some()
            || matches!(playing.cue, Cue::Up | Cue::Down | Cue::Hold | Cue::RollCall);
        let Some((line, left_m)) = playing
            .left_m
            .filter(|_| is_led && !playing.retracing)
            .and_then(|left_m| Some((self.client.route()?, left_m)))
        else {
            return Vec::new();
        };
        let from_m = line.length_m() - f64::from(left_m) + REACHED_M;
        line.piece(from_m..f64::INFINITY).skip(1).take(MOST_DRAWN).collect()
    }

    /// Deletes and draws afresh, since the mod will not move a node to Y = 0 or below. Edges go first, since it
    /// leaves those of a deleted node behind.
    async fn show(&mut self, game: &mut Game, waypoints: Vec<Vec3>) -> Result<()> {
        let mut drawing = Drawing::default();
        (1..self.drawn).for_each(|node| drawing.edge(node - 1, node, 0));
        (0..self.drawn).for_each(|node| drawing.node(node, Vec3::ZERO, 0, 0.0));
        for (node, &at) in waypoints.iter().enumerate() {
            let Marker { rgba, size_blocks } = if node == 0 { NEXT_MARKER } else { ROUTE_MARKER };
            drawing.node(node, Axes::Minecraft.outward(Vec3 { z: at.z + DRAWN_ABOVE_M, ..at }), rgba, size_blocks);
        }
        (1..waypoints.len()).for_each(|node| drawing.edge(node - 1, node, ROUTE_MARKER.rgba));
        self.drawn = self.drawn.max(waypoints.len());
        if self.drawn > 0 {
            game.draw(drawing).await?;
        }
        (self.drawn, self.shown) = (waypoints.len(), Some(waypoints));
        Ok(())
    }
}

/// Recorded nodes as readings that end a while before `now_s`, when the player is at `position`.
fn trail(mut nodes: Vec<Node>, position: Vec3, now_s: f64) -> Vec<Reading> {
    // A trail's end cannot be smoothed by what follows, and jitter may have put it in a wall. If the player is
    // still there, they show where it really was.
    if let Some(last) = nodes.pop_if(|last| last.position.distance(position) <= 4.0 * JITTER_M) {
        let position = Vec3 { y: position.y + MEAN_LIFT_M, ..position };
        nodes.extend((0..4).map(|more| Node { sequence: last.sequence + more, position, ..last }));
    }
    let (mut t_s, mut later) = (now_s, None);
    let reading = |node: &Node| {
        let runs_on = later.replace((node.player, node.sequence)) == Some((node.player, node.sequence + 1));
        t_s -= if runs_on { NODE_S } else { BREAK_S };
        let at = Axes::Minecraft.inward(node.position);
        Reading::at(Vec3 { z: at.z - MEAN_LIFT_M, ..at }).within(JITTER_M).taken_at(t_s)
    };
    let mut readings: Vec<_> = nodes.iter().rev().map(reading).collect();
    readings.reverse();
    readings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_ends_where_the_player_is_if_its_last_node_is_only_jitter_away() {
        let node = |sequence| Node { player: 1, sequence, position: Vec3::new(f64::from(sequence), 64.0, 0.0) };
        let end = |x| {
            trail((0..9).map(node).collect(), Vec3::new(x, 64.0, 1.5), 0.0)
                .pop()
                .unwrap()
                .numbered(0, 0.0)
                .pos
                .rounded()
        };
        assert_eq!([8.0, 30.0].map(end), [Vec3::new(8.0, -1.5, 64.0), Vec3::new(8.0, 0.0, 63.36)]);
    }
}
