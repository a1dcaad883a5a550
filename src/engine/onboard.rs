//! One person's two machines and nothing else, for a device that must guide its wearer by itself.

use super::machine::{Moment, Supervised};
use super::messages::{Effect, Track};
use super::responder::Responder;
use super::suit::Suit;
use super::wiring::{Delivery, route};
use crate::guidance::Guide;
use crate::scene::{BLIND_PACE_MPS, ResponderId};

/// Enough for some ten kilometres of trail.
const CRUMBS: usize = 20_000;

pub struct Onboard {
    responder: Supervised<Responder>,
    suit: Supervised<Suit>,
}

impl Default for Onboard {
    fn default() -> Self {
        let responder = Supervised::new(Responder::new(Self::WEARER, Track::default()));
        Self { responder, suit: Supervised::new(Suit::new(Self::WEARER, BLIND_PACE_MPS, CRUMBS)) }
    }
}

impl Onboard {
    pub const WEARER: ResponderId = ResponderId(0);

    /// Follows an effect through. Whatever is for the rest of the engine goes nowhere.
    pub fn put(&mut self, effect: Effect, now_s: f64) {
        let (moment, mut effects) = (Moment::at(now_s), Vec::new());
        route(effect, &mut |delivery| match delivery {
            Delivery::Responder(_, _, input) => self.responder.run(moment, [input], false, &mut effects),
            Delivery::Suit(_, _, input) => self.suit.run(moment, [input], false, &mut effects),
            _ => {}
        });
        for effect in effects {
            self.put(effect, now_s);
        }
    }

    pub fn guide(&self) -> &Guide {
        self.suit.machine().guide()
    }
}
