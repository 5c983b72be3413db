//! Truth, and comparisons of everything but arrays. Floats compare exactly.

use std::cmp::Ordering;

use lectern_host::monitor;
use lectern_math::Array;
use lectern_syntax::Comparison;
use rhai::FnPtr;

use super::copy::check_nesting;
use super::{Number, Value, as_object, describe, expected, range_of, view};
use crate::runtime::Referent;
use crate::{Error, Result, registry};

pub(crate) const NO_VALUE: &str = "`()` comes from a `let` with no value, or from a function that returns nothing: \
    its last line must be its result, not a `let`, an assignment or a `print`";

/// The value of a condition.
#[inline]
pub(crate) fn truth(value: &Value) -> Result<bool> {
    value.as_bool().map_err(|_| match value.read_lock::<Array>() {
        Some(array) if array.is_mask() => {
            Error::new(format!("a condition is true or false, but this is a mask of shape {:?}", array.shape()))
                .hint("write `all(mask)` or `any(mask)`; `&`, `|` and `where` work on each element")
        }
        _ if value.is_unit() => expected("true or false", value).hint(NO_VALUE),
        _ => expected("true or false", value).hint("write a comparison, such as `x != 0` or `len(x) > 0`"),
    })
}

#[inline(always)]
pub(crate) fn holds(comparison: Comparison, order: Option<Ordering>) -> bool {
    match comparison {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => !order.is_some_and(Ordering::is_eq),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

/// The order of two numbers, texts, booleans or times. The outer `None` is for other kinds, the inner for NaN.
fn order(a: &Value, b: &Value) -> Option<Option<Ordering>> {
    fn both<T: Clone + Ord + 'static>(a: &Value, b: &Value) -> Option<Ordering> {
        Some(T::cmp(&*a.read_lock()?, &*b.read_lock()?))
    }
    let is_text = |value: &Value| value.is_string() || value.is_char();
    let mixed_text = || (is_text(a) && is_text(b)).then(|| a.to_string().cmp(&b.to_string()));
    Number::of(a).zip(Number::of(b)).map(|(a, b)| a.compare(b)).or_else(|| {
        let ordered = both::<rhai::ImmutableString>(a, b).or_else(|| both::<char>(a, b)).or_else(mixed_text);
        ordered.or_else(|| both::<bool>(a, b)).or_else(|| both::<lectern_host::clock::Instant>(a, b)).map(Some)
    })
}

/// Whether two values are equal. `None` if they are of different kinds.
fn equal(a: &Value, b: &Value, depth: usize) -> Result<Option<bool>> {
    if a.is_unit() || b.is_unit() {
        return Ok(Some(a.is_unit() && b.is_unit()));
    }
    if let Some(order) = order(a, b) {
        return Ok(Some(holds(Comparison::Equal, order)));
    }
    let all = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
        check_nesting(depth)?;
        monitor::interrupt().check()?;
        let mut verdicts = pairs.map(|(a, b)| Ok(equal(a, b, depth + 1)? == Some(true)));
        verdicts.find(|verdict: &Result<bool>| !matches!(verdict, Ok(true))).unwrap_or(Ok(true))
    };
    let (a, b) = (&*view(a), &*view(b));
    Ok(if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        Some(a.len() == b.len() && all(&mut a.iter().zip(b.iter()))?)
    } else if let (Ok(a), Ok(b)) = (a.as_map_ref(), b.as_map_ref()) {
        Some(a.len() == b.len() && a.keys().eq(b.keys()) && all(&mut a.values().zip(b.values()))?)
    } else if let (Ok(a), Ok(b)) = (a.as_blob_ref(), b.as_blob_ref()) {
        Some(*a == *b)
    } else if let (Some(a), Some(b)) = (a.read_lock::<Array>(), b.read_lock::<Array>()) {
        Some(*a == *b)
    } else if let (Some(a), Some(b)) = (as_object(a), as_object(b)) {
        Some(std::rc::Rc::ptr_eq(&a, &b))
    } else if let (Some(a), Some(b)) = (a.read_lock::<FnPtr>(), b.read_lock::<FnPtr>()) {
        Some(Referent::is_same(&a, &b))
    } else if registry::is_foreign(a) || registry::is_foreign(b) {
        registry::apply("==", &mut a.clone(), std::slice::from_ref(b)).map(|answer| truth(&answer?)).transpose()?
    } else {
        range_of(a).zip(range_of(b)).map(|(a, b)| a == b)
    })
}

/// Equality inside a list or map, which may hold values of any kinds.
pub(crate) fn same(a: &Value, b: &Value) -> Result<bool> {
    Ok(equal(a, b, 0)? == Some(true))
}

/// Whether a copy is still as it was. Unlike in [`same`], NaN is itself and 1.0 is not 1.
pub(crate) fn is_identical(a: &Value, b: &Value) -> bool {
    let bits = |array: &Array| Some(array.clone().into_matrix().ok()?.mapv(f64::to_bits));
    if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_identical(a, b))
    } else if let (Ok(a), Ok(b)) = (a.as_map_ref(), b.as_map_ref()) {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_identical(a, b))
    } else if let (Some(a), Some(b)) = (a.read_lock::<Array>(), b.read_lock::<Array>()) {
        *a == *b
            || a.shape() == b.shape() && a.is_mask() == b.is_mask() && bits(&a).is_some_and(|a| Some(a) == bits(&b))
    } else if let (Ok(a), Ok(b)) = (a.as_float(), b.as_float()) {
        a.to_bits() == b.to_bits()
    } else {
        a.type_id() == b.type_id() && same(a, b).unwrap_or(false)
    }
}

pub(crate) fn compare(comparison: Comparison, a: &Value, b: &Value) -> Result<bool> {
    let answer = match comparison.is_ordering() {
        true => order(a, b).map(|order| holds(comparison, order)),
        false => equal(a, b, 0)?.map(|equal| equal == (comparison == Comparison::Equal)),
    };
    answer.ok_or_else(|| incomparable(a, b))
}

#[cold]
fn incomparable(a: &Value, b: &Value) -> Error {
    let either = |test: fn(&Value) -> bool| test(&view(a)) || test(&view(b));
    let hint = match () {
        () if either(Value::is_unit) => NO_VALUE,
        () if either(Value::is_array) => "compare each element with `array(items)`",
        () if either(Value::is_string) => "convert one side with `float(text)` or `to_string(x)`",
        () if either(Value::is_bool) => "comparisons cannot be chained: join them with `&&`",
        () => "compare values of one kind",
    };
    Error::new(format!("cannot compare {} with {}", describe(a), describe(b))).hint(hint)
}
