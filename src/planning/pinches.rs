//! Finds doors, stairs and ladders from the shape of the trails round a route.

use crate::geometry::Vec3;
use crate::scene::{Graph, NodeId};

/// How far round a place the trails are looked at.
const VIEW_M: f64 = 2.6;
const MOST_IN_VIEW: usize = 150;
/// Trails through one door are closer together than its width by this much, but for what their error explains.
const JAMBS_M: f64 = 0.2;
/// Beyond a door, they fan out at least this wide.
const FAN_M: f64 = 2.2;
/// Trails wider apart than this are on a stair with room for two abreast.
const LANE_M: f64 = 1.0;

/// The nodes that connect to `start` without leaving a radius round it.
pub fn around(graph: &Graph, start: NodeId, radius_m: f64) -> Vec<NodeId> {
    let (centre, mut seen, mut index) = (graph.position(start), vec![start], 0);
    while let Some(&node) = seen.get(index).filter(|_| seen.len() < MOST_IN_VIEW) {
        for edge in graph.edges(node).iter().filter(|edge| graph.position(edge.to).distance(centre) <= radius_m) {
            seen.extend(Some(edge.to).filter(|next| !seen.contains(next)));
        }
        index += 1;
    }
    seen
}

/// If people must queue to pass this node, how many can go abreast. `through` is the route's step across it,
/// from a metre or so before to as far after.
pub fn lanes(graph: &Graph, node: NodeId, through: Vec3, door_m: f64) -> Option<f64> {
    let (centre, ahead) = (graph.position(node), through.level().unit());
    let offsets: Vec<Vec3> =
        around(graph, node, VIEW_M).into_iter().map(|other| graph.position(other) - centre).collect();
    let width_m = |from_m: f64, to_m: f64| {
        let slice = offsets.iter().filter(|offset| (from_m..=to_m).contains(&offset.dot(ahead)));
        let (left, right) =
            slice.map(|offset| offset.dot(ahead.to_the_right())).fold((0.0, 0.0), |(l, r), m| (m.min(l), m.max(r)));
        right - left
    };
    let here_m = (width_m(-0.3, 0.3) - 2.0 * graph.error_m(node)).max(0.0);
    if through.z.abs() > 2.0 * through.level().length() {
        Some(1.0)
    } else if through.z.abs() > 0.45 * through.level().length() {
        // The other flight of a switchback is in view too, but at another height.
        let level = offsets.iter().filter(|offset| offset.z.abs() < 0.3 && offset.dot(ahead).abs() < 0.4);
        let spread_m = level.map(|offset| offset.dot(ahead.to_the_right()).abs()).fold(0.0, f64::max);
        Some(1.0 + ((spread_m - 2.0 * graph.error_m(node)) / LANE_M).max(0.0).floor())
    } else {
        let fans_out = width_m(0.4, VIEW_M).max(width_m(-VIEW_M, -0.4)) >= FAN_M;
        (here_m <= door_m - JAMBS_M && fans_out).then_some(1.0)
    }
}
