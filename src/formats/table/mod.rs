//! Tables as people save them: any common separator, titles above, columns in any order and unit.
//!
//! A reader lists the [`Column`]s it wants, and then asks each row for them by their position in that list.

mod column;
mod error;
mod header;
mod records;

use std::borrow::Cow;
use std::fmt::Display;

pub use column::Column;
pub use error::{Fault, TableError};
pub use header::Header;

use super::number;
use super::text::quoted;
use super::unit::Quantity;
use header::Place;
use records::Records;

/// Far wider than any real export. It bounds the memory that one line can take.
const MAX_CELLS: usize = 4096;
/// How programs say that they have no value.
const NO_VALUE: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

/// A table whose columns have been found.
pub struct Table<'a> {
    columns: &'static [Column],
    places: Vec<Option<Place>>,
    /// The header and its row of units, which recur where files were joined.
    headings: [Vec<Cow<'a, str>>; 2],
    min_cells: usize,
    max_cells: usize,
    decimal_commas: bool,
    /// A cursor before the first row.
    start: Records<'a>,
}

/// Space-separated numbers with no header, which only their shape can identify.
pub struct Bare<'a> {
    start: Records<'a>,
    first: Records<'a>,
}

impl<'a> Bare<'a> {
    /// The numbers in `text`, below any titles.
    pub fn find(text: &'a str) -> Option<Self> {
        header::first_numbers(text).map(|(start, first)| Self { start, first })
    }

    /// The number of cells in the first row.
    pub fn width(&self) -> usize {
        self.first.cells.len()
    }

    /// The line number and text of the first row.
    pub fn first_row(&self) -> (usize, &'a str) {
        (self.first.line, self.first.raw)
    }
}

impl<'a> Table<'a> {
    /// The table below a header.
    pub fn headed(mut header: Header<'a>) -> Result<Self, TableError> {
        let mut places = header.places()?;
        let units = header.take_units(&mut places)?;
        let width = header.titles.len();
        Ok(Self::new(header.columns, places, [header.titles, units], width, header.records))
    }

    /// The table that has `columns` first and in their order.
    pub fn bare(bare: Bare<'a>, columns: &'static [Column]) -> Self {
        let places = (0..columns.len()).map(|index| Some(Place { index, scale: 1.0 })).collect();
        Self::new(columns, places, Default::default(), bare.width(), bare.start)
    }

    /// A cursor before the first row.
    pub fn rows(&self) -> Rows<'_, 'a> {
        Rows { table: self, records: self.start.clone() }
    }

    fn new(
        columns: &'static [Column],
        places: Vec<Option<Place>>,
        headings: [Vec<Cow<'a, str>>; 2],
        max_cells: usize,
        start: Records<'a>,
    ) -> Self {
        // Spaces cannot mark an empty cell, so any cell missing below a header may have shifted the others.
        let min_cells = match start.separator {
            records::SPACES if !headings[0].is_empty() => max_cells,
            _ => places.iter().flatten().map(|place| place.index + 1).max().unwrap_or(0),
        };
        let mut table = Self { columns, places, headings, min_cells, max_cells, decimal_commas: false, start };
        table.decimal_commas = table.start.may_hold_commas() && table.shows_decimal_commas();
        table
    }

    fn shows_decimal_commas(&self) -> bool {
        let numeric = (0..self.columns.len()).filter(|&column| self.columns[column].quantity != Quantity::Label);
        let mut rows = self.rows();
        // A fault ends this look ahead quietly: the reading proper meets it too.
        while let Ok(Some(row)) = rows.next() {
            if numeric.clone().any(|column| number::has_decimal_comma(row.text(column))) {
                return true;
            }
        }
        false
    }
}

/// A cursor over the rows of a table. It lends each row, so that rows cost no allocation.
pub struct Rows<'t, 'a> {
    table: &'t Table<'a>,
    records: Records<'a>,
}

impl Rows<'_, '_> {
    /// The next row of data.
    pub fn next(&mut self) -> Result<Option<Row<'_>>, TableError> {
        let (table, records) = (self.table, &mut self.records);
        while records.advance()? {
            let (cells, found) = (&records.cells, records.cells.len());
            let repeats = |heading: &Vec<Cow<str>>| {
                heading.len() == found && heading.iter().zip(cells).all(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            if table.headings.iter().any(repeats) {
                continue;
            }
            if found < table.min_cells {
                return Err(records.error(Fault::ShortRow {
                    row: quoted(records.raw),
                    found,
                    wanted: table.min_cells,
                }));
            }
            // One separator too many has moved every cell after it into the wrong column.
            if cells.iter().skip(table.max_cells).any(|cell| !cell.is_empty()) {
                return Err(records.error(Fault::LongRow { row: quoted(records.raw), found, wanted: table.max_cells }));
            }
            return Ok(Some(Row { table, records }));
        }
        Ok(None)
    }
}

/// One row, which reaches every wanted column.
pub struct Row<'r> {
    table: &'r Table<'r>,
    records: &'r Records<'r>,
}

impl Row<'_> {
    pub fn line(&self) -> usize {
        self.records.line
    }

    /// The cell, trimmed. It is empty if the table lacks the column.
    pub fn text(&self, column: usize) -> &str {
        self.table.places[column].map_or("", |place| &self.records.cells[place.index])
    }

    /// The cell, which may not be empty.
    pub fn filled(&self, column: usize) -> Result<&str, TableError> {
        match self.text(column) {
            "" => Err(self.records.error(Fault::EmptyCell { column: self.table.columns[column].name() })),
            cell => Ok(cell),
        }
    }

    /// The cell in metres, seconds or degrees. A unit in the cell outranks the column's.
    pub fn number(&self, column: usize) -> Result<f64, TableError> {
        if let Some(place) = self.table.places[column].filter(|_| !self.table.decimal_commas)
            && let Ok(value) = self.records.cells[place.index].parse::<f64>()
        {
            return Ok(value * place.scale);
        }
        self.respelled_number(column)
    }

    #[cold]
    fn respelled_number(&self, column: usize) -> Result<f64, TableError> {
        let cell = self.filled(column)?;
        let parse = |text| number::parse(text, self.table.decimal_commas);
        let value = parse(cell).map(|value| value * self.table.places[column].map_or(1.0, |place| place.scale));
        let value = value.or_else(|error| {
            let (text, unit) = number::split_unit(cell);
            let scale = self.table.columns[column].quantity.scale(unit).ok_or(error)?;
            parse(text).map(|value| value * scale)
        });
        value.map_err(|error| self.reject(column, error))
    }

    /// Like [`number`](Self::number), where having none is no fault.
    pub fn optional_number(&self, column: usize) -> Result<Option<f64>, TableError> {
        let cell = self.text(column);
        if NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell)) {
            Ok(None)
        } else {
            self.number(column).map(Some)
        }
    }

    /// An error that names the line, the column and the value, and goes on with `complaint`.
    pub fn reject(&self, column: usize, complaint: impl Display) -> TableError {
        self.records.error(Fault::BadCell {
            column: self.table.columns[column].name(),
            value: quoted(self.text(column)),
            complaint: complaint.to_string(),
        })
    }
}
