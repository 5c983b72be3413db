//! Tables and their text and date columns as a script's values.

use std::rc::Rc;

use lectern_math::array::{Arithmetic, Binary, Comparison, Index, position};
use lectern_math::{Array, Operand, memory};
use lectern_table::{Cell, Column, DatePart, Table, Texts, Values};

use crate::builtins::arrays::OneOrMore;
use crate::value::{self, FromValue, IntoValue, Key, Map, Object, downcast, expected, html_table, object};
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

impl IntoValue for Table {
    fn into_value(self) -> Value {
        object(self)
    }
}

impl FromValue for Table {
    fn from_value(value: Value) -> Result<Self> {
        downcast(&value).map(Rc::unwrap_or_clone).ok_or_else(|| expected("a table", &value))
    }
}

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
fn cell(values: &Values, row: usize) -> Result<Value> {
    Ok(match values {
        Values::Numbers(array) => array.item(row as i64)?.into_value(),
        _ => values.cell(row)?.into_value(),
    })
}

/// The rows that a key selects.
enum Rows {
    One(usize),
    Many(Vec<usize>),
}

impl Rows {
    fn of(key: &Key, count: usize) -> Result<Self> {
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

/// Whether a key names columns.
fn is_names(key: &Value) -> bool {
    key.is_string() || key.as_array_ref().is_ok_and(|list| list.first().is_some_and(Value::is_string))
}

fn columns_of(table: &Table, key: &Value) -> Result<Value> {
    let OneOrMore(names) = OneOrMore::<String>::from_value(key.clone())?;
    Ok(if key.is_string() { table.column(&names[0])?.into_value() } else { table.select(&names)?.into_value() })
}

fn lines(lines: Option<&[u32]>) -> Value {
    lines.map(|lines| Array::from(lines.iter().map(|&line| f64::from(line)).collect::<Vec<_>>())).into_value()
}

fn html(table: &Table) -> String {
    let grid = table.grid();
    let row = |row: usize| grid.columns.iter().map(|cells| cells[row].clone()).collect::<Vec<_>>();
    html_table(&row(0), &(1..grid.columns[0].len()).map(row).collect::<Vec<_>>(), &grid.footer)
}

fn json(column: &Column) -> Result<serde_json::Value> {
    memory::check(column.values.len(), 12, "this column as JSON")?;
    let read = column.values.reader();
    (0..column.values.len()).map(|row| value::to_json(&read(row).into_value())).collect()
}

impl Object for Table {
    fn kind(&self) -> &'static str {
        "table"
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn html(&self) -> Option<String> {
        Some(html(self))
    }

    fn properties(&self) -> Vec<String> {
        ["columns", "shape", "dtypes", "index", "lines", "values"]
            .into_iter()
            .chain(self.names())
            .map(str::to_owned)
            .collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "columns" => self.names().collect::<Vec<_>>().into_value(),
            "shape" => self.shape().to_vec().into_value(),
            "dtypes" => self.columns().map(|column| column.values.kind()).collect::<Vec<_>>().into_value(),
            "index" => match self.labels() {
                Some(labels) => labels.into_value(),
                None => Array::from_counts((0..self.shape()[0]).collect()).into_value(),
            },
            "lines" => lines(self.lines()),
            "values" => self.to_matrix()?.into_value(),
            _ if self.names().any(|known| known == name) => self.column(name)?.into_value(),
            _ => return Ok(None),
        }))
    }

    fn set_property(&self, name: &str, _: Value) -> Result<()> {
        match name {
            "columns" => bail!("a table's names are not changed in place"; "write `t = t.rename(#{{old: \"new\"}});`"),
            _ => bail!("a table's properties cannot be set"; "to set a column, write `t[{name:?}] = …`"),
        }
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        match keys {
            [Key::Value(names)] if is_names(names) => columns_of(self, names),
            [rows] => Ok(match Rows::of(rows, self.shape()[0])? {
                Rows::One(row) => {
                    let cells =
                        self.columns().map(|column| Ok((column.name.as_str().into(), cell(&column.values, row)?)));
                    cells.collect::<Result<Map>>()?.into()
                }
                Rows::Many(rows) => self.take(&rows)?.into_value(),
            }),
            [rows, columns] => {
                let names = match columns {
                    Key::Value(names) if is_names(names) => names.clone(),
                    _ => {
                        let all: Vec<_> = self.names().collect();
                        match Rows::of(columns, all.len()).map_err(|error| error.context("among the columns"))? {
                            Rows::One(at) => all[at].into(),
                            Rows::Many(positions) => positions.into_iter().map(|at| all[at].into_value()).collect(),
                        }
                    }
                };
                let (chosen, rows) = (columns_of(self, &names)?, std::slice::from_ref(rows));
                match value::as_object(&chosen) {
                    Some(object) => object.index(rows),
                    None => Ok(Array::from_value(chosen)?.get(&[rows[0].to_index()?])?.into_value()),
                }
            }
            _ => bail!("a table takes rows, columns or both, as in t[0:5, \"name\"]"),
        }
    }

    fn with_index(&self, keys: &[Key], new: Value) -> Result<Value> {
        let (name, rows) = match keys {
            [rows @ .., Key::Value(name)] if name.is_string() && rows.len() < 2 => (name.to_string(), rows),
            _ => bail!("a table is changed one column at a time"; "write `t[\"name\"] = …` or `t[rows, \"name\"] = …`"),
        };
        let count = self.shape()[0];
        let values = match rows {
            [rows] => assigned(&self.column(&name)?, rows, new)?,
            _ if new.is_string() => Texts::collect(std::iter::repeat_n(new.to_string().as_str(), count))?.into(),
            _ if new.is_bool() => Values::Numbers(Array::full(&[count], bool::from_value(new)?)?),
            _ if new.is_int() || new.is_float() => Values::Numbers(Array::full(&[count], f64::from_value(new)?)?),
            _ => Column::from_value(new)?.values,
        };
        let mut table = self.clone();
        table.set(&name, values)?;
        Ok(table.into_value())
    }

    fn length(&self) -> Option<usize> {
        Some(self.shape()[0])
    }

    fn to_array(&self) -> Result<Array> {
        Ok(self.to_matrix()?)
    }

    /// A map from each name to its column.
    fn json(&self) -> Result<serde_json::Value> {
        self.columns().map(|column| Ok((column.name.clone(), json(&column)?))).collect()
    }
}

/// A text or date column's values with `new` in some rows.
fn assigned(column: &Column, rows: &Key, new: Value) -> Result<Values> {
    let rows = match Rows::of(rows, column.values.len())? {
        Rows::One(row) => vec![row],
        Rows::Many(rows) => rows,
    };
    Ok(column.values.with_text(&rows, &Option::<String>::from_value(new)?.unwrap_or_default())?)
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
        column.values = assigned(self, only(keys)?, new)?;
        Ok(column.into_value())
    }

    fn length(&self) -> Option<usize> {
        Some(self.values.len())
    }

    fn to_array(&self) -> Result<Array> {
        Ok(self.numbers()?)
    }

    fn binary(&self, op: Binary, other: &Value, reversed: bool) -> Option<Result<Value>> {
        let is_dates = matches!(self.values, Values::Dates(_));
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
            Binary::Arithmetic(Arithmetic::Add) => is_dates && !other.is_string(),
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
