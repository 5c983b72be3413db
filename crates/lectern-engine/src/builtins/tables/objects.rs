//! Tables as a script's values.

use std::rc::Rc;

use lectern_math::Array;
use lectern_math::array::{Arithmetic, Binary, position};
use lectern_table::{Column, Table, Texts, Values};

use super::column::{Rows, cell, html, json, lines, set_cells};
use super::grouping::{FOR_EACH_GROUP, is_grouped};
use crate::builtins::arrays::{Input, OneOrMore, cell_by_cell};
use crate::value::{self, FromValue, IntoValue, Key, Map, Object, downcast, expected, object};
use crate::{Result, Value, bail};

/// A table's own properties, besides `columns`. A column of one of these names gives `t.name` two readings.
const PROPERTIES: [&str; 5] = ["shape", "dtypes", "index", "lines", "values"];

impl IntoValue for Table {
    fn into_value(self) -> Value {
        object(self)
    }
}

impl FromValue for Table {
    fn from_value(value: Value) -> Result<Self> {
        downcast(&value).map(Rc::unwrap_or_clone).ok_or_else(|| {
            expected("a table", &value).maybe_hint(is_grouped(&value).then(|| FOR_EACH_GROUP.to_owned()))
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

/// `table[keys] = new`, in place. A failure changes nothing.
fn set_items(table: &mut Table, keys: &[Key], new: Value) -> Result<()> {
    let (name, rows) = match keys {
        [rows @ .., Key::Value(name)] if name.is_string() && rows.len() < 2 => (name.to_string(), rows),
        _ => bail!("a table is changed one column at a time"; "write `t[\"name\"] = …` or `t[rows, \"name\"] = …`"),
    };
    let count = table.shape()[0];
    let values = match rows {
        [_] => return set_cells(table.values_mut(table.exact_position(&name)?), rows, new),
        _ if new.is_string() => Texts::collect(std::iter::repeat_n(new.to_string().as_str(), count))?.into(),
        _ if new.is_bool() => Values::Numbers(Array::full(&[count], bool::from_value(new)?)?),
        _ if new.is_int() || new.is_float() => Values::Numbers(Array::full(&[count], f64::from_value(new)?)?),
        _ => Column::from_value(new)?.values,
    };
    Ok(table.set(&name, values)?)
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
        ["columns"].into_iter().chain(PROPERTIES).chain(self.names()).map(str::to_owned).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            _ if PROPERTIES.contains(&name) && self.has_column(name) => {
                let own = match name {
                    "shape" => "shape(t)".to_owned(),
                    "values" => "t.to_matrix()".to_owned(),
                    _ => format!("t.drop({name:?}).{name}"),
                };
                bail!("`.{name}` could be the column {name:?} or the table's own `{name}`";
                    "write `t[{name:?}]` for the column, or `{own}` for the table's")
            }
            "columns" => self.names().collect::<Vec<_>>().into_value(),
            "shape" => self.shape().to_vec().into_value(),
            "dtypes" => self.columns().map(|column| column.values.kind()).collect::<Vec<_>>().into_value(),
            "index" => Self::index(self)?.into_value(),
            "lines" => lines(self.lines()),
            "values" => self.to_array()?.into_numbers()?.into_value(),
            _ if self.has_column(name) => self.column(name)?.into_value(),
            "T" => self.to_array()?.t().into_value(),
            _ => return Ok(None),
        }))
    }

    fn property_item(&self, name: &str, at: i64) -> Option<Result<Value>> {
        let column = || Ok(self.column_at(position(at, self.shape()[1], "items")?));
        match name {
            "columns" => Some(column().map(|column: Column| column.name.into_value())),
            "dtypes" if !self.has_column(name) => Some(column().map(|column| column.values.kind().into_value())),
            _ => None,
        }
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
                        let name = |at| self.column_at(at).name.into_value();
                        match Rows::of(columns, self.shape()[1]).map_err(|error| error.context("among the columns"))? {
                            Rows::One(at) => name(at),
                            Rows::Many(positions) => positions.into_iter().map(name).collect(),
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
        let mut table = self.clone();
        set_items(&mut table, keys, new).map(|()| table.into_value())
    }

    fn set_in_place(&mut self, keys: &[Key], new: &Value) -> Option<Result<()>> {
        Some(set_items(self, keys, new.clone()))
    }

    fn length(&self) -> Option<usize> {
        Some(self.shape()[0])
    }

    fn has_name(&self, name: &str) -> Option<bool> {
        Some(self.has_column(name))
    }

    fn to_array(&self) -> Result<Array> {
        Ok(Self::to_array(self)?)
    }

    /// Operators go cell by cell, and match two tables' columns by name.
    fn binary(&self, op: Binary, other: &Value, reversed: bool) -> Option<Result<Value>> {
        let result = || {
            if other.is_string() || other.is_char() {
                let verb = if op == Binary::Arithmetic(Arithmetic::Add) { "joined to" } else { "combined with" };
                bail!("a whole table cannot be {verb} text";
                    "choose a text column, as in t[\"name\"]; to show the table in a message, write `${{t}}` between backticks");
            }
            let (own, other) = (Input::Table(Box::new(self.clone())), Input::from_value(other.clone())?);
            cell_by_cell(if reversed { [other, own] } else { [own, other] }, |[a, b]| op.apply(a, b))
        };
        (op != Binary::Product).then(result)
    }

    /// A map from each name to its column.
    fn json(&self) -> Result<serde_json::Value> {
        self.columns().map(|column| Ok((column.name.clone(), json(&column)?))).collect()
    }
}
