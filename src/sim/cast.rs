//! The people in a drill and the building round them, on whichever clock and network.

use anyhow::Result;
use fastrand::Rng;
use serde::Serialize;

use super::world::{Building, Felt, Instrument, Search, Walker};
use super::{Scenario, Visibility};
use crate::client::{Cue, Playing, Reading, Vec3};

/// Searching crews move faster than blind ones, who are in the range measured with blindfolds.
const SEARCH_PACE_MPS: f64 = 0.9;
const BLIND_PACE_MPS: (f64, f64) = (0.39, 0.50);
/// An assumption: a little under an ordinary walking pace, for the weight of the gear.
const SIGHTED_PACE_MPS: f64 = 1.2;
/// People enter this far apart.
const ENTRY_GAP_S: f64 = 2.0;

struct Trainee {
    name: String,
    walker: Walker,
    instrument: Instrument,
    /// On the way out.
    pace_mps: f64,
    search: Search,
    /// When they set out on it, until they have.
    start_s: Option<f64>,
    next_fix_s: f64,
    /// When the order was given: how long they would take if they knew the way.
    ideal_s: f64,
    out_s: Option<f64>,
}

pub struct Cast {
    building: Building,
    trainees: Vec<Trainee>,
    fix_interval_s: f64,
    limit_s: f64,
    visibility: Visibility,
    is_guided: bool,
    ordered_s: Option<f64>,
}

/// How a drill went. Times count from the order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// Always true, so that a saved result cannot be mistaken for a trial with people.
    pub simulated: bool,
    pub responders: usize,
    pub out: usize,
    /// `None` unless everybody got out.
    pub last_out_s: Option<f64>,
    pub people: Vec<PersonOutcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PersonOutcome {
    pub name: String,
    pub out_s: Option<f64>,
    /// The time at the same pace by the shortest way that really exists.
    pub ideal_s: f64,
}

impl Cast {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Result<Self> {
        let building = Building::new(&scenario.layout(rng))?;
        let crew_size = scenario.crew_size(rng);
        let (mut trainees, mut search) = (Vec::new(), Search::default());
        for number in 0..scenario.responders {
            let (crew, place) = (number / crew_size, number % crew_size);
            if place == 0 {
                search = building.search(rng, crew % building.exits().len(), scenario.rooms);
            }
            let pace_mps = BLIND_PACE_MPS.0 + rng.f64() * (BLIND_PACE_MPS.1 - BLIND_PACE_MPS.0);
            trainees.push(Trainee {
                name: format!("E{}-{}", crew + 1, place + 1),
                walker: Walker::new(search.path[0], pace_mps, rng),
                instrument: Instrument::new(scenario.sensor, scenario.heading_error_deg, rng),
                pace_mps: if scenario.visibility == Visibility::Good { SIGHTED_PACE_MPS } else { pace_mps },
                search: search.clone(),
                start_s: Some(ENTRY_GAP_S * (number + 1) as f64),
                next_fix_s: 0.0,
                ideal_s: 0.0,
                out_s: None,
            });
        }
        Ok(Self {
            building,
            trainees,
            fix_interval_s: 1.0 / scenario.rate_hz,
            limit_s: scenario.limit_s,
            visibility: scenario.visibility,
            is_guided: scenario.guided,
            ordered_s: None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.trainees.iter().map(|trainee| trainee.name.as_str())
    }

    /// What an operator would declare: each outside door's muster point.
    pub fn exits(&self) -> Vec<(String, Vec3)> {
        self.building.exits().iter().map(|exit| (exit.name.clone(), exit.muster)).collect()
    }

    /// A step short enough for bodies, and a whole fraction of the time between fixes.
    pub fn step_s(&self) -> f64 {
        self.fix_interval_s / (self.fix_interval_s / 0.1 - 1e-9).ceil()
    }

    /// Moves one person by what their suit is playing, and returns their sensor's reading if one is due.
    pub fn step(&mut self, who: usize, playing: impl FnOnce() -> Playing, now_s: f64) -> Option<Reading> {
        let step_s = self.step_s();
        let trainee = &mut self.trainees[who];
        if trainee.start_s.take_if(|start_s| now_s >= *start_s).is_some() {
            trainee.walker.follow(trainee.search.path.clone(), SEARCH_PACE_MPS);
        }
        if let Some(ordered_s) = self.ordered_s {
            trainee.walker.feel(felt(&playing()));
            if trainee.out_s.is_none() && self.building.is_outside(trainee.walker.position()) {
                trainee.out_s = Some(now_s - ordered_s);
            }
        }
        trainee.walker.step(&self.building, step_s);
        if now_s < trainee.next_fix_s - 1e-6 {
            return None;
        }
        trainee.next_fix_s = now_s + self.fix_interval_s;
        let read =
            trainee.instrument.read(trainee.walker.position(), trainee.walker.heading_deg(), self.fix_interval_s);
        Some(Reading::at(read.position).facing(read.heading_deg).within(read.accuracy_m).taken_at(now_s))
    }

    /// Once every search is done, turns everybody to leaving and returns true: it is time to order them out.
    pub fn smoke_falls(&mut self, now_s: f64) -> bool {
        let is_searching = |trainee: &Trainee| trainee.start_s.is_some() || trainee.walker.is_following();
        if self.ordered_s.is_some() || self.trainees.iter().any(is_searching) {
            return false;
        }
        self.ordered_s = Some(now_s);
        for trainee in &mut self.trainees {
            match (self.visibility, self.is_guided) {
                (Visibility::Low, true) => trainee.walker.go_blind(),
                (Visibility::Low, false) => trainee.walker.take_to_the_wall(),
                (Visibility::Good, true) => trainee.walker.heed_the_suit_by_sight(trainee.pace_mps),
                (Visibility::Good, false) => {
                    trainee.walker.walk_back(&self.building, &trainee.search, trainee.pace_mps)
                }
            }
            trainee.ideal_s = self.building.way_out_m(trainee.walker.position()) / trainee.pace_mps;
        }
        true
    }

    pub fn is_over(&self, now_s: f64) -> bool {
        self.ordered_s.is_some_and(|ordered_s| {
            now_s - ordered_s > self.limit_s || self.trainees.iter().all(|t| t.out_s.is_some())
        })
    }

    pub fn outcome(&self) -> Outcome {
        let tenths = |seconds: f64| (seconds * 10.0).round() / 10.0;
        let person = |t: &Trainee| PersonOutcome {
            name: t.name.clone(),
            out_s: t.out_s.map(tenths),
            ideal_s: tenths(t.ideal_s),
        };
        let people: Vec<_> = self.trainees.iter().map(person).collect();
        Outcome {
            simulated: true,
            responders: people.len(),
            out: people.iter().filter(|person| person.out_s.is_some()).count(),
            last_out_s: people.iter().try_fold(0.0, |last_s, person| Some(person.out_s?.max(last_s))),
            people,
        }
    }
}

/// A wearer feels which zones vibrate, and so knows the sector but not the exact bearing.
fn felt(playing: &Playing) -> Felt {
    match (playing.cue, playing.cue.sector_deg()) {
        (_, Some(deg)) => Felt::Towards(deg),
        (Cue::NoHeading, _) => Felt::WalkOn,
        (Cue::Quiet, _) => Felt::Nothing,
        _ => Felt::Stop,
    }
}
