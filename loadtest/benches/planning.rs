//! The planner on a graph of 100,000 nodes: rerouting after a collapse, and one search against the `pathfinding` crate.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use hoseline::internals::{
    Change, Effect, Graph, Hazard, Mode, Planner, Progress, ResponderId, Scene, Shape, Situation, Update, Vec3,
};
use hoseline::internals::{Edit, Join, Sigma, Step};

/// Ten storeys of corridors on a grid, every one of them walked, with a stair and an exit at each corner.
const STOREYS: u32 = 10;
const BLOCKS: u32 = 16;
const BLOCK_M: f64 = 9.5;
const SIDE_M: f64 = BLOCKS as f64 * BLOCK_M;
const STOREY_M: f64 = 3.2;
const CORNERS: [(f64, f64); 4] = [(0.0, 0.0), (SIDE_M, 0.0), (0.0, SIDE_M), (SIDE_M, SIDE_M)];
const REPEATS: usize = 5;

fn lay(scene: &mut Scene, stretch: &mut u32, corners: &[Vec3]) {
    *stretch += 1;
    let legs = corners.windows(2).flat_map(|leg| {
        let steps = (leg[0].distance(leg[1]) / 0.5).round();
        (1..=steps as u32).map(move |step| leg[0] + (leg[1] - leg[0]) * (f64::from(step) / steps))
    });
    for position in std::iter::once(corners[0]).chain(legs) {
        let step =
            Step { stretch: *stretch, join: Join::Walk, position, error: Sigma::default(), t_s: 0.0, grade: None };
        scene.record(ResponderId(u32::MAX), step);
    }
}

fn building() -> Scene {
    let (mut scene, mut stretch) = (Scene::default(), 0);
    for (number, (x, y)) in CORNERS.into_iter().enumerate() {
        scene.declare_exit(&format!("Exit {number}"), Vec3::new(x, y, 0.0));
        let outwards = if x == 0.0 { -4.0 } else { 4.0 };
        let flight = |half: u32| Vec3::new(x + outwards * f64::from(half % 2), y, f64::from(half) * STOREY_M / 2.0);
        lay(&mut scene, &mut stretch, &(0..2 * STOREYS - 1).map(flight).collect::<Vec<_>>());
    }
    for z in (0..STOREYS).map(|storey| f64::from(storey) * STOREY_M) {
        for at in (0..=BLOCKS).map(|line| f64::from(line) * BLOCK_M) {
            lay(&mut scene, &mut stretch, &[Vec3::new(0.0, at, z), Vec3::new(SIDE_M, at, z)]);
            lay(&mut scene, &mut stretch, &[Vec3::new(at, 0.0, z), Vec3::new(at, SIDE_M, z)]);
        }
    }
    scene
}

