//! Writes CSV that a spreadsheet opens safely.

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::Path;

/// A cell that begins with one of these would be run as a formula.
const FORMULA: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];
/// A cell may begin after any of these, for a reader that expects another separator or pays no heed to quotes.
const BREAKS: [char; 10] = [',', ';', '\t', '|', '"', '\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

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
            Self::Text(text) => guarded(&text),
            Self::Number(Some(number), decimals) if number.is_finite() => format!("{number:.decimals$}"),
            Self::Number(..) => String::new(),
        }
    }
}

/// Whether the character at this place could begin a formula. Guards before it are looked past, so text that has one of
/// its own gets another, and the answer is the same before and after guarding.
fn needs_guard(text: &str, at: usize) -> bool {
    if !text[at..].starts_with(FORMULA) {
        return false;
    }
    let is_padding = |c: char| (c.is_whitespace() || c == '\u{feff}') && !BREAKS.contains(&c);
    let before = text[..at].trim_end_matches('\'').trim_end_matches(is_padding);
    before.is_empty() || before.ends_with(BREAKS)
}

fn guarded(text: &str) -> String {
    let mut cell = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if needs_guard(text, at) {
            cell.push('\'');
        }
        cell.push(character);
    }
    cell
}

/// Text as it was before it was kept from being a formula.
pub(super) fn unguarded(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\'') {
        return cell.into();
    }
    let mut text = String::with_capacity(cell.len());
    for (at, character) in cell.char_indices() {
        if character != '\'' || !needs_guard(cell, at + 1) {
            text.push(character);
        }
    }
    text.into()
}

/// Makes a file that only its owner can read. Once it is whole, it takes the place of any that is there.
pub fn write<const N: usize>(
    path: &Path,
    header: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
) -> csv::Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    let mut file = BufWriter::new(draft.as_file());
    // Without the mark, Excel reads UTF-8 as the local code page.
    file.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::Writer::from_writer(file);
    sheet.write_record(header)?;
    rows.into_iter().try_for_each(|row| sheet.write_record(row.map(Cell::written)))?;
    sheet.flush()?;
    drop(sheet);
    draft.persist(path).map_err(|refused| refused.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_guarded_wherever_a_cell_could_begin() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("a;=1+1", "a;'=1+1"),
            ("a\t+1|@b,-2", "a\t'+1|'@b,'-2"),
            ("a;  =1", "a;  '=1"),
            (" =1", " '=1"),
            ("a\"=1\n=2", "a\"'=1\n'=2"),
            ("a;'=1", "a;''=1"),
            ("E1-1 O'Neil@game", "E1-1 O'Neil@game"),
        ] {
            assert_eq!(guarded(text), cell);
        }
    }

    #[test]
    fn any_text_reads_back_and_no_piece_of_it_is_a_formula() {
        let alphabet = ['a', '=', '＋', '\'', ' ', ';', '\t', '"'];
        for number in 0..8_usize.pow(5) {
            let text: String = (0..5).map(|place| alphabet[number / 8_usize.pow(place) % 8]).collect();
            let cell = guarded(&text);
            assert_eq!(unguarded(&cell), text);
            for piece in cell.split(BREAKS) {
                assert!(!piece.trim_start().starts_with(FORMULA), "{cell:?}");
            }
        }
    }
}
