//! NumPy's functions. They also take plain numbers, and integers stay integers where the result is one.

mod elementwise;
mod make;
mod order;
mod reduce;
mod shape;
mod statistics;
mod tabular;

pub(super) use elementwise::ELEMENTWISE;
pub(super) use make::MAKE;
pub(super) use order::ORDER;
pub(super) use reduce::REDUCE;
pub(super) use shape::SHAPE;
pub(super) use statistics::STATISTICS;
pub(super) use tabular::{Input, Sequence, aligned, cell_by_cell};

use lectern_math::{Array, Operand};
use smallvec::SmallVec;

use super::Call;
use crate::value::{FromValue, IntoValue, Number};
use crate::{Result, Value};

/// One item, or a list of them: a size or a shape, a name or several.
pub(super) struct OneOrMore<T>(pub Vec<T>);

impl<T: FromValue> FromValue for OneOrMore<T> {
    fn from_value(value: Value) -> Result<Self> {
        if value.is_array() || value.is_variant() { Vec::from_value(value) } else { Ok(vec![T::from_value(value)?]) }
            .map(Self)
    }
}

/// The sizes in `*shape`, written `f(2, 3)` or `f([2, 3])`.
#[inline]
pub(super) fn sizes<T: FromValue>(call: &mut Call) -> Result<SmallVec<[T; 2]>> {
    let mut sizes = SmallVec::new();
    call.each_of_rest(|value| match value.is_int() {
        true => T::from_value(value).map(|size| sizes.push(size)),
        false => OneOrMore::from_value(value).map(|more| sizes.extend(more.0)),
    })?;
    Ok(sizes)
}

/// An array, where a single number serves as a vector of one. A table is refused: see [`tabular`].
struct Loose(Array);

impl FromValue for Loose {
    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        match Input::from_value(value)? {
            Input::Plain(operand) => Ok(Self(operand.into_array())),
            Input::Table(_) => Err(tabular::would_mix()),
        }
    }
}

#[inline]
fn array(call: &mut Call, name: &str) -> Result<Array> {
    Ok(call.take::<Loose>(name)?.0)
}

/// The argument's values in a row, or in a shape that does not matter.
#[inline]
fn sequence(call: &mut Call, name: &str) -> Result<Array> {
    Ok(call.take::<Sequence>(name)?.0)
}

/// The argument, if it is an integer.
#[inline]
fn integer(call: &Call, name: &str) -> Option<i64> {
    call.given(name)?.as_int().ok()
}

/// Gives a single position or count as an integer.
fn counted(result: Operand) -> Value {
    match result {
        Operand::Number(count) => Number::Int(count as i64).into_value(),
        other => other.into_value(),
    }
}

/// Whether this is a list that starts with text, which some functions treat as a list.
pub(super) fn is_text_list(value: &Value) -> bool {
    value.as_array_ref().is_ok_and(|list| list.first().is_some_and(|first| first.is_string() || first.is_char()))
}