/// A planner with this many people on their way out, and where each started.
fn evacuation(changes: &[Change], graph: &Graph, people: u32, mode: Mode) -> (Planner, Vec<u32>) {
    let (mut planner, mut rng, nodes) = (Planner::new(mode), Rng::with_seed(1), graph.nodes().collect::<Vec<_>>());
    planner.apply(changes);
    let starts: Vec<_> = (0..people).map(|_| nodes[rng.usize(4..nodes.len())]).collect();
    let situation = |who: u32, progress| Situation {
        guided_s: Some(0.0),
        progress,
        ..Situation::at(graph.position(starts[who as usize]))
    };
    for who in 0..people {
        planner.apply(&[Change::Anchor(ResponderId(who), starts[who as usize])]);
        planner.situate(ResponderId(who), situation(who, None));
    }
    for second in 1..10 {
        for (who, update) in planner.plan(second.into()) {
            if let Update::Route(Ok(route)) = update {
                planner
                    .situate(who, situation(who.0, Some(Progress { route: route.id, left_m: route.line.length_m() })));
            }
        }
    }
    (planner, starts)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The foot of every stair but one falls in, so about three people in four need another route.
fn collapse(scene: &mut Scene, changes: &[Change]) {
    let fallen = |&(x, y): &(f64, f64)| Hazard {
        shape: Shape::Sphere { centre: Vec3::new(x, y, 0.0), radius_m: 2.0 },
        effect: Effect::Blocked,
    };
    scene.edit(Edit::Hazards(CORNERS[1..].iter().map(fallen).collect()));
    let fall = scene.take_changes();
    for (people, target_ms) in [(200, 100), (2_000, 1_000)] {
        let mut rerouted = 0;
        let run = |_| {
            let (mut planner, _) = evacuation(changes, scene.graph(), people, Mode::Shared);
            let started = Instant::now();
            planner.apply(&fall);
            let updates = planner.plan(10.0);
            let elapsed_ms = started.elapsed().as_secs_f64() * 1e3;
            rerouted = updates.iter().filter(|(_, update)| matches!(update, Update::Route(Ok(_)))).count();
            elapsed_ms
        };
        let elapsed_ms = median((0..REPEATS).map(run).collect());
        println!(
            "{people} responders after a collapse: {rerouted} new routes in {elapsed_ms:.0} ms (target: {target_ms} ms)"
        );
    }
}

/// Ours is the whole of planning one person afresh, with the fields already built.
fn one_search(graph: &Graph, changes: &[Change]) {
    let exits: Vec<_> = graph.exits().values().map(|exit| exit.node).collect();
    let millimetres = |metres: f64| (metres * 1e3) as u64;
    let (mut planner, starts) = evacuation(changes, graph, 200, Mode::Independent);
    let (mut ours_s, mut theirs_s, mut worst) = (Vec::new(), Vec::new(), 0.0_f64);
    for _ in 0..REPEATS {
        let started = Instant::now();
        let theirs: Vec<_> = starts
            .iter()
            .map(|start| {
                let successors = |&node: &u32| {
                    graph
                        .edges(node)
                        .iter()
                        .filter(|edge| edge.leads_out())
                        .map(|edge| (edge.to, millimetres(edge.length_m.into()) + 1))
                };
                let straight = |&node: &u32| {
                    exits
                        .iter()
                        .map(|&exit| millimetres(graph.position(node).distance(graph.position(exit))))
                        .min()
                        .unwrap_or(0)
                };
                black_box(pathfinding::directed::astar::astar(start, successors, straight, |node| exits.contains(node)))
                    .expect("the building is connected")
                    .0
            })
            .collect();
        theirs_s.push(started.elapsed().as_secs_f64());

        // Each person is unguided, and has just moved to another's starting place.
        let shift = ours_s.len() + 1;
        for who in 0..starts.len() {
            let start = starts[(who + shift) % starts.len()];
            planner.apply(&[Change::Anchor(ResponderId(who as u32), start)]);
            planner.situate(
                ResponderId(who as u32),
                Situation { guided_s: Some(shift as f64), ..Situation::at(graph.position(start)) },
            );
        }
        let started = Instant::now();
        let updates = planner.plan(10.0 + 0.01 * shift as f64);
        ours_s.push(started.elapsed().as_secs_f64());
        for (ResponderId(who), update) in updates {
            if let Update::Route(Ok(route)) = update {
                let nodes = &theirs[(who as usize + shift) % starts.len()];
                let their_m: f64 =
                    nodes.windows(2).map(|pair| graph.position(pair[0]).distance(graph.position(pair[1]))).sum();
                worst = worst.max(route.line.length_m() / their_m);
            }
        }
    }
    let [ours_us, theirs_us] = [ours_s, theirs_s].map(|seconds| median(seconds) * 1e6 / starts.len() as f64);
    println!(
        "One search: {ours_us:.0} µs against {theirs_us:.0} µs, {:.1} times as fast (target: 5)",
        theirs_us / ours_us
    );
    println!("The longest route against theirs: {worst:.3} (target: 1)");
}

fn main() {
    let mut scene = building();
    let changes = scene.take_changes();
    println!("{} nodes", scene.graph().nodes().count());
    one_search(scene.graph(), &changes);
    collapse(&mut scene, &changes);
}
