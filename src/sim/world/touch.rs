//! Hands on a wall: finding a door frame that the suit has nearly led to.

use super::building::Building;
use super::{BODY_RADIUS_M, CLEARANCE_M, WALL_M};
use crate::geometry::Vec3;

/// Where a hand tries the wall, to either side of the middle of the body. The last is the length of an arm.
const REACHES_M: [f64; 5] = [0.1, 0.2, 0.3, 0.4, 0.5];
/// A gap is an opening if it goes right through the wall.
const FEEL_THROUGH_M: f64 = BODY_RADIUS_M + WALL_M + 0.05;
/// A wall that leaves more of a stride than this is only being brushed, and its doors are passed by.
const BRUSHING_SHARE: f64 = 0.8;
/// How long it takes to feel about.
const GROPE_S: f64 = 0.3;

/// Along a wall to an opening, and then into it.
#[derive(Clone, Copy, Debug)]
struct Sidestep {
    aside: Vec3,
    through: Vec3,
    /// Of both parts together. The second is `CLEARANCE_M` long.
    remaining_m: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Touch {
    pressed_s: f64,
    sidestep: Option<Sidestep>,
}

impl Touch {
    /// Moves a body that means to go `ahead`. Returns true when it has just felt about and found only wall.
    pub fn walk(&mut self, position: &mut Vec3, ahead: Vec3, pace_mps: f64, dt_s: f64, building: &Building) -> bool {
        let (from, stride_m) = (*position, pace_mps * dt_s);
        // Once the suit points away from the wall, the opening is of no more interest.
        self.sidestep = self.sidestep.filter(|step| step.remaining_m > 0.0 && step.through.dot(ahead) > 0.2);
        if let Some(step) = &mut self.sidestep {
            let direction = if step.remaining_m > CLEARANCE_M { step.aside } else { step.through };
            *position = building.slide(from, direction * stride_m);
            step.remaining_m -= stride_m;
            return false;
        }
        *position = building.slide(from, ahead * stride_m);
        self.pressed_s = if from.distance(*position) < BRUSHING_SHARE * stride_m { self.pressed_s + dt_s } else { 0.0 };
        if self.pressed_s < GROPE_S {
            return false;
        }
        self.pressed_s = 0.0;
        let into_wall = (from + ahead * stride_m - *position).level().unit();
        self.sidestep = find_opening(*position, ahead, into_wall, building);
        self.sidestep.is_none()
    }
}

/// Tries first the side that the walker leans to.
fn find_opening(at: Vec3, ahead: Vec3, through: Vec3, building: &Building) -> Option<Sidestep> {
    let leaning = through.to_the_right() * through.to_the_right().dot(ahead).signum();
    [leaning, leaning * -1.0].into_iter().find_map(|aside| {
        let reach_m = REACHES_M.into_iter().find(|&reach_m| {
            let hand = at + aside * reach_m;
            building.is_walkable(hand, hand + through * FEEL_THROUGH_M) && building.is_walkable(at, hand)
        })?;
        Some(Sidestep { aside, through, remaining_m: reach_m + BODY_RADIUS_M + CLEARANCE_M })
    })
}
