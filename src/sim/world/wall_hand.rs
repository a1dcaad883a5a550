//! Walking with neither sight nor suit: one hand on the wall, wherever it leads.

use fastrand::Rng;

use super::BODY_RADIUS_M;
use super::body::Body;
use super::building::Building;
use crate::geometry::Vec3;

/// From the middle of the body to the wall. Under half a door's width, so the far jamb is never the nearer one.
const KEEP_M: f64 = BODY_RADIUS_M + 0.05;
const REACH_M: f64 = 0.5;
/// A wall may be an island, so now and then the walker leaves it for another. An assumption: about 80 m of wall,
/// which is a few rooms.
const MEAN_BETWEEN_CHANGES_S: f64 = 180.0;
/// Two steps up tell anyone that this is not the way to the street.
const CLIMB_M: f64 = 0.35;

#[derive(Clone, Debug)]
pub(super) struct WallHand {
    pace_mps: f64,
    /// 1 with the wall on the left, -1 with it on the right, and `None` while crossing open floor to find one.
    hand: Option<f64>,
    lowest_z: f64,
}

impl WallHand {
    pub fn new(pace_mps: f64, position: Vec3) -> Self {
        Self { pace_mps, hand: None, lowest_z: position.z }
    }

    pub fn step(&mut self, body: &mut Body, building: &Building, dt_s: f64, rng: &mut Rng) {
        let (from, stride_m) = (body.position, self.pace_mps * dt_s);
        if building.is_outside(from) {
            return;
        }
        let mut ahead = Vec3::along(body.heading_deg);
        match (building.off_the_wall(from, REACH_M), self.hand) {
            (None, _) => self.hand = None,
            (Some(away), None) => {
                if away.length() <= KEEP_M && away.dot(ahead) < 0.0 {
                    self.hand = Some(if rng.bool() { 1.0 } else { -1.0 });
                }
            }
            (Some(away), Some(_)) if rng.f64() < dt_s / MEAN_BETWEEN_CHANGES_S => {
                (ahead, self.hand) = (away.unit(), None);
            }
            (Some(away), Some(hand)) => {
                // Keeping a set distance from whichever wall is nearest rounds door frames and corners alike.
                let along = away.unit().to_the_right() * -hand;
                ahead = (along * stride_m + away.unit() * (KEEP_M - away.length())).unit();
            }
        }
        body.position = building.slide(from, ahead * stride_m);
        self.lowest_z = self.lowest_z.min(body.position.z);
        if body.position.z > from.z + 1e-6 && body.position.z > self.lowest_z + CLIMB_M {
            (ahead, self.hand) = (ahead * -1.0, self.hand.map(|hand| -hand));
        }
        body.heading_deg = ahead.heading_deg();
    }
}
