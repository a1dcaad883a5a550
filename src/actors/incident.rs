//! Owns the roster and the orders, and starts each person's actors, which then outlive their connections.

use std::sync::Arc;
use std::time::Duration;

use actix::{
    Actor, ActorFutureExt, Addr, AsyncContext, Context, Handler, MessageResult, ResponseActFuture, WrapFuture,
};

use super::planner::{Introduce, Measure, PlannerActor};
use super::responder::ResponderActor;
use super::scene::{Edited, SceneActor};
use super::suit::{Directed, SuitActor, Warned};
use super::{Directory, message};
use crate::clock::Clock;
use crate::guidance::Report;
use crate::incident::{Incident, Nearest, Order, OrderKind, Refusal, Request, Stage, Status, Target};
use crate::planning::Overview;
use crate::scene::ResponderId;
use crate::tracking::Counts;

/// How often hazards are checked for having expired.
const TICK_S: f64 = 0.25;
/// A search takes milliseconds. After this long, the commander does better to choose a crew by eye.
const PLANNER_PATIENCE: Duration = Duration::from_secs(2);

/// One person's actors.
#[derive(Clone)]
pub struct Member {
    pub id: ResponderId,
    pub responder: Addr<ResponderActor>,
    pub suit: Addr<SuitActor>,
}

pub struct IncidentActor {
    incident: Incident,
    members: Vec<Member>,
    directory: Arc<Directory>,
    scene: Addr<SceneActor>,
    planner: Addr<PlannerActor>,
    clock: Clock,
}

impl IncidentActor {
    pub fn new(
        incident: Incident,
        clock: Clock,
        directory: Arc<Directory>,
        scene: Addr<SceneActor>,
        planner: Addr<PlannerActor>,
    ) -> Self {
        Self { incident, members: Vec::new(), directory, scene, planner, clock }
    }

    fn pass_on(&mut self) {
        let news = self.incident.take_news();
        // Suits hear first, so that none goes on pointing into a hazard while the planner works.
        if let Some(hazards) = news.hazards {
            self.members.iter().for_each(|member| member.suit.do_send(Warned(hazards.clone())));
        }
        for (id, directive) in news.directives {
            self.members[id.0 as usize].suit.do_send(Directed(directive));
        }
        news.edits.into_iter().for_each(|edit| self.scene.do_send(Edited(edit)));
    }

    fn tick(&mut self, context: &mut Context<Self>) {
        self.incident.tick(self.clock.now_s());
        self.pass_on();
        context.run_later(self.clock.real(TICK_S), Self::tick);
    }
}

impl Actor for IncidentActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.tick(context);
    }
}

pub struct Admit(pub String);
message!(Admit => Member);

impl Handler<Admit> for IncidentActor {
    type Result = MessageResult<Admit>;

    fn handle(&mut self, Admit(name): Admit, context: &mut Context<Self>) -> Self::Result {
        let id = self.incident.admit(&name);
        if id.0 as usize == self.members.len() {
            let suit =
                SuitActor::new(id, self.scene.clone(), context.address(), self.directory.clone(), self.clock).start();
            let responder =
                ResponderActor::new(id, suit.clone(), self.scene.clone(), self.directory.clone(), self.clock).start();
            suit.do_send(Warned(self.incident.hazards()));
            self.planner.do_send(Introduce(id, suit.clone()));
            self.members.push(Member { id, responder, suit });
            self.pass_on();
        }
        MessageResult(self.members[id.0 as usize].clone())
    }
}

pub struct Command(pub OrderKind);
message!(Command => Result<Order, Refusal>);

impl Handler<Command> for IncidentActor {
    type Result = Result<Order, Refusal>;

    fn handle(&mut self, Command(kind): Command, _: &mut Context<Self>) -> Self::Result {
        let order = self.incident.order(kind, self.clock.now_s())?.clone();
        tracing::info!(id = order.id, order = ?order.order, "order given");
        self.pass_on();
        Ok(order)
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
        self.incident.gauge(id, litres, self.clock.now_s());
        self.pass_on();
    }
}

pub struct Requested(pub ResponderId, pub Request);
message!(Requested => Result<(), Refusal>);

impl Handler<Requested> for IncidentActor {
    type Result = Result<(), Refusal>;

    fn handle(&mut self, Requested(id, request): Requested, _: &mut Context<Self>) -> Self::Result {
        self.incident.request(id, request, self.clock.now_s())?;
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
        self.incident.advance(id, order, stage);
    }
}

pub struct Reported(pub ResponderId, pub Report, pub Counts);
message!(Reported => ());

impl Handler<Reported> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Reported(id, report, counts): Reported, _: &mut Context<Self>) {
        self.incident.report(id, report, counts, self.clock.now_s());
    }
}

pub struct Surveyed(pub Overview);
message!(Surveyed => ());

impl Handler<Surveyed> for IncidentActor {
    type Result = ();

    fn handle(&mut self, Surveyed(overview): Surveyed, _: &mut Context<Self>) {
        self.incident.overview = overview;
    }
}

pub struct GetStatus;
message!(GetStatus => Status);

impl Handler<GetStatus> for IncidentActor {
    type Result = MessageResult<GetStatus>;

    fn handle(&mut self, _: GetStatus, _: &mut Context<Self>) -> Self::Result {
        MessageResult(self.incident.status(self.clock.now_s(), |id| self.directory.links(id)))
    }
}
