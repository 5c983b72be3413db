//! How array functions take a table: cell by cell, column by column, or by whole rows. None mixes its columns.

use lectern_host::monitor;
use lectern_math::{Array, Operand};
use lectern_table::{Column, Table, Values};

use crate::value::{FromValue, IntoValue, downcast};
use crate::{Error, Result, Value, bail};

/// An argument that may be a table.
pub(in crate::builtins) enum Input {
    Plain(Operand),
    Table(Box<Table>),
}

impl FromValue for Input {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        let value = match value.try_cast_result::<Array>() {
            Ok(array) => return Ok(Self::Plain(array.into())),
            Err(other) => other,
        };
        match value.is_variant() && downcast::<Table>(&value).is_some() {
            true => Ok(Self::Table(Box::new(Table::from_value(value)?))),
            false => Operand::from_value(value).map(Self::Plain),
        }
    }
}

impl From<f64> for Input {
    fn from(number: f64) -> Self {
        Self::Plain(number.into())
    }
}

impl Input {
    pub fn table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// Without the keys of a summary, for work that cannot be meant for them.
    #[inline]
    pub fn without_keys(self) -> Self {
        self.map_table(|table| table.without_keys())
    }

    #[inline]
    fn map_table(self, change: impl FnOnce(Table) -> Table) -> Self {
        if let Self::Table(table) = self { Self::Table(Box::new(change(*table))) } else { self }
    }

    /// Its numbers, with a table's columns in the order of `model`'s.
    #[inline]
    pub fn aligned_with(self, model: Option<&Table>) -> Result<Operand> {
        Ok(match self {
            Self::Plain(operand) => operand,
            Self::Table(table) => table.aligned_with(model.unwrap_or(&table))?.to_array()?.into(),
        })
    }
}

#[cold]
pub(super) fn would_mix() -> Error {
    Error::new("this would mix the table's columns").hint(
        "choose one, as in t[\"name\"], or write t.to_matrix() to take them all as plain numbers; sort_values orders a table",
    )
}

/// An array that is read as one sequence. A table serves only if it is a single row or column.
pub(in crate::builtins) struct Sequence(pub Array);

impl FromValue for Sequence {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        match Input::from_value(value)? {
            Input::Table(table) if !table.shape().contains(&1) => Err(would_mix()),
            input => Ok(Self(input.aligned_with(None)?.into_array())),
        }
    }
}

/// The numbers of each input, keys included, with the columns of any tables matched by name; and the table with the most rows.
#[inline]
pub(in crate::builtins) fn aligned<const N: usize>(inputs: [Input; N]) -> Result<([Operand; N], Option<Table>)> {
    let model = inputs.iter().filter_map(Input::table).rev().max_by_key(|table| table.shape()[0]).cloned();
    let mut operands = [const { Operand::Number(0.0) }; N];
    for (operand, input) in operands.iter_mut().zip(inputs) {
        *operand = input.map_table(|table| table.with_keys(0)).aligned_with(model.as_ref())?;
    }
    Ok((operands, model))
}

fn shared_keys(inputs: &[Input]) -> Result<Option<Table>> {
    let mut each = inputs.iter().filter_map(Input::table).filter_map(|table| table.keys().transpose());
    let first = each.next().transpose()?;
    for other in each {
        if Some(other?) != first {
            bail!("these summaries have different keys, or have them in another order";
                "pair their rows with merge, or go by position with their columns, as in a[\"y\"] - b[\"y\"]");
        }
    }
    Ok(first)
}

/// Applies an operation that keeps each cell in its place, so that a table gives a table.
#[inline]
pub(in crate::builtins) fn cell_by_cell<const N: usize>(
    inputs: [Input; N],
    apply: impl FnOnce([Operand; N]) -> lectern_host::Result<Operand>,
) -> Result<Value> {
    // Small arrays would spend longer in being moved through the steps for tables than in the operation.
    if inputs.iter().all(|input| input.table().is_none()) {
        let plain = |input| if let Input::Plain(operand) = input { operand } else { unreachable!("none is a table") };
        return Ok(apply(inputs.map(plain))?.into_value());
    }
    let keys = shared_keys(&inputs)?;
    let (operands, model) = aligned(inputs.map(Input::without_keys))?;
    match (apply(operands)?, model) {
        (Operand::Array(matrix), Some(model)) => named_like(&model, matrix, keys),
        (result, _) => Ok(result.into_value()),
    }
}

/// `matrix` with the names of `model`, unless broadcasting has given it more columns.
fn named_like(model: &Table, matrix: Array, keys: Option<Table>) -> Result<Value> {
    if matrix.shape().get(1) != Some(&model.shape()[1]) {
        return Ok(matrix.into_value());
    }
    let (same_rows, by_column) = (matrix.len() == model.shape()[0], matrix.t());
    let column = |(name, at): (&str, i64)| Ok((name.to_owned(), Values::Numbers(by_column.item(at)?.into_array())));
    let columns = model.names().zip(0..).map(column).collect::<Result<_>>()?;
    let table = if same_rows { model.with_columns(columns)? } else { Table::new(columns)? };
    let keys = keys.filter(|keys| keys.shape()[0] == table.shape()[0]);
    Ok(table.after_keys(keys)?.into_value())
}

/// A table that has `reduce` of each column.
pub(super) fn by_column(table: &Table, reduce: impl Fn(&Array) -> lectern_host::Result<Operand>) -> Result<Table> {
    let interrupt = monitor::interrupt();
    let reduced = |column: Column| {
        interrupt.check()?;
        Ok((column.name.clone(), Values::Numbers(reduce(&column.numbers()?)?.into_array())))
    };
    Ok(Table::new(table.columns().map(reduced).collect::<lectern_host::Result<_>>()?)?)
}

/// Applies an operation that only moves, drops or repeats what lies along `axis`: a table's rows or its columns.
pub(super) fn rearranged(
    input: Input,
    axis: Option<i64>,
    apply: impl FnOnce(Array, Option<i64>) -> lectern_host::Result<Array>,
) -> Result<Value> {
    let table = match input {
        Input::Plain(operand) => return Ok(apply(operand.into_array(), axis)?.into_value()),
        Input::Table(table) => table,
    };
    let moved = |count: usize| apply(Array::from_counts((0..count).collect()), None)?.positions(count, "items");
    Ok(match axis {
        Some(0 | -2) => table.take(&moved(table.shape()[0])?)?,
        Some(1 | -1) => table
            .select(&moved(table.shape()[1])?.into_iter().map(|at| table.column_at(at).name).collect::<Vec<_>>())?,
        _ => bail!("a table needs an axis here"; "pass axis = 0 for its rows, or axis = 1 for its columns"),
    }
    .into_value())
}
