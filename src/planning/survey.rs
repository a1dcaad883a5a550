//! The server's tracking, scene and planner, run over fixes that were recorded earlier.

use super::{NoRoute, Planner, Route, Situation, Update};
use crate::geometry::Vec3;
use crate::scene::{ResponderId, Scene};
use crate::tracking::{Counts, Fix, Tracker};

/// An exit's name and the waypoints to it.
pub type WayOut = Result<(String, Vec<Vec3>), NoRoute>;

#[derive(Debug, Default)]
pub struct Survey {
    scene: Scene,
    trackers: Vec<Tracker>,
    planner: Planner,
}

impl Survey {
    pub fn new(people: usize, exits: &[(String, Vec3)]) -> Self {
        let mut survey = Self::default();
        survey.trackers.resize_with(people, Tracker::default);
        for (name, position) in exits {
            survey.scene.declare_exit(name, *position);
        }
        survey
    }

    /// Takes the next fix of the person numbered `who`. Give everyone's fixes in the order they happened.
    pub fn feed(&mut self, who: usize, fix: Fix) {
        self.trackers[who].accept(fix, fix.t_s);
        self.record(who);
    }

    fn record(&mut self, who: usize) {
        for event in self.trackers[who].take_events() {
            self.scene.record(ResponderId(who as u32), event);
        }
        self.planner.apply(&self.scene.take_changes());
    }

    /// Settles every trail, and gives each person's way out from their last position.
    pub fn finish(&mut self) -> Vec<(WayOut, Counts)> {
        for who in 0..self.trackers.len() {
            self.trackers[who].flush();
            self.record(who);
            if let Some(pose) = self.trackers[who].pose() {
                self.planner.situate(ResponderId(who as u32), Situation::at(pose.position));
            }
        }
        let mut answers: Vec<_> =
            self.trackers.iter().map(|tracker| (Err(NoRoute::NoPosition), tracker.counts())).collect();
        for (ResponderId(who), update) in self.planner.plan(0.0) {
            let Update::Route(plan) = update else { continue };
            answers[who as usize].0 = plan.map(|route| (route.to.clone(), self.waypoints(who as usize, &route)));
        }
        answers
    }

    /// A route starts at the last node, and the person may be a little way past it.
    fn waypoints(&self, who: usize, route: &Route) -> Vec<Vec3> {
        let (pose, points) = (self.trackers[who].pose(), route.line.points());
        let beyond = pose.filter(|pose| pose.position.distance(points[0]) > 0.01 + 2.0 * pose.error.fast_m);
        beyond.map(|pose| pose.position).into_iter().chain(points.iter().copied()).collect()
    }
}
