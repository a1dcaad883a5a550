//! Who is in trouble. False alarms get true ones ignored, so each cause must last a while, and someone outside
//! raises none but a mayday.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AlarmKind, Change, Incident, OrderKind, Person, Personal, Refusal};
use crate::geometry::{STOREY_M, Vec3};
use crate::guidance::{Place, Signal};
use crate::planning::NoRoute;
use crate::scene::ResponderId;
use crate::tracking::Pose;

const WATCH_S: f64 = 0.2;
/// After a restart, devices get this long to come back before anything is made of their absence.
const RECONNECTING_S: f64 = 5.0;
/// With no connection and no position for this long, contact is lost. It rides out a quick reconnect.
const CONTACT_S: f64 = 3.0;
/// A connected tracker's position is lost after this long, plus two of its usual intervals.
const POSITION_S: f64 = 5.0;
/// Someone is motionless who stays this long within this distance, plus twice their position's error, of one spot.
const MOTIONLESS_S: f64 = 30.0;
const MOTIONLESS_M: f64 = 0.6;
/// Positions are averaged over this long for each metre of their scatter, or one wild fix would pass for movement.
const STEADYING_S_PER_M: f64 = 8.0;
/// "Turn back" begins with this much air to spare, and ends with twice as much.
const TURN_BACK_S: f64 = 60.0;
/// One setback is a missed door. More than that, and they may need help.
const STUCK_SETBACKS: u32 = 2;
/// So may someone who keeps moving as they are led, but gets no farther than this in this long.
const STUCK_M: f64 = 2.0;
const STUCK_S: f64 = 35.0;
/// Crewmates who are farther apart than this, or a storey apart, are out of sight and voice.
const PARTED_M: f64 = 15.0;

/// The kinds that come and go by themselves, and how long the cause must last.
const WATCHED: [(AlarmKind, f64); 10] = [
    (AlarmKind::TurnBack, 0.0),
    (AlarmKind::Motionless, 0.0),
    (AlarmKind::LostContact, 0.0),
    (AlarmKind::NoRoute, 3.0),
    (AlarmKind::Unaccounted, 5.0),
    (AlarmKind::NoAnswer, 0.0),
    (AlarmKind::Stuck, 0.0),
    (AlarmKind::PositionLost, 0.0),
    (AlarmKind::NoSuit, 2.0),
    (AlarmKind::Parted, 20.0),
];

impl AlarmKind {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Mayday, Self::TakenOver].into_iter().chain(WATCHED.map(|(kind, _)| kind))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Alarm {
    pub id: u64,
    pub responder: String,
    pub kind: AlarmKind,
    pub since_s: f64,
    /// A commander has seen it, and it makes no more sound.
    pub silenced: bool,
}

/// A mayday that was called, whether or not it still stands.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Mayday {
    pub responder: String,
    pub at_s: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Alarms {
    maydays: Vec<Mayday>,
    standing: BTreeMap<(AlarmKind, ResponderId), Alarm>,
    raised: u64,
    next_watch_s: f64,
}

impl Alarms {
    pub(super) fn stands(&self, who: ResponderId, kind: AlarmKind) -> bool {
        self.standing.contains_key(&(kind, who))
    }

    pub(super) fn await_devices(&mut self, now_s: f64) {
        self.next_watch_s = now_s + RECONNECTING_S;
    }

    pub(super) fn silencing(&self, id: u64) -> Result<Change, Refusal> {
        let (&(kind, who), _) =
            self.standing.iter().find(|(_, alarm)| alarm.id == id).ok_or(Refusal::NoSuchAlarm(id))?;
        Ok(Change::AlarmSilenced(who, kind, true))
    }

    pub(super) fn set_silenced(&mut self, who: ResponderId, kind: AlarmKind, is_silenced: bool) {
        self.standing.entry((kind, who)).and_modify(|alarm| alarm.silenced = is_silenced);
    }
}

