//! Walking by the suit: late, and imprecisely.

use std::collections::VecDeque;

use fastrand::Rng;

use super::body::Body;
use super::building::Building;
use super::chance::Chance;
use super::sight::Sight;
use super::touch::Touch;
use crate::geometry::{Vec3, signed_deg};

const TURN_DEG_PER_S: f64 = 120.0;
/// A turn slows near its end, to the rate that would finish it in this time.
const EASING_S: f64 = 0.3;
/// With less than this still to turn, the turn is over.
const TURNED_DEG: f64 = 4.0;
/// With more than this still to turn, a person turns on the spot.
const WALKING_TURN_DEG: f64 = 50.0;
/// The standard deviation of the error in even the smallest turn.
const TURN_ERROR_DEG: f64 = 3.0;
/// That error grows by this share of the turn.
const TURN_ERROR_SHARE: f64 = 0.05;
/// The standard deviation, between people, of how much they curve when they mean to go straight.
const VEER_DEG_PER_M: f64 = 2.0;
/// A cue that outlasts the turn by this long is a new request, and not the suit catching up.
const INSISTENCE_S: f64 = 0.8;
/// A cue that begins during a turn, and points within this of where the turn was going, is about the same turn.
const SAME_TURN_DEG: f64 = 100.0;

/// What a wearer makes of the suit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Felt {
    /// No vibration.
    Nothing,
    /// Go this way: degrees from straight ahead, right positive, as coarse as the suit's vocabulary.
    Towards(f64),
    /// Take a few steps, so that the suit can tell which way is ahead.
    WalkOn,
    /// Stand still.
    Stop,
}

/// A cue on its way from the skin to the legs.
#[derive(Clone, Copy, Debug)]
struct Impression {
    felt: Felt,
    due_s: f64,
    /// The heading when it began. Reading it against the heading when it is due would overshoot every turn.
    facing_deg: f64,
    is_mid_turn: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Cued {
    pace_mps: f64,
    reaction_s: f64,
    veer_deg_per_m: f64,
    age_s: f64,
    /// Never longer than the number of steps in `reaction_s`.
    pending: VecDeque<Impression>,
    noticed: Felt,
    obeying: Felt,
    aim_deg: f64,
    /// How long it has had nothing to react to and no turn to make.
    settled_s: f64,
    is_turning: bool,
    touch: Touch,
    /// Takes the place of touch, for someone who can see.
    sight: Option<Sight>,
}

impl Cued {
    pub fn blind(pace_mps: f64, heading_deg: f64, rng: &mut Rng) -> Self {
        Self {
            pace_mps,
            reaction_s: rng.between(0.3..0.6),
            veer_deg_per_m: VEER_DEG_PER_M * rng.normal(),
            age_s: 0.0,
            pending: VecDeque::new(),
            noticed: Felt::Nothing,
            obeying: Felt::Nothing,
            aim_deg: heading_deg,
            settled_s: 0.0,
            is_turning: false,
            touch: Touch::default(),
            sight: None,
        }
    }

    /// Reads the suit no better than a blind wearer does, but holds a straight line.
    pub fn sighted(pace_mps: f64, heading_deg: f64, rng: &mut Rng) -> Self {
        Self { veer_deg_per_m: 0.0, sight: Some(Sight::default()), ..Self::blind(pace_mps, heading_deg, rng) }
    }

    pub fn set_pace(&mut self, pace_mps: f64) {
        self.pace_mps = pace_mps;
    }

    pub fn step(&mut self, body: &mut Body, felt: Felt, building: &Building, dt_s: f64, rng: &mut Rng) {
        self.notice(felt, body.heading_deg);
        // Due by the middle of the step, so that the step's length adds nothing to the mean delay.
        while let Some(&next) = self.pending.front().filter(|next| next.due_s <= self.age_s + dt_s / 2.0) {
            self.pending.pop_front();
            self.obey(next, body.heading_deg, rng);
        }
        self.age_s += dt_s;

        let to_turn_deg = signed_deg(self.aim_deg - body.heading_deg).abs();
        self.is_turning = to_turn_deg > TURNED_DEG;
        self.settled_s = if self.is_turning || !self.pending.is_empty() { 0.0 } else { self.settled_s + dt_s };
        body.turn(self.aim_deg, TURN_DEG_PER_S.min(to_turn_deg / EASING_S) * dt_s);
        if matches!(self.obeying, Felt::Nothing | Felt::Stop) || to_turn_deg > WALKING_TURN_DEG {
            self.touch = Touch::default();
            return;
        }

        let (from, ahead) = (body.position, Vec3::along(body.heading_deg));
        let is_stuck = match &mut self.sight {
            Some(sight) => sight.walk(&mut body.position, ahead, self.pace_mps * dt_s, building),
            None => self.touch.walk(&mut body.position, ahead, self.pace_mps, dt_s, building),
        };
        let veer_deg = self.veer_deg_per_m * from.distance(body.position);
        body.heading_deg = (body.heading_deg + veer_deg).rem_euclid(360.0);
        self.aim_deg += veer_deg;
        if is_stuck && self.obeying == Felt::WalkOn {
            // Any direction will do, and pressing on a wall shows the suit none.
            self.aim_deg = body.heading_deg + rng.between(90.0..270.0);
        }
    }

    fn notice(&mut self, felt: Felt, facing_deg: f64) {
        let insists = self.settled_s >= INSISTENCE_S && matches!(felt, Felt::Towards(bearing) if bearing != 0.0);
        if felt != self.noticed || insists {
            let due_s = self.age_s + self.reaction_s;
            self.pending.push_back(Impression { felt, due_s, facing_deg, is_mid_turn: self.is_turning });
            self.noticed = felt;
        }
    }

    fn obey(&mut self, impression: Impression, heading_deg: f64, rng: &mut Rng) {
        self.obeying = impression.felt;
        let Felt::Towards(bearing_deg) = impression.felt else {
            self.aim_deg = heading_deg;
            return;
        };
        let change_deg = signed_deg(impression.facing_deg + bearing_deg - self.aim_deg);
        if impression.is_mid_turn && change_deg.abs() < SAME_TURN_DEG {
            // The vibration moves round the body as it turns, and each new cue begins at the edge of its sector.
            // Taken at its word it would leave the walker on that edge, hunting; the truth is in between.
            self.aim_deg += change_deg / 2.0;
        } else if bearing_deg == 0.0 {
            self.aim_deg += change_deg;
        } else {
            self.aim_deg += change_deg + rng.normal() * (TURN_ERROR_DEG + TURN_ERROR_SHARE * bearing_deg.abs());
        }
    }
}
