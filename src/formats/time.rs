//! Dates with a time of day: ISO 8601, and what spreadsheets turn it into.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;

const EPOCH: DateTime = jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const MONTHS: &str = "january february march april may june july august september october november december";

/// A moment as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Since 1970. A time without an offset counts as UTC, which keeps the intervals right.
    pub unix_s: f64,
    pub has_offset: bool,
}

/// How to read `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Why a cell gave no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    #[error("is neither seconds nor a date with a time of day; write it like 12.5 or 2024-03-01T14:30:00Z")]
    Malformed,
    #[error("could have the day or the month first; write dates like 2024-03-01T14:30:00Z")]
    Ambiguous,
}

/// Reads a date with a time of day. `order` is asked only about a date that could be read both ways.
pub fn parse(cell: &str, order: impl FnOnce() -> Option<DateOrder>) -> Result<Moment, TimeError> {
    let (civil, offset_s) = match iso(cell) {
        Some(read) => read,
        None => {
            let (day, clock) = split(cell).ok_or(TimeError::Malformed)?;
            let (time, offset_s) = time_of_day(clock).ok_or(TimeError::Malformed)?;
            let date = match readings(day).ok_or(TimeError::Malformed)? {
                [Some(day_first), Some(month_first)] if day_first != month_first => match order() {
                    Some(DateOrder::DayFirst) => day_first,
                    Some(DateOrder::MonthFirst) => month_first,
                    None => return Err(TimeError::Ambiguous),
                },
                [one, other] => one.or(other).ok_or(TimeError::Malformed)?,
            };
            (date.to_datetime(time), offset_s)
        }
    };
    let unix_s = civil.duration_since(EPOCH).as_secs_f64() - f64::from(offset_s.unwrap_or(0));
    Ok(Moment { unix_s, has_offset: offset_s.is_some() })
}

/// The order that a date such as `25/12/2024` gives away.
pub fn order_shown_by(cell: &str) -> Option<DateOrder> {
    match readings(split(cell)?.0)? {
        [Some(_), None] => Some(DateOrder::DayFirst),
        [None, Some(_)] => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

fn iso(cell: &str) -> Option<(DateTime, Option<i32>)> {
    // A failed parse allocates its message, so other spellings are turned away first.
    if !matches!(cell.as_bytes(), [_, _, b'0'..=b'9', _, b'-' | b'0'..=b'9', ..]) {
        return None;
    }
    let pieces = Pieces::parse(cell).ok()?;
    Some((pieces.date().to_datetime(pieces.time()?), pieces.to_numeric_offset().map(|offset| offset.seconds())))
}

/// The date and the clock, which starts at the digits before the first colon.
fn split(cell: &str) -> Option<(&str, &str)> {
    let day = cell[..cell.find(':')?].trim_end_matches(|c: char| c.is_ascii_digit());
    Some((day.strip_suffix('T').unwrap_or(day), &cell[day.len()..]))
}

/// The date read day first and month first. The two are equal if the spelling leaves no choice.
fn readings(day: &str) -> Option<[Option<Date>; 2]> {
    let mut parts = day.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let date = |year: &str, month: &str, day: &str| {
        let year = year.parse().ok().filter(|_| year.len() == 4)?;
        Date::new(year, month.parse().ok().or_else(|| month_named(month))?, day.parse().ok()?).ok()
    };
    Some(if let Some(year_first) = date(a, b, c) {
        [Some(year_first); 2]
    } else if day.contains('.') && month_named(a).is_none() {
        // Wherever dates have dots, the day comes first.
        [date(c, b, a); 2]
    } else {
        [date(c, b, a), date(c, a, b)]
    })
}

fn month_named(word: &str) -> Option<i8> {
    let begins = |month: &str| month.get(..word.len().max(3)).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.split(' ').position(begins).map(|index| index as i8 + 1)
}

/// `2:30:05.25 PM +01:00` and anything shorter, with the offset in seconds.
fn time_of_day(clock: &str) -> Option<(Time, Option<i32>)> {
    let (digits, rest) =
        clock.split_at(clock.find(|c| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(clock.len()));
    let (hour, after_hour) = digits.split_once(':')?;
    let (minute, second) = after_hour.split_once(':').unwrap_or((after_hour, "0"));
    let (hour, second) = (hour.parse::<i8>().ok()?, super::number::parse(second, second.contains(',')).ok()?);
    let rest = rest.trim_start();
    let (hour, zone) = match rest.split_at_checked(2) {
        Some(("AM" | "am", zone)) if (1..=12).contains(&hour) => (hour % 12, zone),
        Some(("PM" | "pm", zone)) if (1..=12).contains(&hour) => (hour % 12 + 12, zone),
        _ => (hour, rest),
    };
    let time = Time::new(hour, minute.parse().ok()?, second as i8, (second.fract() * 1e9) as i32).ok()?;
    Some((time, if zone.is_empty() { None } else { Some(offset_s(zone.trim_start())?) }))
}

fn offset_s(zone: &str) -> Option<i32> {
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let (sign, digits) = match offset.split_at_checked(1) {
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return offset.is_empty().then_some(0),
    };
    let (hours, minutes) = digits.split_once(':').or_else(|| digits.split_at_checked(2)).unwrap_or((digits, ""));
    let (hours, minutes) =
        (hours.parse::<u8>().ok()?, if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? });
    (hours < 24 && minutes < 60).then(|| sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for cell in [
            "2024-03-25T14:30:05.25Z",
            "2024-03-25 14:30:05,25",
            "2024-03-25T20:00:05.25+05:30",
            "2024-03-25 13:30:05.25 -0100",
            "2024-03-25 14:30:05.25 UTC",
            "20240325T143005.25Z",
            "2024/03/25 14:30:05.250",
            "25.03.2024 14:30:05,250",
            "25/03/2024 14:30:05.25",
            "3/25/2024 2:30:05.25 PM",
            "25-Mar-2024 14:30:05.25",
            "March 25, 2024 14:30:05.25",
        ] {
            assert_eq!(parse(cell, || None).map(|moment| moment.unix_s), Ok(1_711_377_005.25), "{cell}");
        }
    }

    #[test]
    fn doubtful_dates_are_refused() {
        assert_eq!(parse("01/02/2024 10:00", || None), Err(TimeError::Ambiguous));
        for cell in ["2024-03-25", "14:30:05", "25/03/24 14:30", "2024-02-30 10:00", "2024-03-25 14:30 CST"] {
            assert_eq!(parse(cell, || None), Err(TimeError::Malformed), "{cell}");
        }
    }
}
