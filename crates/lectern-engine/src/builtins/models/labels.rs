//! Data in which a mask stays a mask, and text stays text.

use std::sync::Arc;

use lectern_math::Array;
use lectern_math::models::{Coding, Data};
use lectern_table::{Column, Table, Texts, Values};
use ndarray::Axis;

use crate::Result;
use crate::value::{FromValue, IntoValue, Number, Value, downcast};

/// Numbers, a mask, or a list or column of text. A table's columns may be any of these.
pub(super) struct Labels(pub Data);

/// A single label.
pub(super) struct Label(pub Data);

impl FromValue for Labels {
    fn from_value(value: Value) -> Result<Self> {
        if let Some(table) = downcast::<Table>(&value) {
            return of_table(&table).map(Self);
        }
        if let Some(texts) = texts_in(&value)? {
            return Ok(Self(Data::of_texts(texts.iter())?));
        }
        if Number::of(&value).is_some() {
            return Data::from_value(value).map(Self);
        }
        Ok(Self(Data::of_labels(Array::from_value(value)?)?))
    }
}

impl FromValue for Label {
    fn from_value(value: Value) -> Result<Self> {
        if value.is_string() {
            return Ok(Self(Data::of_texts([String::from_value(value)?.as_str()].into_iter())?));
        }
        let number = value.as_bool().map_or_else(|_| f64::from_value(value), |truth| Ok(f64::from(truth)))?;
        Ok(Self(ndarray::array![number].into()))
    }
}

pub(super) fn texts_in(value: &Value) -> Result<Option<Arc<Texts>>> {
    let is_list = value.as_array_ref().is_ok_and(|list| list.iter().any(Value::is_string));
    if !is_list && downcast::<Column>(value).is_none() {
        return Ok(None);
    }
    Ok(if let Values::Text(texts) = Column::from_value(value.clone())?.values { Some(texts) } else { None })
}

fn of_table(table: &Table) -> Result<Data> {
    let mut codings = Vec::new();
    let mut coded = table.clone();
    for column in table.columns() {
        codings.push(match &column.values {
            Values::Text(texts) => {
                let (coding, codes) = Coding::of_texts(texts.iter())?;
                coded.set(&column.name, codes.into())?;
                coding
            }
            Values::Numbers(values) if values.is_mask() => Coding::Mask,
            _ => Coding::Numbers,
        });
    }
    Ok(Data::new(coded.to_matrix()?, Some(table.names().map(str::to_owned).collect()))?.with_codings(codings))
}

/// Data in the form that the script gave it: a vector, a matrix, a column of text or a table.
pub(super) fn as_given(data: &Data) -> Result<Value> {
    let column = |at: usize| -> Result<Values> {
        let numbers = data.view().index_axis_move(Axis(1), at);
        Ok(match data.column_of_text(at) {
            Some(texts) => Texts::collect(texts)?.into(),
            None if *data.coding(at) == Coding::Mask => Values::Numbers(numbers.mapv(|value| value != 0.0).into()),
            None => numbers.to_vec().into(),
        })
    };
    if !data.is_table() && !data.has_text() {
        return Ok(data.clone().into_array().into_value());
    }
    if !data.is_table() && data.columns() == 1 {
        return Ok(Column::new("class", column(0)?).into_value());
    }
    let named = data.labels().into_iter().enumerate().map(|(at, name)| Ok((name, column(at)?)));
    Ok(Table::new(named.collect::<Result<_>>()?)?.into_value())
}
