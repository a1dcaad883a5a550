//! One wearer's guide. It needs only their pose and the route it was last given, never the planner.

use std::sync::Arc;

use super::breadcrumbs::Breadcrumbs;
use super::corridor::{Aim, Corridor};
use super::pilot::Pilot;
use super::{Cue, Profile, Signal, Vocabulary};
use crate::geometry::{Polyline, Vec3, bearing_deg};
use crate::planning::{BLIND_PACE_MPS, NoRoute, Plan, Progress, Route, Situation};
use crate::scene::Setback;
use crate::tracking::Pose;

/// The paper's refresh. An unchanged cue is repeated this often.
const REFRESH_S: f64 = 0.5;
/// A cue outlives one lost refresh but not two.
pub const CUE_TTL_S: f64 = 1.25;
/// Bearings are refined with each fix, but no oftener than this.
const REFINE_S: f64 = 0.04;
/// How long the evacuation signal plays before directions take over.
const ALERT_S: f64 = 1.0;
/// Someone this far from their route is given a new one. Any nearer, the way back is the safer choice.
const ASTRAY_M: f64 = 10.0;
/// A device's copy of the route is renewed this often while nobody follows it.
const ROUTE_COPY_S: f64 = 5.0;
/// Enough for some fifty metres of straying while the planner is silent.
const CRUMBS: usize = 100;

/// What a wearer should be doing, as the incident has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directive {
    /// They asked for the way out.
    pub asked: bool,
    /// The evacuation order that they are under.
    pub evacuation: Option<u64>,
}

impl Directive {
    pub fn is_guided(self) -> bool {
        self.asked || self.evacuation.is_some()
    }
}

/// How someone is getting on.
#[derive(Clone, Debug)]
pub struct Report {
    pub pose: Option<Pose>,
    pub signal: Signal,
    pub plan: Plan,
    /// Metres and seconds to the exit.
    pub left: Option<(f64, f64)>,
    pub setbacks: u32,
}

#[derive(Debug)]
pub struct Guide {
    pub profile: Profile,
    directive: Directive,
    alert_until_s: f64,
    pose: Option<Pose>,
    crumbs: Breadcrumbs,
    plan: Plan,
    corridor: Option<Corridor>,
    pilot: Pilot,
    signal: Signal,
    /// When the last cue went out, and whether the pose has moved on since.
    sent_s: f64,
    has_news: bool,
    /// The route that the device holds, and when it was sent.
    copied: (Option<u64>, f64),
}

impl Default for Guide {
    fn default() -> Self {
        Self::with_crumbs(CRUMBS)
    }
}

impl Guide {
    /// A guide that remembers this many of the wearer's steps.
    pub fn with_crumbs(crumbs: usize) -> Self {
        Self {
            profile: Profile::default(),
            directive: Directive::default(),
            alert_until_s: f64::NEG_INFINITY,
            pose: None,
            crumbs: Breadcrumbs::new(crumbs),
            plan: Err(NoRoute::NoPosition),
            corridor: None,
            pilot: Pilot::default(),
            signal: Cue::Quiet.into(),
            sent_s: f64::NEG_INFINITY,
            has_news: false,
            copied: (None, f64::NEG_INFINITY),
        }
    }

    pub fn directive(&self) -> Directive {
        self.directive
    }

