//! Keeps the trails of trackers that add up steps as they were measured, and lays them afresh as they are corrected.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::evidence::Mark;
use super::{Change, NodeId, ResponderId, Scene, TrailMap};
use crate::geometry::{Correction, Vec3};
use crate::survey::{self, Tread};
use crate::tracking::{Grade, Join, Sigma, Step, Trodden};

/// They are surveyed again once they have grown by this share, so that all surveys cost a few times the last.
const GROWTH: f64 = 0.2;
/// And not for fewer new steps than this, which is too few to have drifted.
const FEWEST_STEPS: usize = 20;
/// So many take under a second, so anyone who sets off out is surveyed first. With more, they must have grown a little.
const QUICK_STEPS: usize = 10_000;
/// What a survey leaves of the error between two passes of one place, for each of them.
const SURVEYED_M: f64 = 0.16;
/// What someone has placed from their own position is no farther than this from their trail.
const PLACED_M: f64 = 2.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Measured {
    /// In the tracker's frame.
    step: Step,
    /// Where it now lies on the map.
    place: Vec3,
    laid_s: f64,
    is_steered: bool,
}

impl Measured {
    fn on_map(&self) -> Step {
        let slow_m = if self.is_steered { self.step.error.slow_m } else { SURVEYED_M };
        Step { position: self.place, error: Sigma { slow_m, ..self.step.error }, ..self.step }
    }
}

/// One person's trail, for as long as their tracker kept one frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Walk {
    who: ResponderId,
    grade: Grade,
    steps: Vec<Measured>,
    /// The nodes that it was walked from and on to, which are no part of it.
    root: Option<NodeId>,
    heir: Option<NodeId>,
    correction: Correction,
    /// Walks with the same number have been aligned.
    frame: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Surveys {
    walks: Vec<Walk>,
    /// The walk that each person is still on.
    open: BTreeMap<ResponderId, usize>,
    /// How many steps the last survey had, and how many that nobody steered have come since.
    surveyed: usize,
    fresh: usize,
    /// Who has yet to be told of their correction, or of the ground that they are led over.
    untold: BTreeSet<ResponderId>,
}

/// Where each step of a trail was before a survey, and where it is after.
#[derive(Clone, Debug)]
pub struct Moves(Arc<[[Vec3; 2]]>);

impl Moves {
    /// How far to move something that was placed from this trail, if it is near that.
    pub fn shift_near(&self, place: Vec3) -> Option<Vec3> {
        let [was, is] = self.0.iter().min_by_key(|[was, _]| was.distance_squared(place).to_bits())?;
        (was.distance(place) <= PLACED_M).then(|| *is - *was)
    }
}

/// What the rest of the engine must be told.
#[derive(Default)]
pub struct Survey {
    /// Each person's correction, and the ground to match their steps against if they are being led.
    pub corrections: Vec<(ResponderId, Correction, Option<Trodden>)>,
    pub moves: Vec<(ResponderId, Moves)>,
}

impl Scene {
    /// Lays someone's next step, and returns it as it is on the map.
    pub fn record(&mut self, who: ResponderId, step: Step) -> Step {
        let is_open = self.surveys.open.contains_key(&who);
        let root = if is_open != step.grade.is_some() { self.cut_tail(who) } else { None };
        let Some(grade) = step.grade else {
            let node = self.lay(who, step, None, root);
            if let Some(index) = self.surveys.open.remove(&who) {
                self.surveys.walks[index].heir = Some(node).filter(|_| step.join == Join::Walk);
            }
            return step;
        };
        let (is_steered, Surveys { walks, open, fresh, .. }) = (self.steered.contains(&who), &mut self.surveys);
        let index = *open.entry(who).or_insert_with(|| {
            let (steps, heir, correction) = Default::default();
            walks.push(Walk { who, grade, steps, root, heir, correction, frame: walks.len() });
            walks.len() - 1
        });
        let measured =
            Measured { step, place: walks[index].correction.apply(step.position), laid_s: self.now_s, is_steered };
        walks[index].steps.push(measured);
        *fresh += usize::from(!is_steered);
        self.surveys.untold.extend((is_steered && !is_open).then_some(who));
        self.lay(who, measured.on_map(), Some(index), root);
        measured.on_map()
    }

    /// Ends someone's tail, and returns its tip.
    fn cut_tail(&mut self, who: ResponderId) -> Option<NodeId> {
        let tip = self.tails.remove(&who)?.tip().node;
        self.marks[tip as usize].is_fixed = true;
        Some(tip)
    }

    /// Whether two nodes were placed in one frame, so that their distance on the map means something.
    pub(super) fn are_aligned(&self, a: &Mark, b: &Mark) -> bool {
        let frame = |mark: &Mark| mark.walk.map(|index| self.surveys.walks[index].frame);
        frame(a) == frame(b) || a.is_same_sensor(b)
    }

    /// How far a node's whole walk may lie from where it is on the map.
    pub(super) fn map_error_m(&self, node: NodeId) -> f64 {
        let Some(walk) = self.mark(node).walk.map(|index| &self.surveys.walks[index]) else { return 0.0 };
        walk.grade.surveyed_m(walk.steps[0].place.distance_across(self.graph.position(node)))
    }

    pub(super) fn set_steered(&mut self, who: ResponderId, is_steered: bool) {
        let has_changed = if is_steered { self.steered.insert(who) } else { self.steered.remove(&who) };
        self.surveys.untold.extend(has_changed.then_some(who));
    }

