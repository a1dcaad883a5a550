//! A data directory's records: finds the open one, notices if it has been damaged, and never overwrites one that has.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::file::{Opening, Original};
use super::receipt::Receipt;
use super::recording::Recording;
use super::writer::{Journal, Writers};
use super::{Header, checkpoint, numbers, path_of};
use crate::clock::calendar;
use crate::incident::Sighting;
use crate::scene::ResponderId;
use crate::wire::Pin;

pub enum Found {
    Open(Box<Resumed>),
    /// The next incident is to have this number. `follows` says that the commander closed the one before.
    Nothing {
        number: u32,
        follows: bool,
    },
}

pub struct Resumed {
    pub recording: Recording,
    pub journal: Journal,
    /// Everyone's last.
    pub sightings: BTreeMap<ResponderId, Sighting>,
}

pub struct Archive {
    dir: PathBuf,
    pin: String,
    writers: Arc<Writers>,
}

impl Archive {
    pub fn new(dir: PathBuf, pin: Pin) -> Self {
        Self { dir, pin: pin.fingerprint(), writers: Arc::default() }
    }

    fn opening(&self, header: Header) -> Opening {
        let receipt = Receipt { incident: header.number, entries: 0, facts: 0, bytes: 0, pin: self.pin.clone() };
        let path = path_of(&self.dir, header.number);
        Opening { path, header, data_dir: self.dir.clone(), receipt, checkpointed: 0, original: None, converted: None }
    }

    pub fn begin(&self, header: Header) -> Journal {
        Journal::start(self.opening(header), self.writers.clone())
    }

    /// Also returns what the commander must be told. No damage keeps the server from starting.
    pub fn find_open(&self) -> (Found, Vec<String>) {
        let (receipt, mut troubles) = (Receipt::read(&self.dir), Vec::new());
        if receipt.as_ref().is_some_and(|receipt| receipt.pin != self.pin) {
            troubles
                .push("The server has a new key, so every earlier join code and login has stopped working.".to_owned());
        }
        let Some(number) = numbers(&self.dir).pop().max(receipt.as_ref().map(|receipt| receipt.incident)) else {
            return (Found::Nothing { number: 1, follows: false }, troubles);
        };
        let found = self.open(number, receipt.filter(|receipt| receipt.incident == number), &mut troubles);
        let found = found.unwrap_or_else(|error| {
            troubles
                .push(format!("Incident {number} could not be resumed, so give any standing orders again: {error:#}"));
            Found::Nothing { number: number + 1, follows: false }
        });
        (found, troubles)
    }

    fn open(&self, number: u32, receipt: Option<Receipt>, troubles: &mut Vec<String>) -> Result<Found> {
        let path = path_of(&self.dir, number);
        let mut recording = Recording::open(&path)?;
        if recording.header.closed_s.is_some() {
            return Ok(Found::Nothing { number: number + 1, follows: true });
        }
        let (facts, bytes) = (recording.facts.len() as u64, path.metadata()?.len());
        let mut aside = recording.is_converted.then(|| path.with_extension("format1.sqlite"));
        if let Some(receipt) = receipt.filter(|receipt| recording.last < receipt.entries || bytes < receipt.bytes) {
            ensure!(recording.is_sound()?, "{} has been cut short", path.display());
            let kept = aside.insert(path.with_extension(format!("found-{}.sqlite", calendar().as_second())));
            let loss = match receipt.entries.saturating_sub(recording.last) {
                0 => "SQLite's log still held all of it.".to_owned(),
                entries => format!(
                    "It has lost its last {entries} entries, {} of them orders, maydays or other facts. Check the \
                     hazards, and give any standing orders again.",
                    receipt.facts.saturating_sub(facts)
                ),
            };
            troubles.push(format!("The record had been cut short. {loss} It is kept as found in {}.", kept.display()));
        }
        let mut original = None;
        if let Some(copy) = aside {
            // Copying opens and closes the file, which would end the locks that SQLite holds on it in this process.
            let is_kept;
            (recording, is_kept) = recording.while_closed(|| Original::keep(&path, &copy).is_ok())?;
            original = (!is_kept).then(|| Original { copy, reader: Arc::downgrade(&recording.in_use) });
        }
        recording.header.number = number;
        let checkpointed = checkpoint::check(&path, &recording.header, recording.last);
        let sightings = recording.sightings_at(recording.end_s).unwrap_or_default();
        let converted = recording.is_converted.then(|| recording.facts.clone());
        let mut opening = Opening { checkpointed, original, converted, ..self.opening(recording.header.clone()) };
        opening.receipt = Receipt { entries: recording.last, facts, bytes, ..opening.receipt };
        Ok(Found::Open(Box::new(Resumed {
            recording,
            journal: Journal::start(opening, self.writers.clone()),
            sightings,
        })))
    }

    /// Gives every record one last chance to be written.
    pub async fn stop(&self) {
        self.writers.stop().await;
    }
}
