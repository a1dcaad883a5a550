//! Works out from the walls that someone meets how far their sensor has drifted from the route.
//!
//! A route was walked, so no wall stands on it. Each time the wearer faces one way and does not move that way, they
//! are touching a wall, and every drift that would put that wall on the route becomes less likely. They are steered
//! by the likeliest drift that is left.

use std::collections::VecDeque;

use crate::geometry::{Vec3, signed_deg};
use crate::scene::tune;
use crate::tracking::{HeadingOf, Pose};

/// Candidates on each axis, either side of no drift at all.
const HALF: i32 = 7;
const SIDE: usize = 2 * HALF as usize + 1;
/// Candidates are this many standard deviations apart.
const SPACING: f64 = 0.38;

#[derive(Clone, Copy, Debug)]
struct Stride {
    at_s: f64,
    position: Vec3,
    heading_deg: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Alignment {
    /// For each candidate drift, the log-odds against it. Empty until a wall is met.
    against: Vec<f32>,
    strides: VecDeque<Stride>,
    weighed_s: f64,
    pace_mps: Option<f64>,
    pub shift: Vec3,
}

impl Alignment {
    /// Only slow error can be learned, and scatter would hide the touch of a wall.
    pub fn suits(pose: &Pose, error_m: f64) -> bool {
        error_m > tune("SUIT", 0.3) && pose.error.fast_m < 0.15
    }

    /// `towards` is where they are being sent, and `route` gives the points of the route near them.
    pub fn update(&mut self, pose: &Pose, towards: Vec3, error_m: f64, route: impl FnOnce() -> Vec<Vec3>) {
        let heading = pose.heading.filter(|heading| heading.of != HeadingOf::Travel);
        match heading.filter(|heading| signed_deg(heading.deg - towards.heading_deg()).abs() < tune("FACE", 45.0)) {
            Some(heading) => {
                self.strides.push_back(Stride { at_s: pose.at_s, position: pose.position, heading_deg: heading.deg })
            }
            None => self.strides.clear(),
        }
        let elapsed_s = pose.at_s - self.weighed_s;
        if elapsed_s < 0.35 {
            return;
        }
        self.weighed_s = pose.at_s;
        let kept = (-elapsed_s / tune("FORGET", 25.0)).exp() as f32;
        self.against.iter_mut().for_each(|against| *against *= kept);
        let candidate = |index: usize| {
            let [x, y] = [index % SIDE, index / SIDE].map(|cell| f64::from(cell as i32 - HALF) * SPACING * error_m);
            Vec3::new(x, y, 0.0)
        };
        if let Some((into_wall, sureness)) = self.touch() {
            let route: Vec<_> =
                route().into_iter().filter(|point| (point.z - pose.position.z).abs() < tune("AZ", 1.2)).collect();
            self.against.resize(SIDE * SIDE, 0.0);
            for (index, against) in self.against.iter_mut().enumerate() {
                let body = pose.position - candidate(index);
                let clash = route.iter().map(|&point| clash(point - body, into_wall)).fold(0.0, f64::max);
                *against += (tune("GAIN", 3.0) * elapsed_s.min(1.0) * sureness * clash) as f32;
            }
        }
        // A change of mind costs the time to walk across, so it needs a clear gain.
        let cost = |(index, against): (usize, &f32)| {
            let drift = candidate(index);
            (
                drift,
                f64::from(*against)
                    + 0.5 * drift.dot(drift) / error_m.powi(2)
                    + tune("MOVE", 0.6) * drift.distance(self.shift),
            )
        };
        if let Some((drift, _)) = self.against.iter().enumerate().map(cost).min_by(|a, b| a.1.total_cmp(&b.1)) {
            self.shift = drift;
        }
    }

    /// The direction of a wall that has been holding them back, and how sure that is.
    fn touch(&mut self) -> Option<(Vec3, f64)> {
        let (last, span_s) = (*self.strides.back()?, tune("SPAN", 1.0));
        while self.strides.get(1).is_some_and(|second| last.at_s - second.at_s >= span_s) {
            self.strides.pop_front();
        }
        let first = self.strides[0];
        let elapsed_s = Some(last.at_s - first.at_s).filter(|&elapsed_s| elapsed_s >= span_s)?;
        let facing = self.strides.iter().fold(Vec3::ZERO, |sum, stride| sum + Vec3::along(stride.heading_deg)).unit();
        let moved = last.position - first.position;
        // On stairs a stride covers less of the map.
        let velocity =
            moved.level().unit() * (moved.level().length().hypot((moved.z.abs() - 0.1).max(0.0)) / elapsed_s);
        let pace_mps = self.pace_mps.get_or_insert(0.4);
        if velocity.dot(facing) > 0.6 * *pace_mps {
            *pace_mps += 0.03 * (velocity.dot(facing) - *pace_mps);
        }
        let missed = facing - velocity * (1.0 / *pace_mps);
        let sureness = ((missed.length() - tune("MISS", 0.5)) / 0.35).min(1.0);
        (sureness > 0.0 && missed.unit().dot(facing) > 0.0).then_some((missed.unit(), sureness))
    }
}

/// How badly a point of the route, at `offset` from a body, sits with the body touching a wall.
fn clash(offset: Vec3, into_wall: Vec3) -> f64 {
    let (depth_m, aside_m) = (offset.dot(into_wall), offset.dot(into_wall.to_the_right()).abs());
    let ramp = |value: f64| value.clamp(0.0, 1.0);
    // The route may lie beyond the wall, but it is likelier that they have kept to its side.
    let deep = ramp((depth_m + tune("D0", 0.2)) / 0.4)
        - tune("BEYOND", 0.5) * ramp((depth_m - 0.6) / 0.4)
        - ramp(depth_m - 1.5);
    deep * ramp((tune("WIDE", 0.9) - aside_m) / 0.5)
}
