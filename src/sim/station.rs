//! The server's decision modules, wired as the actors wire them, but called directly on a virtual clock.

use crate::floorplan::Walls;
use crate::geometry::Vec3;
use crate::guidance::Guide;
use crate::incident::{Incident, Links, Refusal, Stage};
use crate::planning::{Mode, Planner};
use crate::scene::{Chart, Edit, ResponderId, Scene};
use crate::tracking::Tracker;
use crate::wire::{Downlink, FixMessage, Uplink};

/// How often suits report, and the planner is given a batch.
const REPORT_S: f64 = 0.5;

#[derive(Default)]
pub struct Station {
    pub incident: Incident,
    scene: Scene,
    planner: Planner,
    members: Vec<(Tracker, Guide)>,
    reported_s: f64,
    outbox: Vec<(usize, Downlink)>,
}

impl Station {
    pub fn new(exits: &[(String, Vec3)], mode: Mode) -> Result<Self, Refusal> {
        let mut station = Self { planner: Planner::new(mode), ..Self::default() };
        exits.iter().try_for_each(|(name, position)| station.incident.declare_exit(name, *position))?;
        Ok(station)
    }

    pub fn admit(&mut self, name: &str, now_s: f64) {
        let id @ ResponderId(who) = self.incident.admit(name, now_s);
        self.incident.link(id, Links { tracker: true, suit: true }, now_s);
        self.members.push(Default::default());
        self.outbox.push((who as usize, Downlink::welcome(name, now_s)));
    }

    pub fn receive(&mut self, who: usize, message: Uplink, now_s: f64) {
        let id = ResponderId(who as u32);
        match message {
            Uplink::Fix(fix) => self.track(who, &[fix], now_s),
            Uplink::Trail { id, fixes } => {
                self.track(who, &fixes, now_s);
                self.outbox.push((who, Downlink::Ack { id }));
            }
            Uplink::Request { id: request, what } => {
                self.outbox.push((who, Downlink::answer(request, self.incident.request(id, what, now_s))));
            }
            Uplink::Receipt { order, acknowledged } => {
                self.incident.advance(id, order, Stage::of_receipt(acknowledged), now_s)
            }
            Uplink::Air { litres } => self.incident.gauge(id, litres, now_s),
            Uplink::Hello(_) | Uplink::Vest { .. } | Uplink::Unknown => {}
        }
    }

    fn track(&mut self, who: usize, fixes: &[FixMessage], now_s: f64) {
        let (tracker, guide) = &mut self.members[who];
        fixes.iter().filter_map(|&fix| tracker.accept(fix.into(), now_s)).for_each(|pose| guide.set_pose(pose));
    }

    /// Does everything that is due, and returns what is to be sent to whom.
    pub fn step(&mut self, now_s: f64) -> Vec<(usize, Downlink)> {
        self.incident.tick(now_s);
        self.scene.set_time(now_s);
        let news = self.incident.take_news();
        news.edits.into_iter().for_each(|edit| self.scene.edit(edit));
        if news.is_redrawn {
            let plan = self.incident.plan_in_use();
            let walls = plan.as_deref().map(Walls::of).unwrap_or_default();
            self.members.iter_mut().for_each(|(tracker, _)| tracker.set_walls(walls.clone()));
            self.scene.edit(Edit::Chart(plan.map(|plan| Chart::of(plan, None).into())));
        }
        if let Some(hazards) = news.hazards {
            self.members.iter_mut().for_each(|(_, guide)| guide.set_hazards(hazards.clone()));
        }
        for (ResponderId(who), directive) in news.directives {
            self.members[who as usize].1.direct(directive, now_s);
            self.outbox.push((who as usize, Downlink::order(directive)));
        }
        let reports = now_s - self.reported_s >= REPORT_S - 1e-6;
        for (who, (tracker, guide)) in self.members.iter_mut().enumerate() {
            let id = ResponderId(who as u32);
            tracker.tick(now_s);
            tracker.take_events().into_iter().for_each(|event| self.scene.record(id, event));
            self.outbox.extend(tracker.take_wanted().into_iter().map(|hole| (who, Downlink::resend(hole))));
            guide.take_setback().into_iter().for_each(|setback| self.scene.set_back(id, &setback));
            self.outbox.extend(Downlink::due(guide, now_s).map(|message| (who, message)));
            if reports {
                self.scene.set_steered(id, guide.directive().is_guided());
                self.incident.report(id, guide.report(), tracker.counts(), now_s);
                guide.situation().into_iter().for_each(|situation| self.planner.situate(id, situation));
            }
        }
        if reports {
            self.reported_s = now_s;
            self.planner.apply(&self.scene.take_changes());
            for (ResponderId(who), update) in self.planner.plan(now_s) {
                self.members[who as usize].1.update(update);
            }
        }
        std::mem::take(&mut self.outbox)
    }
}
