//! Which connection is each responder's tracker, and which their suit.

use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;

use crate::incident::Links;
use crate::scene::ResponderId;
use crate::transport::Link;
use crate::wire::{Closing, Downlink, Role, WireError};

#[derive(Clone, Debug)]
pub struct Listing {
    /// Higher for each later connection.
    pub epoch: u64,
    pub link: Link,
    /// The hash of the secret that it joined with.
    pub code: [u8; 32],
}

#[derive(Debug, Default)]
pub struct Directory {
    listings: DashMap<(ResponderId, Role), Listing>,
    epochs: AtomicU64,
}

impl Directory {
    /// Lists a connection in these roles, closes any that held one of them, and returns its epoch.
    pub fn list(&self, responder: ResponderId, roles: &[Role], link: &Link, code: [u8; 32]) -> u64 {
        let epoch = self.epochs.fetch_add(1, Ordering::Relaxed) + 1;
        for &role in roles {
            let old = self.listings.insert((responder, role), Listing { epoch, link: link.clone(), code });
            if let Some(old) = old.filter(|old| old.epoch != epoch) {
                old.link
                    .close(&WireError::new(Closing::Replaced, "a newer connection has taken over for this responder"));
            }
        }
        epoch
    }

    /// Removes a connection's listings, but not those of one that has replaced it.
    pub fn unlist(&self, responder: ResponderId, epoch: u64) {
        for role in [Role::Tracker, Role::Suit] {
            self.listings.remove_if(&(responder, role), |_, listing| listing.epoch == epoch);
        }
    }

    /// Sends to whichever connection has the role, if any: a cue as a datagram, and all else reliably.
    pub fn send(&self, responder: ResponderId, role: Role, message: &Downlink) {
        match (self.listings.get(&(responder, role)), message) {
            (Some(listing), Downlink::Cue(_)) => listing.link.send_datagram(message),
            (Some(listing), _) => listing.link.send_reliably(message),
            (None, _) => {}
        }
    }

    pub fn links(&self, responder: ResponderId) -> Links {
        let has = |role| self.listings.contains_key(&(responder, role));
        Links { tracker: has(Role::Tracker), suit: has(Role::Suit) }
    }

    pub fn listings(&self) -> Vec<Listing> {
        self.listings.iter().map(|listing| listing.clone()).collect()
    }
}
