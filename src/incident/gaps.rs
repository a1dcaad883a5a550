//! Time that nobody watched, while the server was down or asleep. The calendar may be wrong about how long that was,
//! so it counts against air and never towards lifting a hazard.

use super::facts::Boots;
use super::values::Standing;
use super::{Change, Event, Incident, Links, Personal};
use crate::geometry::Vec3;
use crate::scene::ResponderId;

/// A shorter gap is a quick restart, and not worth the commander's attention.
pub const NOTICED_S: f64 = 5.0;
/// No cylinder lasts through a longer gap, so what comes after it may be another incident.
const QUESTIONED_S: f64 = 1_800.0;
/// How long the commander is told of a gap, or of a fault that has been recovered from.
const TOLD_S: f64 = 300.0;

fn spoken(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.0} s"),
        ..7_200.0 => format!("{:.0} minutes", seconds / 60.0),
        ..172_800.0 => format!("{:.0} hours", seconds / 3_600.0),
        _ => format!("{:.0} days", seconds / 86_400.0),
    }
}

impl Incident {
    /// The server has restarted, so nobody is connected. Its record ends at `from_s`.
    pub fn resume(&mut self, from_s: f64, now_s: f64) {
        self.bridge_gap(from_s, now_s);
        for id in self.ids() {
            self.link(id, Links::default(), now_s);
        }
    }

    pub fn bridge_gap(&mut self, from_s: f64, now_s: f64) {
        let mut changes = Vec::new();
        for standing in self.hazards.values() {
            if let Some(until_s) = standing.until_s {
                changes.push(Change::Hazard(Standing { until_s: Some(until_s + now_s - from_s), ..standing.clone() }));
            }
        }
        if now_s - from_s > QUESTIONED_S && !(self.people.is_empty() && self.orders.is_empty()) {
            changes.push(Change::Question(Some(now_s)));
        }
        self.happen(Event::Gap { from_s }, changes, now_s);
        self.alarms.await_devices(now_s);
    }

    /// Takes in the boots of someone's devices. One that was switched on during a gap that is in question may be worn
    /// by anybody, anywhere, so its wearer is a newcomer.
    pub fn boot(&mut self, who: ResponderId, Boots { tracker, suit }: Boots, now_s: f64) {
        let person = self.person(who);
        let boots = Boots { tracker: tracker.or(person.boots.tracker), suit: suit.or(person.boots.suit) };
        if boots == person.boots {
            return;
        }
        let mut changes = vec![Change::Boots(who, boots)];
        if let Some(since_s) = self.question_s.filter(|&since_s| person.directive.ground_from_s < since_s) {
            let is_old = |order: u64| self.given(order).is_none_or(|order| order.at_s < since_s);
            changes.extend([Change::GroundFrom(who, since_s), Change::Asked(who, false)]);
            if person.directive.evacuation.is_some_and(is_old) {
                changes.push(Change::Evacuation(who, None));
            }
            if person.directive.rescue.is_some_and(|(order, _)| is_old(order)) {
                changes.push(Change::Rescue(who, None));
            }
        }
        self.note(who, Personal::Booted, changes, now_s);
        self.carry_over(who, now_s);
    }

    /// What it changes for newcomers that this is the same incident after all.
    pub(super) fn confirming(&self) -> Vec<Change> {
        let mut changes = vec![Change::Question(None)];
        for who in self.ids().filter(|&who| self.person(who).directive.ground_from_s > 0.0) {
            let from_s = self.earliest_for(self.is_simulated(who));
            changes.push(Change::GroundFrom(who, from_s));
            changes.extend(self.resuming_evacuation(who, from_s));
        }
        changes
    }

    pub fn warn(&mut self, text: String, now_s: f64) {
        if !self.warnings.contains(&text) {
            self.happen(Event::Warned { text }, Vec::new(), now_s);
        }
    }

    pub fn note_failure(&mut self, part: &str, now_s: f64) {
        self.happen(Event::Failed { part: part.to_owned() }, Vec::new(), now_s);
    }

    /// What the commander must be told of gaps and faults.
    pub(super) fn troubles(&self, now_s: f64) -> Vec<String> {
        let mut troubles = Vec::new();
        for &[from_s, until_s] in &self.gaps {
            let gap = format!("The server was down or asleep for {}", spoken(until_s - from_s));
            if self.question_s == Some(until_s) {
                troubles.push(format!(
                    "{gap}. Is this the same incident? Until you confirm it or close it, newcomers get none of its \
                     orders or trails."
                ));
            } else if until_s - from_s >= NOTICED_S && now_s - until_s < TOLD_S {
                troubles.push(format!("{gap}. The air clocks have counted that time."));
            }
        }
        if let Some((part, _)) = self.failure.as_ref().filter(|(_, at_s)| now_s - at_s < TOLD_S) {
            troubles.push(format!("The server's {part} failed and was rebuilt. Routes may have changed."));
        }
        if let Some(Vec3 { x, y, z }) = self.drawing.contradicted_at() {
            troubles.push(format!(
                "The floor plan guides nobody: it does not fit the trails or the exit at {x:.0},{y:.0},{z:.0}. Line it up, or confirm it."
            ));
        }
        troubles.extend(self.warnings.iter().cloned());
        troubles
    }
}
