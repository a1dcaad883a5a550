//! The places where people queue, how fast each lets them through, and who is booked to pass when.

use rstar::RTree;
use rstar::primitives::GeomWithData;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;
use crate::scene::{ResponderId, Venue};

/// One person in gear every two seconds. No measurement was found for crews, and civilians are over twice as fast.
const HEADWAY_S: f64 = 2.0;
/// Anyone who comes this close to a passage is going through it.
pub const RADIUS_M: f64 = 1.0;
/// A new passage is not made this close to a known one, since the same queue serves both.
pub const APART_M: f64 = 2.5;
/// People who reach a passage from opposite sides within this time meet in it, and each loses about as much.
const MEETING_S: f64 = 6.0;
/// A longer gap between two people is no sign of how fast the passage is.
const LONGEST_HEADWAY_S: f64 = 8.0;

pub type PassageId = u32;

/// Where a passage's capacity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Trails,
    Observed,
    Commander,
}

#[derive(Clone, Copy, Debug)]
pub struct Booking {
    pub at_s: f64,
    pub who: ResponderId,
    pub heading: Vec3,
}

#[derive(Debug)]
pub struct Passage {
    pub centre: Vec3,
    pub headway_s: f64,
    pub source: Source,
    /// In order of time.
    pub bookings: Vec<Booking>,
    last_passed_s: f64,
}

impl Passage {
    /// How long someone who arrives at `at_s` waits for a free turn. They come after everyone who is booked through
    /// that spell, which is what their coming adds to the time that the last person gets through.
    pub fn wait_s(&self, at_s: f64) -> f64 {
        let headway_s = self.headway_s - 1e-6;
        let mut turn_s = at_s;
        for booking in &self.bookings[self.bookings.partition_point(|booking| booking.at_s <= at_s - headway_s)..] {
            if booking.at_s >= turn_s + headway_s {
                break;
            }
            turn_s = turn_s.max(booking.at_s + self.headway_s);
        }
        turn_s - at_s
    }

    /// What they lose to people coming the other way.
    pub fn counterflow_s(&self, at_s: f64, heading: Vec3) -> f64 {
        let from = self.bookings.partition_point(|booking| booking.at_s < at_s - MEETING_S);
        let about_then = self.bookings[from..].iter().take_while(|booking| booking.at_s <= at_s + MEETING_S);
        MEETING_S * about_then.filter(|booking| booking.heading.dot(heading) < -0.3).count() as f64
    }

    pub fn book(&mut self, booking: Booking) {
        self.bookings.insert(self.bookings.partition_point(|held| held.at_s <= booking.at_s), booking);
    }

    /// Learns from somebody who has just gone through. Only a person who was queueing shows the passage's limit.
    pub fn observe(&mut self, was_queueing: bool, now_s: f64) {
        let gap_s = now_s - std::mem::replace(&mut self.last_passed_s, now_s);
        if was_queueing && gap_s <= LONGEST_HEADWAY_S && self.source != Source::Commander {
            (self.headway_s, self.source) =
                ((self.headway_s + 0.08 * (gap_s - self.headway_s)).max(0.2), Source::Observed);
        }
    }
}

#[derive(Debug, Default)]
pub struct Passages {
    pub venue: Venue,
    pub all: Vec<Passage>,
    index: RTree<GeomWithData<[f64; 3], PassageId>>,
}

impl Passages {
    pub fn get(&self, id: PassageId) -> &Passage {
        &self.all[id as usize]
    }

    pub fn get_mut(&mut self, id: PassageId) -> &mut Passage {
        &mut self.all[id as usize]
    }

    pub fn within(&self, point: Vec3, radius_m: f64) -> Option<PassageId> {
        let near = self.index.locate_within_distance(point.into(), radius_m * radius_m);
        near.min_by_key(|held| Vec3::from(*held.geom()).distance_squared(point).to_bits()).map(|held| held.data)
    }

    pub fn add(&mut self, centre: Vec3, lanes: f64) -> PassageId {
        let id = self.all.len() as PassageId;
        let flow = |venue: Venue| venue.pace_mps * venue.door_m;
        let (headway_s, last_passed_s) =
            (HEADWAY_S * (flow(Venue::FIELD) / flow(self.venue)) / lanes, f64::NEG_INFINITY);
        self.all.push(Passage { centre, headway_s, source: Source::Trails, bookings: Vec::new(), last_passed_s });
        self.index.insert(GeomWithData::new(centre.into(), id));
        id
    }

    /// The commander's figure holds for every passage at that place, and makes one if there is none.
    pub fn set_capacity(&mut self, at: Vec3, per_s: f64) {
        if self.within(at, RADIUS_M).is_none() {
            self.add(at, 1.0);
        }
        for held in self.index.locate_within_distance(at.into(), APART_M * APART_M) {
            let passage = &mut self.all[held.data as usize];
            (passage.headway_s, passage.source) = (1.0 / per_s, Source::Commander);
        }
    }
}
