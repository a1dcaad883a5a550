//! Keeps every person's route current as the graph grows and people move.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::costs::{Escape, base_m, effort_m};
use super::{NoRoute, Plan, Route, Situation};
use crate::geometry::{Polyline, Vec3, simplify};
use crate::scene::{Change, Edge, Graph, NodeId, ResponderId, Serves, WALKED_DOUBTED_AFTER};
use crate::search::{BestFirst, Failure, Field, Path, Priority};

/// Several times the nodes of the largest building, so only a fault reaches it.
const BUDGET: u64 = 2_000_000;
/// Someone who has not moved is planned for again this often, in case a colleague has found a better way.
const REVIEW_S: f64 = 2.0;
/// A route that is being followed gives way only to one this much cheaper: a share of the rest, plus metres.
const SWITCH_SHARE: f64 = 0.1;
const SWITCH_M: f64 = 3.0;

/// After this many setbacks in one place, someone is kept to their own trail.
const WARY_AFTER: u32 = 6;
/// A route may pass this far from the trail that it follows, which is about the walker's own half-width.
const TAUT_M: f64 = 0.3;

#[derive(Debug)]
struct Person {
    situation: Situation,
    plan: Option<Plan>,
    /// The plan's start and cost, and when it was last reviewed.
    anchor: Option<NodeId>,
    cost_m: f64,
    /// The links that the route relies on, each as its two ends.
    guesses: Vec<(NodeId, NodeId)>,
    /// Something that the route relies on has gone.
    is_void: bool,
    reviewed_s: f64,
}

#[derive(Debug, Default)]
pub struct Planner {
    graph: Graph,
    field: Field,
    /// An exit stopped serving, so the field is too low to be a useful guide.
    field_is_stale: bool,
    search: BestFirst,
    people: BTreeMap<ResponderId, Person>,
    routes_made: u64,
}

impl Planner {
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn apply(&mut self, changes: &[Change]) {
        for change in changes {
            if let Change::Exit(id, exit) = change {
                let served = self.graph.exits().get(id).is_some_and(|old| old.serves == Serves::Everyone);
                self.field_is_stale |= served && exit.serves != Serves::Everyone;
                if exit.serves == Serves::Everyone {
                    self.field.lower(exit.node, 0.0);
                }
            }
            self.graph.apply(change);
            match *change {
                Change::RemoveNode(node) => self.field.forget(node),
                Change::Disconnect(a, b) => {
                    self.field_is_stale = true;
                    for person in self.people.values_mut() {
                        person.is_void |= person.guesses.iter().any(|&link| link == (a, b) || link == (b, a));
                    }
                }
                Change::Connect { from, to, .. } => self.relax(from, to),
                Change::MoveNode { node, .. } => {
                    (0..self.graph.edges(node).len())
                        .for_each(|index| self.relax(node, self.graph.edges(node)[index].to));
                }
                _ => {}
            }
        }
    }

    /// Tells the field of an edge that is new, or may have become cheaper.
    fn relax(&mut self, a: NodeId, b: NodeId) {
        for (from, to) in [(a, b), (b, a)] {
            if let Some(edge) = self.graph.edge(from, to).filter(|edge| edge.leads_out()) {
                self.field.lower(from, self.field.cost(to) + base_m(edge));
            }
        }
    }

    pub fn situate(&mut self, responder: ResponderId, situation: Situation) {
        let new = Person {
            situation,
            plan: None,
            anchor: None,
            cost_m: 0.0,
            guesses: Vec::new(),
            is_void: false,
            reviewed_s: f64::NEG_INFINITY,
        };
        let person = self.people.entry(responder).or_insert(new);
        // The walked ground itself is now in doubt, and another way may be better.
        person.is_void |= situation.setbacks > person.situation.setbacks.max(WALKED_DOUBTED_AFTER);
        person.situation = situation;
    }

    /// Reviews everyone who is due, and returns the plans that changed.
    pub fn plan(&mut self, now_s: f64) -> Vec<(ResponderId, Plan)> {
        let exits_changed = std::mem::take(&mut self.field_is_stale);
        if exits_changed {
            self.field.clear();
            let open = self.graph.exits().values().filter(|exit| exit.serves == Serves::Everyone);
            open.for_each(|exit| self.field.lower(exit.node, 0.0));
        }
        let graph = &self.graph;
        self.field
            .settle(|node| graph.edges(node).iter().filter(|edge| edge.leads_in()).map(|edge| (edge.to, base_m(edge))));

        let mut people = std::mem::take(&mut self.people);
        let mut changed = Vec::new();
        for (&responder, person) in &mut people {
            let anchor = self.graph.anchor(responder);
            let moved = anchor != person.anchor && person.situation.progress.is_none();
            if moved || exits_changed || person.is_void || now_s - person.reviewed_s >= REVIEW_S {
                (person.anchor, person.reviewed_s) = (anchor, now_s);
                if let Some(plan) = self.review(responder, person) {
                    person.plan = Some(plan.clone());
                    changed.push((responder, plan));
                }
            }
        }
        self.people = people;
        changed
    }

