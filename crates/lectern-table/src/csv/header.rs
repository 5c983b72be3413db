//! Headers that do not look like one: years, dates, pandas' numbers, and names after a comment's mark.

use super::Options;
use super::records::{Records, Separator};
use super::sample::{Look, Row, Sample};
use crate::dates;

/// What a row that holds values is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Names,
    Data,
    Either,
}

/// Judges the first row that has values by the rows `below` it.
pub(super) fn judge(row: &Row, below: &[&Row]) -> Verdict {
    numbering(row, below).or_else(|| periods(row, below)).unwrap_or(Verdict::Data)
}

/// The cells of a column that are values.
fn values<'a>(rows: &[&Row<'a>], column: usize) -> impl Iterator<Item = &'a str> + Clone {
    rows.iter().filter(move |row| row.looks.get(column) == Some(&Look::Value)).map(move |row| row.fields[column].bare())
}

fn whole(text: &str) -> Option<i64> {
    text.parse().ok()
}

/// `0,1,2`, as pandas names the columns of an array.
fn numbering(row: &Row, below: &[&Row]) -> Option<Verdict> {
    let first = usize::from(row.looks[0] == Look::Empty);
    let cells = row.fields.get(first..row.reach()).filter(|cells| !cells.is_empty())?;
    if !cells.iter().zip(0..).all(|(cell, number): (_, usize)| cell.bare() == number.to_string()) {
        return None;
    }
    // pandas writes a point in every float, and others leave it out of a whole number.
    let is_unlike = |column: usize| !below.is_empty() && values(below, column).all(|cell| whole(cell).is_none());
    let leading: Vec<f64> = values(below, 0).take(2).filter_map(|cell| cell.parse().ok()).collect();
    let steps_from_zero = matches!(leading[..], [one, two] if two == 2.0 * one);
    Some(match cells.len() {
        _ if first == 1 => Verdict::Names,
        1 if !is_unlike(0) || steps_from_zero => Verdict::Data,
        2.. if (0..cells.len()).any(is_unlike) && !steps_from_zero => Verdict::Names,
        _ => Verdict::Either,
    })
}

/// A column for each year, month or day.
fn periods(row: &Row, below: &[&Row]) -> Option<Verdict> {
    let columns: Vec<_> = (0..row.looks.len()).filter(|&column| row.looks[column] == Look::Value).collect();
    let cells = || columns.iter().map(|&column| row.fields[column].bare());
    let under = columns.iter().flat_map(|&column| values(below, column));
    let count = under.clone().count();
    if cells().all(dates::is_date) {
        return (count > 0 && !under.clone().any(dates::is_date)).then_some(Verdict::Names);
    }
    let years: Vec<_> =
        cells().map(|cell| whole(cell).filter(|year| (1700..=2200).contains(year))).collect::<Option<_>>()?;
    let steps: Vec<_> = years.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let in_order = steps.iter().all(|&step| step > 0) || steps.iter().all(|&step| step < 0);
    let steady = steps.first().is_some_and(|first| first.abs() <= 10 && steps.iter().all(|step| step == first));
    let alike = under.filter(|cell| whole(cell).is_some_and(|number| (1000..=3000).contains(&number))).count();
    let (labelled, mostly_unlike) = (row.count(Look::Word) > 0 || row.looks[0] == Look::Empty, 2 * alike < count);
    let is_telling = steady || (years.len() > 2 && labelled);
    match years.len() {
        _ if !in_order => None,
        2.. if is_telling && mostly_unlike && (alike == 0 || (steady && years.len() > 2)) => Some(Verdict::Names),
        2.. if mostly_unlike || (steady && labelled) => Some(Verdict::Either),
        1 if labelled && alike == 0 && count > 0 => Some(Verdict::Either),
        _ => None,
    }
}

/// Whether a line that starts like a comment is the header as it stands: `# of rooms,rent`, `% fat,mass` or `#,name`.
/// `is_lone` if no other comment is just above it.
pub(super) fn keeps_its_mark(comment: &Row, is_lone: bool, sample: &Sample) -> bool {
    let (text, first) = (comment.text.trim_start(), comment.fields[0].raw);
    let is_delimited = matches!(sample.separator, Separator::Byte(_)) && comment.fields.len() > 1;
    let is_prose = text.contains(", ") && !sample.fitting().any(|row| row.text.contains(", "));
    let is_wordy = |row: &Row| row.count(Look::Word) == sample.reach;
    let has_header = sample.value_columns().contains(&true) && sample.fitting().next().is_some_and(is_wordy);
    if !sample.fits(comment) || comment.reach() < sample.reach || is_prose || has_header {
        return false;
    }
    if first.len() == 1 {
        let numbers = || sample.fitting().map(|row| whole(row.fields[0].bare()));
        let counts = (0..2).any(|start| numbers().zip(start..).all(|(found, number)| found == Some(number)));
        return comment.fields.len() > 1 && is_lone && (is_delimited || counts) || is_delimited && counts;
    }
    let marked = |field: &super::records::Field| field.raw.starts_with(&text[..1]);
    match is_delimited {
        true => {
            text[1..].starts_with(" of ")
                || comment.fields[1..].iter().any(marked)
                || (is_lone && text.starts_with('%'))
        }
        false => {
            is_lone && sample.separator == Separator::None && (text[1..].starts_with(" of ") || text.starts_with('%'))
        }
    }
}

/// NumPy's `savetxt` writes its header as a comment, just above `first`, the first row of data.
pub(super) fn names_in_comment<'a>(sample: &Sample<'a>, first: &Row, options: &Options) -> Option<Row<'a>> {
    let comment = sample.comment.as_ref().filter(|comment| comment.end == first.start)?;
    let text = comment.text.trim_start().trim_start_matches(['#', '%']);
    let text = if sample.separator == Separator::Byte(b'\t') { text.trim_start() } else { text };
    let names = Row::read(&mut Records::new(text, sample.separator), text, options)?;
    let names_all = sample.fits(&names) && names.count(Look::Word) == sample.reach;
    names_all.then_some(Row { end: comment.end, ..names })
}
