//! Brings an incident back by putting its recorded events and fixes through the decisions again.

use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result, anyhow, bail};

use super::{Entry, Recording};
use crate::floorplan::Walls;
use crate::incident::Incident;
use crate::scene::{Edit, ResponderId, Scene, Setback, TrailMap};
use crate::tracking::{Tracker, TrailEvent};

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

/// What the scene is told.
enum Input {
    Trail(ResponderId, TrailEvent),
    Setback(ResponderId, Setback),
    Edit(Edit),
    Steered(ResponderId, bool),
}

/// The half of the work that comes before the scene.
struct Reader {
    incident: Incident,
    tracks: Vec<Track>,
    walls: Walls,
    ticked_s: f64,
    /// A second's worth at a time.
    inputs: Vec<(f64, Input)>,
    to_scene: SyncSender<Vec<(f64, Input)>>,
}

impl Restored {
    pub fn from(recording: &Recording) -> Result<Self> {
        let events = recording.events.iter().map(|(at_s, event)| (*at_s, Entry::Event(Box::new(event.clone()))));
        let setbacks =
            recording.setbacks()?.into_iter().map(|((at_s, who), setback)| (at_s, Entry::Setback(who, setback)));
        let mut others: Vec<_> = events.chain(setbacks).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut others = others.into_iter().peekable();
        let mut restored = Self::of(recording.end_s, |take| {
            recording.each_fix(|at_s, who, fix, boot| {
                while let Some((other_s, other)) = others.next_if(|&(other_s, _)| other_s <= at_s) {
                    take(other_s, &other)?;
                }
                take(at_s, &Entry::Fix { who, fix, boot })
            })?;
            others.try_for_each(|(at_s, other)| take(at_s, &other))
        })?;
        recording
            .sightings_at(recording.end_s)?
            .into_iter()
            .for_each(|(who, seen)| restored.incident.recall(who, seen));
        Ok(restored)
    }

    /// `read` gives the entries in order to the function that it is passed. The trackers and the scene take about as
    /// long as each other, so each has a thread.
    pub fn of(end_s: f64, read: impl FnOnce(&mut dyn FnMut(f64, &Entry) -> Result<()>) -> Result<()>) -> Result<Self> {
        let (to_scene, inputs) = sync_channel(256);
        let building = std::thread::spawn(|| build(inputs.into_iter()));
        let (incident, tracks, walls, inputs) = Default::default();
        let mut reader = Reader { incident, tracks, walls, ticked_s: 0.0, inputs, to_scene };
        read(&mut |at_s, entry| reader.take(at_s, entry))?;
        reader.tick(end_s);
        let Reader { incident, tracks, to_scene, .. } = reader;
        drop(to_scene);
        let (scene, trails) = building.join().map_err(|_| anyhow!("its trails could not be laid again"))?;
        Ok(Self { incident, scene, trails, tracks })
    }
}

fn build(batches: impl Iterator<Item = Vec<(f64, Input)>>) -> (Scene, TrailMap) {
    let (mut scene, mut trails) = (Scene::default(), TrailMap::default());
    for batch in batches {
        for (at_s, input) in batch {
            scene.set_time(at_s);
            match input {
                Input::Trail(who, event) => {
                    trails.record(who, event, at_s);
                    scene.record(who, event);
                }
                Input::Setback(who, setback) => scene.set_back(who, &setback),
                Input::Edit(edit) => scene.edit(edit),
                Input::Steered(who, is_steered) => scene.set_steered(who, is_steered),
            }
        }
        // The planner is given the graph as it ends up, and none of its history.
        scene.take_changes();
    }
    scene.restate();
    (scene, trails)
}

impl Reader {
    fn take(&mut self, at_s: f64, entry: &Entry) -> Result<()> {
        if at_s - self.ticked_s >= 1.0 {
            self.tick(at_s);
        }
        match *entry {
            Entry::Fix { who, fix, boot } => {
                let Some(track) = self.tracks.get_mut(who.0 as usize) else {
                    bail!("a fix is from nobody who has joined")
                };
                if boot.is_some() {
                    track.boot = boot;
                    track.tracker.reconnect(true);
                }
                track.tracker.accept(fix, at_s);
                self.lay(who, at_s);
            }
            Entry::Setback(who, ref setback) => self.inputs.push((at_s, Input::Setback(who, setback.clone()))),
            Entry::Route(..) | Entry::Cue(..) | Entry::Sighting(..) | Entry::Closed => {}
            Entry::Event(ref event) => {
                self.incident
                    .apply((**event).clone(), at_s)
                    .context("an event does not follow from those before it")?;
                let (news, known) = (self.incident.take_news(), self.tracks.len());
                self.tracks.resize_with(self.incident.names().len(), Track::default);
                if news.is_redrawn {
                    self.walls = self.incident.plan_in_use().as_deref().map(Walls::of).unwrap_or_default();
                }
                let untold = if news.is_redrawn { 0 } else { known };
                self.tracks[untold..].iter_mut().for_each(|track| track.tracker.set_walls(self.walls.clone()));
                let steered =
                    news.directives.into_iter().map(|(who, directive)| Input::Steered(who, directive.is_guided()));
                self.inputs.extend(news.edits.into_iter().map(Input::Edit).chain(steered).map(|input| (at_s, input)));
            }
        }
        Ok(())
    }

    fn tick(&mut self, at_s: f64) {
        self.ticked_s = at_s;
        for who in 0..self.tracks.len() {
            self.tracks[who].tracker.tick(at_s);
            self.tracks[who].tracker.take_wanted();
            self.lay(ResponderId(who as u32), at_s);
        }
        // If the scene's thread has failed, joining it says so.
        let _ = self.to_scene.send(std::mem::take(&mut self.inputs));
    }

    fn lay(&mut self, who: ResponderId, at_s: f64) {
        let events = self.tracks[who.0 as usize].tracker.take_events();
        self.inputs.extend(events.into_iter().map(|event| (at_s, Input::Trail(who, event))));
    }
}
