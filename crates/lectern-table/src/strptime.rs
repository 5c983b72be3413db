//! Reads dates in the formats of Python's `strptime`. Where that would ignore a part of the text, this refuses.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use lectern_host::{Result, bail};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Directives that stand for others, in the C locale.
const SHORTHANDS: [(char, &str); 9] = [
    ('c', "%a %b %d %H:%M:%S %Y"),
    ('x', "%m/%d/%y"),
    ('X', "%H:%M:%S"),
    ('D', "%m/%d/%y"),
    ('F', "%Y-%m-%d"),
    ('T', "%H:%M:%S"),
    ('R', "%H:%M"),
    ('e', "%d"),
    ('h', "%b"),
];

/// What a directive gives.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Year,
    ShortYear,
    IsoYear,
    Month,
    Day,
    DayOfYear,
    /// Monday is 1, and Sunday is 0 or 7.
    Weekday,
    SundayWeek,
    MondayWeek,
    IsoWeek,
    Hour,
    ClockHour,
    /// Morning is 1, and afternoon 2.
    HalfOfDay,
    Minute,
    Second,
    Micros,
    /// Microseconds ahead of UTC.
    Offset,
    ZoneName,
}

type Parts = [Option<i64>; Part::ZoneName as usize + 1];

#[derive(Clone, Copy)]
enum Spelling {
    /// The fewest and most digits, and the lowest and highest number.
    Digits(usize, usize, i64, i64),
    /// One of these, cut to so many letters. The first is 1.
    Name(&'static [&'static str], usize),
    Fraction,
    Offset,
}

#[derive(Clone, Copy)]
enum Item {
    Literal(char),
    Spaces,
    Field(Part, Spelling),
}

fn directive(letter: char) -> Option<Item> {
    use Spelling::{Digits, Name};
    let (part, spelling) = match letter {
        '%' => return Some(Item::Literal('%')),
        'Y' => (Part::Year, Digits(4, 4, 1, 9999)),
        'y' => (Part::ShortYear, Digits(2, 2, 0, 99)),
        'G' => (Part::IsoYear, Digits(4, 4, 1, 9999)),
        'm' => (Part::Month, Digits(1, 2, 1, 12)),
        'b' => (Part::Month, Name(&MONTHS, 3)),
        'B' => (Part::Month, Name(&MONTHS, usize::MAX)),
        'd' => (Part::Day, Digits(1, 2, 1, 31)),
        'j' => (Part::DayOfYear, Digits(1, 3, 1, 366)),
        'a' => (Part::Weekday, Name(&WEEKDAYS, 3)),
        'A' => (Part::Weekday, Name(&WEEKDAYS, usize::MAX)),
        'w' => (Part::Weekday, Digits(1, 1, 0, 6)),
        'u' => (Part::Weekday, Digits(1, 1, 1, 7)),
        'U' => (Part::SundayWeek, Digits(1, 2, 0, 53)),
        'W' => (Part::MondayWeek, Digits(1, 2, 0, 53)),
        'V' => (Part::IsoWeek, Digits(1, 2, 1, 53)),
        'H' => (Part::Hour, Digits(1, 2, 0, 23)),
        'I' => (Part::ClockHour, Digits(1, 2, 1, 12)),
        'p' => (Part::HalfOfDay, Name(&["am", "pm"], 2)),
        'M' => (Part::Minute, Digits(1, 2, 0, 59)),
        'S' => (Part::Second, Digits(1, 2, 0, 61)),
        'f' => (Part::Micros, Spelling::Fraction),
        'z' => (Part::Offset, Spelling::Offset),
        'Z' => (Part::ZoneName, Name(&["utc", "gmt"], 3)),
        _ => return None,
    };
    Some(Item::Field(part, spelling))
}

/// The year that two digits stand for.
pub(crate) fn full_year(short: i32) -> i32 {
    short + if short < 69 { 2000 } else { 1900 }
}

pub(crate) struct Format(Vec<Item>);

