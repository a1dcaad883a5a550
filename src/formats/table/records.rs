//! Text to records of trimmed cells.
//!
//! A strict CSV parser will not do: these tables may be separated by runs of spaces or padded outside their quotes,
//! and a quote left open must be an error, or it would swallow every row after it.

use std::borrow::Cow;

use super::{Fault, MAX_CELLS, TableError};
use crate::formats::text::quoted;

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';

/// A cursor over records. Cells borrow from the text, and their list is reused.
#[derive(Clone)]
pub struct Records<'a> {
    rest: &'a str,
    next_line: usize,
    /// An ASCII character.
    pub separator: u8,
    /// The line that the current record starts on.
    pub line: usize,
    /// The current record as it is written.
    pub raw: &'a str,
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Records<'a> {
    /// A cursor before the first record of `text`, which starts on `line` of its file.
    pub fn new(text: &'a str, line: usize, separator: u8) -> Self {
        Self { rest: text, next_line: line, separator, line, raw: "", cells: Vec::new() }
    }

    /// The same place in `whole`, of which this cursor has seen a part that ends at byte `part_end`.
    pub fn widened(self, whole: &'a str, part_end: usize) -> Self {
        Self { rest: &whole[part_end - self.rest.len()..], ..self }
    }

    /// Moves to the next record that is not blank, a comment or a ruled line. False at the end.
    pub fn advance(&mut self) -> Result<bool, TableError> {
        while !self.rest.is_empty() {
            self.line = self.next_line;
            self.next_line += 1;
            if self.is_at_comment() {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            if self.split_plain().is_none() {
                self.split().map_err(|fault| self.error(fault))?;
            }
            if !self.cells.iter().all(|cell| cell.bytes().all(|byte| b"-=:+_`\x1a".contains(&byte))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A quick test of whether any cell to come could have a comma in it.
    pub fn may_hold_commas(&self) -> bool {
        self.rest.contains(if self.separator == b',' { '"' } else { ',' })
    }

    /// A fault in the current record.
    pub fn error(&self, fault: Fault) -> TableError {
        TableError { line: self.line, fault }
    }

    fn is_at_comment(&self) -> bool {
        match self.rest.trim_start_matches([' ', '\t', '\u{feff}']).as_bytes() {
            // `#2` is somebody's name and `#REF!` a broken formula. Neither row may vanish.
            [b'#', b'0'..=b'9', ..] => self.separator == SPACES,
            [b'#', word @ ..] => ![b"N/A", b"REF", b"VAL"].iter().any(|error| word.starts_with(*error)),
            start => start.starts_with(b"//"),
        }
    }

    /// Splits a line of printable ASCII with no quotes, comment or padding, or leaves the cursor where it is. Nearly
    /// every line is one, and this takes a fraction of the time of [`split`](Self::split).
    fn split_plain(&mut self) -> Option<()> {
        let (text, separator) = (self.rest, self.separator);
        let mut start = 0;
        self.cells.clear();
        while self.cells.len() < MAX_CELLS {
            // Read as signed, every byte that needs care sorts at or below `#`.
            let is_special = |&byte: &u8| byte == separator || byte.cast_signed() <= b'#'.cast_signed();
            let end = start + text.as_bytes()[start..].iter().position(is_special)?;
            let stop = Some(text.as_bytes()[end]).filter(|&byte| byte == separator || byte == b'\n')?;
            if end > start || separator != SPACES {
                self.cells.push(text[start..end].into());
            }
            start = end + 1;
            if stop == b'\n' {
                (self.raw, self.rest) = (&text[..end], &text[start..]);
                return Some(());
            }
        }
        None
    }

    fn split(&mut self) -> Result<(), Fault> {
        let (record, separator) = (self.rest, self.separator);
        let spaced = separator == SPACES;
        let ends_cell = |byte: u8| byte == separator || byte == b'\n' || (spaced && byte == b'\t');
        let is_padding = |c: char| c != '\n' && (spaced || c != char::from(separator)) && is_blank(c);
        self.cells.clear();
        loop {
            self.rest = self.rest.trim_start_matches(is_padding);
            let cell = if self.rest.starts_with('"') {
                let opening = self.rest;
                let cell = self.take_quoted();
                self.rest = if spaced { self.rest } else { self.rest.trim_start_matches(is_padding) };
                cell.filter(|_| self.rest.bytes().next().is_none_or(ends_cell))
                    .ok_or_else(|| Fault::OpenQuote(quoted(opening.lines().next().unwrap_or_default())))?
            } else if spaced && self.rest.starts_with("# ") {
                self.take_until(|byte| byte == b'\n');
                "".into()
            } else {
                self.take_until(ends_cell).trim_end_matches(is_blank).into()
            };
            if !(spaced && cell.is_empty() && self.rest.bytes().next().is_none_or(|byte| byte == b'\n')) {
                self.cells.push(cell);
            }
            if self.cells.len() > MAX_CELLS {
                return Err(Fault::TooWide);
            }
            self.raw = &record[..record.len() - self.rest.len()];
            let end = self.rest.bytes().next();
            self.rest = self.rest.get(1..).unwrap_or_default();
            if matches!(end, None | Some(b'\n')) {
                return Ok(());
            }
        }
    }

    fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.bytes().position(stop).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The cell between the quote at the cursor and its partner, if it has one.
    fn take_quoted(&mut self) -> Option<Cow<'a, str>> {
        let inside = &self.rest[1..];
        let first_quote = inside.find('"')?;
        let mut end = first_quote;
        while inside[end..].starts_with("\"\"") {
            end += 2 + inside[end + 2..].find('"')?;
        }
        self.rest = &inside[end + 1..];
        self.next_line += inside[..end].bytes().filter(|&byte| byte == b'\n').count();
        let cell = inside[..end].trim_matches(is_blank);
        Some(if end == first_quote { cell.into() } else { cell.replace("\"\"", "\"").into() })
    }
}

/// Joining files leaves byte-order marks between them, and pasting leaves zero-width spaces.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}
