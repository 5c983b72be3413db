//! Text and date columns as a script's values.

use std::rc::Rc;

use lectern_host::memory;
use lectern_math::array::{Arithmetic, Binary, Comparison, Index, position};
use lectern_math::{Array, Operand};
use lectern_table::{Cell, Column, DatePart, Table, Texts, Values};

use crate::value::{self, FromValue, IntoValue, Key, Object, describe, downcast, html_table, object};
use crate::{Result, Value, bail};

const DATE_PARTS: [(&str, DatePart); 8] = [
    ("days", DatePart::Days),
    ("year", DatePart::Year),
    ("month", DatePart::Month),
    ("day", DatePart::Day),
    ("day_of_week", DatePart::DayOfWeek),
    ("day_of_year", DatePart::DayOfYear),
    ("hour", DatePart::Hour),
    ("minute", DatePart::Minute),
];

/// A number column is a plain vector.
impl IntoValue for Column {
    fn into_value(self) -> Value {
        if let Values::Numbers(array) = self.values { array.into_value() } else { object(self) }
    }
}

/// A text or date column, a list of strings, or anything that serves as a vector. `()` in a list is a missing cell.
impl FromValue for Column {
    fn from_value(value: Value) -> Result<Self> {
        if let Some(column) = downcast(&value) {
            return Ok(Rc::unwrap_or_clone(column));
        }
        let has = |test: fn(&Value) -> bool| value.as_array_ref().is_ok_and(|list| list.iter().any(test));
        let values = if has(Value::is_string) {
            let texts = Vec::<Option<String>>::from_value(value)?;
            Texts::collect(texts.iter().map(|text| text.as_deref().unwrap_or("")))?.into()
        } else if has(Value::is_unit) {
            Vec::<Option<f64>>::from_value(value)?.into_iter().map(|x| x.unwrap_or(f64::NAN)).collect::<Vec<_>>().into()
        } else {
            let array = Array::from_value(value)?;
            if !array.is_vector() && !array.shape().contains(&1) {
                bail!("a column is a vector, not a matrix of shape {:?}", array.shape());
            }
            Values::Numbers(array.ravel()?)
        };
        Ok(Self::new("value", values))
    }
}

impl IntoValue for Cell<'_> {
    fn into_value(self) -> Value {
        match self {
            Cell::Missing => Value::UNIT,
            Cell::Number(number) => number.into(),
            Cell::Bool(truth) => truth.into(),
            Cell::Text(text) => text.as_ref().into(),
        }
    }
}

/// A missing number is NaN, and any other missing cell is `()`.
pub(super) fn cell(values: &Values, row: usize) -> Result<Value> {
    Ok(match values {
        Values::Numbers(array) => array.item(row as i64)?.into_value(),
        _ => values.cell(row)?.into_value(),
    })
}

/// A column of one cell.
pub(super) fn single_cell(value: Value) -> Result<Column> {
    if value.is_array() || value.is_variant() {
        return Err(value::expected("a single value", &value));
    }
    Column::from_value(vec![if value.is_char() { value.to_string().into() } else { value }].into())
}

/// A column, or a single value as a column of one cell.
pub(super) fn cells_of(value: Value) -> Result<Column> {
    if value.is_array() || value.is_variant() { Column::from_value(value) } else { single_cell(value) }
}

/// The rows that a key selects.
pub(super) enum Rows {
    One(usize),
    Many(Vec<usize>),
}

impl Rows {
    pub(super) fn of(key: &Key, count: usize) -> Result<Self> {
        Ok(match key.to_index()? {
            Index::At(index) => Self::One(position(index, count, "rows")?),
            Index::Slice(slice) => Self::Many(slice.resolve(count)?.positions().collect()),
            Index::Array(index) => Self::Many(index.positions(count, "rows")?),
            Index::NewAxis => {
                bail!("a table or column has no room for a new axis"; "convert it with to_matrix() first")
            }
        })
    }
}

pub(super) fn lines(lines: Option<&[u32]>) -> Value {
    lines.map(|lines| Array::from(lines.iter().map(|&line| f64::from(line)).collect::<Vec<_>>())).into_value()
}

pub(super) fn html(table: &Table) -> String {
    let grid = table.grid();
    let row = |row: usize| grid.columns.iter().map(|cells| cells[row].clone()).collect::<Vec<_>>();
    html_table(&row(0), &(1..grid.columns[0].len()).map(row).collect::<Vec<_>>(), &grid.footer)
}

pub(super) fn json(column: &Column) -> Result<serde_json::Value> {
    memory::check(column.values.len(), 12, "this column as JSON")?;
    let read = column.values.reader();
    (0..column.values.len()).map(|row| value::to_json(&read(row).into_value())).collect()
}

