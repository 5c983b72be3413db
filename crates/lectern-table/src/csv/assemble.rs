//! Makes a table of the cells that were read: names the columns, and settles what each holds.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lectern_host::{Result, bail};
use lectern_math::Array;

use super::body::Rows;
use super::cells::{Mark, quantity_in};
use super::layout::Layout;
use super::store::{Cells, TextCells};
use super::{Kind, Options, infer};
use crate::column::{Column, Values};
use crate::dates::Dates;
use crate::table::Table;

/// What the file's header calls a column.
fn written(layout: &Layout, position: usize) -> Option<&String> {
    layout.names.as_ref()?.get(position).filter(|name| !name.is_empty())
}

/// A name for each field.
pub(super) fn column_names(layout: &Layout, options: &Options) -> Vec<String> {
    let mut taken = layout.names.iter().flatten().map(|name| (name.clone(), 0)).collect();
    let mut seen = HashSet::new();
    let name =
        |position| match (options.names.as_ref().and_then(|names| names.get(position)), written(layout, position)) {
            (Some(name), _) => String::clone(name),
            (_, Some(name)) if seen.insert(name) => name.clone(),
            (_, Some(name)) => unused_name(name, &mut taken),
            (_, None) => unused_name(&format!("x{position}"), &mut taken),
        };
    (0..layout.width).map(name).collect()
}

/// `wanted` has each column's name and any kind that is asked of it. `mark` is the decimal mark, if that is known.
pub(super) fn assemble(
    mut rows: Rows,
    wanted: impl Iterator<Item = (String, Option<Kind>)>,
    layout: &Layout,
    mark: Option<Mark>,
    options: &Options,
) -> Result<Table> {
    while rows.columns.len() > 1
        && written(layout, rows.columns.len() - 1).is_none()
        && rows.columns.last().is_some_and(Cells::is_blank)
    {
        rows.columns.pop();
    }
    let labelled =
        layout.names.is_some() && options.names.is_none() && written(layout, 0).is_none() && rows.columns.len() > 1;
    if let Some(names) = options.names.as_ref().filter(|names| names.len() != rows.columns.len()) {
        bail!("{} names were given for {} columns", names.len(), rows.columns.len());
    }
    let listed = options.missing.iter().filter_map(|text| quantity_in(text, mark.unwrap_or(layout.mark)));
    let codes: Vec<_> = listed.chain(options.missing_numbers.iter().copied()).collect();
    let (count, lines) = (rows.lines.len(), Some(Arc::new(rows.lines)));
    let (mut columns, mut unguarded) = (Vec::new(), Vec::new());
    for (cells, (name, kind)) in rows.columns.into_iter().zip(wanted) {
        let named = |values: Values| Column { name: name.clone(), values, lines: lines.clone() };
        let mut values = match cells {
            Cells::Numbers(numbers, _) => numbers.into(),
            Cells::Dates(micros) => Values::Dates(Dates { micros: micros.into(), utc: false }),
            Cells::Text(TextCells { texts, guarded, marker_rows, markers }) => {
                let cells: Vec<_> =
                    marker_rows.into_iter().zip(markers.iter()).filter(is_text(&texts, layout)).collect();
                let only_markers = !cells.is_empty() && texts.present().next().is_none();
                let mut column = named(texts.into());
                let is_settled = guarded || kind == Some(Kind::Text) || (only_markers && kind.is_none());
                match if is_settled { None } else { infer::infer(&column, kind, mark, options)? } {
                    Some(values) => values,
                    None => {
                        if let (Values::Text(texts), None | Some(Kind::Text)) = (&mut column.values, kind) {
                            Arc::make_mut(texts).set(cells.into_iter())?;
                        }
                        unguarded.extend((!guarded).then(|| column.values.clone()));
                        column.values
                    }
                }
            }
            Cells::Blank(_) | Cells::Skipped => Values::Numbers(Array::full(&[count], f64::NAN)?),
        };
        if let Some(kind) = kind {
            values = kind.impose(named(values), mark)?;
        }
        columns.push((name, without_codes(values, &codes)?));
    }
    let labels = labelled.then(|| columns.remove(0).1);
    let table = Table { labels, lines, ..Table::of_rows(count) }.with_columns(columns)?;
    if options.skip_footer.is_none() {
        infer::refuse_totals(&table, &unguarded)?;
    }
    Ok(table)
}

/// Whether a marker in quotes is text among `texts`. Where all fields have quotes, only `NA` among codes like it is.
fn is_text(texts: &crate::Texts, layout: &Layout) -> impl Fn(&(usize, &str)) -> bool + use<> {
    let is_code = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    let (all_quoted, mut others) = (layout.all_quoted, texts.present().peekable());
    let among_codes = all_quoted && others.peek().is_some() && others.all(|(_, text)| is_code(text));
    move |&(_, marker)| !all_quoted || (among_codes && is_code(marker))
}

/// With NaN for each of the numbers that stand for a missing one.
fn without_codes(values: Values, codes: &[f64]) -> Result<Values> {
    Ok(match values {
        Values::Numbers(array) if !codes.is_empty() && !array.is_mask() => {
            let mut numbers = array.to_vec()?;
            numbers.iter_mut().filter(|number| codes.contains(number)).for_each(|number| *number = f64::NAN);
            numbers.into()
        }
        other => other,
    })
}

/// `name`, or else `name.1`, `name.2` and so on, as pandas names a repeated column.
/// `taken` has the last number that was tried after each name.
fn unused_name(name: &str, taken: &mut HashMap<String, usize>) -> String {
    let mut unused = name.to_owned();
    while taken.contains_key(&unused) {
        let number = taken.entry(name.to_owned()).or_default();
        *number += 1;
        unused = format!("{name}.{number}");
    }
    taken.insert(unused.clone(), 0);
    unused
}
