//! One device's connection, from its hello to its end.
//!
//! The hello alone decides whose connection it is. No other message names a responder, so none can be sent
//! or received as another.

use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use quinn::{Connection, Incoming, RecvStream};

use crate::actors::incident::{Admit, Gauged, Member, Receipt, Relinked, Requested};
use crate::actors::responder::{Connected, Fixes};
use crate::actors::suit::Worn;
use crate::actors::{Actors, Commons, Incidents};
use crate::incident::Stage;
use crate::store::Store;
use crate::transport::{Link, read_frame};
use crate::wire::{
    Closing, Downlink, MOST_UPLINK_BYTES, Role, Uplink, WireError, decode, decode_hello, decode_uplink, refusal,
};

/// Keep-alives would otherwise let a stranger hold a connection for ever.
const HELLO_TIMEOUT: Duration = Duration::from_secs(5);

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

pub async fn run(incoming: Incoming, incidents: Incidents, store: Rc<Store>) {
    let peer = incoming.remote_address();
    let connection = match incoming.await {
        Ok(connection) => connection,
        Err(error) => return tracing::debug!(%peer, %error, "handshake failed"),
    };
    let greeting = tokio::time::timeout(HELLO_TIMEOUT, Session::greet(&connection, incidents.current(), &store)).await;
    match greeting.unwrap_or_else(|_| Err(unavailable("no hello came in time"))) {
        Ok((session, stream)) => {
            tracing::info!(%peer, responder = session.name, "device joined");
            let Err(error) = tokio::select! {
                ended = session.read_datagrams(&connection) => ended,
                ended = session.read_stream(stream) => ended,
                () = incidents.ended(session.actors.commons.cover.number) => Err(unavailable("a new incident has begun")),
            };
            session.actors.commons.directory.unlist(session.member.id, session.epoch);
            session.actors.incident.do_send(Relinked(session.member.id));
            tracing::info!(%peer, responder = session.name, reason = ?error.reason, "device left");
            error.close(&connection);
        }
        Err(error) => {
            tracing::warn!(%peer, reason = ?error.reason, "device refused");
            error.close(&connection);
        }
    }
}

impl Session {
    async fn greet(connection: &Connection, actors: Actors, store: &Store) -> Result<(Self, RecvStream), WireError> {
        let (send, mut receive) = connection.accept_bi().await?;
        let hello = decode_hello(&read_frame(&mut receive, MOST_UPLINK_BYTES).await?)?;
        let code = hello.secret.hash();
        let holder = store.holder(&code).map_err(unavailable)?.ok_or_else(unknown_code)?;
        let name =
            holder.speaks_for(hello.player.as_deref()).map_err(|cause| WireError::new(Closing::Unauthorized, cause))?;
        let member = actors.incident.send(Admit(name.clone())).await.map_err(unavailable)?;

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

    async fn read_datagrams(&self, connection: &Connection) -> Result<Infallible, WireError> {
        loop {
            match decode(&connection.read_datagram().await?) {
                // If the mailbox is full the fix is shed, and asked for again if the trail needs it.
                Ok(Uplink::Fix(fix)) if self.is_tracker => {
                    drop(self.member.responder.try_send(Fixes { epoch: self.epoch, fixes: vec![fix] }))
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
        loop {
            let bytes = read_frame(&mut stream, MOST_UPLINK_BYTES).await?;
            match decode_uplink(&bytes)? {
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
