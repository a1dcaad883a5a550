//! Reads an incident's file, and never changes it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, Params, Row};

use super::{Cover, tables};
use crate::guidance::Cue;
use crate::incident::{Event, Fact, Sighting};
use crate::planning::Route;
use crate::scene::{ResponderId, Setback};
use crate::tracking::Fix;

/// Everyone is sighted once a second, so a span this long holds them all.
const ROUND_S: f64 = 3.0;

pub struct Recording {
    db: Connection,
    pub cover: Cover,
    pub events: Vec<(f64, Event)>,
    /// The time of its last entry.
    pub end_s: f64,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_unless_blank(path)?.with_context(|| format!("{} is empty", path.display()))
    }

    /// `None` for a file that was made but never written to, as a crash or a full disk can leave one.
    pub fn open_unless_blank(path: &Path) -> Result<Option<Self>> {
        let read = || {
            ensure!(path.is_file(), "there is no such file");
            let db =
                Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
            if pragma("schema_version")? == 0 {
                return Ok(None);
            }
            ensure!(pragma("application_id")? == tables::APPLICATION, "it is not a Hoseline incident");
            let (format, ours) = (pragma("user_version")?, tables::FORMAT);
            ensure!(format == ours, "it has format {format}, and this version reads format {ours}; upgrade Hoseline");
            let cover = db.query_row_and_then("SELECT * FROM incident", [], tables::cover)?;
            let mut recording = Self { db, end_s: cover.closed_s.unwrap_or(0.0), cover, events: Vec::new() };
            let event = |row: &Row| Ok((row.get(0)?, serde_json::from_str(row.get_ref(1)?.as_str()?)?));
            recording.events = recording.all("SELECT * FROM events", [], event)?;
            for table in ["events", "fixes", "sightings", "cues"] {
                let last = format!("SELECT at_s FROM {table} ORDER BY rowid DESC LIMIT 1");
                recording.end_s =
                    recording.all(&last, [], |row| Ok(row.get(0)?))?.into_iter().fold(recording.end_s, f64::max);
            }
            Ok(Some(recording))
        };
        read().with_context(|| format!("cannot read the incident {}", path.display()))
    }

    fn all<T>(&self, query: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.db.prepare_cached(query)?.query_and_then(values, read)?.collect()
    }

    /// Everyone's names, in the order of their numbers.
    pub fn names(&self) -> Vec<&str> {
        let events = self.events.iter();
        events
            .filter_map(|(_, event)| if let Event::Joined { name } = event { Some(name.as_str()) } else { None })
            .collect()
    }

    pub fn has_anyone_inside(&self) -> bool {
        self.events.iter().any(|(_, event)| matches!(event, Event::Personal { fact: Fact::WentIn, .. }))
    }

    /// Goes through the fixes in the order that they came. One that begins a boot is given with it.
    pub fn each_fix(&self, mut take: impl FnMut(f64, ResponderId, Fix, Option<u64>) -> Result<()>) -> Result<()> {
        let read = |row: &Row| {
            let ((at_s, who), (fix, boot)) = (tables::when_and_who(row)?, tables::fix(row)?);
            take(at_s, who, fix, boot)
        };
        self.all("SELECT * FROM fixes", [], read).map(drop)
    }

    pub fn setbacks(&self) -> Result<Vec<((f64, ResponderId), Setback)>> {
        self.all("SELECT * FROM setbacks", [], |row| Ok((tables::when_and_who(row)?, tables::setback(row)?)))
    }

    pub fn cues(&self) -> Result<Vec<((f64, ResponderId), Cue)>> {
        self.all("SELECT * FROM cues", [], |row| Ok((tables::when_and_who(row)?, tables::choice(row, "cue")?)))
    }

    fn route(&self, who: ResponderId, at_s: f64) -> Result<Option<Arc<Route>>> {
        let last = "SELECT * FROM routes WHERE who = ? AND at_s <= ? ORDER BY at_s DESC LIMIT 1";
        Ok(self.all(last, (who.0, at_s), tables::route)?.pop())
    }

    /// Goes through the sightings between two times, in order.
    pub fn each_sighting(&self, span_s: [f64; 2], mut take: impl FnMut(f64, ResponderId, Sighting)) -> Result<()> {
        let read = |row: &Row| {
            let (at_s, who) = tables::when_and_who(row)?;
            take(at_s, who, tables::sighting(row, self.route(who, at_s)?)?);
            Ok(())
        };
        self.all("SELECT * FROM sightings WHERE at_s BETWEEN ? AND ? ORDER BY at_s", span_s, read).map(drop)
    }

    /// Everyone's last sighting up to a time.
    pub fn sightings_at(&self, at_s: f64) -> Result<BTreeMap<ResponderId, Sighting>> {
        let newest = "SELECT coalesce(max(at_s), 0.0) FROM sightings WHERE at_s <= ?";
        let (newest_s, mut sightings) =
            (self.db.query_row(newest, [at_s], |row| row.get::<_, f64>(0))?, BTreeMap::new());
        self.each_sighting([newest_s - ROUND_S, newest_s], |_, who, sighting| drop(sightings.insert(who, sighting)))?;
        Ok(sightings)
    }
}
