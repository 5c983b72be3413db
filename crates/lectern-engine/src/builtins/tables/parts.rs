//! Functions that are given each group's rows.

use lectern_host::monitor;
use lectern_table::{Column, Table};

use super::column::single_cell;
use super::grouping::{Choice, grouped};
use super::{is_table, like_argument};
use crate::builtins::Call;
use crate::builtins::formulas::labelled_row;
use crate::value::{self, FromValue, Function, IntoValue, Map, expected};
use crate::{Result, Value};

/// What a function gave for one group. A single value goes under `name`.
fn as_rows(result: Value, name: &str) -> Result<Table> {
    let cell = |(name, value): (&str, Value)| Ok(Column::new(name, single_cell(value)?.values));
    if is_table(&result) {
        return Table::from_value(result);
    }
    if let Some(row) = labelled_row(&result) {
        return row;
    }
    if result.is_array() || result.is_variant() {
        return Err(expected("one value, a map or a table for each group", &result)
            .hint("name several values, as in #{low: a, high: b}; `transform` takes one for each row"));
    }
    let cells = match result.is_map() {
        true => {
            Map::from_value(result)?.into_iter().map(|(name, value)| cell((&name, value))).collect::<Result<_>>()?
        }
        false => vec![cell((name, result))?],
    };
    Ok(Table::of(cells)?)
}

pub(super) fn apply(call: &mut Call) -> Result<Value> {
    let (grouped, function) = (grouped(call)?, call.take::<Function>("func")?);
    let keys = grouped.groups.keys();
    let own = grouped.columns.names().next().filter(|name| grouped.choice == Choice::One && !keys.has_column(name));
    let name = own.unwrap_or(if keys.has_column("value") { "result" } else { "value" });
    let (mut results, mut sources) = (Vec::new(), Vec::new());
    for group in 0..grouped.groups.len() {
        monitor::interrupt().check()?;
        let result = function.call([grouped.part(group)?])?;
        if !result.is_unit() {
            let rows = as_rows(result, name)?;
            sources.resize(sources.len() + rows.shape()[0], group);
            results.push(rows);
        }
    }
    if results.is_empty() {
        return Ok(keys.take(&[])?.into_value());
    }
    // Rows of the table itself have their keys already.
    let results = Table::concatenated(&results)?;
    let keys = keys.take(&sources)?;
    let is_there = |key: &Column| {
        results.has_column(&key.name) && results.column(&key.name).is_ok_and(|own| own.to_table() == key.to_table())
    };
    let lacking = Table::of(keys.columns().filter(|key| !is_there(key)))?;
    Ok(results.after_keys(Some(lacking))?.into_value())
}

pub(super) fn filter(call: &mut Call) -> Result<Value> {
    let (grouped, function) = (grouped(call)?, call.take::<Function>("func")?);
    let mut rows = Vec::new();
    for group in 0..grouped.groups.len() {
        monitor::interrupt().check()?;
        if value::truth(&function.call([grouped.part(group)?])?)? {
            rows.extend(grouped.groups.rows(group)?);
        }
    }
    rows.sort_unstable();
    Ok(like_argument(grouped.whole().take(&rows)?, grouped.choice != Choice::One))
}
