//! Decides what the columns that were read as text hold: numbers in a local style, dates, truth values or text.

use lectern_host::{Result, bail, memory, monitor};

use super::cells::{Mark, is_total_label, proves, quantity_in, truth_in};
use super::{Kind, Options};
use crate::column::{Cell, Column, Values};
use crate::dates::{self, Dates, PLAIN_FORMATS, TWIN_FORMATS};
use crate::table::Table;
use crate::texts::Texts;

/// Every cell read by `read`, with NaN for the missing, or `None` if it fails on one.
fn read_all(texts: &Texts, mut read: impl FnMut(&str) -> Option<f64>) -> Result<Option<Vec<f64>>> {
    if texts.present().take(16).any(|(_, text)| read(text.trim()).is_none()) {
        return Ok(None);
    }
    let (mut values, interrupt) = (memory::with_capacity(texts.len(), "a column")?, monitor::interrupt());
    for text in texts.iter() {
        interrupt.check()?;
        let Some(value) = (if text.is_empty() { Some(f64::NAN) } else { read(text.trim()) }) else { return Ok(None) };
        values.push(value);
    }
    Ok(Some(values))
}

/// Whether every cell is a number with `mark`, and some cell cannot be one with the other.
pub(super) fn column_proves(texts: &Texts, mark: Mark) -> bool {
    let mut cells = texts.present().map(|(_, text)| text.trim());
    cells.clone().all(|text| quantity_in(text, mark).is_some()) && cells.any(|text| proves(text, mark))
}

/// The values of a text column, if they are not text. `mark` is the file's decimal mark, if that is known.
pub(super) fn infer(
    column: &Column,
    kind: Option<Kind>,
    mark: Option<Mark>,
    options: &Options,
) -> Result<Option<Values>> {
    let Values::Text(texts) = &column.values else { return Ok(None) };
    if let Some(numbers) = numbers(column, texts, mark, quantity_in)? {
        return Ok(Some(numbers.into()));
    }
    if let Some(truths) = texts.iter().map(|text| truth_in(text.trim())).collect::<Option<Vec<_>>>() {
        return Ok(Some(Values::Numbers(truths.into())));
    }
    if let Some(truths) = read_all(texts, |text| truth_in(text).map(f64::from))? {
        return Ok(Some(truths.into()));
    }
    Ok(dates(column, texts, options.day_first, kind == Some(Kind::Date))?.map(Values::Dates))
}

pub(super) fn numbers(
    column: &Column,
    texts: &Texts,
    mark: Option<Mark>,
    number_in: fn(&str, Mark) -> Option<f64>,
) -> Result<Option<Vec<f64>>> {
    let read = |mark| read_all(texts, |text| number_in(text, mark));
    match (read(mark.unwrap_or(Mark::Point))?, mark) {
        (Some(with_point), None) => {
            if let Some(with_comma) = read(Mark::Comma)?
                && let Some(row) = first_difference(&with_point, &with_comma)
            {
                let (point, comma) = (with_point[row], with_comma[row]);
                bail!("{} could be {point} or {comma}, and no other number in the file says which", place(column, texts, row);
                    "pass decimal = \".\" for {point}, or decimal = \",\" for {comma}");
            }
            Ok(Some(with_point))
        }
        (numbers, _) => Ok(numbers),
    }
}

fn dates(column: &Column, texts: &Texts, day_first: Option<bool>, is_wanted: bool) -> Result<Option<Dates>> {
    let read = |format: &str| -> Result<Option<(Vec<f64>, bool)>> {
        let mut zoned = None;
        let micros = read_all(texts, |text| {
            dates::parse(text, format).filter(|&(_, zone)| *zoned.get_or_insert(zone) == zone).map(|(at, _)| at)
        })?;
        Ok(micros.map(|micros| (micros, zoned == Some(true))))
    };
    let found = |(micros, utc): (Vec<f64>, bool)| Ok(Some(Dates { micros: micros.into(), utc }));
    for format in PLAIN_FORMATS {
        if let Some(dates) = read(format)? {
            return found(dates);
        }
    }
    if let Some(months) = read_all(texts, dates::parse_month)? {
        let are_seasons = texts.present().all(|(_, text)| dates::spans_two_years(text.trim()));
        return if are_seasons && !is_wanted { Ok(None) } else { found((months, false)) };
    }
    for twins in TWIN_FORMATS {
        if let Some(day_first) = day_first {
            let format = twins[usize::from(!day_first)];
            match read(format)?.map_or_else(|| read(&format.replace('Y', "y")), |dates| Ok(Some(dates)))? {
                Some(dates) => return found(dates),
                None => continue,
            }
        }
        match (read(twins[0])?, read(twins[1])?) {
            // Where dates are written with points, the day comes first.
            (Some(by_day), Some(by_month)) if !twins[0].contains('.') => match first_difference(&by_day.0, &by_month.0)
            {
                Some(row) => {
                    bail!("{} could have the day or the month first, and no other date says which", place(column, texts, row);
                    "pass dayfirst = true or dayfirst = false")
                }
                None => return found(by_day),
            },
            (Some(dates), _) | (_, Some(dates)) => return found(dates),
            (None, None) => {}
        }
    }
    Ok(None)
}

fn first_difference(a: &[f64], b: &[f64]) -> Option<usize> {
    a.iter().zip(b).position(|(a, b)| a.to_bits() != b.to_bits())
}

fn place(column: &Column, texts: &Texts, row: usize) -> String {
    format!("line {}: {:?} in column {:?}", column.lines().map_or(0, |lines| lines[row]), texts.get(row), column.name)
}

/// Fails if the last row sums up the others: it would pass for one more, and very large, observation.
/// `unguarded` are the columns whose text may be a label.
pub(super) fn refuse_totals(table: &Table, unguarded: &[Values]) -> Result<()> {
    let Some(last) = table.rows.checked_sub(1).filter(|&last| last >= 2) else { return Ok(()) };
    let label = unguarded.iter().find_map(|values| match values {
        Values::Text(texts) if is_total_label(texts.get(last)) => {
            (!texts.iter().take(last).any(is_total_label)).then(|| texts.get(last))
        }
        _ => None,
    });
    let (mut sums, mut others) = (0, 0);
    if label.is_none() && table.labels.as_ref().unwrap_or(&table.columns[0].1).cell(last)? == Cell::Missing {
        for (_, values) in table.columns.iter() {
            match (values, values.cell(last)?) {
                (_, Cell::Missing) => {}
                (Values::Numbers(array), Cell::Number(total)) if total != 0.0 && total.is_finite() => {
                    let above = array.as_vector()?;
                    let terms = above.iter().take(last).filter(|x| !x.is_nan() && **x != 0.0);
                    let is_sum = terms.clone().count() > 2 && (terms.sum::<f64>() - total).abs() <= 1e-9 * total.abs();
                    *(if is_sum { &mut sums } else { &mut others }) += 1;
                }
                _ => others += 1,
            }
        }
    }
    if label.is_some() || (sums > 0 && others == 0) {
        let sign = label.map_or("its numbers are the sums of those above".into(), |label| format!("it says {label:?}"));
        bail!("line {} looks like a row of totals: {sign}", table.lines().map_or(0, |lines| lines[last]);
            "pass skipfooter = 1 to leave it out, or skipfooter = 0 to keep it as data");
    }
    Ok(())
}
