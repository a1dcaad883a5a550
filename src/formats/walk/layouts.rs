//! The three layouts of a walk: their columns, how to tell them apart, and what a row means.

use std::collections::HashMap;
use std::fmt::Write;

use super::clock::Clock;
use super::{Cause, MAX_RESPONDERS, Point, Track, Walk};
use crate::formats::sheet::unguarded;
use crate::formats::table::{Bare, Column, Header, Row, Table, TableError};
use crate::formats::text::quoted;
use crate::formats::unit::Quantity::{Angle, Count, Label, Length, Time};
use crate::geometry::{Axes, Vec3};

/// The mod's nominal rate while a player moves.
const MOD_POINTS_PER_S: f64 = 4.0;

/// A TUM trajectory does not say whose it is.
const TUM_NAME: &str = "walker";

/// Read as a responder, a row of sums would put an exit where nobody has been.
const SUMMARIES: [&str; 7] = ["total", "totals", "subtotal", "grand total", "sum", "average", "mean"];

pub const X: Column = Column::required(&["x", "pos_x", "position_x", "x_pos", "tx", "east", "easting"], Length);
pub const Y: Column = Column::required(&["y", "pos_y", "position_y", "y_pos", "ty", "north", "northing"], Length);
pub const Z: Column =
    Column::required(&["z", "pos_z", "position_z", "z_pos", "tz", "up", "height", "elevation", "altitude"], Length);
pub const T: Column = Column::required(&["t", "timestamp", "date_time", "time", "seconds", "elapsed"], Time);
pub const RESPONDER: Column = Column::required(
    &["responder", "responder_name", "responder_id", "firefighter", "callsign", "name", "person", "id"],
    Label,
);
// Yaw is no synonym: it usually runs anticlockwise from east.
pub const HEADING: Column = Column::optional(&["heading", "azimuth", "compass"], Angle);
pub const ACCURACY: Column = Column::optional(&["accuracy", "horizontal_accuracy", "h_acc", "sigma"], Length);

const CSV: &[Column] = &[RESPONDER, T, X, Y, Z, HEADING, ACCURACY];
const MOD: &[Column] = &[Column::required(&["player"], Count), Column::required(&["sequence", "seq"], Count), X, Y, Z];
const TUM: &[Column] = &[
    T,
    X,
    Y,
    Z,
    Column::required(&["qx"], Count),
    Column::required(&["qy"], Count),
    Column::required(&["qz"], Count),
    Column::required(&["qw"], Count),
];

type Reader = fn(&Table) -> Result<Walk, TableError>;

/// Reads `text` in the layout that its header names or, with no header, that its shape shows.
pub fn read(text: &str) -> Result<Walk, Cause> {
    let layouts: [(_, Reader); 3] = [(CSV, read_csv), (MOD, read_mod), (TUM, read_tum)];
    let headers = layouts.into_iter().filter_map(|(columns, reader)| Some((Header::find(text, columns)?, reader)));
    // An incomplete header is still the best witness: the error then names the column that it lacks.
    let (table, reader): (_, Reader) = match headers.min_by_key(|(header, _)| header.missing()) {
        Some((header, reader)) => (Table::headed(header)?, reader),
        // Five columns with commas and no header are not taken for the mod's: nothing would say which axis is up.
        None => match Bare::find(text) {
            Some(bare) if bare.width() == MOD.len() => (Table::bare(bare, MOD), read_mod),
            Some(bare) if bare.width() >= TUM.len() => (Table::bare(bare, TUM), read_tum),
            bare => {
                let first = || (1..).zip(text.lines()).find(|(_, content)| !content.trim().is_empty());
                let (line, content) = bare.map(|bare| bare.first_row()).or_else(first).unwrap_or((1, ""));
                return Err(Cause::Unrecognised { line, content: quoted(content) });
            }
        },
    };
    let walk = reader(&table)?;
    if walk.tracks.is_empty() { Err(Cause::NoRows) } else { Ok(walk) }
}

fn read_csv(table: &Table) -> Result<Walk, TableError> {
    let [responder, t, x, heading, accuracy] = [0, 1, 2, 5, 6];
    let (mut rows, mut clock, mut tracks) = (table.rows(), Clock::new(table, t), Tracks::default());
    while let Some(row) = rows.next()? {
        let point = Point {
            t_s: clock.time_s(&row)?,
            position: position(&row, x)?,
            heading_deg: row.optional_number(heading)?,
            accuracy_m: row.optional_number(accuracy)?,
        };
        tracks.add(&unguarded(row.filled(responder)?), point, &row)?;
    }
    Ok(tracks.into_walk(Axes::EastNorthUp))
}