    /// Everybody is to be told again of what they hold of the surveys.
    pub fn restate_surveys(&mut self) {
        self.surveys.untold.extend(self.surveys.open.keys());
    }

    /// Surveys the trails if that is due, and then draws them again.
    pub fn survey(&mut self, picture: &mut TrailMap) -> Survey {
        let (Surveys { open, surveyed, fresh, untold, .. }, mut survey) = (&self.surveys, Survey::default());
        let is_needed = untold.iter().any(|who| open.contains_key(who) && self.steered.contains(who));
        let least = if is_needed {
            GROWTH / 4.0 * surveyed.saturating_sub(QUICK_STEPS) as f64
        } else {
            GROWTH * *surveyed as f64
        };
        if *fresh >= FEWEST_STEPS && *fresh as f64 >= least {
            survey.moves = self.correct_walks();
            self.lay_walks_afresh();
            self.restate_surveys();
            let Surveys { walks, open, .. } = &self.surveys;
            let tips = open.iter().filter_map(|(&who, &index)| Some((who, walks[index].steps.last()?.place)));
            picture.redraw(walks.iter().map(|walk| walk.steps.iter().map(|step| (step.laid_s, step.on_map()))), tips);
        }
        let mut grounds = BTreeMap::new();
        for who in std::mem::take(&mut self.surveys.untold) {
            let Some(walk) = self.surveys.open.get(&who).map(|&index| &self.surveys.walks[index]) else { continue };
            let is_led = self.steered.contains(&who);
            let ground = is_led.then(|| grounds.entry(walk.frame).or_insert_with(|| self.trodden(walk.frame)).clone());
            survey.corrections.push((who, walk.correction, ground));
        }
        survey
    }

    /// The ground that lies in one frame, and that of trackers which need no survey.
    fn trodden(&self, frame: usize) -> Trodden {
        let graph = &self.graph;
        let is_simulated = self.is_simulated(self.surveys.walks[frame].who);
        let is_of_use = |&node: &NodeId| match *self.mark(node) {
            Mark { walk: Some(index), .. } => self.surveys.walks[index].frame == frame,
            Mark { stretch, .. } => stretch.is_some_and(|(who, _)| self.is_simulated(who) == is_simulated),
        };
        let ways = |from: NodeId| {
            graph
                .footpaths(from)
                .filter(move |&to| from < to)
                .map(move |to| [from, to].map(|node| graph.position(node)))
        };
        Trodden::along(graph.nodes().filter(is_of_use).flat_map(ways))
    }

    fn correct_walks(&mut self) -> Vec<(ResponderId, Moves)> {
        let tread = |&Measured { step, is_steered, .. }: &Measured| Tread {
            position: step.position,
            t_s: step.t_s,
            is_free: !is_steered,
        };
        (self.surveys.surveyed, self.surveys.fresh) = (self.surveys.walks.iter().map(|walk| walk.steps.len()).sum(), 0);
        let mut moves = Vec::new();
        // No real trail is fitted to one that was made up.
        let (simulated, real) =
            self.surveys.walks.iter_mut().enumerate().partition(|(_, walk)| self.simulated.contains(&walk.who));
        for walks in [simulated, real] {
            let (numbers, walks): (Vec<_>, Vec<_>) = Vec::into_iter(walks).unzip();
            let trails: Vec<_> =
                walks.iter().map(|walk| (walk.steps.iter().map(tread).collect(), walk.grade)).collect();
            for (walk, corrected) in walks.into_iter().zip(survey::correct(&trails)) {
                (walk.correction, walk.frame) = (corrected.correction, numbers[corrected.frame]);
                let pairs = walk.steps.iter_mut().zip(corrected.places);
                let pairs = pairs.map(|(step, place)| [std::mem::replace(&mut step.place, place), place]);
                moves.push((walk.who, Moves(pairs.collect())));
            }
        }
        for (who, moves) in &moves {
            self.move_barriers(*who, moves);
        }
        moves
    }

    fn lay_walks_afresh(&mut self) {
        // Said first, so that the planner drops the routes along them without taking any for impassable.
        self.change(Change::Walls(self.graph.walls().clone()));
        self.tails.retain(|who, _| !self.surveys.open.contains_key(who));
        for node in self.graph.nodes().filter(|&node| self.mark(node).walk.is_some()).collect::<Vec<_>>() {
            self.remove_node(node);
        }
        // Each walk is laid as if its owner were alone and on it still.
        let (now_s, steered, mut tails) =
            (self.now_s, std::mem::take(&mut self.steered), std::mem::take(&mut self.tails));
        for index in 0..self.surveys.walks.len() {
            let Walk { who, steps, mut root, heir, .. } = self.surveys.walks[index].clone();
            let anchor = self.graph.anchor(who);
            for measured in steps {
                self.now_s = measured.laid_s;
                self.steered = measured.is_steered.then_some(who).into_iter().collect();
                self.lay(who, measured.on_map(), Some(index), root.take());
            }
            if self.surveys.open.get(&who) == Some(&index) {
                tails.append(&mut self.tails);
                continue;
            }
            if let Some((tip, heir)) = self.cut_tail(who).zip(heir) {
                self.walk(who, tip, heir, false);
            }
            if let Some(anchor) = anchor.filter(|_| !self.surveys.open.contains_key(&who)) {
                self.change(Change::Anchor(who, anchor));
            }
        }
        (self.now_s, self.steered, self.tails) = (now_s, steered, tails);
    }
}
