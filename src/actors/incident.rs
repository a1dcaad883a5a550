//! Owns the roster and the orders, and starts each person's actors, which then outlive their connections.

use std::sync::Arc;
use std::time::Duration;

use actix::{
    Actor, ActorContext, ActorFutureExt, Addr, AsyncContext, Context, Handler, MessageResult, ResponseActFuture,
    WrapFuture,
};
use tokio::sync::watch;

use super::planner::{Introduce, Measure, PlannerActor};
use super::responder::{ResponderActor, Walled};
use super::scene::{Edited, SceneActor};
use super::suit::{Directed, SuitActor, Warned};
use super::{Commons, message};
use crate::floorplan::{Floorplan, Walls};
use crate::guidance::{Guide, Report};
use crate::incident::{Incident, IncidentInfo, Nearest, Order, OrderKind, Redrawing, Refusal, Request, Stage, Target};
use crate::journal::{Entry, Track};
use crate::planning::Overview;
use crate::scene::ResponderId;
use crate::tracking::Counts;

/// How often alarms and hazards are looked at.
const TICK_S: f64 = 0.25;
/// Suits report twice a second, and every other report is recorded.
const SIGHTING_S: f64 = 0.9;
/// A route that nobody is following changes with every step, and is recorded only this often.
const IDLE_ROUTE_S: f64 = 10.0;
/// A search takes milliseconds. After this long, the commander does better to choose a crew by eye.
const PLANNER_PATIENCE: Duration = Duration::from_secs(2);

/// One person's actors.
#[derive(Clone)]
pub struct Member {
    pub id: ResponderId,
    pub responder: Addr<ResponderActor>,
    pub suit: Addr<SuitActor>,
}

/// When someone was last recorded, and which route of theirs was and when.
#[derive(Default)]
struct Recorded {
    sighted_s: Option<f64>,
    route: Option<(u64, f64)>,
}

pub struct IncidentActor {
    incident: Incident,
    members: Vec<(Member, Recorded)>,
    troubles: Vec<String>,
    /// Of the plan that is in use.
    walls: Walls,
    charting: watch::Sender<Option<Arc<Floorplan>>>,
    scene: Addr<SceneActor>,
    planner: Addr<PlannerActor>,
    commons: Arc<Commons>,
}

impl IncidentActor {
    pub fn new(
        incident: Incident,
        troubles: Vec<String>,
        scene: Addr<SceneActor>,
        planner: Addr<PlannerActor>,
        commons: Arc<Commons>,
    ) -> Self {
        let (walls, charting) = (Walls::default(), super::charting::start(scene.clone()));
        let mut this = Self { incident, members: Vec::new(), troubles, walls, charting, scene, planner, commons };
        this.publish_plan();
        this
    }

    /// Starts the actors of the next person on the roster.
    pub fn enlist(&mut self, mut track: Track, this: Addr<Self>) {
        track.tracker.set_walls(self.walls.clone());
        let (id, mut guide) =
            (ResponderId(self.members.len() as u32), Guide::expecting(self.commons.setup.venue.pace_mps));
        guide.set_hazards(self.incident.hazards());
        guide.direct(self.incident.directive(id), self.now_s());
        track.tracker.pose().into_iter().for_each(|pose| guide.set_pose(pose));
        let suit =
            SuitActor::new(id, guide, track.tracker.counts(), self.scene.clone(), this, self.commons.clone()).start();
        let responder = ResponderActor::new(id, track, suit.clone(), self.scene.clone(), self.commons.clone()).start();
        self.planner.do_send(Introduce(id, suit.clone()));
        self.members.push((Member { id, responder, suit }, Recorded::default()));
    }

    fn now_s(&self) -> f64 {
        self.commons.clock.now_s()
    }

    fn publish_plan(&mut self) {
        let plan = self.incident.plan_in_use();
        if plan.as_ref().map(Arc::as_ptr) != self.charting.borrow().as_ref().map(Arc::as_ptr) {
            self.walls = plan.as_deref().map(Walls::of).unwrap_or_default();
            self.members.iter().for_each(|(member, _)| member.responder.do_send(Walled(self.walls.clone())));
            self.charting.send_replace(plan);
        }
    }