/// `column[keys] = new`, in place. A failure changes nothing.
pub(super) fn set_cells(values: &mut Values, keys: &[Key], new: Value) -> Result<()> {
    let key = only(keys)?;
    if let Values::Numbers(array) = values {
        return Ok(array.assign(&[key.to_index()?], Operand::from_value(new)?)?);
    }
    let rows = match Rows::of(key, values.len())? {
        Rows::One(row) => vec![row],
        Rows::Many(rows) => rows,
    };
    let new = match new.is_array() || new.is_variant() {
        true => Column::from_value(new)?.values,
        false => Texts::collect([Option::<String>::from_value(new)?.unwrap_or_default()].iter())?.into(),
    };
    Ok(values.set_cells(&rows, &new)?)
}

/// `column + other`, or `other + column` if `reversed`, where one of them is text.
fn joined(column: &Column, other: &Value, reversed: bool) -> Result<Value> {
    Ok(match () {
        () if other.is_string() || other.is_char() => column.joined_with_text(&other.to_string(), reversed)?,
        () if other.is_array() || downcast::<Column>(other).is_some() => {
            column.joined(&Column::from_value(other.clone())?, reversed)?
        }
        () => {
            bail!("cannot add {} to a text column", describe(other); "`+` joins it to text, or to another text column")
        }
    }
    .into_value())
}

impl Object for Column {
    fn kind(&self) -> &'static str {
        if matches!(self.values, Values::Dates(_)) { "date column" } else { "text column" }
    }

    fn text(&self) -> String {
        self.to_table().to_string()
    }

    fn html(&self) -> Option<String> {
        Some(html(&self.to_table()))
    }

    fn properties(&self) -> Vec<String> {
        let of_dates = DATE_PARTS.iter().filter(|_| matches!(self.values, Values::Dates(_))).map(|part| part.0);
        ["name", "lines", "shape"].into_iter().chain(of_dates).map(str::to_owned).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "name" => Some(self.name.as_str().into()),
            "lines" => Some(lines(self.lines())),
            "shape" => Some(vec![self.values.len()].into_value()),
            _ => {
                let part = DATE_PARTS.iter().find(|part| part.0 == name).and_then(|part| self.date_part(part.1));
                part.transpose()?.map(IntoValue::into_value)
            }
        })
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        match Rows::of(only(keys)?, self.values.len())? {
            Rows::One(row) => cell(&self.values, row),
            Rows::Many(rows) => Ok(self.take(&rows)?.into_value()),
        }
    }

    fn with_index(&self, keys: &[Key], new: Value) -> Result<Value> {
        let mut column = self.clone();
        set_cells(&mut column.values, keys, new)?;
        Ok(column.into_value())
    }

    fn set_in_place(&mut self, keys: &[Key], new: &Value) -> Option<Result<()>> {
        Some(set_cells(&mut self.values, keys, new.clone()))
    }

    fn length(&self) -> Option<usize> {
        Some(self.values.len())
    }

    fn to_array(&self) -> Result<Array> {
        Ok(self.numbers()?)
    }

    fn binary(&self, op: Binary, other: &Value, reversed: bool) -> Option<Result<Value>> {
        let is_dates = matches!(self.values, Values::Dates(_));
        // With numbers, `to_array` names the cell that kept the column from being numbers too.
        let has_numbers = other.is_int() || other.is_float() || other.is::<Array>();
        if op == Binary::Arithmetic(Arithmetic::Add)
            && (other.is_string() || other.is_char() || !(is_dates || has_numbers))
        {
            return Some(joined(self, other, reversed));
        }
        let result = || match op {
            Binary::Comparison(comparison) => {
                let comparison = if reversed { mirrored(comparison) } else { comparison };
                Ok(match other.as_immutable_string_ref() {
                    Ok(text) => self.compare_with_text(comparison, &text)?,
                    Err(_) => self.compare(comparison, &Self::from_value(other.clone())?)?,
                }
                .into_value())
            }
            Binary::Arithmetic(Arithmetic::Subtract) if other.is_string() || downcast::<Self>(other).is_some() => {
                let other = if other.is_string() { vec![other.clone()].into() } else { other.clone() };
                let other = Self::from_value(other)?.to_dates(None, false)?;
                Ok(if reversed { other.days_since(self)? } else { self.days_since(&other)? }.into_value())
            }
            _ => {
                let days = Operand::from_value(other.clone())?;
                let sign = if op == Binary::Arithmetic(Arithmetic::Add) { 1.0 } else { -1.0 };
                Ok(self.after_days(Arithmetic::Multiply.apply(days, sign.into())?)?.into_value())
            }
        };
        let applies = match op {
            Binary::Comparison(_) => other.is_string() || other.is_array() || downcast::<Self>(other).is_some(),
            Binary::Arithmetic(Arithmetic::Add) => is_dates,
            Binary::Arithmetic(Arithmetic::Subtract) => is_dates && (!reversed || other.is_string()),
            _ => false,
        };
        applies.then(result)
    }

    fn json(&self) -> Result<serde_json::Value> {
        json(self)
    }
}

fn only(keys: &[Key]) -> Result<&Key> {
    let [key] = keys else { bail!("a column takes one index") };
    Ok(key)
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessEqual => Comparison::GreaterEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterEqual => Comparison::LessEqual,
        symmetric => symmetric,
    }
}