/// What is remembered of one person from one look to the next.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// The spot that they have stayed near, and since when.
    pub still: Option<(Vec3, f64)>,
    /// Likewise, more loosely, while they have been given directions.
    led_near: Option<(Vec3, f64)>,
    /// Their position with its scatter averaged out, and when that was.
    steady: Option<(Vec3, f64)>,
    /// Since when each of the watched causes has held.
    causes: [Option<f64>; WATCHED.len()],
}

impl Watch {
    pub fn see(&mut self, pose: &Pose, signal: Signal) {
        let reach_m = MOTIONLESS_M + 2.0 * pose.error.total_m();
        let (before, before_s) = self.steady.unwrap_or((pose.position, pose.at_s));
        let elapsed_s = (pose.at_s - before_s).max(0.0);
        let here = before.lerp(pose.position, elapsed_s / (elapsed_s + STEADYING_S_PER_M * pose.error.fast_m + 1e-9));
        self.steady = Some((here, pose.at_s));
        // The spot is first known from someone who was still arriving at it.
        if let Some((spot, _)) = &mut self.still {
            *spot = *spot + (here - *spot).unit() * (pose.error.fast_m * elapsed_s / STEADYING_S_PER_M);
        }
        let is_led = signal.bearing_deg.is_some();
        let led_near = self.led_near.filter(|(spot, _)| spot.distance(here) <= STUCK_M + reach_m);
        self.led_near = led_near.or(Some((here, pose.at_s))).filter(|_| is_led);
        if self.still.is_none_or(|(spot, _)| spot.distance(here) > reach_m) {
            self.still = Some((here, pose.at_s));
        }
    }
}

impl Person {
    /// Counted up to their last position, so that a tracker's silence is never taken for stillness.
    pub(super) fn still_s(&self) -> f64 {
        self.pose().zip(self.watch.still).map_or(0.0, |(pose, (_, since_s))| pose.at_s - since_s)
    }
}

impl Incident {
    /// Worst first, and then oldest.
    pub fn alarms(&self) -> Vec<Alarm> {
        let mut alarms: Vec<_> = self.alarms.standing.values().cloned().collect();
        alarms.sort_by_key(|alarm| (alarm.kind, alarm.id));
        alarms
    }

    pub fn maydays(&self) -> Vec<Mayday> {
        self.alarms.maydays.clone()
    }

    pub(super) fn keep_watch(&mut self, now_s: f64) {
        if now_s < self.alarms.next_watch_s {
            return;
        }
        self.alarms.next_watch_s = now_s + WATCH_S;
        let mut crews = vec![Vec::new(); self.crews.len()];
        for person in &self.people {
            if let Some(crew) = person.directive.crew {
                crews[crew as usize].extend(person.position());
            }
        }
        for id in self.ids() {
            self.follow_silence(id, now_s);
            for (index, (alarm, patience_s)) in WATCHED.into_iter().enumerate() {
                let stands = self.alarms.stands(id, alarm);
                let person = &self.people[id.0 as usize];
                let holds = match alarm {
                    AlarmKind::Unaccounted => {
                        let is_ordered = person.directive.evacuation.is_some() || person.directive.rescue.is_some();
                        is_ordered
                            && (person.is_unseen()
                                || person.position().is_none() && !person.is_outside()
                                || person.directive.place == Place::Beyond && person.directive.rescue.is_none())
                    }
                    AlarmKind::NoAnswer => {
                        !person.is_outside() && person.answer_by_s.is_some_and(|due_s| now_s > due_s)
                    }
                    _ => person.is_inside() && self.has_cause(person, alarm, stands, &crews, now_s),
                };
                let since_s = &mut self.observed(id).watch.causes[index];
                *since_s = holds.then(|| since_s.unwrap_or(now_s));
                match (*since_s, stands) {
                    (Some(since_s), false) if now_s - since_s >= patience_s => {
                        self.note(id, Personal::Raised { alarm }, vec![Change::AlarmRaised(id, alarm)], now_s)
                    }
                    (None, true) => {
                        self.note(id, Personal::Ended { alarm }, vec![Change::AlarmEnded(id, alarm)], now_s)
                    }
                    _ => {}
                }
            }
        }
    }

