//! The actor round any machine. It carries inputs in and effects out, keeps the timer, and decides nothing.

use std::sync::{Arc, OnceLock};

use actix::{Actor, ActorContext, Addr, ArbiterHandle, AsyncContext, Context, Handler, MessageResult, SpawnHandle};
use parking_lot::Mutex;

use crate::engine::{Effect, Lane, Machine, Mailbox, Moment, Supervised};

/// What a shell needs of the server round it.
pub trait Host: Send + Sync {
    /// `None` once the incident is over.
    fn moment(&self) -> Option<Moment>;
    /// How long it really is until a time on the incident's clock.
    fn until(&self, at_s: f64) -> std::time::Duration;
    fn carry(&self, effect: Effect, now_s: f64);
}

pub trait Hosted: Machine<Input: Send + Unpin> + Send + Unpin + 'static {}

impl<M: Machine<Input: Send + Unpin> + Send + Unpin + 'static> Hosted for M {}

/// Where a machine's inputs wait, from any thread, and before it has started if need be. Actix's own mailbox has no
/// bound, so all that goes in that is one [`Wake`] for each time that this stops being empty.
pub struct Inbox<M: Hosted> {
    mailbox: Mutex<Mailbox<M::Input>>,
    actor: OnceLock<Addr<Shell<M>>>,
}

impl<M: Hosted> Inbox<M> {
    pub fn new(bound: usize) -> Arc<Self> {
        Arc::new(Self { mailbox: Mutex::new(Mailbox::new(bound)), actor: OnceLock::new() })
    }

    /// Starts its actor.
    pub fn open(self: &Arc<Self>, machine: M, host: Arc<dyn Host>, thread: &ArbiterHandle) {
        let (inbox, (inputs, effects, timer)) = (self.clone(), Default::default());
        let shell = move |_: &mut _| Shell { machine: Supervised::new(machine), inbox, host, inputs, effects, timer };
        assert!(self.actor.set(Shell::start_in_arbiter(thread, shell)).is_ok(), "an inbox has one actor");
        // Whatever came while it had no address.
        self.wake();
    }

    /// Returns false if this or an older input will now never be handled.
    pub fn push(&self, lane: Lane, input: M::Input) -> bool {
        let mut mailbox = self.mailbox.lock();
        let (was_empty, is_kept) = (mailbox.is_empty(), mailbox.push(lane, input));
        drop(mailbox);
        if was_empty {
            self.wake();
        }
        is_kept
    }

    pub fn wake(&self) {
        if let Some(actor) = self.actor.get() {
            actor.do_send(Wake);
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.mailbox.lock().is_crowded()
    }

    pub fn has_stopped(&self) -> bool {
        self.actor.get().is_some_and(|actor| !actor.connected())
    }

    /// Runs on the machine's own thread, between inputs. `None` if it is not running.
    pub async fn visit<T: Send + 'static>(
        &self,
        visit: impl FnOnce(&mut Supervised<M>) -> T + Send + 'static,
    ) -> Option<T> {
        self.actor.get()?.send(Visit(Box::new(visit))).await.ok()
    }
}

pub struct Shell<M: Hosted> {
    machine: Supervised<M>,
    inbox: Arc<Inbox<M>>,
    host: Arc<dyn Host>,
    inputs: Vec<M::Input>,
    effects: Vec<Effect>,
    /// With the time that it is set for.
    timer: Option<(SpawnHandle, f64)>,
}

/// More than an ordinary step has.
const KEPT_EFFECTS: usize = 8;

impl<M: Hosted> Shell<M> {
    fn run(&mut self, context: &mut Context<Self>) {
        let has_lost = self.inbox.mailbox.lock().take(&mut self.inputs);
        let Some(moment) = self.host.moment() else { return context.stop() };
        self.machine.run(moment, self.inputs.drain(..), has_lost, &mut self.effects);
        for effect in self.effects.drain(..) {
            self.host.carry(effect, moment.now_s);
        }
        self.effects.shrink_to(KEPT_EFFECTS);

        // A timer that is too early is left, since most deadlines are put off again before they come.
        let due_s = self.machine.deadline_s();
        if due_s < self.timer.map_or(f64::INFINITY, |(_, at_s)| at_s) {
            let timer = context.run_later(self.host.until(due_s), |shell, context| {
                shell.timer = None;
                shell.run(context);
            });
            if let Some((later, _)) = self.timer.replace((timer, due_s)) {
                context.cancel_future(later);
            }
        }
    }
}

impl<M: Hosted> Actor for Shell<M> {
    type Context = Context<Self>;
}

struct Wake;

impl actix::Message for Wake {
    type Result = ();
}

impl<M: Hosted> Handler<Wake> for Shell<M> {
    type Result = ();

    fn handle(&mut self, _: Wake, context: &mut Context<Self>) {
        self.run(context);
    }
}

type Visitor<M, T> = Box<dyn FnOnce(&mut Supervised<M>) -> T + Send>;
struct Visit<M: Hosted, T>(Visitor<M, T>);

impl<M: Hosted, T: 'static> actix::Message for Visit<M, T> {
    type Result = T;
}

impl<M: Hosted, T: 'static> Handler<Visit<M, T>> for Shell<M> {
    type Result = MessageResult<Visit<M, T>>;

    fn handle(&mut self, Visit(visit): Visit<M, T>, _: &mut Context<Self>) -> Self::Result {
        MessageResult(visit(&mut self.machine))
    }
}
