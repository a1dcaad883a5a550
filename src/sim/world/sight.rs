//! Eyes on the room: taking the door that the suit seems to mean, and not walking into walls.

use super::building::Building;
use crate::geometry::Vec3;

/// A door further off than this is not taken for the one that the suit means.
const SIGHT_M: f64 = 3.0;
/// A wall is in the way if it would leave less than `CLEAR_SHARE` of the next `LOOK_M`.
const LOOK_M: f64 = 1.0;
const CLEAR_SHARE: f64 = 0.7;
/// The cosine of the widest angle between the suit's direction and the way through a door that still agree.
const AGREEMENT: f64 = 0.5;
/// With less of a stride than this left by a wall, the suit points at it too squarely to say which way round.
const GLANCING_SHARE: f64 = 0.2;
/// How far past an opening the walker aims, so as to be clear of it.
const BEYOND_M: f64 = 0.2;

/// A door or a flight of stairs, seen from one side.
#[derive(Clone, Copy, Debug)]
struct Opening {
    centre: Vec3,
    through: Vec3,
    depth_m: f64,
    leeway_m: f64,
}

impl Opening {
    /// The level way to it, and once in line with it, through it.
    fn direction(&self, at: Vec3) -> Vec3 {
        let is_in_line = (at - self.centre).dot(self.through.to_the_right()).abs() <= self.leeway_m;
        let along_m = if is_in_line { self.depth_m + BEYOND_M } else { -self.depth_m };
        (self.centre + self.through * along_m - at).level().unit()
    }

    fn is_passed(&self, at: Vec3) -> bool {
        (at - self.centre).dot(self.through) > self.depth_m
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sight {
    making_for: Option<Opening>,
}

impl Sight {
    /// Moves a body that means to go `ahead`. Returns true when it faces a wall and sees no way round.
    pub fn walk(&mut self, position: &mut Vec3, ahead: Vec3, stride_m: f64, building: &Building) -> bool {
        let from = *position;
        let still_wanted = self.making_for.filter(|door| !door.is_passed(from) && door.through.dot(ahead) > 0.0);
        self.making_for = still_wanted.or_else(|| look(from, ahead, building));
        let direction = self.making_for.map_or(ahead, |door| door.direction(from));
        let free = building.slide(from, direction * stride_m) - from;
        if free.length() < GLANCING_SHARE * stride_m {
            self.making_for = None;
            return true;
        }
        // Someone who sees a wall walks along it at full pace, where a blind walker scrapes along it.
        *position = building.slide(from, free.level().unit() * stride_m);
        false
    }
}

/// If a wall is in the way, the opening out of this room that is nearest to where the suit points.
fn look(at: Vec3, ahead: Vec3, building: &Building) -> Option<Opening> {
    let reached = building.slide(at, ahead * LOOK_M) - at;
    // Measured along the floor, so that stairs are not mistaken for a wall.
    if reached.length() * reached.level().unit().dot(ahead) >= CLEAR_SHARE * LOOK_M {
        return None;
    }
    let openings = building.ways.mouths(building.cell_at(at)?).iter().map(|&mouth| {
        let passage = building.ways.passage(mouth);
        let through = passage.ahead * [1.0, -1.0][mouth.side()];
        Opening { centre: passage.centre, through, depth_m: passage.depth_m, leeway_m: passage.leeway_m() }
    });
    let off_m = |door: &Opening| door.centre.distance_across(at + ahead * LOOK_M);
    openings
        .filter(|door| door.centre.distance(at) <= SIGHT_M && door.through.dot(ahead) > AGREEMENT)
        .min_by(|a, b| off_m(a).total_cmp(&off_m(b)))
}
