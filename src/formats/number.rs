//! Numbers as programs, people and spreadsheets write them.

/// Longer than any number that needs respelling, so that respelling needs no heap.
const MAX_CHARS: usize = 64;

/// Why a cell gave no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("is not a number; write one like -12.5, or delete the row")]
    Malformed,
    #[error("could have decimals or thousands after its mark; use decimal points and no thousands separators")]
    Ambiguous,
}

/// Reads a number. `1,234` and `1.234` do not say what their mark means, so `decimal_commas` tells whether other
/// numbers in the same file [plainly have one](has_decimal_comma).
pub fn parse(cell: &str, decimal_commas: bool) -> Result<f64, NumberError> {
    if !decimal_commas && let Ok(value) = cell.parse() {
        return Ok(value);
    }
    let plain = Plain::of(cell.chars())?;
    let text = plain.as_str();
    let Some(last) = text.rfind([',', '.']) else { return text.parse().map_err(|_| NumberError::Malformed) };
    let mark = char::from(text.as_bytes()[last]);
    let (before, after) = (&text[..last], &text[last + 1..]);
    if could_be_thousands(before, after) && decimal_commas != (mark == ',') {
        return Err(NumberError::Ambiguous);
    }
    // A decimal mark comes once, so a mark that repeats separates thousands.
    let (whole, fraction, thousands) = match (before.contains(mark), mark) {
        (true, _) => (text, "", mark),
        (false, ',') => (before, after, '.'),
        (false, _) => (before, after, ','),
    };
    if whole.split(thousands).skip(1).any(|group| group.len() != 3) {
        return Err(NumberError::Malformed);
    }
    let respelled = Plain::of(whole.chars().filter(|&c| c != thousands).chain(['.']).chain(fraction.chars()))?;
    respelled.as_str().parse().map_err(|_| NumberError::Malformed)
}

/// Whether this is a number whose comma can only be a decimal mark.
pub fn has_decimal_comma(cell: &str) -> bool {
    let comma_comes_last = cell.split_once(',').is_some_and(|(_, after)| !after.contains([',', '.']));
    comma_comes_last && parse(split_unit(cell).0, false).is_ok()
}

/// `12.5 m` as its number and its unit.
pub fn split_unit(cell: &str) -> (&str, &str) {
    let (number, unit) = cell.split_at(cell.trim_end_matches(|c: char| c.is_alphabetic() || c == '°').len());
    (number.trim_end(), unit)
}

fn could_be_thousands(before: &str, after: &str) -> bool {
    let lead = before.trim_start_matches(['-', '+']);
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    after.len() == 3 && digits(after) && (1..=3).contains(&lead.len()) && digits(lead) && !lead.starts_with('0')
}

/// A number in ASCII, without the spaces or apostrophes between its thousands.
struct Plain {
    bytes: [u8; MAX_CHARS],
    len: usize,
}

impl Plain {
    fn of(mut chars: impl Iterator<Item = char> + Clone) -> Result<Self, NumberError> {
        let mut plain = Self { bytes: [0; MAX_CHARS], len: 0 };
        while let Some(c) = chars.next() {
            let byte = match c {
                '−' | '–' => b'-',
                // The full-width forms lie at a fixed distance from ASCII.
                '！'..='～' => (c as u32 - '！' as u32) as u8 + b'!',
                ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’'
                    if !plain.as_str().contains(['.', ','])
                        && chars.clone().take_while(char::is_ascii_digit).count() == 3 =>
                {
                    continue;
                }
                _ if c.is_ascii() => c as u8,
                _ => return Err(NumberError::Malformed),
            };
            *plain.bytes.get_mut(plain.len).ok_or(NumberError::Malformed)? = byte;
            plain.len += 1;
        }
        Ok(plain)
    }

    fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len]).expect("only ASCII is stored")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_spellings_need_no_context() {
        for cell in
            ["-1234.5", "−1234,5", "-1,234.5", "-1.234,5", "-1\u{a0}234,5", "-1'234.5", "-1,2345E3", "－１２３４．５"]
        {
            assert_eq!(parse(cell, false), Ok(-1234.5), "{cell}");
            assert_eq!(parse(cell, true), Ok(-1234.5), "{cell}");
        }
        assert_eq!(parse("1,234,567", false), Ok(1_234_567.0));
        assert_eq!(parse("0,125", false), Ok(0.125));
    }

    #[test]
    fn three_digits_after_a_mark_follow_the_file() {
        assert_eq!(parse("1,234", true), Ok(1.234));
        assert_eq!(parse("1.234", false), Ok(1.234));
        assert_eq!(parse("1,234", false), Err(NumberError::Ambiguous));
        assert_eq!(parse("1.234", true), Err(NumberError::Ambiguous));
    }

    #[test]
    fn near_misses_are_refused() {
        for cell in ["", "-", ",", "1 2", "1.2.3", "1,2,3", "1,23.4", "1.5 100", "12abc"] {
            assert_eq!(parse(cell, false), Err(NumberError::Malformed), "{cell}");
        }
    }
}
