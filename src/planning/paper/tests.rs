use fastrand::Rng;

use super::*;
use crate::search::Failure;

fn level(places: &[(f64, f64)]) -> Vec<Vec3> {
    places.iter().map(|&(x, y)| Vec3::new(x, y, 0.0)).collect()
}

#[test]
fn both_builders_make_the_same_graph() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        // Steps of half a metre put many points on the octree's boundaries, and many pairs exactly a radius apart.
        let mut step = || if seed % 2 == 0 { f64::from(rng.i8(-2..=2)) / 2.0 } else { 2.0 * rng.f64() - 1.0 };
        let mut wander = |count: usize| {
            let next = |&at: &Vec3| Some(at + Vec3::new(step(), step(), step()));
            std::iter::successors(Some(Vec3::new(0.0, 0.0, 0.0)), next).take(count).collect::<Vec<_>>()
        };
        let tracks = [wander(300), wander(0), wander(200), wander(1)];
        for radius_m in [0.0, 0.5, 2.0, 20.0] {
            let (naive, octree) = (PaperGraph::naively(&tracks, radius_m), PaperGraph::with_octree(&tracks, radius_m));
            let (naive, octree) = (naive.unwrap(), octree.unwrap());
            assert!(naive.links == octree.links && naive.goals == octree.goals, "seed {seed}, radius {radius_m}");
            assert!(naive.link_count() > 498 && naive.bytes() < octree.bytes());
        }
    }
}

#[test]
fn jumping_back_skips_a_loop() {
    let track = level(&[(0.0, 0.0), (5.0, 0.0), (5.0, 5.0), (9.0, 5.0), (6.0, 0.0), (11.0, 0.0)]);
    let graph = PaperGraph::with_octree(&[track], 2.0).unwrap();
    let path = graph.jump_back(0, 3).path.unwrap();
    assert_eq!((path.nodes, path.cost), (vec![5, 4, 1, 0], 11.0));
    assert_eq!(graph.jump_back(0, 2).path, Err(Failure::OverBudget));
}

#[test]
fn jumping_back_can_take_the_long_way_round() {
    // The latest neighbour of the second point starts a long detour to a place beside the third.
    let track = level(&[(0.0, 0.0), (5.0, 0.0), (10.0, 0.0), (5.0, 1.0), (5.0, 30.0), (10.0, 1.0)]);
    let graph = PaperGraph::with_octree(&[track], 2.0).unwrap();
    assert_eq!(graph.jump_back(0, 10).path.unwrap().nodes, [5, 4, 3, 1, 0]);
    assert_eq!(graph.route(0).unwrap(), graph.points_of(&[5, 2, 1, 0]));
}

#[test]
fn jumping_back_keeps_to_the_persons_own_trail() {
    let tracks = [level(&[(0.0, 0.0), (5.0, 0.0)]), Vec::new(), level(&[(0.0, 1.0), (0.0, 9.0)])];
    let graph = PaperGraph::with_octree(&tracks, 2.0).unwrap();
    let nodes = |track| graph.jump_back(track, 10).path.map(|path| path.nodes);
    assert_eq!([0, 1, 2].map(nodes), [Ok(vec![1, 0]), Err(Failure::Unreachable), Ok(vec![3, 2])]);
}
