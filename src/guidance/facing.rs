//! Which way someone faces when their tracker does not say: they turn as the cues tell them, and walk where they face.
//!
//! Travel alone lags seconds behind a turn, and the cues would spin them past it.

use std::collections::VecDeque;

use super::Cue;
use crate::geometry::Vec3;
use crate::tracking::{Heading, HeadingOf, Pose};

/// A person answers a cue after this long, and turns this fast in the dark.
const REACTION_S: f64 = 0.4;
const TURNING_DEG_PER_S: f64 = 70.0;
/// Travel is forgotten in this long, and by this much of a turn, since no turn is quite as it was cued.
const MEMORY_S: f64 = 3.0;
const MEMORY_DEG: f64 = 180.0;
/// It is not forgotten below this much, or a still sensor's wander would soon outweigh it.
const LEAST_M: f64 = 0.3;

#[derive(Clone, Debug, Default)]
pub struct Facing {
    /// Each change of cue that they may yet be answering: when, and the way that it turns them.
    cued: VecDeque<(f64, f64)>,
    /// Their recent travel, turned as they have turned since, and their last pose.
    known: Option<(Vec3, Pose)>,
}

impl Facing {
    pub fn cue(&mut self, cue: Cue, now_s: f64) {
        let side = cue.sector_deg().filter(|&deg| deg != 0.0).map_or(0.0, f64::signum);
        if self.cued.back().is_none_or(|&(_, last)| last != side) {
            self.cued.push_back((now_s + REACTION_S, side));
        }
        while self.cued.get(1).is_some_and(|&(from_s, _)| from_s < now_s - MEMORY_S) {
            self.cued.pop_front();
        }
    }

    fn turned_deg(&self, from_s: f64, to_s: f64) -> f64 {
        let ends = self.cued.iter().skip(1).map(|&(at_s, _)| at_s).chain([to_s]);
        let turn =
            |(&(start_s, side), end_s): (&(f64, f64), f64)| side * (end_s.min(to_s) - start_s.max(from_s)).max(0.0);
        TURNING_DEG_PER_S * self.cued.iter().zip(ends).map(turn).sum::<f64>()
    }

    /// The heading to steer by. `is_led` is false while they may turn for reasons of their own.
    pub fn follow(&mut self, pose: &Pose, is_led: bool) -> Option<Heading> {
        let known = self.known.take().filter(|(_, last)| last.stretch == pose.stretch && last.is_fresh(pose.at_s));
        if !is_led || pose.heading.is_some_and(|heading| heading.of != HeadingOf::Travel) {
            return pose.heading;
        }
        let travel = match known {
            None => Vec3::along(pose.heading?.deg),
            Some((travel, last)) => {
                let turned_deg = self.turned_deg(last.at_s, pose.at_s);
                let kept = (-(pose.at_s - last.at_s) / MEMORY_S - turned_deg.abs() / MEMORY_DEG).exp();
                travel.turned(turned_deg) * kept.max(LEAST_M / travel.length()).min(1.0)
                    + (pose.position - last.position).level()
            }
        };
        self.known = Some((travel, *pose));
        Some(Heading { deg: travel.heading_deg(), of: HeadingOf::Travel })
    }
}