    /// A second roll call gives nobody longer to answer the first.
    pub(super) fn set_roll_call(&mut self, who: ResponderId, call: Option<(u64, f64)>) {
        let due_s = call.and_then(|(order, called_s)| match self.given(order)?.order {
            OrderKind::RollCall { within_s, .. } => Some(called_s + within_s),
            _ => None,
        });
        self.amend(who, |person| {
            person.answer_by_s = due_s.map(|due_s| person.answer_by_s.map_or(due_s, |first_s| first_s.min(due_s)));
            person.directive.roll_call = call;
        });
    }

    /// Their name has passed to a tracker that is far from where they were.
    pub fn note_takeover(&mut self, who: ResponderId, now_s: f64) {
        let alarm = AlarmKind::TakenOver;
        if !self.person(who).is_outside() && !self.person(who).is_unseen() && !self.alarms.stands(who, alarm) {
            self.note(who, Personal::Raised { alarm }, vec![Change::AlarmRaised(who, alarm)], now_s);
        }
    }

    fn has_cause(&self, person: &Person, alarm: AlarmKind, stands: bool, crews: &[Vec<Vec3>], now_s: f64) -> bool {
        let Some((report, pose)) = person.report.as_ref().and_then(|report| Some((report, report.pose.as_ref()?)))
        else {
            return stands;
        };
        let (age_s, is_linked) = (now_s - pose.at_s, person.links.tracker || person.links.suit);
        match alarm {
            AlarmKind::Mayday | AlarmKind::TakenOver | AlarmKind::Unaccounted | AlarmKind::NoAnswer => stands,
            AlarmKind::TurnBack => {
                let least_s = if stands { 2.0 * TURN_BACK_S } else { TURN_BACK_S };
                person.spare_air_s(now_s).is_some_and(|spare_s| spare_s <= least_s)
            }
            AlarmKind::Motionless => person.still_s() >= MOTIONLESS_S,
            AlarmKind::LostContact => !is_linked && age_s > CONTACT_S,
            AlarmKind::NoRoute => {
                report.routing.as_ref().is_err_and(|reason| !matches!(reason, NoRoute::NoPosition | NoRoute::Pending))
            }
            AlarmKind::Stuck => {
                let is_getting_nowhere =
                    person.watch.led_near.is_some_and(|(_, since_s)| pose.at_s - since_s >= STUCK_S);
                report.setbacks >= STUCK_SETBACKS || is_getting_nowhere && person.still_s() < MOTIONLESS_S
            }
            AlarmKind::PositionLost => is_linked && age_s > POSITION_S + 2.0 * pose.interval_s,
            AlarmKind::NoSuit => is_linked && !person.links.suit && person.directive.is_guided(),
            AlarmKind::Parted => person.directive.crew.is_some_and(|crew| {
                let is_near = |at: &&Vec3| {
                    at.distance_across(pose.position) <= PARTED_M && (at.z - pose.position.z).abs() <= STOREY_M
                };
                // They are among their own crew's positions.
                let crew = &crews[crew as usize];
                crew.len() > 1 && crew.iter().filter(is_near).nth(1).is_none()
            }),
        }
    }

    pub(super) fn list_alarm(&mut self, who: ResponderId, kind: AlarmKind, since_s: f64) {
        let Some(responder) = self.people.get(who.0 as usize).map(|person| person.name.clone()) else { return };
        match kind {
            AlarmKind::Mayday => self.alarms.maydays.push(Mayday { responder: responder.clone(), at_s: since_s }),
            AlarmKind::TurnBack => self.amend(who, |person| person.directive.turn_back_s = Some(since_s)),
            _ => {}
        }
        self.alarms.raised += 1;
        let alarm = Alarm { id: self.alarms.raised, responder, kind, since_s, silenced: false };
        self.alarms.standing.insert((kind, who), alarm);
    }

    pub(super) fn unlist_alarm(&mut self, who: ResponderId, kind: AlarmKind) {
        self.alarms.standing.remove(&(kind, who));
        if kind == AlarmKind::TurnBack {
            self.amend(who, |person| person.directive.turn_back_s = None);
        }
    }
}