    fn pass_on(&mut self) {
        let news = self.incident.take_news();
        if news.is_redrawn {
            self.publish_plan();
        }
        for (at_s, event) in news.events {
            self.commons.journal.record(at_s, Entry::Event(Box::new(event)));
        }
        // Suits hear first, so that none goes on pointing into a hazard while the planner works.
        if let Some(hazards) = news.hazards {
            self.members.iter().for_each(|(member, _)| member.suit.do_send(Warned(hazards.clone())));
        }
        for (id, directive) in news.directives {
            self.members[id.0 as usize].0.suit.do_send(Directed(directive));
        }
        news.edits.into_iter().for_each(|edit| self.scene.do_send(Edited(edit)));
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        self.incident.tick(self.now_s());
        self.pass_on();
        self.commons.again(TICK_S, context, Self::tick);
    }

    fn record_sighting(&mut self, id: ResponderId, now_s: f64) {
        let (Recorded { sighted_s, route: recorded }, journal) =
            (&mut self.members[id.0 as usize].1, &self.commons.journal);
        let is_due = sighted_s.is_none_or(|sighted_s| now_s - sighted_s >= SIGHTING_S);
        let Some(sighting) = is_due.then(|| self.incident.sighting(id)).flatten() else { return };
        let wait_s = if self.incident.directive(id).is_guided() { 0.0 } else { IDLE_ROUTE_S };
        if let Ok(route) = &sighting.report.routing
            && recorded.is_none_or(|(id, at_s)| id != route.id && now_s - at_s >= wait_s)
        {
            *recorded = Some((route.id, now_s));
            journal.record(now_s, Entry::Route(id, route.clone()));
        }
        *sighted_s = Some(now_s);
        journal.record(now_s, Entry::Sighting(id, Box::new(sighting)));
    }
}

impl Actor for IncidentActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.tick(context);
    }
}

/// The answer is that person's actors, or why there is no room for them. There always is for someone who has joined.
pub struct Admit(pub String);
message!(Admit => Result<Member, String>);

impl Handler<Admit> for IncidentActor {
    type Result = Result<Member, String>;

    fn handle(&mut self, Admit(name): Admit, context: &mut Context<Self>) -> Self::Result {
        match (self.incident.find(&name), self.commons.setup.most_responders) {
            (Ok(id), _) => return Ok(self.members[id.0 as usize].0.clone()),
            (_, most) if self.members.len() >= most => {
                return Err(format!("the incident has its limit of {most} responders"));
            }
            _ if self.commons.vitals.is_overloaded() => {
                return Err("the server is overloaded, and takes nobody new".to_owned());
            }
            _ => {}
        }
        let id = self.incident.admit(&name, self.now_s());
        self.enlist(Track::default(), context.address());
        self.pass_on();
        Ok(self.members[id.0 as usize].0.clone())
    }
}

/// One of someone's devices has come or gone.
pub struct Relinked(pub ResponderId);
message!(Relinked => ());

impl Handler<Relinked> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Relinked(id): Relinked, _: &mut Context<Self>) {
        self.incident.link(id, self.commons.directory.links(id), self.now_s());
        self.pass_on();
    }
}

/// An order, and who gives it.
pub struct Command(pub OrderKind, pub String);
message!(Command => Result<Order, Refusal>);

impl Handler<Command> for IncidentActor {
    type Result = Result<Order, Refusal>;

    fn handle(&mut self, Command(kind, by): Command, _: &mut Context<Self>) -> Self::Result {
        let order = self.incident.order(kind, &by, self.now_s())?;
        tracing::info!(id = order.id, by, order = ?order.order, "order given");
        self.pass_on();
        Ok(order)
    }
}

/// A change to the floor plan, and who makes it.
pub struct Redraw(pub Redrawing, pub String);
message!(Redraw => Result<(), Refusal>);

impl Handler<Redraw> for IncidentActor {
    type Result = Result<(), Refusal>;

    fn handle(&mut self, Redraw(change, by): Redraw, _: &mut Context<Self>) -> Self::Result {
        self.incident.redraw(change, &by, self.now_s())?;
        self.pass_on();
        Ok(())
    }
}

/// Ends the incident. The answer is the next, or why it is not over.
pub struct Close {
    pub force: bool,
    pub by: String,
}
message!(Close => Result<Incident, String>);

