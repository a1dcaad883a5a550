//! Writes CSV that a spreadsheet opens safely.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

/// A cell that begins with one of these would be run as a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub enum Cell {
    Text(String),
    /// With at most this many decimals. It is left empty if it is missing or no number.
    Number(Option<f64>, usize),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    fn written(self) -> String {
        match self {
            Self::Text(text) if text.trim_start_matches('\'').starts_with(FORMULA) => format!("'{text}"),
            Self::Text(text) => text,
            Self::Number(Some(number), decimals) if number.is_finite() => format!("{number:.decimals$}"),
            Self::Number(..) => String::new(),
        }
    }
}

/// Text as it was before it was kept from being a formula.
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA)).unwrap_or(cell)
}

pub fn write<const N: usize>(
    path: &Path,
    header: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> csv::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    // Without the mark, Excel reads UTF-8 as the local code page.
    file.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::Writer::from_writer(file);
    sheet.write_record(header)?;
    rows.into_iter().try_for_each(|row| sheet.write_record(row.map(Cell::written)))?;
    Ok(sheet.flush()?)
}
