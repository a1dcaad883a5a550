//! Brings an incident back by putting its recorded events and fixes through the decisions again.

use anyhow::{Context, Result, bail};

use super::Recording;
use crate::incident::{Event, Incident};
use crate::scene::{ResponderId, Scene, Setback, TrailMap};
use crate::tracking::Tracker;

/// One person's tracker, and the boot of the device that last fed it.
#[derive(Debug, Default)]
pub struct Track {
    pub tracker: Tracker,
    pub boot: Option<u64>,
}

/// The default is an incident at which nothing has happened.
#[derive(Debug, Default)]
pub struct Restored {
    pub incident: Incident,
    pub scene: Scene,
    pub trails: TrailMap,
    pub tracks: Vec<Track>,
}

/// What must be taken in its turn among the fixes.
enum Other {
    Event(Event),
    Setback(ResponderId, Setback),
}

impl Restored {
    pub fn from(recording: &Recording) -> Result<Self> {
        let events = recording.events.iter().map(|(at_s, event)| (*at_s, Other::Event(event.clone())));
        let setbacks =
            recording.setbacks()?.into_iter().map(|((at_s, who), setback)| (at_s, Other::Setback(who, setback)));
        let mut others: Vec<_> = events.chain(setbacks).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut this, mut others, mut ticked_s) = (Self::default(), others.into_iter().peekable(), 0.0);
        recording.each_fix(|at_s, who, fix, boot| {
            while let Some((other_s, other)) = others.next_if(|&(other_s, _)| other_s <= at_s) {
                this.take(other, other_s)?;
            }
            if at_s - ticked_s >= 1.0 {
                ticked_s = at_s;
                this.tick(at_s);
            }
            let Some(track) = this.tracks.get_mut(who.0 as usize) else { bail!("a fix is from nobody who has joined") };
            if boot.is_some() {
                track.boot = boot;
                track.tracker.reconnect(true);
            }
            track.tracker.accept(fix, at_s);
            this.lay(who, at_s);
            Ok(())
        })?;
        others.try_for_each(|(at_s, other)| this.take(other, at_s))?;
        this.tick(recording.end_s);
        this.scene.restate();
        recording.sightings_at(recording.end_s)?.into_iter().for_each(|(who, seen)| this.incident.recall(who, seen));
        Ok(this)
    }

    fn take(&mut self, other: Other, at_s: f64) -> Result<()> {
        match other {
            Other::Setback(who, setback) => self.scene.set_back(who, &setback),
            Other::Event(event) => {
                self.incident.apply(event, at_s).context("an event does not follow from those before it")?;
                self.tracks.resize_with(self.incident.names().len(), Track::default);
                let news = self.incident.take_news();
                news.edits.into_iter().for_each(|edit| self.scene.edit(edit));
                news.directives
                    .into_iter()
                    .for_each(|(who, directive)| self.scene.set_steered(who, directive.is_guided()));
            }
        }
        Ok(())
    }

    fn tick(&mut self, at_s: f64) {
        self.scene.set_time(at_s);
        // The planner is given the graph as it ends up, and none of its history.
        self.scene.take_changes();
        for who in 0..self.tracks.len() {
            self.tracks[who].tracker.tick(at_s);
            self.tracks[who].tracker.take_wanted();
            self.lay(ResponderId(who as u32), at_s);
        }
    }

    fn lay(&mut self, who: ResponderId, at_s: f64) {
        for event in self.tracks[who.0 as usize].tracker.take_events() {
            self.trails.record(who, event, at_s);
            self.scene.record(who, event);
        }
    }
}