impl Format {
    pub fn new(text: &str) -> Result<Self> {
        let mut format = Self(Vec::new());
        format.extend(text)?;
        let has = |part| format.has(part);
        let (year, week) = (has(Part::Year) || has(Part::ShortYear), has(Part::SundayWeek) || has(Part::MondayWeek));
        if (has(Part::IsoYear) || has(Part::IsoWeek))
            && (year
                || week
                || has(Part::DayOfYear)
                || ![Part::IsoYear, Part::IsoWeek, Part::Weekday].map(has).iter().all(|&has| has))
        {
            bail!("the format {text:?} does not give an ISO week date"; "use %G, %V and a weekday together, as in \"%G-W%V-%u\"");
        }
        if week && !(has(Part::Weekday) || has(Part::Day) || has(Part::DayOfYear)) {
            bail!("the format {text:?} gives a week, but no day in it";
                "add a weekday to the text and the format, as in to_datetime(column + \" 1\", format = \"%Y-%W %w\")");
        }
        Ok(format)
    }

    fn extend(&mut self, text: &str) -> Result<()> {
        let mut letters = text.chars();
        while let Some(letter) = letters.next() {
            if letter.is_whitespace() {
                self.0.extend((!matches!(self.0.last(), Some(Item::Spaces))).then_some(Item::Spaces));
                continue;
            }
            if letter != '%' {
                self.0.push(Item::Literal(letter));
                continue;
            }
            let letter = letters.next().unwrap_or(' ');
            match (SHORTHANDS.iter().find(|shorthand| shorthand.0 == letter), directive(letter)) {
                (Some((_, long)), _) => self.extend(long)?,
                (_, Some(Item::Field(part, _))) if self.has(part) => {
                    bail!("`%{letter}` gives a part of the date that the format already has"; "%m is the month, and %M the minute")
                }
                (_, Some(item)) => self.0.push(item),
                _ => bail!("`%{letter}` is not a directive of a date format";
                    "the usual ones are %Y %y %m %b %d %H %I %p %M %S %f and %z, which need no padding; %% is a percent sign"),
            }
        }
        Ok(())
    }

    fn has(&self, wanted: Part) -> bool {
        self.0.iter().any(|item| matches!(item, Item::Field(part, _) if *part == wanted))
    }

    /// Microseconds since 1970, if all of `text` is in this format. Says too whether there was a time zone.
    pub fn read(&self, text: &str) -> Option<(f64, bool)> {
        let mut parts = Parts::default();
        read_items(&self.0, text, &mut parts).filter(|rest| rest.is_empty())?;
        let part = |part: Part| parts[part as usize];
        let afternoon = part(Part::HalfOfDay).map(|half| half == 2);
        let hour = match part(Part::ClockHour) {
            Some(hour) => hour % 12 + if afternoon == Some(true) { 12 } else { 0 },
            None => part(Part::Hour).unwrap_or(0),
        };
        if afternoon.is_some_and(|afternoon| afternoon != (hour >= 12)) {
            return None;
        }
        let [minute, second, micro] = [Part::Minute, Part::Second, Part::Micros].map(|name| part(name).unwrap_or(0));
        let local = date(&parts)?.and_hms_micro_opt(hour as u32, minute as u32, second as u32, micro as u32)?;
        let micros = local.and_utc().timestamp_micros() - part(Part::Offset).unwrap_or(0);
        Some((micros as f64, part(Part::Offset).or(part(Part::ZoneName)).is_some()))
    }
}

