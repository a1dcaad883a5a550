//! One device's connection, from its hello to its end.
//!
//! The hello alone decides whose connection it is. No other message names a responder, so none can be sent
//! or received as another.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use quinn::{Connection, Incoming, RecvStream};

use super::Gate;
use super::limits::Allowance;
use crate::actors::incident::{Admit, Gauged, Member, Receipt, Relinked, Requested};
use crate::actors::responder::{Connected, Fixes};
use crate::actors::suit::Worn;
use crate::actors::{Actors, Commons};
use crate::incident::Stage;
use crate::transport::{Link, read_frame};
use crate::wire::{
    Closing, Downlink, MOST_UPLINK_BYTES, Role, Uplink, WireError, decode, decode_hello, decode_uplink, refusal,
};

/// Keep-alives would otherwise let a stranger hold a connection for ever.
const HELLO_TIMEOUT: Duration = Duration::from_secs(5);
/// Datagrams a second, and the seconds' worth that may come at once. No tracker needs half as many.
const DATAGRAMS: (u32, Duration) = (250, Duration::from_secs(8));
/// Fixes a second on the stream, and likewise. Any other message counts as this many, since it may reach the disk.
const BACKLOG: (u32, Duration) = (20_000, Duration::from_secs(2));
const MESSAGE_FIXES: u32 = 400;

pub fn unknown_code() -> WireError {
    WireError::new(Closing::Unauthorized, "the join code's secret is wrong or has been revoked")
}

fn unavailable(cause: impl ToString) -> WireError {
    WireError::new(Closing::Unavailable, cause.to_string())
}

struct Session {
    name: String,
    member: Member,
    epoch: u64,
    is_tracker: bool,
    link: Link,
    actors: Actors,
}

pub async fn run(incoming: Incoming, gate: Arc<Gate>) {
    let peer = incoming.remote_address();
    // Boxed, so that a session does not keep the handshake's memory for life.
    let greeting = Box::pin(gate.strangers.host(async {
        let connection = incoming.await.inspect_err(|error| tracing::debug!(%peer, %error, "handshake failed")).ok()?;
        let greeted = tokio::time::timeout(HELLO_TIMEOUT, Session::greet(&connection, &gate)).await;
        Some((connection, greeted.unwrap_or_else(|_| Err(unavailable("no hello came in time")))))
    }));
    let Some((connection, greeted)) = greeting.await.flatten() else { return };
    match greeted {
        Ok((session, stream)) => {
            tracing::info!(%peer, responder = session.name, "device joined");
            // A task of its own, so that a fix wakes nothing else. It ends when the connection is closed.
            let session = Arc::new(session);
            let datagrams = tokio::spawn(session.clone().read_datagrams(connection.clone()));
            let Err(error) = tokio::select! {
                ended = datagrams => ended.unwrap_or_else(|panic| Err(unavailable(panic))),
                ended = session.read_stream(stream) => ended,
                () = gate.incidents.ended(session.actors.commons.cover.number) => Err(unavailable("a new incident has begun")),
            };
            session.actors.commons.directory.unlist(session.member.id, session.epoch);
            session.actors.incident.do_send(Relinked(session.member.id));
            tracing::info!(%peer, responder = session.name, reason = ?error.reason, "device left");
            error.close(&connection);
        }
        Err(error) => {
            gate.incidents.current().commons.vitals.refused.add(1);
            tracing::warn!(%peer, reason = ?error.reason, "device refused");
            error.close(&connection);
        }
    }
}

impl Session {
    async fn greet(connection: &Connection, gate: &Gate) -> Result<(Self, RecvStream), WireError> {
        let (send, mut receive) = connection.accept_bi().await?;
        let hello = decode_hello(&read_frame(&mut receive, MOST_UPLINK_BYTES).await?)?;
        let (code, actors) = (hello.secret.hash(), gate.incidents.current());
        let holder = || gate.store.lock().holder(&code).map_err(unavailable)?.ok_or_else(unknown_code);
        let name = holder()?
            .speaks_for(hello.player.as_deref())
            .map_err(|cause| WireError::new(Closing::Unauthorized, cause))?;
        let member = actors.incident.send(Admit(name.clone())).await.map_err(unavailable)?.map_err(unavailable)?;

        // It may have been revoked during that wait, when it was not yet listed to be cut off.
        holder()?;

        let link = Link::new(connection.clone(), send);
        let Commons { cover, clock, directory, .. } = &*actors.commons;
        link.send_reliably(&Downlink::welcome_to(cover.token, cover.follows, &name, clock.now_s()));
        let epoch = directory.list(member.id, &hello.roles, &link, code);
        actors.incident.do_send(Relinked(member.id));
        let is_tracker = hello.roles.contains(&Role::Tracker);
        if is_tracker {
            member.responder.do_send(Connected { epoch, boot: hello.boot });
        }
        if hello.roles.iter().any(|&role| role != Role::Tracker) {
            member.suit.do_send(Worn(hello.roles.contains(&Role::Suit).then_some(hello.profile)));
        }
        Ok((Self { name, member, epoch, is_tracker, link, actors }, receive))
    }

