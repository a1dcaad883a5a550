//! Dead reckoning: every stride is turned and stretched a little, and the errors add up.

use fastrand::Rng;

use super::chance::Chance;
use crate::geometry::Vec3;

/// At grade 1: the standard deviations of the heading's error at the start, and of its change in a minute.
const START_DEG: f64 = 2.0;
const TURN_DEG: f64 = 1.5;
/// The share by which every stride is too long, or too short, lies in this range.
const STRIDE_SHARES: [f64; 2] = [0.01, 0.03];

#[derive(Clone, Debug)]
pub struct Reckoning {
    grade: f64,
    turned_deg: f64,
    scale: f64,
    /// Where it started, where it last really was, and where it then took itself to be.
    places: Option<[Vec3; 3]>,
    age_s: f64,
}

impl Reckoning {
    pub fn new(grade: f64, rng: &mut Rng) -> Self {
        let stride_share =
            grade * rng.between(STRIDE_SHARES[0]..STRIDE_SHARES[1]) * if rng.bool() { 1.0 } else { -1.0 };
        Self {
            grade,
            turned_deg: grade * START_DEG * rng.normal(),
            scale: 1.0 + stride_share,
            places: None,
            age_s: 0.0,
        }
    }

    /// Where it takes itself to be, the error of its heading, and the accuracy that it would state.
    pub fn follow(&mut self, truly: Vec3, dt_s: f64, rng: &mut Rng) -> (Vec3, f64, f64) {
        self.turned_deg += self.grade * TURN_DEG * (dt_s / 60.0).sqrt() * rng.normal();
        self.age_s += dt_s;
        let [start, before, believed] = self.places.unwrap_or([truly; 3]);
        let believed = Vec3 { z: truly.z, ..believed + (truly - before).turned(self.turned_deg) * self.scale };
        self.places = Some([start, truly, believed]);
        // On average, a turn of the heading acts on a third of the way.
        let turned_rad = (START_DEG.powi(2) + TURN_DEG.powi(2) * self.age_s / 180.0).sqrt().to_radians();
        let share = self.grade * turned_rad.hypot(STRIDE_SHARES[0].midpoint(STRIDE_SHARES[1])) / 2f64.sqrt();
        (believed, self.turned_deg, share * start.distance_across(believed))
    }
}
