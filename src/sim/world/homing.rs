//! Making for an exit from door to door, with no help from the suit.

use super::body::Body;
use super::building::Building;
use super::cell::Passage;
use super::ways::Mouth;
use crate::geometry::Vec3;

/// How far past an opening the walker aims, so as to be clear of it.
const BEYOND_M: f64 = 0.2;
/// The share of an opening's leeway that is aimed for, which keeps the shoulders off its frame.
const AIM_SHARE: f64 = 0.7;
/// A shoulder that meets the frame by no more than this slides round it.
const GLANCING_M: f64 = 0.15;
const TURN_DEG_PER_S: f64 = 240.0;

/// One step by the shortest way to `exit`, or to the nearest if that is cut off, and then on to its muster point.
pub(super) fn step(body: &mut Body, exit: usize, pace_mps: f64, building: &Building, dt_s: f64) {
    let Some(way) = way_on(body.position, exit, building).filter(|way| way.length() > 1e-6) else { return };
    let stride_m = (pace_mps * dt_s).min(way.length() + BEYOND_M * f64::from(!building.is_outside(body.position)));
    body.position = building.slide(body.position, way.unit() * stride_m);
    body.turn(way.heading_deg(), TURN_DEG_PER_S * dt_s);
}

fn way_on(at: Vec3, exit: usize, building: &Building) -> Option<Vec3> {
    let Some(cell) = building.cell_at(at) else {
        return Some((building.exits()[building.exit_beside(at)].muster - at).level());
    };
    let ways = &building.ways;
    let next = ways.next_mouth(at, cell, exit).or_else(|| ways.next_mouth(at, cell, building.nearest_exit(at)))?;
    // Turning while still between the jambs of the last door would only press on them.
    let is_in = |passage: &Passage| passage.depth_m > 0.0 && passage.rect(passage.depth_m - 0.1).nearest(at) == at;
    let leaving = |mouth: Mouth| ways.passage(mouth).ahead * [1.0, -1.0][mouth.side()];
    if let Some(&behind) = ways.mouths(cell).iter().find(|&&mouth| mouth != next && is_in(ways.passage(mouth))) {
        return Some(leaving(behind) * -1.0);
    }
    let (passage, through) = (ways.passage(next), leaving(next));
    let (aside_m, leeway_m) = ((at - passage.centre).dot(through.to_the_right()), passage.leeway_m());
    let along_m = if aside_m.abs() <= leeway_m + GLANCING_M { passage.depth_m + BEYOND_M } else { -passage.depth_m };
    let aim_m = aside_m.clamp(-AIM_SHARE * leeway_m, AIM_SHARE * leeway_m);
    Some((passage.centre + through * along_m + through.to_the_right() * aim_m - at).level())
}
