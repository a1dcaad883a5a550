//! The server's decision modules, wired as the actors wire them, but called directly on a virtual clock.

use crate::floorplan::Walls;
use crate::geometry::Vec3;
use crate::guidance::Guide;
use crate::incident::{Incident, Links, Refusal, Stage};
use crate::journal::Entry;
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
    /// Only a station that will be restarted keeps one.
    record: Option<Vec<(f64, Entry)>>,
}

impl Station {
    pub fn new(exits: &[(String, Vec3)], mode: Mode) -> Result<Self, Refusal> {
        let mut station = Self { planner: Planner::new(mode), ..Self::default() };
        exits.iter().try_for_each(|(name, position)| station.incident.start_with_exit(name, *position, 0.0))?;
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
        let entries =
            fixes.iter().map(|&fix| (now_s, Entry::Fix { who: ResponderId(who as u32), fix: fix.into(), boot: None }));
        self.record.iter_mut().for_each(|record| record.extend(entries.clone()));
        let (tracker, guide) = &mut self.members[who];
        fixes.iter().filter_map(|&fix| tracker.accept(fix.into(), now_s)).for_each(|pose| guide.set_pose(pose));
    }

    /// Does everything that is due, and returns what is to be sent to whom.
    pub fn step(&mut self, now_s: f64) -> Vec<(usize, Downlink)> {
        self.incident.tick(now_s);
        self.scene.set_time(now_s);
        let news = self.incident.take_news();
        if let Some(record) = &mut self.record {
            record.extend(news.events.into_iter().map(|(at_s, event)| (at_s, Entry::Event(Box::new(event)))));
        }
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
            if let Some(setback) = guide.take_setback() {
                self.scene.set_back(id, &setback);
                self.record.iter_mut().for_each(|record| record.push((now_s, Entry::Setback(id, setback.clone()))));
            }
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

/// What only the fault simulation does to it.
#[cfg(test)]
impl Station {
    pub fn keep_record(&mut self) {
        self.record = Some(Vec::new());
    }

    pub fn connect(&mut self, who: usize, now_s: f64) {
        let (tracker, guide) = &mut self.members[who];
        tracker.reconnect(false);
        guide.greet(guide.profile);
        self.outbox
            .extend([Downlink::welcome("", now_s), Downlink::order(guide.directive())].map(|message| (who, message)));
        self.incident.link(ResponderId(who as u32), Links { tracker: true, suit: true }, now_s);
    }

    /// Comes back from a crash at `crashed_s`, without the fixes that had yet to be written.
    pub fn restart(&mut self, crashed_s: f64, now_s: f64) -> anyhow::Result<()> {
        let mut record = self.record.take().unwrap_or_default();
        record.retain(|(at_s, entry)| *at_s < crashed_s - 0.25 || matches!(entry, Entry::Event(_)));
        let restored = crate::journal::Restored::of(crashed_s, |take| {
            record.iter().try_for_each(|(at_s, entry)| take(*at_s, entry))
        })?;
        *self = Self { incident: restored.incident, scene: restored.scene, record: Some(record), ..Self::default() };
        self.incident.resume(now_s);
        for (who, track) in (0..).zip(restored.tracks) {
            let mut guide = Guide::default();
            guide.set_hazards(self.incident.hazards());
            guide.direct(self.incident.directive(ResponderId(who)), now_s);
            track.tracker.pose().into_iter().for_each(|pose| guide.set_pose(pose));
            self.incident.report(ResponderId(who), guide.report(), track.tracker.counts(), now_s);
            self.members.push((track.tracker, guide));
        }
        Ok(())
    }
}
