//! The types of a registered function's parameters, and what a script may give for each.

use std::any::TypeId;

use lectern_math::Array;
use ndarray::{Array1, Array2};
use rhai::{Blob, FnPtr, FuncMetadata, ImmutableString};

use crate::Result;
use crate::value::{self, FromValue, IntoValue, List, Map, Number, Value, as_object};

#[derive(Clone, Copy)]
pub(super) struct Parameter(TypeId);

/// How well an argument suits a parameter, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Any,
    Converted,
}

/// A function that is written in Rhai declares no types.
pub(super) fn all_of(function: &FuncMetadata) -> Vec<Parameter> {
    let declared = |at| function.param_types.get(at).copied();
    (0..function.num_params).map(|at| Parameter(declared(at).unwrap_or(TypeId::of::<Value>()))).collect()
}

impl Parameter {
    fn is<T: 'static>(self) -> bool {
        self.0 == TypeId::of::<T>()
    }

    pub fn fit(self, argument: &Value) -> Option<Fit> {
        let argument = &*value::view(argument);
        let array = argument.read_lock::<Array>();
        let has_shape = |is_vector| array.as_ref().is_some_and(|array| array.is_vector() == is_vector);
        let holds_numbers = || {
            argument.is_array()
                || value::range_of(argument).is_some()
                || as_object(argument).is_some_and(|object| object.length().is_some())
        };
        if argument.type_id() == self.0
            || self.is::<Array1<f64>>() && has_shape(true)
            || self.is::<Array2<f64>>() && has_shape(false)
        {
            return Some(Fit::Exact);
        }
        let converts = match () {
            () if self.is::<Value>() => return Some(Fit::Any),
            () if self.is::<f64>() => argument.is_int(),
            () if self.is::<i64>() => Number::of(argument).and_then(Number::whole).is_some(),
            () if self.is::<List>() => array.is_some(),
            () if self.is::<Array>() => holds_numbers(),
            () if self.is::<Array1<f64>>() || self.is::<Array2<f64>>() => {
                let has_rank = |array: Array| array.is_vector() == self.is::<Array1<f64>>();
                holds_numbers() && value::to_array(argument).is_ok_and(has_rank)
            }
            () => false,
        };
        converts.then_some(Fit::Converted)
    }

    /// An argument that fits, as the function takes it.
    pub fn convert(self, argument: Value) -> Result<Value> {
        let argument = value::plain(argument)?;
        let numbers = |argument| Ok::<_, crate::Error>(Array::from_value(argument)?.into_numbers()?);
        Ok(match () {
            () if argument.type_id() == self.0 => argument,
            () if self.is::<f64>() => f64::from_value(argument)?.into(),
            () if self.is::<i64>() => i64::from_value(argument)?.into(),
            () if self.is::<List>() => List::from_value(argument)?.into(),
            () if self.is::<Array>() => Array::from_value(argument)?.into_value(),
            () if self.is::<Array1<f64>>() => Value::from(numbers(argument)?.as_vector()?.to_owned()),
            () if self.is::<Array2<f64>>() => Value::from(numbers(argument)?.as_matrix()?.to_owned()),
            () => argument,
        })
    }

    /// What help calls it. Rhai finds a registered type's name only from a value, so `samples` may supply it.
    pub fn describe(self, samples: &[Value]) -> String {
        let known = [
            (self.is::<f64>(), "number"),
            (self.is::<i64>(), "integer"),
            (self.is::<bool>(), "bool"),
            (self.is::<ImmutableString>() || self.is::<String>(), "text"),
            (self.is::<char>(), "character"),
            (self.is::<List>(), "list"),
            (self.is::<Map>(), "map"),
            (self.is::<Blob>(), "blob"),
            (self.is::<FnPtr>(), "function"),
            (self.is::<Array>(), "array"),
            (self.is::<Array1<f64>>(), "vector"),
            (self.is::<Array2<f64>>(), "matrix"),
            (self.is::<Value>(), "anything"),
        ];
        let sampled = || samples.iter().find(|sample| Value::type_id(sample) == self.0).map(value::type_name);
        let name = known.into_iter().find(|known| known.0).map(|known| known.1.to_owned());
        name.or_else(sampled).unwrap_or("registered type".to_owned())
    }
}

/// A value from the program, as a script holds it.
pub(super) fn received(value: Value) -> Value {
    (value.flatten().try_cast_result::<Array1<f64>>().map(IntoValue::into_value))
        .or_else(|value| value.try_cast_result::<Array2<f64>>().map(IntoValue::into_value))
        .unwrap_or_else(|value| value)
}