    /// A plan to replace the person's own, if there should be one.
    fn review(&mut self, responder: ResponderId, person: &mut Person) -> Option<Plan> {
        let old = person.plan.as_ref().and_then(|plan| plan.as_deref().ok());
        let is_void = std::mem::take(&mut person.is_void);
        let path = match self.find(responder, old, person.situation) {
            Ok(path) => path,
            Err(reason) => return (person.plan != Some(Err(reason))).then_some(Err(reason)),
        };
        if let Some((old, progress)) = old.zip(person.situation.progress)
            && progress.route == old.id
            && !is_void
            && self.graph.exits()[&old.exit].serves != Serves::Nobody
        {
            let rest_m = person.cost_m * progress.left_m / old.line.length_m().max(0.01);
            if path.cost > rest_m * (1.0 - SWITCH_SHARE) - SWITCH_M {
                return None;
            }
        }
        let route = self.shape(&path, person.situation)?;
        if old.is_some_and(|old| old.line == route.line && old.exit == route.exit) {
            return None;
        }
        person.cost_m = path.cost;
        let steps = path.nodes.windows(2).map(|pair| (pair[0], pair[1]));
        person.guesses = steps.filter(|&(a, b)| self.graph.way(a, b).is_some_and(|way| way.is_inferred())).collect();
        Some(Ok(Arc::new(route)))
    }

    fn find(&mut self, responder: ResponderId, old: Option<&Route>, situation: Situation) -> Result<Path, NoRoute> {
        let start = self.graph.anchor(responder).ok_or(NoRoute::NoPosition)?;
        let mut space = Escape {
            graph: &self.graph,
            field: Some(&self.field),
            responder,
            loyal_to: old.map(|route| route.exit),
            is_wary: situation.setbacks >= WARY_AFTER,
        };
        let mut path = self.search.search(&space, start, Priority::AStar, BUDGET).path;
        let has_own_entry =
            || self.graph.exits().values().any(|e| e.serves == Serves::OwnerAtLast && e.entry_of == Some(responder));
        if path == Err(Failure::Unreachable) && has_own_entry() {
            space.field = None;
            path = self.search.search(&space, start, Priority::AStar, BUDGET).path;
        }
        path.map_err(
            |failure| {
                if failure == Failure::OverBudget { NoRoute::OverBudget } else { self.diagnose(responder, start) }
            },
        )
    }

    /// Why no exit can be reached from `start`: would one be, if every edge could be taken both ways?
    fn diagnose(&self, responder: ResponderId, start: NodeId) -> NoRoute {
        let usable = || {
            let exits = self.graph.exits().values();
            exits.filter(|e| {
                e.serves == Serves::Everyone || (e.serves == Serves::OwnerAtLast && e.entry_of == Some(responder))
            })
        };
        let (mut seen, mut open) = (HashSet::from([start]), vec![start]);
        while let Some(node) = open.pop() {
            open.extend(self.graph.edges(node).iter().map(|edge| edge.to).filter(|&next| seen.insert(next)));
        }
        if usable().any(|exit| seen.contains(&exit.node)) {
            NoRoute::BelowDrop
        } else if usable().any(|exit| !self.graph.edges(exit.node).is_empty() || exit.entry_of.is_some()) {
            NoRoute::Broken
        } else {
            NoRoute::NoExit
        }
    }

    /// Turns nodes into a line to walk, with the wobble that is only sensor error taken out.
    fn shape(&mut self, path: &Path, situation: Situation) -> Option<Route> {
        let graph = &self.graph;
        let (exit, end) = graph.exit_at(*path.nodes.last()?)?;
        let error_m = path.nodes.iter().map(|&node| graph.error_m(node)).sum::<f64>() / path.nodes.len() as f64;
        let points: Vec<Vec3> = path.nodes.iter().map(|&node| graph.position(node)).collect();
        let line = Polyline::new(simplify(&points, TAUT_M))?;
        let edges = || path.nodes.windows(2).filter_map(|pair| graph.edge(pair[0], pair[1]));
        let extra_m: f64 = edges().map(|edge: &Edge| effort_m(edge) - f64::from(edge.length_m)).sum();
        self.routes_made += 1;
        let duration_s = (line.length_m() + extra_m) / situation.pace_mps;
        Some(Route { id: self.routes_made, line, error_m, exit, exit_name: end.name.clone(), duration_s })
    }
}