fn read_mod(table: &Table) -> Result<Walk, TableError> {
    let [player, sequence, x] = [0, 1, 2];
    let (mut rows, mut name, mut tracks) = (table.rows(), String::new(), Tracks::default());
    let mut named = None;
    while let Some(row) = rows.next()? {
        let number = whole_number(&row, player)?;
        if named.replace(number) != Some(number) {
            name.clear();
            write!(name, "{number}").expect("a string takes any text");
        }
        let t_s = whole_number(&row, sequence)? as f64 / MOD_POINTS_PER_S;
        let position = Axes::Minecraft.inward(position(&row, x)?);
        tracks.add(&name, Point { t_s, position, heading_deg: None, accuracy_m: None }, &row)?;
    }
    Ok(tracks.into_walk(Axes::Minecraft))
}

fn read_tum(table: &Table) -> Result<Walk, TableError> {
    let [t, x, qx] = [0, 1, 4];
    let (mut rows, mut clock, mut tracks) = (table.rows(), Clock::new(table, t), Tracks::default());
    while let Some(row) = rows.next()? {
        // The rotation gives no heading, as the body's axes are unknown. It does expose other tables of numbers.
        for column in qx..qx + 4 {
            if row.optional_number(column)?.is_some_and(|part| part.is_finite() && part.abs() > 1.01) {
                let complaint =
                    "is too large for a unit quaternion; order the columns t x y z qx qy qz qw, or add a header";
                return Err(row.reject(column, complaint));
            }
        }
        let point =
            Point { t_s: clock.time_s(&row)?, position: position(&row, x)?, heading_deg: None, accuracy_m: None };
        tracks.add(TUM_NAME, point, &row)?;
    }
    Ok(tracks.into_walk(Axes::EastNorthUp))
}

/// The three columns from `x` on. All empty is a tracker that had no position, which is worth counting.
pub fn position(row: &Row, x: usize) -> Result<Vec3, TableError> {
    if (x..x + 3).all(|column| row.text(column).is_empty()) {
        return Ok([f64::NAN; 3].into());
    }
    Ok(Vec3::new(row.number(x)?, row.number(x + 1)?, row.number(x + 2)?))
}

fn whole_number(row: &Row, column: usize) -> Result<i64, TableError> {
    let value = row.number(column)?;
    if value as i64 as f64 == value {
        return Ok(value as i64);
    }
    Err(row.reject(column, "is not a whole number; unless the mod wrote this file, add the header responder t x y z"))
}

/// Points sorted into tracks as they arrive.
#[derive(Default)]
struct Tracks {
    tracks: Vec<Track>,
    /// In lower case, because names match in any case, as they do on the server.
    by_name: HashMap<String, usize>,
    latest: usize,
}

impl Tracks {
    fn add(&mut self, name: &str, point: Point, row: &Row) -> Result<(), TableError> {
        // Rows tend to come in runs of one name, which need no hashing.
        if self.tracks.get(self.latest).is_none_or(|track| track.name != name) {
            self.latest = self.by_name.get(&name.to_lowercase()).copied().map_or_else(|| self.open(name, row), Ok)?;
        }
        self.tracks[self.latest].points.push(point);
        Ok(())
    }

    /// Starts a track for a new name, which is in the first column of both layouts that have names.
    fn open(&mut self, name: &str, row: &Row) -> Result<usize, TableError> {
        let index = self.tracks.len();
        if index == MAX_RESPONDERS {
            let complaint =
                format!("is past the limit of {MAX_RESPONDERS} responders; check that the column holds names");
            return Err(row.reject(0, complaint));
        }
        if SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(name.trim_end_matches(':'))) {
            return Err(row.reject(0, "looks like a spreadsheet's summary; delete the row, or rename the responder"));
        }
        self.by_name.insert(name.to_lowercase(), index);
        self.tracks.push(Track { name: name.to_owned(), points: Vec::new() });
        Ok(index)
    }

    fn into_walk(mut self, axes: Axes) -> Walk {
        for track in &mut self.tracks {
            track.points.sort_by(|a, b| a.t_s.partial_cmp(&b.t_s).expect("times are finite"));
        }
        Walk { axes, tracks: self.tracks }
    }
}