    async fn read_datagrams(self: Arc<Self>, connection: Connection) -> Result<Infallible, WireError> {
        let (vitals, mut allowance) = (&self.actors.commons.vitals, Allowance::new(DATAGRAMS));
        loop {
            let (mut bytes, mut count) = (connection.read_datagram().await?, 1);
            // A server that is behind needs only the newest.
            while vitals.is_overloaded()
                && let Some(newer) = connection.read_datagram().now_or_never()
            {
                (bytes, count) = (newer?, count + 1);
                vitals.fixes_shed.add(1);
            }
            if !allowance.spend(count).is_zero() {
                return Err(unavailable(format!("more than {} datagrams a second came", DATAGRAMS.0)));
            }
            match decode(&bytes) {
                // If the mailbox is full the fix is shed, and asked for again if the trail needs it.
                Ok(Uplink::Fix(fix)) if self.is_tracker => {
                    if self.member.responder.try_send(Fixes { epoch: self.epoch, fixes: vec![fix] }).is_err() {
                        vitals.fixes_shed.add(1);
                    }
                }
                Ok(_) => {}
                Err(error) => tracing::debug!(responder = self.name, reason = ?error.reason, "datagram dropped"),
            }
        }
    }

    /// An answer lets the device forget what it sent, so that goes on the disk first. If the disk fails, the answer
    /// still goes: a wearer must know that their mayday was heard.
    async fn answer(&self, answer: Downlink, must_last: bool) {
        if must_last {
            self.actors.commons.journal.sync().await;
        }
        self.link.send_reliably(&answer);
    }

    /// Each message is awaited until its actor has dealt with it, so a fast sender is slowed and nothing queues.
    async fn read_stream(&self, mut stream: RecvStream) -> Result<Infallible, WireError> {
        let (incident, who) = (&self.actors.incident, self.member.id);
        let (mut allowance, mut wait) = (Allowance::new(BACKLOG), Duration::ZERO);
        loop {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            let bytes = read_frame(&mut stream, MOST_UPLINK_BYTES).await?;
            let message = decode_uplink(&bytes)?;
            wait = allowance.spend(if let Uplink::Trail { fixes, .. } = &message {
                fixes.len() as u32 + 10
            } else {
                MESSAGE_FIXES
            });
            match message {
                Uplink::Trail { id, fixes } if self.is_tracker => {
                    self.member.responder.send(Fixes { epoch: self.epoch, fixes }).await.map_err(unavailable)?;
                    // A trail numbered zero was asked for, and would be asked for again.
                    self.answer(Downlink::Ack { id }, id != 0).await;
                }
                Uplink::Trail { .. } => {
                    return Err(WireError::new(Closing::Malformed, "only a tracker may send a trail"));
                }
                Uplink::Request { id, what } => {
                    let result = incident.send(Requested(who, what)).await.map_err(unavailable)?;
                    self.answer(Downlink::answer(id, result), true).await;
                }
                Uplink::Receipt { order, acknowledged } => {
                    incident.send(Receipt(who, order, Stage::of_receipt(acknowledged))).await.map_err(unavailable)?;
                }
                Uplink::Air { litres } => incident.send(Gauged(who, litres)).await.map_err(unavailable)?,
                Uplink::Vest { working } => {
                    self.actors.commons.directory.set_vest(who, self.epoch, working);
                    incident.send(Relinked(who)).await.map_err(unavailable)?;
                }
                Uplink::Unknown => {
                    if let Some(refusal) = refusal(&bytes) {
                        self.link.send_reliably(&refusal);
                    }
                }
                Uplink::Hello(_) | Uplink::Fix(_) => {}
            }
        }
    }
}
