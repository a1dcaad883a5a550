//! The method of Laffan and others (2022) in the server's place: raw fixes, one search, and four cues.

use std::collections::VecDeque;

use anyhow::Result;

use crate::geometry::{Vec3, bearing_deg};
use crate::guidance::{CUE_TTL_S, Cue, Pattern, Profile, Signal, Vocabulary};
use crate::planning::PaperGraph;
use crate::wire::{CueMessage, Downlink, Uplink, Word};

const RADIUS_M: f64 = 2.0;
const REFRESH_S: f64 = 0.5;
/// How near on the map counts as reaching a node. The paper gives no figure; this is one of its blocks across.
const REACHED_M: f64 = 0.5;

#[derive(Default)]
struct Member {
    /// Every fix that arrived before the order.
    track: Vec<Vec3>,
    /// The position and heading in the newest fix.
    newest: Option<(Vec3, Option<f64>)>,
    /// The nodes still to reach, if there is a route.
    route: Option<VecDeque<Vec3>>,
}

impl Member {
    fn signal(&self) -> Signal {
        let (Some(route), Some((position, heading))) = (&self.route, self.newest) else { return Cue::NoRoute.into() };
        let Some(&node) = route.front() else { return Cue::Arrived.into() };
        let Some(heading_deg) = heading else { return Cue::NoHeading.into() };
        Vocabulary::Paper.word(bearing_deg(heading_deg, node - position), Cue::Quiet).into()
    }
}

pub struct PaperStation {
    exits: Vec<Vec3>,
    members: Vec<Member>,
    /// `None` until the order.
    next_cue_s: Option<f64>,
    outbox: Vec<(usize, Downlink)>,
}

impl PaperStation {
    pub fn new<'a>(exits: &[(String, Vec3)], names: impl Iterator<Item = &'a str>) -> Self {
        let outbox: Vec<_> = names.map(|name| Downlink::welcome(name, 0.0)).enumerate().collect();
        Self {
            exits: exits.iter().map(|&(_, position)| position).collect(),
            members: outbox.iter().map(|_| Member::default()).collect(),
            next_cue_s: None,
            outbox,
        }
    }

    pub fn receive(&mut self, who: usize, message: &Uplink) {
        let (Uplink::Fix(fix), member) = (message, &mut self.members[who]) else { return };
        member.newest = Some((fix.pos, fix.heading));
        if self.next_cue_s.is_none() {
            member.track.push(fix.pos);
        }
        if let Some(route) = &mut member.route {
            while route.front().is_some_and(|node| node.distance_across(fix.pos) <= REACHED_M) {
                route.pop_front();
            }
        }
    }

    /// Links everybody's fixes, and finds each person the only route that they will get.
    pub fn evacuate(&mut self) -> Result<()> {
        let tracks: Vec<_> = self.members.iter_mut().map(|member| std::mem::take(&mut member.track)).collect();
        let mut graph = PaperGraph::with_octree(&tracks, RADIUS_M)?;
        graph.set_exits(&self.exits, RADIUS_M);
        for (who, member) in self.members.iter_mut().enumerate() {
            // The first node is where they stand.
            member.route = graph.route(who).map(|nodes| nodes.into_iter().skip(1).collect());
        }
        self.next_cue_s = Some(f64::NEG_INFINITY);
        Ok(())
    }

    /// Returns what is to be sent to whom.
    pub fn step(&mut self, now_s: f64) -> Vec<(usize, Downlink)> {
        if self.next_cue_s.is_some_and(|due_s| now_s >= due_s - 1e-6) {
            self.next_cue_s = Some(now_s + REFRESH_S);
            self.outbox.extend(self.members.iter().map(|member| cue(member.signal(), now_s)).enumerate());
        }
        std::mem::take(&mut self.outbox)
    }
}

fn cue(signal: Signal, now_s: f64) -> Downlink {
    let profile = Profile { vocabulary: Vocabulary::Paper, ..Profile::default() };
    let Pattern { zones, pulse_ms } = Pattern::of(signal, &profile);
    Downlink::Cue(CueMessage {
        cue: signal.cue,
        clock_ms: (now_s * 1e3) as u64,
        ttl_ms: (CUE_TTL_S * 1e3) as u32,
        zones: Word::Known(zones),
        pulse_ms,
        bearing: None,
        turn: None,
        fix: None,
        left_m: None,
        left_s: None,
        unreliable: false,
    })
}
