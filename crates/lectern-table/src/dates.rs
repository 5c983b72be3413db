//! Dates and times: how they are kept, read and written.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use lectern_host::{Result, bail};
use lectern_math::Array;

use crate::strptime::full_year;

pub(crate) const DAY: f64 = 86_400e6;

/// Points in time.
#[derive(Clone, Debug, PartialEq)]
pub struct Dates {
    /// Microseconds since 1970, and NaN where missing. Whole numbers, so they compare exactly.
    pub(crate) micros: Array,
    /// Whether they came with time zones, and are now all in UTC.
    pub(crate) utc: bool,
}

impl Dates {
    /// How to write every one of them: with the time of day only if some have one.
    pub(crate) fn format(&self) -> &'static str {
        let timed = || self.micros.numbers().is_some_and(|all| all.iter().any(|&at| (at / DAY).floor() * DAY < at));
        match self.utc {
            true => "%Y-%m-%d %H:%M:%S%.fZ",
            false if timed() => "%Y-%m-%d %H:%M:%S%.f",
            false => "%Y-%m-%d",
        }
    }
}

pub(crate) fn moment(micros: f64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp_micros(micros as i64).filter(|_| !micros.is_nan()).map(|moment| moment.naive_utc())
}

/// `None` if microseconds would lose some of it.
fn micros(moment: NaiveDateTime) -> Option<f64> {
    let moment = moment.and_utc();
    moment.timestamp_subsec_nanos().is_multiple_of(1000).then(|| moment.timestamp_micros() as f64)
}

/// Reads `2024-01-31`, alone or with a time such as `08:30` or `08:30:15.25`, far faster than a format does.
#[inline]
pub(crate) fn parse_iso(text: &str) -> Option<f64> {
    let (date @ [_, _, _, _, b'-', _, _, b'-', _, _], time) = text.as_bytes().split_first_chunk()? else { return None };
    let date = NaiveDate::from_ymd_opt(number(&date[..4])? as i32, number(&date[5..7])?, number(&date[8..])?)?;
    let (second, micro) = match time {
        [] => return Some(f64::from(date.to_epoch_days()) * DAY),
        [b' ' | b'T', _, _, b':', _, _] => (0, 0),
        [b' ' | b'T', _, _, b':', _, _, b':', _, _] => (number(&time[7..])?, 0),
        [b' ' | b'T', _, _, b':', _, _, b':', _, _, b'.', fraction @ ..] if (1..=6).contains(&fraction.len()) => {
            (number(&time[7..9])?, number(fraction)? * 10u32.pow(6 - fraction.len() as u32))
        }
        _ => return None,
    };
    micros(date.and_hms_micro_opt(number(&time[1..3])?, number(&time[4..6])?, second, micro)?)
}

#[inline(always)]
fn number(digits: &[u8]) -> Option<u32> {
    let (mut number, mut valid) = (0, true);
    for digit in digits {
        number = 10 * number + u32::from(digit & 0xf);
        valid &= digit.is_ascii_digit();
    }
    valid.then_some(number)
}

/// Spellings of a date that can mean only one day.
pub(crate) const PLAIN_FORMATS: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];

/// Spellings with the day first, each beside its twin with the month first.
pub(crate) const TWIN_FORMATS: [[&str; 2]; 3] =
    [["%d/%m/%Y", "%m/%d/%Y"], ["%d-%m-%Y", "%m-%d-%Y"], ["%d.%m.%Y", "%m.%d.%Y"]];

const TIME_FORMATS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Reads a date in `format`, then any time and time zone. Says too whether there was a zone.
pub(crate) fn parse(text: &str, format: &str) -> Option<(f64, bool)> {
    let (mut date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    if format.contains("%y") {
        date = date.with_year(full_year(date.year() % 100))?;
    }
    // `%Y` also takes `24`, which would then be the year 24.
    if format.contains("%Y") && date.year() < 1000 {
        return None;
    }
    if rest.is_empty() {
        return Some((micros(date.into())?, false));
    }
    let rest = rest.strip_prefix([' ', 'T'])?;
    let (time, zone) = TIME_FORMATS.iter().find_map(|format| NaiveTime::parse_and_remainder(rest, format).ok())?;
    let local = micros(date.and_time(time))?;
    match zone.trim_start() {
        "" => Some((local, false)),
        "Z" | "UTC" => Some((local, true)),
        zone if zone.len() <= 6 => {
            Some((local - 1e6 * f64::from(zone.parse::<chrono::FixedOffset>().ok()?.local_minus_utc()), true))
        }
        _ => None,
    }
}

/// Reads `1961-03`, `1961/03` or `March 1961` as the first day of that month.
pub(crate) fn parse_month(text: &str) -> Option<f64> {
    let (year, month) = match text.as_bytes() {
        bytes @ [b'1' | b'2', _, _, _, b'-' | b'/', _, _] => (&bytes[..4], number(&bytes[5..])?),
        bytes @ [.., b' ' | b'-', b'1' | b'2', _, _, _] => {
            (&bytes[bytes.len() - 4..], text[..text.len() - 5].parse::<chrono::Month>().ok()?.number_from_month())
        }
        _ => return None,
    };
    micros(NaiveDate::from_ymd_opt(number(year)? as i32, month, 1)?.into())
}

/// Whether `text` could be a season or a financial year, such as `2009-10`.
pub(crate) fn spans_two_years(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.len() == 7 && number(&bytes[..4]).is_some_and(|year| number(&bytes[5..]) == Some((year + 1) % 100))
}

/// Whether `text` is a date in any spelling that a file may use.
pub(crate) fn is_date(text: &str) -> bool {
    let mut formats = PLAIN_FORMATS.iter().chain(TWIN_FORMATS.as_flattened());
    text.len() <= 48
        && text.ends_with(|c: char| c.is_ascii_digit() || "ZCMm".contains(c))
        && (parse_month(text).is_some() || formats.any(|format| parse(text, format).is_some()))
}

/// Reads a date or a month that can mean only one day. Says too whether there was a time zone.
pub(crate) fn parse_plain(text: &str) -> Option<(f64, bool)> {
    let text = text.trim();
    let local = parse_iso(text).or_else(|| parse_month(text)).map(|micros| (micros, false));
    local.or_else(|| PLAIN_FORMATS.iter().find_map(|format| parse(text, format)))
}

/// Reads a date that a script gives as text.
pub(crate) fn parse_given(text: &str) -> Result<f64> {
    match parse_plain(text) {
        Some((micros, _)) => Ok(micros),
        None => bail!("{text:?} is not a date"; "write the year first, as in \"2024-01-31\" or \"2024-01-31 08:30\""),
    }
}
