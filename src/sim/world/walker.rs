//! A person, who knows where to go, or has only the suit, or has only the wall.

use fastrand::Rng;

use super::body::Body;
use super::building::Building;
use super::chance::{Chance, Wander};
use super::cued::{Cued, Felt};
use super::homing;
use super::sweep::Search;
use super::wall_hand::WallHand;
use crate::geometry::{Polyline, Vec3};

/// Someone who knows the way turns into a corner a little before it, and briskly.
const LOOK_AHEAD_M: f64 = 0.3;
const SIGHTED_TURN_DEG_PER_S: f64 = 240.0;
/// The standard deviation of the pace, as a share of it.
const PACE_SPREAD: f64 = 0.12;
const PACE_MEMORY_S: f64 = 4.0;
const MEAN_BETWEEN_HALTS_S: f64 = 30.0;

#[derive(Clone, Debug)]
enum Doing {
    Standing,
    Following(Trip),
    Heeding(Cued),
    Groping(WallHand),
    /// To the exit of this index.
    Homing(usize),
}

/// A simulated firefighter.
#[derive(Clone, Debug)]
pub struct Walker {
    body: Body,
    doing: Doing,
    felt: Felt,
    /// On the way out.
    pace_mps: f64,
    rng: Rng,
}

impl Walker {
    /// Someone standing still and facing anywhere, who will leave at `pace_mps`.
    pub fn new(position: Vec3, pace_mps: f64, rng: &mut Rng) -> Self {
        let body = Body { position, heading_deg: rng.between(0.0..360.0) };
        Self { body, doing: Doing::Standing, felt: Felt::Nothing, pace_mps, rng: rng.fork() }
    }

    /// Where the feet truly are.
    pub fn position(&self) -> Vec3 {
        self.body.position
    }

    /// The way the torso truly faces, in degrees clockwise from north.
    pub fn heading_deg(&self) -> f64 {
        self.body.heading_deg
    }

    /// The pace on the way out.
    pub fn pace_mps(&self) -> f64 {
        self.pace_mps
    }

    /// For someone on cues or making for an exit, it takes effect at once.
    pub fn set_pace(&mut self, pace_mps: f64) {
        self.pace_mps = pace_mps;
        if let Doing::Heeding(cued) = &mut self.doing {
            cued.set_pace(pace_mps);
        }
    }

    /// Moves the body by some force other than its own legs.
    pub fn place(&mut self, position: Vec3) {
        self.body.position = position;
    }

    /// From now on takes the shortest way to an exit's muster point, whatever the suit says.
    pub fn make_for(&mut self, exit: usize) {
        self.doing = Doing::Homing(exit);
    }

    /// Sets off straight to the start of `path` and along it, heeding neither the suit nor the walls.
    pub fn follow(&mut self, mut path: Vec<Vec3>, pace_mps: f64) {
        path.insert(0, self.body.position);
        let pace = Wander::new(PACE_MEMORY_S, &mut self.rng);
        let trip = Polyline::new(path).map(|line| Trip { line, done_m: 0.0, pace_mps, pace, halt_s: 0.0 });
        self.doing = trip.map_or(Doing::Standing, Doing::Following);
    }

    /// Whether some of the path is still to walk.
    pub fn is_following(&self) -> bool {
        matches!(self.doing, Doing::Following(_))
    }

    /// Gives up any path, and from now on goes only by the suit and by touch.
    pub fn go_blind(&mut self) {
        if !matches!(self.doing, Doing::Heeding(_)) {
            self.doing = Doing::Heeding(Cued::blind(self.pace_mps, self.body.heading_deg, &mut self.rng));
        }
    }

    /// From now on goes where the suit says, and sees the walls and doors nearby.
    pub fn heed_the_suit_by_sight(&mut self, pace_mps: f64) {
        self.doing = Doing::Heeding(Cued::sighted(pace_mps, self.body.heading_deg, &mut self.rng));
    }

    /// From now on goes only by a hand on the wall.
    pub fn take_to_the_wall(&mut self) {
        self.doing = Doing::Groping(WallHand::new(self.pace_mps, self.body.position));
    }

    /// Walks out from the end of a search, by sight and memory.
    pub fn walk_back(&mut self, building: &Building, search: &Search, pace_mps: f64) {
        let way = building.way_back(&mut self.rng, search);
        self.follow(way, pace_mps);
    }

    /// What the suit does from now until the next call. Saying the same again changes nothing.
    pub fn feel(&mut self, felt: Felt) {
        self.felt = felt;
    }

    /// Lives through the next `dt_s`.
    pub fn step(&mut self, building: &Building, dt_s: f64) {
        match &mut self.doing {
            Doing::Standing => {}
            Doing::Homing(exit) => homing::step(&mut self.body, *exit, self.pace_mps, building, dt_s),
            Doing::Groping(hand) => hand.step(&mut self.body, building, dt_s, &mut self.rng),
            Doing::Heeding(cued) => cued.step(&mut self.body, self.felt, building, dt_s, &mut self.rng),
            Doing::Following(trip) => {
                trip.step(&mut self.body, dt_s, &mut self.rng);
                if trip.done_m >= trip.line.length_m() {
                    self.doing = Doing::Standing;
                }
            }
        }
    }
}

/// Progress along a known path.
#[derive(Clone, Debug)]
struct Trip {
    line: Polyline,
    done_m: f64,
    pace_mps: f64,
    pace: Wander,
    halt_s: f64,
}

impl Trip {
    fn step(&mut self, body: &mut Body, dt_s: f64, rng: &mut Rng) {
        if self.halt_s > 0.0 {
            self.halt_s -= dt_s;
            return;
        }
        if rng.f64() < dt_s / MEAN_BETWEEN_HALTS_S {
            self.halt_s = rng.between(0.5..3.0);
        }
        self.done_m += self.pace_mps * (1.0 + PACE_SPREAD * self.pace.advance(dt_s, rng)).max(0.0) * dt_s;
        body.position = self.line.at(self.done_m);
        let ahead = (self.line.at(self.done_m + LOOK_AHEAD_M) - body.position).level();
        if ahead != Vec3::ZERO {
            body.turn(ahead.heading_deg(), SIGHTED_TURN_DEG_PER_S * dt_s);
        }
    }
}
