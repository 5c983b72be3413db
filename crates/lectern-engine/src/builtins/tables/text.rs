//! The methods of text columns, which pandas keeps under `.str`.

use lectern_host::{memory, monitor};
use lectern_math::Array;
use lectern_table::{Codes, Column, Texts, Values};

use super::column::cells_of;
use super::{is_column, on_sample};
use crate::builtins::arrays::{OneOrMore, is_text_list};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Map};
use crate::{Result, Value, bail};

pub(in crate::builtins) const TEXT: Group = Group {
    title: "Text columns",
    builtins: &[
        Builtin::new("lower(column)", "Each text in small letters.", "lower([\"Rain\", \"SUN\"])", |call| {
            changed(call, |text| Ok(text.to_lowercase()))
        }),
        Builtin::new("upper(column)", "Each text in capitals.", on_sample!("t.weather.upper()[:3]"), |call| {
            changed(call, |text| Ok(text.to_uppercase()))
        }),
        Builtin::new(
            "strip(column, to_strip = ())",
            "Each text without spaces, or without the characters in `to_strip`, at its ends.",
            "strip([\" rain \", \"sun\"])",
            |call| {
                let unwanted = call.get::<Option<String>>("to_strip")?;
                let is_unwanted = |c: char| unwanted.as_ref().map_or(c.is_whitespace(), |all| all.contains(c));
                changed(call, |text| Ok(text.trim_matches(is_unwanted).to_owned()))
            },
        ),
        Builtin::new(
            "replace(column, old, new = (), *, parts = false)",
            "Each text with `new` wherever `old` occurs in it. Given a map instead, the cells that equal its keys are replaced whole. \
             If `old` is both a whole cell and part of another, say which you mean: a map, or `parts = true`.",
            on_sample!("t.weather.replace(\"rain\", \"wet\").unique()"),
            replace,
        )
        .on(is_column),
        Builtin::new(
            "contains(column, pat, case = true, *, regex = ())",
            "Whether each text has `pat` in it. A missing cell does not. There are no regular expressions.",
            on_sample!("sum(t.weather.contains(\"ai\"))"),
            contains,
        )
        .on(is_column),
        Builtin::new(
            "startswith(column, pat)",
            "Whether each text starts with `pat`, or with any of a list.",
            on_sample!("sum(t.weather.startswith(\"r\"))"),
            |call| {
                let OneOrMore(starts) = call.take::<OneOrMore<String>>("pat")?;
                tested(call, |text| starts.iter().any(|start| text.starts_with(start)))
            },
        ),
        Builtin::new(
            "endswith(column, pat)",
            "Whether each text ends with `pat`, or with any of a list.",
            on_sample!("sum(t.weather.endswith(\"n\"))"),
            |call| {
                let OneOrMore(ends) = call.take::<OneOrMore<String>>("pat")?;
                tested(call, |text| ends.iter().any(|end| text.ends_with(end)))
            },
        ),
    ],
};

/// The argument `column`, if it is a single text.
fn lone_text(call: &Call) -> Option<String> {
    call.given("column").filter(|given| given.is_string() || given.is_char()).map(Value::to_string)
}

fn texts<'a>(call: &Call, column: &'a Column) -> Result<&'a Texts> {
    match &column.values {
        Values::Text(texts) => Ok(texts),
        other => bail!("`{}` is for text, not for a {} column", call.name(), other.kind();
            "read the column as text, with read_csv(path, dtype = #{{name: \"text\"}})"),
    }
}

fn is_ordered(values: &Values) -> bool {
    matches!(values, Values::Text(texts) if texts.has_levels())
}

fn distinct(values: &Values) -> Result<Codes> {
    Ok(if is_ordered(values) { Codes::of(values)? } else { Codes::unsorted(values)? })
}

/// `old`, with a `new` cell for each of its [`distinct`] ones. Bins keep their order.
fn renamed(old: &Values, codes: &Codes, new: Values) -> Result<Values> {
    Ok(codes.look_up(&match new {
        Values::Text(texts) if is_ordered(old) => Texts::clone(&texts).in_own_order().into(),
        new => new,
    })?)
}

/// `change` is asked once for each distinct text.
fn changed(call: &mut Call, change: impl Fn(&str) -> Result<String>) -> Result<Value> {
    if let Some(text) = lone_text(call) {
        memory::check_bytes(text.len().saturating_mul(3), "a string")?;
        return Ok(change(&text)?.into());
    }
    let mut column = call.take::<Column>("column")?;
    let (old, codes) = (texts(call, &column)?, distinct(&column.values)?);
    let one = |&row: &usize| {
        monitor::interrupt().check().and_then(|()| memory::poll())?;
        change(old.get(row))
    };
    let new = codes.first.iter().map(one).collect::<Result<Vec<_>>>()?;
    column.values = renamed(&column.values, &codes, Texts::collect(new.iter())?.into())?;
    Ok(column.into_value())
}

