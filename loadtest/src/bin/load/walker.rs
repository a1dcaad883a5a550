//! A responder who searches a room and then leaves by their cues. They are a point, and no wall stops them: how well
//! people are guided is the simulator's question.

use fastrand::Rng;
use hoseline::client::{Reading, Vec3};

pub const IN_A_BUILDING: usize = 20;
/// Long enough for the farthest room.
pub const SEARCH_S: f64 = 17.0;
const SEARCH_MPS: f64 = 2.4;
const BLIND_MPS: f64 = 0.45;
const TURN_DEG_PER_S: f64 = 180.0;
const SCATTER_M: f64 = 0.03;

/// Buildings stand in rows, 60 m apart. This is the door of one.
pub fn exit(building: usize) -> Vec3 {
    Vec3::new(60.0 * (building % 16) as f64, 60.0 * (building / 16) as f64, 0.0)
}

pub struct Walker {
    position: Vec3,
    heading_deg: f64,
    /// From the door, along a corridor and into one of the rooms off it.
    search: [Vec3; 4],
    reached: usize,
    rng: Rng,
}

impl Walker {
    pub fn new(index: usize) -> Self {
        let (door, seat) = (exit(index / IN_A_BUILDING), index % IN_A_BUILDING);
        let (east_m, side) = (20.0 + 3.0 * (seat / 4) as f64, [1.0, -1.0][seat % 2]);
        let corners =
            [(0.0, 0.0), (east_m, 0.0), (east_m, 3.0 * side), (east_m + (seat / 2 % 2) as f64 * 2.0 - 1.0, 5.0 * side)];
        let search = corners.map(|(x, y)| door + Vec3::new(x, y, 0.0));
        Self { position: door, heading_deg: 90.0, search, reached: 0, rng: Rng::with_seed(index as u64) }
    }

    /// Sets out again from wherever the last evacuation left them, by way of the corridor.
    pub fn search_again(&mut self) {
        self.reached = if (self.position.y - self.search[0].y).abs() < 1.0 { 1 } else { 2 };
    }

    pub fn search(&mut self, elapsed_s: f64) {
        let Some(&corner) = self.search.get(self.reached) else { return };
        let (step, left_m) = (corner - self.position, corner.distance(self.position));
        self.heading_deg = step.x.atan2(step.y).to_degrees();
        self.advance(left_m.min(SEARCH_MPS * elapsed_s));
        self.reached += usize::from(left_m <= SEARCH_MPS * elapsed_s);
    }

    pub fn follow(&mut self, bearing_deg: Option<f32>, elapsed_s: f64) {
        let Some(bearing_deg) = bearing_deg.map(f64::from) else { return };
        self.heading_deg += bearing_deg.clamp(-TURN_DEG_PER_S * elapsed_s, TURN_DEG_PER_S * elapsed_s);
        self.advance(if bearing_deg.abs() < 45.0 { BLIND_MPS * elapsed_s } else { 0.0 });
    }

    fn advance(&mut self, metres: f64) {
        let (east, north) = self.heading_deg.to_radians().sin_cos();
        self.position = self.position + Vec3::new(east, north, 0.0) * metres;
    }

    pub fn reading(&mut self) -> Reading {
        let [x, y] = [(); 2].map(|()| SCATTER_M * 12_f64.sqrt() * (self.rng.f64() - 0.5));
        Reading::at(self.position + Vec3::new(x, y, 0.0)).facing(self.heading_deg.rem_euclid(360.0)).within(SCATTER_M)
    }
}