    pub fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref()
    }

    pub fn direct(&mut self, directive: Directive, now_s: f64) {
        if directive.evacuation.is_some() && directive.evacuation != self.directive.evacuation {
            self.alert_until_s = now_s + ALERT_S;
        }
        if !directive.is_guided() {
            self.pilot = Pilot::default();
        }
        self.directive = directive;
    }

    /// A suit has just connected, and knows nothing.
    pub fn greet(&mut self, profile: Profile) {
        self.profile = profile;
        (self.sent_s, self.copied) = (f64::NEG_INFINITY, (None, f64::NEG_INFINITY));
    }

    pub fn set_pose(&mut self, pose: Pose) {
        self.crumbs.drop_at(&pose);
        (self.pose, self.has_news) = (Some(pose), true);
        let is_steered = self.directive.is_guided() && pose.at_s >= self.alert_until_s;
        let is_on_it = self.corridor.as_mut().is_some_and(|corridor| match is_steered {
            true => self.pilot.update(corridor, &pose, &self.crumbs),
            false => corridor.advance(&pose, Vec3::ZERO, &self.crumbs),
        });
        if !is_on_it {
            self.join();
        }
    }

    /// What the scene should learn from the wearer's failure to get through somewhere.
    pub fn take_setback(&mut self) -> Option<Setback> {
        self.pilot.take_setback()
    }

    pub fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
        self.join();
    }

    /// Takes the wearer's own trail as the route, if it is unbroken all the way back to where they started.
    pub fn retrace(&mut self) -> bool {
        let line = Polyline::new(self.crumbs.way_back().collect()).filter(|_| self.crumbs.is_whole());
        let Some((line, pose)) = line.zip(self.pose) else { return false };
        self.pilot = Pilot::default();
        self.set_plan(Ok(Arc::new(Route::bare(line, pose.error.total_m()))));
        true
    }

    fn join(&mut self) {
        self.pilot.reroute();
        let both = self.plan.as_ref().ok().zip(self.pose.as_ref());
        self.corridor = both.and_then(|(route, pose)| Corridor::join(&route.line, route.error_m, pose, &self.crumbs));
    }

    /// The cue to send now: at once if it has changed, and otherwise when a refresh is due.
    pub fn poll(&mut self, now_s: f64) -> Option<Signal> {
        let signal = self.decide(now_s);
        let is_refined = self.has_news && signal.bearing_deg.is_some() && self.profile.vocabulary != Vocabulary::Paper;
        let is_due = now_s >= self.next_refresh_s() - 0.001 || (is_refined && now_s - self.sent_s >= REFINE_S);
        let has_changed = (signal.cue, signal.turn) != (self.signal.cue, self.signal.turn);
        (is_due || has_changed).then(|| {
            (self.signal, self.sent_s, self.has_news) = (signal, now_s, false);
            signal
        })
    }

    pub fn next_refresh_s(&self) -> f64 {
        self.sent_s + REFRESH_S
    }

    fn decide(&self, now_s: f64) -> Signal {
        if !self.directive.is_guided() {
            return Cue::Quiet.into();
        }
        if now_s < self.alert_until_s && self.directive.evacuation.is_some() {
            return Cue::Evacuate.into();
        }
        let Some(pose) = self.pose.filter(|pose| pose.is_fresh(now_s)) else { return Cue::NoGuidance.into() };
        match (&self.plan, &self.corridor) {
            (Err(NoRoute::NoPosition), _) | (Ok(_), None) => Cue::NoGuidance.into(),
            (Err(_), _) => Cue::NoRoute.into(),
            (Ok(_), Some(corridor)) => {
                speak(self.pilot.aim(corridor, &pose), &pose, self.profile.vocabulary, self.signal.cue)
            }
        }
    }

    /// The route to copy to the device, if the one that it holds is out of date. `Some(None)` withdraws it.
    pub fn route_for_device(&mut self, now_s: f64) -> Option<Option<Arc<Route>>> {
        let route = self.plan.as_ref().ok();
        let id = route.map(|route| route.id);
        let is_due = self.directive.is_guided() || id.is_none() || now_s - self.copied.1 >= ROUTE_COPY_S;
        (id != self.copied.0 && is_due).then(|| {
            self.copied = (id, now_s);
            route.cloned()
        })
    }

    /// Metres and seconds to the exit.
    pub fn left(&self) -> Option<(f64, f64)> {
        let (route, left_m) = (self.plan.as_ref().ok()?, self.corridor.as_ref()?.left_m());
        Some((left_m, route.duration_s + (left_m - route.line.length_m()) / BLIND_PACE_MPS))
    }

    pub fn situation(&self) -> Option<Situation> {
        let followed = self.corridor.as_ref().filter(|corridor| {
            self.directive.is_guided() && (corridor.astray_m() < ASTRAY_M || self.pilot.is_recovering())
        });
        let progress = self
            .plan
            .as_ref()
            .ok()
            .zip(followed)
            .map(|(route, corridor)| Progress { route: route.id, left_m: corridor.left_m() });
        Some(Situation {
            position: self.pose?.position,
            pace_mps: BLIND_PACE_MPS,
            is_guided: self.directive.is_guided(),
            progress,
            setbacks: self.pilot.setbacks(),
        })
    }

    pub fn report(&self) -> Report {
        Report {
            pose: self.pose,
            signal: self.signal,
            plan: self.plan.clone(),
            left: self.left(),
            setbacks: self.pilot.setbacks(),
        }
    }
}

/// Puts an aim into the wearer's own terms.
fn speak(aim: Aim, pose: &Pose, vocabulary: Vocabulary, previous: Cue) -> Signal {
    match (aim, pose.heading) {
        (Aim::Up, _) => Cue::Up.into(),
        (Aim::Down, _) => Cue::Down.into(),
        (Aim::Arrived, _) => Cue::Arrived.into(),
        (Aim::Along(..), None) => Cue::NoHeading.into(),
        (Aim::Along(direction, turn), Some(heading)) => {
            let bearing = bearing_deg(heading.deg, direction);
            let cue = vocabulary.word(bearing, previous);
            Signal {
                cue,
                bearing_deg: Some(bearing),
                turn: turn.filter(|_| cue == Cue::Forward && vocabulary != Vocabulary::Paper),
            }
        }
    }
}
