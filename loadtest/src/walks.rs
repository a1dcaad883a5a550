//! True positions of people in a building that is as long as they need: a corridor running east on each storey,
//! rooms on both sides of it, and stairs at its west end.

use fastrand::Rng;
use hoseline::internals::Vec3;

use crate::sensor::RATE_HZ;

const PACE_MPS: f64 = 0.8;
const STOREY_M: f64 = 3.2;
const ROOM_M: f64 = 5.0;
/// From the middle of the corridor to the middle of its wall.
const DOOR_M: f64 = 1.0;
/// From the middle of a wall to someone with a hand on it.
const ARM_M: f64 = 0.5;
/// How far someone misses each corner by, either way, so that no two passes are the same.
const WEAVE_M: f64 = 0.15;

/// Six people, a pair to each of three storeys, who search room after room until they have `points` between them.
/// The ground covered therefore grows in step with `points`.
pub fn building_search(points: usize, rng: &mut Rng) -> Vec<Vec<Vec3>> {
    let search = |who: u32| {
        let storey = who / 2;
        let rooms = (0..).flat_map(move |room| round_room(room, f64::from(storey) * STOREY_M));
        along(way_up(storey).chain(rooms), rng).take(points / 6).collect()
    };
    (0..6).map(search).collect()
}

/// One person who goes round six rooms and back down the corridor, again and again for `hours`.
/// Also returns how many of the points make up the first pass.
pub fn pacing(hours: f64, rng: &mut Rng) -> (Vec<Vec3>, usize) {
    let start = Vec3::new(0.0, 0.0, 0.0);
    let lap = std::iter::once(start).chain((0..6).flat_map(|room| round_room(room, 0.0)));
    // The same chances give the same weave, so this is exactly how the long walk begins.
    let first_pass = along(lap.clone().chain([start]), &mut rng.clone()).count();
    (along(lap.cycle(), rng).take((hours * 3600.0 * RATE_HZ) as usize).collect(), first_pass)
}

/// From the street to the start of a storey's corridor, by two flights for each storey.
fn way_up(storey: u32) -> impl Iterator<Item = Vec3> {
    let flights = [(-1.0, 0.7, 0.0), (-5.0, 0.7, 0.5), (-5.0, -0.7, 0.5), (-1.0, -0.7, 1.0), (0.0, 0.0, 1.0)];
    let climb = move |below| flights.map(|(x, y, part)| Vec3::new(x, y, (f64::from(below) + part) * STOREY_M));
    [Vec3::new(-1.0, -8.0, 0.0), Vec3::new(-1.0, 0.0, 0.0)].into_iter().chain((0..storey).flat_map(climb))
}

/// From the corridor through a room's door, round its walls, and out again. Even rooms are to the north.
fn round_room(room: u32, z: f64) -> [Vec3; 8] {
    let (door_x, side) = ((f64::from(room / 2) + 0.5) * ROOM_M, [1.0, -1.0][room as usize % 2]);
    let (half, near, far) = (ROOM_M / 2.0 - ARM_M, DOOR_M + ARM_M, DOOR_M + ROOM_M - ARM_M);
    [(0.0, 0.0), (0.0, near), (-half, near), (-half, far), (half, far), (half, near), (0.0, near), (0.0, 0.0)]
        .map(|(x, y)| Vec3::new(door_x + x, side * y, z))
}

/// Where someone is at each fix, as they walk from corner to corner.
fn along(corners: impl Iterator<Item = Vec3>, rng: &mut Rng) -> impl Iterator<Item = Vec3> {
    let mut weave = || WEAVE_M * (2.0 * rng.f64() - 1.0);
    let corners = corners.map(move |corner| corner + Vec3::new(weave(), weave(), 0.0));
    let legs = corners.scan(None, |last, to| Some((last.replace(to).unwrap_or(to), to)));
    legs.flat_map(|(from, to): (Vec3, Vec3)| {
        let fixes = (from.distance(to) / PACE_MPS * RATE_HZ).round();
        (0..fixes as u32).map(move |fix| from + (to - from) * (f64::from(fix) / fixes))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn square_metres(points: &[Vec3]) -> f64 {
        let square = |p: &Vec3| [p.x, p.y, p.z].map(|metres| (metres + 0.25).floor() as i32);
        points.iter().map(square).collect::<HashSet<_>>().len() as f64
    }

    #[test]
    fn ten_times_the_points_cover_ten_times_the_ground() {
        let [small, large] = [15_000, 150_000].map(|points| building_search(points, &mut Rng::with_seed(1)).concat());
        assert_eq!((small.len(), large.len()), (15_000, 150_000));
        let ratio = square_metres(&large) / square_metres(&small);
        assert!((9.5..10.5).contains(&ratio), "{ratio}");
    }

    #[test]
    fn pacing_covers_its_ground_in_the_first_pass_and_never_jumps() {
        let (points, first_pass) = pacing(1.0, &mut Rng::with_seed(1));
        assert!(points[first_pass].distance(points[0]) < 0.5);
        assert!(square_metres(&points) < 1.1 * square_metres(&points[..first_pass]));
        assert!(points.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.3));
    }
}