fn tested(call: &mut Call, test: impl Fn(&str) -> bool) -> Result<Value> {
    if let Some(text) = lone_text(call) {
        return Ok(test(&text).into());
    }
    let (column, interrupt) = (call.take::<Column>("column")?, monitor::interrupt());
    let results = texts(call, &column)?.iter().map(|text| interrupt.check().map(|()| !text.is_empty() && test(text)));
    Ok(Array::from(results.collect::<lectern_host::Result<Vec<_>>>()?).into_value())
}

fn replace(call: &mut Call) -> Result<Value> {
    if call.given("old").is_some_and(Value::is_map) && call.given("new").is_none() {
        let map = call.take::<Map>("old")?;
        return changed(call, |text| match map.get(text) {
            Some(new) => Option::<String>::from_value(new.clone())
                .map(Option::unwrap_or_default)
                .map_err(|error| error.hint("`map` turns texts into numbers")),
            None => Ok(text.to_owned()),
        });
    }
    let (old, new) = (call.get::<String>("old")?, call.get::<String>("new")?);
    // pandas has `replace` for whole cells and `str.replace` for parts, and here they differ.
    let column = call.get::<Column>("column")?;
    let cells = texts(call, &column)?;
    if cells.iter().any(|text| text == old)
        && let Some(longer) = cells.iter().find(|text| *text != old && !old.is_empty() && text.contains(&old))
        && !call.get::<bool>("parts")?
    {
        bail!("{old:?} is a whole cell, but is also part of {longer:?}";
            "write replace(#{{{old:?}: {new:?}}}) for whole cells only, or add parts = true to replace it everywhere");
    }
    changed(call, |text| {
        memory::check_bytes(text.matches(&old).count().saturating_mul(new.len()), "a text column")?;
        Ok(text.replace(&old, &new))
    })
}

fn contains(call: &mut Call) -> Result<Value> {
    let pattern = call.get::<String>("pat")?;
    if let Some(sign) = pattern.chars().find(|&c| r"\.^$*+?{[|()".contains(c))
        && call.get::<Option<bool>>("regex")? != Some(false)
    {
        bail!("pandas would read the {sign:?} in {pattern:?} as part of a regular expression, and Lectern has none";
            "add regex = false to look for these very characters, or combine tests with `|`, startswith and endswith");
    }
    if call.get("case")? {
        return tested(call, |text| text.contains(&pattern));
    }
    let pattern = pattern.to_lowercase();
    tested(call, |text| text.to_lowercase().contains(&pattern))
}

/// `column.map(#{…})`: the value under each cell's text, and missing where there is none.
pub(in crate::builtins) fn looked_up(mut column: Column, map: &Map) -> Result<Value> {
    let codes = distinct(&column.values)?;
    let value = |&row: &usize| Ok(map.get(&*column.values.cell(row)?.plain_text()).cloned().unwrap_or_default());
    let found = Column::from_value(codes.first.iter().map(value).collect::<Result<Vec<_>>>()?.into())?;
    column.values = renamed(&column.values, &codes, found.values)?;
    Ok(column.into_value())
}

/// `where(condition, x, y)`, if it chooses between texts or dates.
pub(in crate::builtins) fn choose_cells(call: &mut Call) -> Result<Option<Value>> {
    let (Some(yes), Some(no)) = (call.given("x"), call.given("y")) else { return Ok(None) };
    if ![yes, no]
        .into_iter()
        .any(|given| given.is_string() || given.is_char() || is_column(given) || is_text_list(given))
    {
        return Ok(None);
    }
    if let Some(truth) = call.given("condition").and_then(|condition| condition.as_bool().ok()) {
        return Ok(Some(if truth { yes } else { no }.clone()));
    }
    let (mut yes, mut no) = (cells_of(yes.clone())?, cells_of(no.clone())?);
    match (&yes.values, &no.values) {
        (Values::Dates(_), Values::Text(_)) => no = no.to_dates(None, false)?,
        (Values::Text(_), Values::Dates(_)) => yes = yes.to_dates(None, false)?,
        _ => {}
    }
    let condition = call.take::<Column>("condition")?.numbers()?;
    Ok(Some(Column::new("value", Values::chosen(&condition, &yes.values, &no.values)?).into_value()))
}