fn date(parts: &Parts) -> Option<NaiveDate> {
    let part = |part: Part| parts[part as usize].map(|number| number as u32);
    let short_year = part(Part::ShortYear).map(|short| full_year(short as i32));
    let year = part(Part::Year).map(|year| year as i32).or(short_year).unwrap_or(1900);
    let weekday = part(Part::Weekday).and_then(|day| Weekday::try_from((day as u8 + 6) % 7).ok());
    let week = (part(Part::SundayWeek).map(|week| (week, Weekday::Sun)))
        .or(part(Part::MondayWeek).map(|week| (week, Weekday::Mon)));
    match (part(Part::DayOfYear), weekday, week, part(Part::IsoYear).zip(part(Part::IsoWeek))) {
        (Some(day), ..) => NaiveDate::from_yo_opt(year, day),
        (_, Some(weekday), Some((week, start)), _) => {
            let new_year = NaiveDate::from_yo_opt(year, 1)?;
            let before = i64::from(new_year.weekday().days_since(start));
            let week_starts = if week == 0 { -before } else { (7 - before) % 7 + 7 * (i64::from(week) - 1) };
            Some(new_year + TimeDelta::days(week_starts + i64::from(weekday.days_since(start))))
        }
        (_, Some(weekday), _, Some((year, week))) => NaiveDate::from_isoywd_opt(year as i32, week, weekday),
        _ => NaiveDate::from_ymd_opt(year, part(Part::Month).unwrap_or(1), part(Part::Day).unwrap_or(1)),
    }
}

/// Gives the text after `items`. A number takes as many digits as let the later items match.
fn read_items<'a>(mut items: &[Item], mut text: &'a str, parts: &mut Parts) -> Option<&'a str> {
    while let Some((&item, later)) = items.split_first() {
        items = later;
        text = match item {
            Item::Literal(letter) => text.strip_prefix(|found: char| found.eq_ignore_ascii_case(&letter))?,
            Item::Spaces => text.strip_prefix(char::is_whitespace)?.trim_start(),
            Item::Field(part, spelling) => {
                let (text, spelling) = match text.strip_prefix(' ') {
                    Some(padded) if part == Part::Day => (padded, Spelling::Digits(1, 1, 1, 9)),
                    _ => (text, spelling),
                };
                let mut go_on = |(value, rest): (i64, &'a str)| {
                    parts[part as usize] = Some(value);
                    read_items(later, rest, parts)
                };
                return match spelling {
                    Spelling::Digits(fewest, most, low, high) => (fewest..=most)
                        .rev()
                        .filter_map(|count| digits(text, count).filter(|(number, _)| (low..=high).contains(number)))
                        .find_map(go_on),
                    Spelling::Fraction => fractions(text).find_map(go_on),
                    Spelling::Offset => go_on(offset(text)?),
                    Spelling::Name(names, letters) => go_on(names.iter().zip(1..).find_map(|(name, number)| {
                        let (found, rest) = text.split_at_checked(letters.min(name.len()))?;
                        found.eq_ignore_ascii_case(&name[..found.len()]).then_some((number, rest))
                    })?),
                };
            }
        };
    }
    Some(text)
}

fn digits(text: &str, count: usize) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at_checked(count)?;
    Some((digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?, rest))
}

/// Each way to read the decimals of a second as microseconds, the longest first.
fn fractions(text: &str) -> impl Iterator<Item = (i64, &str)> {
    (1..=6).rev().filter_map(|count| digits(text, count).map(|(part, rest)| (part * 10i64.pow(6 - count as u32), rest)))
}

/// `Z`, `+0530` or `-05:30`, perhaps with seconds.
fn offset(text: &str) -> Option<(i64, &str)> {
    if let Some(rest) = text.strip_prefix('Z') {
        return Some((0, rest));
    }
    let (hours, rest) = digits(text.strip_prefix(['+', '-'])?, 2).filter(|(hours, _)| *hours < 24)?;
    let between = if rest.starts_with(':') { ":" } else { "" };
    let sixtieths = |text| digits(str::strip_prefix(text, between)?, 2).filter(|(count, _)| *count < 60);
    let (minutes, rest) = sixtieths(rest)?;
    let (micros, rest) = sixtieths(rest).map_or((0, rest), |(seconds, rest)| {
        let (fraction, rest) = rest.strip_prefix('.').and_then(|text| fractions(text).next()).unwrap_or((0, rest));
        (1_000_000 * seconds + fraction, rest)
    });
    let size = 60_000_000 * (60 * hours + minutes) + micros;
    Some((if text.starts_with('-') { -size } else { size }, rest))
}
