//! Between a script's values and Rust's. Every coercion is written here or in `numeric`, once.

use lectern_math::{Array, Operand};
use ndarray::{ArcArray2, Array1, Array2};

use super::numeric::not_whole;
use super::{Map, Number, Value, expected, items};
use crate::Result;

pub trait FromValue: Sized {
    fn from_value(value: Value) -> Result<Self>;
}

pub trait IntoValue {
    fn into_value(self) -> Value;
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

impl FromValue for f64 {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        Number::of(&value).map(Number::float).ok_or_else(|| {
            let is_single = value.read_lock::<Array>().is_some_and(|array| array.size() == 1);
            expected("a number", &value)
                .maybe_hint(is_single.then(|| "take its one element with `.ravel()[0]`".to_owned()))
        })
    }
}

impl FromValue for i64 {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        Number::of(&value).and_then(Number::whole).ok_or_else(|| not_whole(&value))
    }
}

impl FromValue for usize {
    fn from_value(value: Value) -> Result<Self> {
        let whole = i64::from_value(value)?;
        Self::try_from(whole).map_err(|_| match whole {
            ..0 => expected("a whole number that is not negative", &whole.into()),
            _ => expected(&format!("a whole number up to {} in a browser", Self::MAX), &whole.into()),
        })
    }
}

impl FromValue for u32 {
    fn from_value(value: Value) -> Result<Self> {
        let whole = i64::from_value(value)?;
        Self::try_from(whole).map_err(|_| expected("a whole number from 0 to 4294967295", &whole.into()))
    }
}

impl FromValue for bool {
    fn from_value(value: Value) -> Result<Self> {
        value.as_bool().map_err(|_| expected("true or false", &value))
    }
}

impl FromValue for String {
    fn from_value(value: Value) -> Result<Self> {
        if value.is_string() || value.is_char() {
            super::whole_text(&value)
        } else {
            Err(expected("text in double quotes", &value))
        }
    }
}

impl FromValue for Map {
    fn from_value(value: Value) -> Result<Self> {
        value.try_cast_result().map_err(|value| expected("a map such as #{key: value}", &value))
    }
}

/// `()` is `None`.
impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self> {
        (!value.is_unit()).then(|| T::from_value(value)).transpose()
    }
}

/// The items of a list, a range, a vector, or anything else that `for` walks through, except text.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self> {
        if !value.is_array() && !value.is_variant() {
            return Err(expected("a list", &value));
        }
        let items = items(value)?;
        lectern_host::memory::check(items.size_hint().0, size_of::<T>().div_ceil(8), "a list")?;
        let convert = |(position, item): (usize, Result<Value>)| {
            T::from_value(item?).map_err(|error| error.context(format!("item {position}")))
        };
        items.enumerate().map(convert).collect()
    }
}

macro_rules! into_value {
    ($($type:ty: |$value:pat_param| $body:expr;)*) => {
        $(impl IntoValue for $type {
            #[inline]
            fn into_value(self) -> Value {
                let $value = self;
                $body
            }
        })*
    };
}

into_value! {
    Value: |value| value;
    (): |()| Value::UNIT;
    bool: |truth| Value::from_bool(truth);
    i64: |whole| Value::from_int(whole);
    usize: |count| Value::from_int(count as i64);
    f64: |float| Value::from_float(float);
    String: |text| text.into();
    &str: |text| text.into();
    Map: |map| Value::from_map(map);
    Array: |array| Value::from(array);
    Array1<f64>: |vector| Value::from(Array::from(vector));
    Array2<f64>: |matrix| Value::from(Array::from(matrix));
    ArcArray2<f64>: |matrix| Value::from(Array::from(matrix));
    Operand: |operand| match operand {
        Operand::Number(number) => Value::from_float(number),
        Operand::Bool(truth) => Value::from_bool(truth),
        Operand::Array(array) => Value::from(array),
    };
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self) -> Value {
        self.map_or(Value::UNIT, T::into_value)
    }
}

/// A list. For a vector, make an [`Array`] first.
impl<T: IntoValue> IntoValue for Vec<T> {
    fn into_value(self) -> Value {
        Value::from_array(self.into_iter().map(T::into_value).collect())
    }
}

/// A list of two, which a script takes apart with `let [a, b] = …`.
impl<A: IntoValue, B: IntoValue> IntoValue for (A, B) {
    fn into_value(self) -> Value {
        Value::from_array(vec![self.0.into_value(), self.1.into_value()])
    }
}
