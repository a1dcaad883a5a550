//! Which connection is each responder's tracker, suit and display.

use dashmap::DashMap;
use parking_lot::Mutex;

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
    /// False for a suit that cannot reach its motors.
    is_working: bool,
}

#[derive(Debug, Default)]
pub struct Directory {
    listings: DashMap<(ResponderId, Role), Listing>,
    /// The newest. It is held throughout a listing, so that an older connection never replaces a newer.
    epoch: Mutex<u64>,
}

impl Directory {
    /// Lists a connection in these roles, closes any that held one of them, and returns its epoch.
    pub fn list(&self, responder: ResponderId, roles: &[Role], link: &Link, code: [u8; 32]) -> u64 {
        let mut newest = self.epoch.lock();
        *newest += 1;
        let epoch = *newest;
        for &role in roles {
            let old =
                self.listings.insert((responder, role), Listing { epoch, link: link.clone(), code, is_working: true });
            if let Some(old) = old.filter(|old| old.epoch != epoch) {
                old.link
                    .close(&WireError::new(Closing::Replaced, "a newer connection has taken over for this responder"));
            }
        }
        epoch
    }

    /// Removes a connection's listings, but not those of one that has replaced it.
    pub fn unlist(&self, responder: ResponderId, epoch: u64) {
        for role in [Role::Tracker, Role::Suit, Role::Display] {
            self.listings.remove_if(&(responder, role), |_, listing| listing.epoch == epoch);
        }
    }

    pub fn set_vest(&self, responder: ResponderId, epoch: u64, is_working: bool) {
        if let Some(mut suit) = self.listings.get_mut(&(responder, Role::Suit)).filter(|suit| suit.epoch == epoch) {
            suit.is_working = is_working;
        }
    }

    /// Sends to their suit and their display.
    pub fn show(&self, responder: ResponderId, message: &Downlink) {
        [Role::Suit, Role::Display].into_iter().for_each(|role| self.send(responder, role, message));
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
        let has = |role| self.listings.get(&(responder, role)).is_some_and(|listing| listing.is_working);
        Links { tracker: has(Role::Tracker), suit: has(Role::Suit) }
    }

    pub fn listings(&self) -> Vec<Listing> {
        self.listings.iter().map(|listing| listing.clone()).collect()
    }
}
