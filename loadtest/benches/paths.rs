//! The path-finding service on floors of 2,000 obstacles, beside the `polyanya` crate on the same floors and queries.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use hoseline::internals::{Agent, Floorplan, Obstacle, Rect, Router, Vec3};
use polyanya::Triangulation;
use polyanya::geo::{LineString, Polygon};

const OBSTACLES: usize = 2_000;
const ROOM_M: f64 = 6.0;
const ROOMS: u32 = 17;
const SIDE_M: f64 = ROOM_M * ROOMS as f64;
const CLEARANCE_M: f64 = 0.3;
const QUERIES: usize = 1_000;
const SCANS: usize = 21;

fn at(x: f64, y: f64) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

fn wall(a: Vec3, b: Vec3, thickness_m: f64) -> Obstacle {
    Obstacle { rect: Rect::wall(a, b, thickness_m), z: [0.0, 3.0] }
}

/// A desk at any angle, somewhere in a square.
fn desk(corner: Vec3, side_m: f64, rng: &mut Rng) -> Obstacle {
    let end = corner + at(1.0 + (side_m - 2.0) * rng.f64(), 1.0 + (side_m - 2.0) * rng.f64());
    wall(end, end + at(rng.f64() - 0.5, rng.f64() - 0.5) * 1.5, 0.6)
}

/// Rooms with a door somewhere in each wall, and then desks. Or, with no walls, one hall full of desks.
fn floor(has_rooms: bool, rng: &mut Rng) -> Floorplan {
    let mut obstacles = Vec::new();
    for corner in
        (0..ROOMS * ROOMS).filter(|_| has_rooms).map(|room| at((room % ROOMS).into(), (room / ROOMS).into()) * ROOM_M)
    {
        for along in [at(1.0, 0.0), at(0.0, 1.0)] {
            let door_m = 0.6 + (ROOM_M - 2.3) * rng.f64();
            obstacles.extend(
                [(0.0, door_m), (door_m + 1.1, ROOM_M)]
                    .map(|(from_m, to_m)| wall(corner + along * from_m, corner + along * to_m, 0.15)),
            );
        }
    }
    obstacles.resize_with(OBSTACLES, || desk(at(0.0, 0.0), SIDE_M, rng));
    Floorplan { obstacles, levels: vec![0.0], ..Floorplan::default() }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64() * 1e3)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn mesh(plan: &Floorplan) -> polyanya::Mesh {
    let ring = |rect: Rect| LineString::from(rect.corners().map(|corner| (corner.x as f32, corner.y as f32)).to_vec());
    let outside = ring(Rect::spanning(at(-5.0, -5.0), at(SIDE_M + 5.0, SIDE_M + 5.0)));
    let holes = plan.obstacles.iter().map(|obstacle| ring(obstacle.rect.grown(CLEARANCE_M))).collect();
    let mut mesh = Triangulation::from_geo_polygon(Polygon::new(outside, holes)).as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    mesh
}

fn main() {
    println!("floor  ready ms  query ms  scan / ready  polyanya: ready ms  query ms  ours / theirs  same length");
    for (name, has_rooms) in [("rooms", true), ("hall", false)] {
        let rng = &mut Rng::with_seed(1);
        let plan = Arc::new(floor(has_rooms, rng));
        let agent = Agent { clearance_m: CLEARANCE_M, height_m: 1.8, avoids: Vec::new() };
        let ((mut router, ready_ms), (mesh, meshed_ms)) =
            (timed(|| Router::new(plan.clone(), agent)), timed(|| mesh(&plan)));

        let is_free = |point: &Vec3| {
            plan.obstacles.iter().all(|obstacle| !obstacle.rect.grown(CLEARANCE_M + 0.01).contains(*point))
        };
        let places: Vec<_> =
            std::iter::repeat_with(|| at(rng.f64(), rng.f64()) * SIDE_M).filter(is_free).take(2 * QUERIES).collect();
        let ours: Vec<_> = places.chunks(2).map(|ends| timed(|| router.path(ends[0], ends[1]).length_m)).collect();
        let flat = |point: Vec3| glam::Vec2::new(point.x as f32, point.y as f32);
        let theirs: Vec<_> = places
            .chunks(2)
            .map(|ends| timed(|| mesh.path(flat(ends[0]), flat(ends[1])).map(|path| f64::from(path.length))))
            .collect();
        let agree = ours
            .iter()
            .zip(&theirs)
            .filter(|((a, _), (b, _))| a.zip(*b).map_or(a == b, |(a, b)| (a - b).abs() < 0.01))
            .count();
        let [query_ms, their_ms] = [ours, theirs].map(|runs| median(runs.into_iter().map(|(_, ms)| ms).collect()));

        let scan = |_| {
            let corner = at(rng.u32(..ROOMS).into(), rng.u32(..ROOMS).into()) * ROOM_M;
            let (room, desks) = (
                Obstacle::spanning(corner + at(0.2, 0.2), corner + Vec3::new(ROOM_M - 0.2, ROOM_M - 0.2, 3.0)),
                [(); 4].map(|()| desk(corner, ROOM_M, rng)),
            );
            timed(|| {
                let mut plan = Floorplan::clone(&router.plan);
                plan.rescan(room, &desks);
                router.follow(Arc::new(plan));
            })
            .1
        };
        let (share, ratio) = (median((0..SCANS).map(scan).collect()) / ready_ms, query_ms / their_ms);
        println!(
            "{name:6} {ready_ms:8.0} {query_ms:9.3} {share:13.3} {meshed_ms:19.0} {their_ms:9.3} {ratio:14.2} {agree:7}/{QUERIES}"
        );
    }
}
