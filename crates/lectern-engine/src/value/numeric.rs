//! Numbers, and whatever serves as an array of them.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use lectern_host::memory;
use lectern_math::{Array, Operand, scalar};

use super::{FromValue, IntoValue, Value, as_object, describe, expected};
use crate::{Error, Result, bail};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Self> {
        if value.is_float() {
            value.as_float().ok().map(Self::Float)
        } else if value.is_int() {
            value.as_int().ok().map(Self::Int)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn float(self) -> f64 {
        match self {
            Self::Int(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }

    #[inline]
    pub fn whole(self) -> Option<i64> {
        match self {
            Self::Int(whole) => Some(whole),
            Self::Float(float) => scalar::whole(float),
        }
    }

    #[inline]
    pub fn index(self) -> Result<i64> {
        self.whole().ok_or_else(|| not_whole(&self.into_value()).context("an index"))
    }

    /// Exact, even for integers that no float equals.
    #[inline]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let wide = |number| match number {
            Self::Int(whole) => i128::from(whole),
            Self::Float(float) => float as i128,
        };
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            _ => self.float().partial_cmp(&other.float()).map(|order| order.then_with(|| wide(self).cmp(&wide(other)))),
        }
    }
}

impl IntoValue for Number {
    #[inline(always)]
    fn into_value(self) -> Value {
        match self {
            Self::Int(whole) => Value::from_int(whole),
            Self::Float(float) => Value::from_float(float),
        }
    }
}

#[cold]
pub(super) fn not_whole(value: &Value) -> Error {
    let is_fraction = value.as_float().is_ok_and(|float| float.fract().abs() > 0.0);
    let hint = is_fraction
        .then(|| "`/` keeps the fraction; `div(a, b)`, `floor(x)` and `round(x)` give whole numbers".to_owned());
    expected("a whole number", value).maybe_hint(hint)
}

/// The start of `a..b` or `a..=b`, and the first number past it.
pub(crate) fn range_of(value: &Value) -> Option<(i64, i64)> {
    let inclusive =
        || value.read_lock::<RangeInclusive<i64>>().map(|range| (*range.start(), range.end().saturating_add(1)));
    value.read_lock::<Range<i64>>().map(|range| (range.start, range.end)).or_else(inclusive)
}

impl FromValue for Operand {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        match Number::of(&value) {
            Some(number) => Ok(Self::Number(number.float())),
            None if value.is_bool() => bool::from_value(value).map(Self::Bool),
            None if value.is_array() || value.is_variant() => Array::from_value(value).map(Self::Array),
            None => Err(expected("a number or an array", &value)),
        }
    }
}

impl FromValue for Array {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        if value.is_variant() { value.try_cast_result().or_else(|value| to_array(&value)) } else { to_array(&value) }
    }
}

pub(crate) fn to_array(value: &Value) -> Result<Array> {
    array_at(value, 0)
}

fn array_at(value: &Value, depth: usize) -> Result<Array> {
    let value = &*super::view(value);
    if let Some(array) = value.read_lock::<Array>() {
        Ok(array.clone())
    } else if let Ok(list) = value.as_array_ref() {
        if list.first().is_some_and(|first| first.is_array() || first.is_variant()) {
            matrix_of(&list, depth)
        } else {
            vector_of(&list)
        }
    } else if let Some((start, stop)) = range_of(value) {
        memory::check(super::length(value).unwrap_or_default(), 1, "this range as a vector")?;
        Ok((start..stop).map(|whole| whole as f64).collect::<Vec<_>>().into())
    } else if let Some(object) = as_object(value) {
        object.to_array()
    } else {
        Err(expected("a vector or a matrix", value)
            .maybe_hint(Number::of(value).map(|_| "put it in square brackets".to_owned())))
    }
}

fn vector_of(list: &[Value]) -> Result<Array> {
    if !list.is_empty() && list.iter().all(Value::is_bool) {
        return Ok(list.iter().map(|item| item.as_bool() == Ok(true)).collect::<Vec<_>>().into());
    }
    let mut numbers = memory::with_capacity(list.len(), "a vector")?;
    for (position, item) in list.iter().enumerate() {
        match Number::of(item).map(Number::float).or_else(|| item.as_bool().ok().map(f64::from)) {
            Some(number) => numbers.push(number),
            None => bail!("expected numbers, but item {position} of the list is {}", describe(item)),
        }
    }
    Ok(numbers.into())
}

fn matrix_of(list: &[Value], depth: usize) -> Result<Array> {
    if depth > 1 {
        bail!("an array has at most two dimensions"; "keep several matrices in a list");
    }
    let (mut numbers, mut width, mut is_mask) = (Vec::<f64>::new(), 0, true);
    for (position, item) in list.iter().enumerate() {
        let row = array_at(item, depth + 1).map_err(|error| error.context(format!("row {position}")))?;
        if !row.is_vector() {
            bail!("an array has at most two dimensions, but row {position} is a matrix of shape {:?}", row.shape();
                "join matrices with vstack or hstack");
        }
        if position == 0 {
            width = row.len();
            memory::check(list.len(), width, "a matrix")?;
            numbers.reserve_exact(list.len() * width);
        } else if row.len() != width {
            bail!("the rows differ in length: row 0 has {width} items and row {position} has {}", row.len());
        }
        is_mask &= row.is_mask();
        numbers.extend(row.into_numbers()?.as_vector()?);
    }
    let matrix = ndarray::Array2::from_shape_vec((list.len(), width), numbers).expect("every row is as long");
    Ok(if is_mask { matrix.mapv(|number| number != 0.0).into() } else { matrix.into() })
}
