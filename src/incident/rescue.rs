//! Crews, and sending them to someone.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Change, Incident, Personal, Refusal, Stage, Target};
use crate::geometry::rounded;
use crate::guidance::{Cue, Report};
use crate::planning::{End, Goal};
use crate::scene::ResponderId;

/// How long rescuers feel "arrived" before their suits turn to the way out.
const DWELL_S: f64 = 10.0;
/// A colleague who has moved the second distance, always within the first of a rescuer, is being carried.
const BESIDE_M: f64 = 1.5;
const CARRIED_M: f64 = 2.0;
/// Crewmates this near to a rescuer who turns for the way out turn with them.
const AT_HAND_M: f64 = 4.0;

/// A crew, or someone who is in none, and how far they are from a target by route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Nearest {
    pub who: Audience,
    /// For a crew, that of its farthest member: they go together.
    pub length_m: f64,
}

/// A report from just before the order may say "arrived" of an exit, or of an earlier target.
fn has_reached(report: &Report, goal: Goal) -> bool {
    report.signal.cue == Cue::Arrived
        && report.routing.as_ref().is_ok_and(|route| (route.goal, route.end) == (goal, End::Target))
}

impl Incident {
    /// Sets a crew's members, who leave any other crew. With no members it is disbanded.
    pub(super) fn forming_crew(&self, name: &str, members: &[String]) -> Result<Vec<Change>, Refusal> {
        let name = super::orders::checked_name(name)?;
        let members: Vec<_> = members.iter().map(|member| self.find(member)).collect::<Result<_, _>>()?;
        if members.is_empty() {
            self.find_crew(name)?;
        }
        let mut changes = Vec::new();
        let crew = self.crew_number(name).unwrap_or_else(|| {
            changes.push(Change::CrewNamed(name.to_owned()));
            self.crews.len() as u32
        });
        changes.extend(self.members(crew).into_iter().map(|id| Change::Crew(id, None)));
        let evacuation = self.crew_evacuations.get(&crew).copied().flatten().filter(|_| !members.is_empty());
        changes.push(Change::CrewEvacuation(crew, evacuation));
        for id in members {
            changes.push(Change::Crew(id, Some(crew)));
            let directive = self.person(id).directive;
            if let (Some(order), true, None, None) =
                (evacuation, directive.crew != Some(crew), directive.evacuation, directive.rescue)
            {
                changes.extend(self.evacuating(id, order));
            }
        }
        Ok(changes)
    }

    pub(super) fn audience(&self, who: &Audience) -> Result<Vec<ResponderId>, Refusal> {
        match who {
            Audience::All => Ok(self.by_name.values().copied().collect()),
            Audience::Responder(name) => Ok(vec![self.find(name)?]),
            Audience::Crew(name) => Ok(self.members(self.find_crew(name)?)),
        }
    }

    fn crew_number(&self, name: &str) -> Option<u32> {
        self.crews.iter().position(|crew| crew.to_lowercase() == name.trim().to_lowercase()).map(|index| index as u32)
    }

    /// A crew with nobody left in it is not found, or an order to it would seem to have been given.
    pub(super) fn find_crew(&self, name: &str) -> Result<u32, Refusal> {
        let crew = self.crew_number(name).filter(|&crew| !self.members(crew).is_empty());
        crew.ok_or_else(|| Refusal::NoSuchCrew(name.to_owned()))
    }

    pub(super) fn members(&self, crew: u32) -> Vec<ResponderId> {
        (0..)
            .zip(&self.people)
            .filter(|(_, person)| person.directive.crew == Some(crew))
            .map(|(id, _)| ResponderId(id))
            .collect()
    }

    pub fn goal(&self, target: &Target) -> Result<Goal, Refusal> {
        match target {
            Target::Responder(name) => self.find(name).map(Goal::Responder),
            Target::Point(at) if at.is_plausible() => Ok(Goal::Point(*at)),
            Target::Point(_) => Err(Refusal::Invalid("that point is out of the world")),
        }
    }

    /// Whom a rescue order sends. The person in trouble is not sent to themselves, nor is anyone in a mayday.
    pub(super) fn rescuers(&self, who: &Audience, goal: Goal) -> Result<Vec<ResponderId>, Refusal> {
        let mut rescuers = self.audience(who)?;
        rescuers.retain(|&id| goal != Goal::Responder(id) && !self.people[id.0 as usize].directive.mayday);
        if rescuers.is_empty() { Err(Refusal::Invalid("that leaves nobody to send")) } else { Ok(rescuers) }
    }

    pub(super) fn follow_rescue(&mut self, id: ResponderId, order: u64, goal: Goal, report: &Report, now_s: f64) {
        let is_carrying = self.is_moving_with(id, goal, report);
        if is_carrying || has_reached(report, goal) {
            self.observed(id).reached_s.get_or_insert(now_s);
            self.advance(id, order, Stage::Reached, now_s);
        }
        if is_carrying || self.person(id).reached_s.is_some_and(|reached_s| now_s - reached_s >= DWELL_S) {
            // Crewmates who are at hand turn too, or they would chase the casualty all the way out.
            let crew = self.person(id).directive.crew.map_or(vec![id], |crew| self.members(crew));
            for mate in crew {
                let apart_m =
                    self.person(mate).position().zip(report.pose).map(|(at, pose)| at.distance(pose.position));
                let is_at_hand = mate == id || apart_m.is_some_and(|metres| metres <= AT_HAND_M);
                if is_at_hand && self.person(mate).directive.rescue == Some((order, goal)) {
                    let mut changes = self.advancing(mate, order, Stage::Reached);
                    changes.extend([Change::Rescue(mate, None), Change::Evacuation(mate, Some(order))]);
                    self.note(mate, Personal::Relieved { order }, changes, now_s);
                }
            }
        }
    }

    /// A rescuer may come upon their colleague before the route ends. Being close does not show that, because a wall
    /// may be between, but staying close while a colleague in a mayday is moved does.
    fn is_moving_with(&mut self, id: ResponderId, goal: Goal, report: &Report) -> bool {
        let Goal::Responder(target) = goal else { return false };
        let there = self.person(target).position().filter(|_| self.person(target).directive.mayday);
        let there = there.filter(|there| report.pose.is_some_and(|pose| pose.position.distance(*there) <= BESIDE_M));
        let met_at = &mut self.observed(id).met_at;
        *met_at = there.map(|there| met_at.unwrap_or(there));
        met_at.zip(there).is_some_and(|(met_at, there)| met_at.distance(there) >= CARRIED_M)
    }

    /// Ranks those who could be sent, nearest first, given each person's distance by route.
    pub fn rank(&self, goal: Goal, lengths_m: &BTreeMap<ResponderId, f64>) -> Vec<Nearest> {
        let loners = self.people.iter().filter(|person| person.directive.crew.is_none());
        let parties = self
            .crews
            .iter()
            .cloned()
            .map(Audience::Crew)
            .chain(loners.map(|person| Audience::Responder(person.name.clone())));
        let measure = |who: Audience| {
            let farthest = |farthest_m: f64, id| Some(farthest_m.max(*lengths_m.get(&id)?));
            let length_m = self.rescuers(&who, goal).ok()?.into_iter().try_fold(0.0, farthest)?;
            Some(Nearest { who, length_m: rounded(length_m, 1) })
        };
        let mut ranked: Vec<_> = parties.filter_map(measure).collect();
        ranked.sort_by(|a, b| a.length_m.total_cmp(&b.length_m));
        ranked
    }
}
