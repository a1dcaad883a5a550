//! The time column of a walk, which must be on one clock from top to bottom.

use std::cell::OnceCell;

use crate::formats::table::{Row, Table, TableError};
use crate::formats::time::{self, DateOrder};

/// The year 5138 in seconds but 1973 in milliseconds, so anything larger is in a finer unit.
const MAX_TIME_S: f64 = 1e11;

/// Times of different kinds cannot be put in order.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Seconds,
    Local,
    Absolute,
}

/// Reads the times of one table.
pub struct Clock<'t> {
    table: &'t Table<'t>,
    column: usize,
    kind: Option<Kind>,
    order: OnceCell<Option<DateOrder>>,
}

impl<'t> Clock<'t> {
    pub fn new(table: &'t Table<'t>, column: usize) -> Self {
        Self { table, column, kind: None, order: OnceCell::new() }
    }

    /// The time of a row: its seconds, or for a date the seconds since 1970.
    pub fn time_s(&mut self, row: &Row) -> Result<f64, TableError> {
        let cell = row.filled(self.column)?;
        let (t_s, kind) = if is_date(cell) {
            let moment = time::parse(cell, || *self.order.get_or_init(|| self.date_order()));
            let moment = moment.map_err(|error| row.reject(self.column, error))?;
            (moment.unix_s, if moment.has_offset { Kind::Absolute } else { Kind::Local })
        } else {
            (row.number(self.column)?, Kind::Seconds)
        };
        let complaint = match (*self.kind.get_or_insert(kind), kind) {
            _ if !t_s.is_finite() => "is not a time; correct it, or delete the row",
            (_, Kind::Seconds) if t_s.abs() > MAX_TIME_S => {
                "is too large for seconds; convert it, or give the unit in a header, as in t_ms or t_ns"
            }
            (first, _) if first == kind => return Ok(t_s),
            (Kind::Seconds, _) | (_, Kind::Seconds) => "mixes seconds and dates in one column; use one or the other",
            _ => "mixes times with and without a UTC offset; give every time one",
        };
        Err(row.reject(self.column, complaint))
    }

    /// The order of day and month, if some dates give it away and none contradicts them.
    fn date_order(&self) -> Option<DateOrder> {
        let mut order = None;
        let mut rows = self.table.rows();
        while let Ok(Some(row)) = rows.next() {
            if let Some(shown) = time::order_shown_by(row.text(self.column))
                && *order.get_or_insert(shown) != shown
            {
                return None;
            }
        }
        order
    }
}

/// Whether a cell has what no number has: a colon, a slash, a `T`, or a dash after a digit.
fn is_date(cell: &str) -> bool {
    cell.as_bytes().windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b':' | b'/' | b'T' | b'-']))
}