impl Handler<Close> for IncidentActor {
    type Result = Result<Incident, String>;

    /// It stops at once, so a mayday that comes now is not acknowledged, and is sent again to the next incident.
    fn handle(&mut self, Close { force, by }: Close, context: &mut Context<Self>) -> Self::Result {
        self.incident.unfinished().filter(|_| !force).map_or(Ok(()), Err)?;
        self.commons.record(Entry::Closed);
        self.commons.is_over.store(true, std::sync::atomic::Ordering::Relaxed);
        context.terminate();
        Ok(self.incident.successor(&by))
    }
}

/// Asks who is nearest to a target by route.
pub struct FindNearest(pub Target);
message!(FindNearest => Result<Vec<Nearest>, Unranked>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unranked {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the planner did not answer in time; try again, or choose a crew yourself")]
    PlannerSilent,
}

impl Handler<FindNearest> for IncidentActor {
    type Result = ResponseActFuture<Self, Result<Vec<Nearest>, Unranked>>;

    /// Other messages are handled while the planner works, so a slow search holds up no order or mayday.
    fn handle(&mut self, FindNearest(target): FindNearest, _: &mut Context<Self>) -> Self::Result {
        let goal = match self.incident.goal(&target) {
            Ok(goal) => goal,
            Err(refusal) => return Box::pin(actix::fut::ready(Err(refusal.into()))),
        };
        let lengths_m = self.planner.send(Measure(goal)).timeout(PLANNER_PATIENCE);
        Box::pin(lengths_m.into_actor(self).map(move |lengths_m, actor, _| {
            lengths_m.map(|lengths_m| actor.incident.rank(goal, &lengths_m)).map_err(|_| Unranked::PlannerSilent)
        }))
    }
}

/// How many litres of air someone has left.
pub struct Gauged(pub ResponderId, pub f64);
message!(Gauged => ());

impl Handler<Gauged> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Gauged(id, litres): Gauged, _: &mut Context<Self>) {
        self.incident.gauge(id, litres, self.now_s());
        self.pass_on();
    }
}

pub struct Requested(pub ResponderId, pub Request);
message!(Requested => Result<(), Refusal>);

impl Handler<Requested> for IncidentActor {
    type Result = Result<(), Refusal>;

    fn handle(&mut self, Requested(id, request): Requested, _: &mut Context<Self>) -> Self::Result {
        self.incident.request(id, request, self.now_s())?;
        tracing::info!(responder = id.0, ?request, "request taken");
        self.pass_on();
        Ok(())
    }
}

pub struct Receipt(pub ResponderId, pub u64, pub Stage);
message!(Receipt => ());

impl Handler<Receipt> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Receipt(id, order, stage): Receipt, _: &mut Context<Self>) {
        self.incident.advance(id, order, stage, self.now_s());
        self.pass_on();
    }
}

pub struct Reported(pub ResponderId, pub Report, pub Counts);
message!(Reported => ());

impl Handler<Reported> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Reported(id, report, counts): Reported, _: &mut Context<Self>) {
        let now_s = self.now_s();
        self.incident.report(id, report, counts, now_s);
        self.record_sighting(id, now_s);
        self.pass_on();
    }
}

pub struct Surveyed(pub Overview);
message!(Surveyed => ());

impl Handler<Surveyed> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Surveyed(overview): Surveyed, _: &mut Context<Self>) {
        self.incident.survey(overview, self.now_s());
        self.pass_on();
    }
}

/// Reads the incident, given what it is known by and the time.
pub struct Look<F>(pub F);

impl<T: 'static, F: FnOnce(&Incident, IncidentInfo, f64) -> T> actix::Message for Look<F> {
    type Result = T;
}

impl<T: 'static, F: FnOnce(&Incident, IncidentInfo, f64) -> T> Handler<Look<F>> for IncidentActor {
    type Result = MessageResult<Look<F>>;

    fn handle(&mut self, Look(look): Look<F>, _: &mut Context<Self>) -> Self::Result {
        let Commons { cover, clock, .. } = &*self.commons;
        let troubles = self.commons.troubles().chain(self.troubles.clone()).collect();
        MessageResult(look(&self.incident, IncidentInfo { troubles, ..cover.info(clock.speed()) }, self.now_s()))
    }
}
