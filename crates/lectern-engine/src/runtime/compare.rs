//! Comparisons of everything but arrays, and `in`. Floats compare exactly.

use std::cmp::Ordering;

use lectern_math::Array;
use lectern_syntax::Comparison;

use super::Runtime;
use crate::value::{self, Number, Value, as_object, describe};
use crate::{Error, Result, bail};

#[inline(always)]
pub(super) fn holds(comparison: Comparison, order: Option<Ordering>) -> bool {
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
        ordered.or_else(|| both::<bool>(a, b)).or_else(|| both::<std::time::Instant>(a, b)).map(Some)
    })
}

/// Whether two values are equal. `None` if they are of different kinds.
fn equal(a: &Value, b: &Value) -> Option<bool> {
    if a.is_unit() || b.is_unit() {
        Some(a.is_unit() && b.is_unit())
    } else if let Some(order) = order(a, b) {
        Some(holds(Comparison::Equal, order))
    } else if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        Some(a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same(a, b)))
    } else if let (Ok(a), Ok(b)) = (a.as_map_ref(), b.as_map_ref()) {
        Some(a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && same(a.1, b.1)))
    } else if let (Ok(a), Ok(b)) = (a.as_blob_ref(), b.as_blob_ref()) {
        Some(*a == *b)
    } else if let (Some(a), Some(b)) = (a.read_lock::<Array>(), b.read_lock::<Array>()) {
        Some(*a == *b)
    } else if let (Some(a), Some(b)) = (as_object(a), as_object(b)) {
        Some(std::rc::Rc::ptr_eq(&a, &b))
    } else if let (Some(a), Some(b)) = (a.read_lock::<rhai::FnPtr>(), b.read_lock::<rhai::FnPtr>()) {
        Some(a.fn_name() == b.fn_name())
    } else {
        value::range_of(a).zip(value::range_of(b)).map(|(a, b)| a == b)
    }
}

/// Equality inside a list or map, which may hold values of any kinds.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    equal(a, b) == Some(true)
}

pub(super) fn compare(comparison: Comparison, a: &Value, b: &Value) -> Result<bool> {
    let answer = match comparison.is_ordering() {
        true if a.is_unit() || b.is_unit() => Some(false),
        true => order(a, b).map(|order| holds(comparison, order)),
        false => equal(a, b).map(|equal| equal == (comparison == Comparison::Equal)),
    };
    answer.ok_or_else(|| {
        let hint = match () {
            () if a.is_array() || b.is_array() => "compare each element with `array(items)`",
            () if a.is_string() || b.is_string() => "convert one side with `float(text)` or `to_string(x)`",
            () if a.is_bool() || b.is_bool() => "comparisons cannot be chained: join them with `&&`",
            () => "compare values of one kind",
        };
        Error::new(format!("cannot compare {} with {}", describe(a), describe(b))).hint(hint)
    })
}

pub(super) fn contains(runtime: &Runtime, container: &Value, item: Value) -> Result<bool> {
    if let Ok(list) = container.as_array_ref() {
        return Ok(list.iter().any(|other| same(other, &item)));
    }
    if let (Ok(map), true) = (container.as_map_ref(), item.is_string() || item.is_char()) {
        return Ok(map.contains_key(item.to_string().as_str()));
    }
    match (Number::of(&item), container.read_lock::<Array>(), value::range_of(container)) {
        (Some(number), Some(array), _) => {
            return Ok(array.clone().into_matrix()?.iter().any(|&other| other == number.float()));
        }
        (Some(number), _, Some((start, stop))) => {
            return Ok(number.whole().is_some_and(|whole| (start..stop).contains(&whole)));
        }
        _ => {}
    }
    if as_object(container).is_some_and(|object| object.length().is_some()) {
        let mut found = value::items(container.clone())?.map(|other| other.map(|other| same(&other, &item)));
        return found.find(|found| !matches!(found, Ok(false))).unwrap_or(Ok(false));
    }
    match runtime.call_stock_coercing("contains", &mut container.clone(), &mut [item.clone()])? {
        Some(found) => super::truth(&found),
        None => bail!("cannot look for {} in {}", describe(&item), describe(container)),
    }
}
