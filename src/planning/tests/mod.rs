//! From fixes to ways out.

mod exits;
mod garbage;
mod hazards;
mod others;
mod site;
mod trails;

use super::{NoRoute, Planner, Routing, Situation, Survey, Update};
use crate::geometry::{Vec3, length_m};
use crate::scene::{ResponderId, Scene};
use crate::tracking::tests::walk::{Walk, at};
use crate::tracking::{Fix, Tracker};

/// Each person's waypoints, after walking one after another.
fn ways_out<const N: usize>(walks: [&Walk; N], exits: &[Vec3]) -> [Result<Vec<Vec3>, NoRoute>; N] {
    let mut survey = Survey::new(N, &exits.iter().map(|&exit| (format!("{exit:?}"), exit)).collect::<Vec<_>>());
    for (who, walk) in walks.iter().enumerate() {
        walk.fixes.iter().for_each(|&fix| survey.feed(who, fix));
    }
    let answers = survey.finish();
    std::array::from_fn(|who| answers[who].0.clone().map(|(_, waypoints)| waypoints))
}

#[track_caller]
fn assert_leads_to(way: &Result<Vec<Vec3>, NoRoute>, exit: Vec3, expected_m: f64) {
    let waypoints = way.as_ref().unwrap();
    assert!(waypoints[waypoints.len() - 1].distance(exit) < 0.01, "{waypoints:?}");
    assert!((length_m(waypoints) - expected_m).abs() < 1.0, "{} m: {waypoints:?}", length_m(waypoints));
}

/// The chain as a server runs it, planning after every fix.
#[derive(Default)]
struct Live {
    trackers: [Tracker; 3],
    scene: Scene,
    planner: Planner,
}

impl Live {
    fn feed(&mut self, who: usize, fix: Fix, now_s: f64) -> Vec<(ResponderId, Routing)> {
        let id = ResponderId(who as u32);
        if let Some(pose) = self.trackers[who].accept(fix, now_s) {
            self.planner.situate(id, Situation::at(pose.position));
        }
        self.trackers[who].take_events().into_iter().for_each(|event| self.scene.record(id, event));
        self.planner.apply(&self.scene.take_changes());
        let plans = self.planner.plan(now_s).into_iter();
        plans
            .filter_map(|(who, update)| if let Update::Route(plan) = update { Some((who, plan)) } else { None })
            .collect()
    }
}
