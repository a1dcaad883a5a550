//! Puts what was measured earlier through the engine: from the record, or from a file of walks.

use super::local::Engine;
use super::messages::{Answer, Call, Effect, Entry, Estimates, Measurement, Setup};
use crate::geometry::Vec3;
use crate::incident::{Fact, Incident, Refusal};
use crate::planning::NoRoute;
use crate::scene::ResponderId;
use crate::tracking::{Counts, Fix};

/// Longer than a tracker waits before it settles the end of a trail, and shorter than a gap that is noticed.
const SETTLED_S: f64 = 4.0;

/// The incident that some facts make.
pub fn recall<'a>(facts: impl IntoIterator<Item = &'a (f64, Fact)>) -> Incident {
    let mut incident = Incident::default();
    for (at_s, fact) in facts {
        incident.apply(fact, *at_s);
        incident.take_news();
    }
    incident
}

/// Brings estimates up to date with the entries that follow them in the record.
pub struct Rebuild {
    engine: Engine,
}

impl Rebuild {
    /// `incident` is as it stood at the estimates' place in the record.
    pub fn from(estimates: Estimates, incident: Incident) -> Self {
        let mut engine = Engine::without_estimates(Setup::default(), incident);
        engine.is_catching_up = true;
        engine.install(estimates);
        engine.run(0.0);
        Self { engine }
    }

    pub fn take(&mut self, at_s: f64, entry: Entry) {
        self.engine.run(at_s);
        self.engine.put(Effect::Recalled(entry));
        self.engine.run(at_s);
    }

    /// The record ends at `end_s`.
    pub fn finish(mut self, end_s: f64) -> Estimates {
        self.engine.run(end_s);
        self.engine.into_estimates()
    }
}

/// An exit's name, the waypoints to it, and whether the walker's sensor is good enough for those to be relied on.
pub type WayOut = Result<(String, Vec<Vec3>, bool), NoRoute>;

/// Each person's way out from their last position. Their fixes, in the order that they happened, are given with their
/// number, and the engine takes them as one backlog.
pub fn ways_out(
    people: usize,
    exits: &[(String, Vec3)],
    fixes: impl IntoIterator<Item = (usize, Fix)>,
) -> Result<Vec<(WayOut, Counts)>, Refusal> {
    let setup = Setup { exits: exits.to_vec(), ..Setup::default() };
    setup.check()?;
    let mut engine = Engine::new(setup);
    engine.is_catching_up = true;
    for who in 0..people {
        assert!(matches!(engine.call(Call::Admit(who.to_string()), 0.0)?, Answer::Admitted(_)));
    }
    for (who, fix) in fixes {
        engine.put(Effect::Recalled(Entry::Measurement(ResponderId(who as u32), Measurement::Fix { fix, boot: None })));
        engine.run(0.0);
    }
    engine.run(SETTLED_S);
    engine.is_catching_up = false;
    engine.put(Effect::Rebuilt);
    // The suits report, the planner answers, and they report again.
    for second in 0..3 {
        engine.run(SETTLED_S + f64::from(second));
    }
    Ok((0..people as u32).map(|who| way_out(engine.incident(), ResponderId(who))).collect())
}

fn way_out(incident: &Incident, who: ResponderId) -> (WayOut, Counts) {
    let Some(sighting) = incident.sighting(who) else { return (Err(NoRoute::NoPosition), Counts::default()) };
    let way = sighting.report.routing.map(|route| {
        // A route starts at the last node, and the person may be a little way past it.
        let points = route.line.points();
        let pose =
            sighting.report.pose.filter(|pose| pose.position.distance(points[0]) > 0.01 + 2.0 * pose.error.fast_m);
        (
            route.to.clone(),
            pose.map(|pose| pose.position).into_iter().chain(points.iter().copied()).collect(),
            sighting.report.pose.is_some_and(|pose| pose.is_reliable()),
        )
    });
    (way, sighting.counts)
}
