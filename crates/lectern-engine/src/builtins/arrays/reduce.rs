use lectern_math::array::{Arithmetic, Reduction};
use lectern_math::{Array, Operand};

use super::tabular::by_column;
use super::{Input, Sequence, counted};
use crate::builtins::{Builtin, Call, Group, OnNumbers};
use crate::value::{self, IntoValue, Number};
use crate::{Error, Result, Value, bail};

/// Declares a reduction from its name, what it gives, and its body. `$more` are parameters before `keepdims`.
macro_rules! reduction {
    ($name:literal, $more:literal, $about:literal, $example:literal, $body:expr) => {
        Builtin::new(concat!($name, "(a, axis = ()", $more, ", *, keepdims = false)"), $about, $example, $body)
    };
}

pub(crate) const REDUCE: Group = Group {
    title: "Reductions",
    builtins: &[
        reduction!(
            "sum",
            "",
            "The sum of all values, of each column (`axis = 0`) or of each row (`axis = 1`). For a mask, how many are true.",
            "sum([[1, 2], [3, 4]], axis = 0)",
            |call| reduce(call, Reduction::Sum)
        ),
        reduction!("prod", "", "The product.", "prod([2, 3, 4])", |call| reduce(call, Reduction::Product)),
        reduction!("mean", "", "The average. For a mask, the share that is true.", "mean([1, 2, 6])", |call| reduce(
            call,
            Reduction::Mean
        )),
        reduction!(
            "var",
            ", ddof = 0",
            "The variance, dividing by the count less `ddof`.",
            "var([1, 2, 6], ddof = 1)",
            |call| { reduce(call, Reduction::Variance { ddof: call.get("ddof")? }) }
        ),
        reduction!(
            "std",
            ", ddof = 0",
            "The standard deviation: the square root of `var`.",
            "std([1, 2, 6])",
            |call| { reduce(call, Reduction::Deviation { ddof: call.get("ddof")? }) }
        ),
        reduction!("median", "", "The middle value, or the average of the middle two.", "median([6, 1, 2])", |call| {
            reduce(call, Reduction::Median)
        }),
        Builtin::new(
            "min(a, *numbers, axis = (), keepdims = false)",
            "The smallest value of an array, or of several numbers. For each pair of values, use `minimum`.",
            "[min([3, 1, 2]), min(4, 2.5)]",
            |call| extreme(call, Reduction::Min),
        )
        .on_numbers(OnNumbers::Pair(Arithmetic::Minimum)),
        Builtin::new(
            "max(a, *numbers, axis = (), keepdims = false)",
            "The largest value of an array, or of several numbers. For each pair of values, use `maximum`.",
            "max([[1, 5], [3, 4]], axis = 1)",
            |call| extreme(call, Reduction::Max),
        )
        .on_numbers(OnNumbers::Pair(Arithmetic::Maximum)),
        reduction!("ptp", "", "The range: the largest value less the smallest.", "ptp([3, 1, 7])", |call| {
            along(
                call,
                |a, axis| Arithmetic::Subtract.apply(a.reduce(Reduction::Max, axis)?, a.reduce(Reduction::Min, axis)?),
                IntoValue::into_value,
            )
        }),
        reduction!(
            "argmin",
            "",
            "The position of the first smallest value, counting row by row. NaN is an error.",
            "argmin([3, 1, 2])",
            |call| { reduce(call, Reduction::ArgMin) }
        ),
        reduction!(
            "argmax",
            "",
            "The position of the first largest value, counting row by row. NaN is an error.",
            "argmax([3, 1, 2])",
            |call| { reduce(call, Reduction::ArgMax) }
        ),
        reduction!("all", "", "Whether every value is true, or not 0.", "all(arange(3) >= 0)", |call| reduce(
            call,
            Reduction::All
        )),
        reduction!("any", "", "Whether some value is true, or not 0.", "any(arange(3) > 1)", |call| reduce(
            call,
            Reduction::Any
        )),
        reduction!("count_nonzero", "", "How many values are true, or not 0.", "count_nonzero([0, 2, 0, 5])", |call| {
            reduce(call, Reduction::CountNonzero)
        }),
        reduction!(
            "average",
            ", weights = ()",
            "The mean, with weights if they are given.",
            "average([1, 4], weights = [2, 1])",
            |call| {
                match call.take::<Option<Sequence>>("weights")? {
                    Some(Sequence(weights)) => along(call, |a, axis| a.average(&weights, axis), IntoValue::into_value),
                    None => reduce(call, Reduction::Mean),
                }
            }
        ),
        reduction!("nansum", "", "The sum of the values that are not NaN.", "nansum([1, nan, 2])", |call| present(
            call,
            Reduction::Sum
        )),
        reduction!("nanmean", "", "The mean of the values that are not NaN.", "nanmean([1, nan, 2])", |call| present(
            call,
            Reduction::Mean
        )),
        reduction!(
            "nanstd",
            ", ddof = 0",
            "The standard deviation of the values that are not NaN.",
            "nanstd([1, nan, 2])",
            |call| { present(call, Reduction::Deviation { ddof: call.get("ddof")? }) }
        ),
        reduction!("nanmedian", "", "The median of the values that are not NaN.", "nanmedian([1, nan, 2])", |call| {
            present(call, Reduction::Median)
        }),
        reduction!("nanmin", "", "The smallest value that is not NaN.", "nanmin([1, nan, 2])", |call| present(
            call,
            Reduction::Min
        )),
        reduction!("nanmax", "", "The largest value that is not NaN.", "nanmax([1, nan, 2])", |call| present(
            call,
            Reduction::Max
        )),
        reduction!(
            "nanargmin",
            "",
            "The position of the first smallest value that is not NaN.",
            "nanargmin([nan, 1, 2])",
            |call| { position_present(call, Reduction::ArgMin) }
        ),
        reduction!(
            "nanargmax",
            "",
            "The position of the first largest value that is not NaN.",
            "nanargmax([nan, 1, 2])",
            |call| { position_present(call, Reduction::ArgMax) }
        ),
    ],
};

fn reduce(call: &mut Call, reduction: Reduction) -> Result<Value> {
    use Reduction::*;
    let a = call.given("a").expect("it is required");
    let plain = call.given("axis").is_none() && call.given("keepdims").is_none();
    if reduction == Sum
        && call.given("axis").is_none()
        && a.as_array_ref().is_ok_and(|list| list.iter().any(Value::is::<Array>))
    {
        bail!("the sum of a list of arrays has two readings: Python adds the arrays, and NumPy adds all their numbers";
            "write `sum(items, axis = 0)` to add vectors, `items.reduce(|a, b| a + b, 0)` to add matrices, or \
             `sum(items.map(sum))` for one number");
    }
    let is_pair = |item: &Value| item.is_array();
    if matches!(reduction, Min | Max)
        && call.given("axis").is_none()
        && a.as_array_ref().is_ok_and(|list| list.iter().any(is_pair))
    {
        bail!("the {} of a list of lists has two readings: Python picks a list, and NumPy one number", call.name();
            "write `sorted(items)[0]` or `sorted(items)[-1]` for a list, or `{}(array(items))` for a number", call.name());
    }
    if plain && let Some(result) = of_integers(a, reduction) {
        return result;
    }
    let counts = std::cell::Cell::new(matches!(reduction, ArgMin | ArgMax | CountNonzero));
    let reduce = |a: &Array, axis| {
        counts.set(counts.get() || reduction == Sum && a.is_mask());
        a.reduce(reduction, axis)
    };
    along(call, reduce, |result| if counts.get() { counted(result) } else { result.into_value() })
}

fn present(call: &mut Call, reduction: Reduction) -> Result<Value> {
    along(call, |a, axis| a.reduce_present(reduction, axis), IntoValue::into_value)
}

fn position_present(call: &mut Call, reduction: Reduction) -> Result<Value> {
    along(call, |a, axis| a.reduce_present(reduction, axis), counted)
}

/// Applies `reduce` to `a` and `axis`, and puts the axis back, with a size of 1, for `keepdims`.
/// With no axis, a table gives one row, as in pandas.
fn along(
    call: &mut Call,
    reduce: impl Fn(&Array, Option<i64>) -> lectern_host::Result<Operand>,
    finish: impl FnOnce(Operand) -> Value,
) -> Result<Value> {
    let (a, axis) = match (call.take::<Input>("a")?.without_keys(), call.get("axis")?) {
        (Input::Table(table), None) => return Ok(by_column(&table, |column| reduce(column, None))?.into_value()),
        (input, axis) => (input.aligned_with(None)?.into_array(), axis),
    };
    let result = reduce(&a, axis)?;
    if !call.get::<bool>("keepdims")? {
        return Ok(finish(result));
    }
    let result = result.into_array();
    let shape = if matches!(axis, Some(1 | -1)) { [result.len() as i64, 1] } else { [1, result.len() as i64] };
    Ok(if a.is_vector() { result } else { result.reshape(&shape)? }.into_value())
}

/// The exact result for a list or range of integers. `None` for other values, or if it is too large for an integer.
fn of_integers(value: &Value, reduction: Reduction) -> Option<Result<Value>> {
    let exact = match (value.as_array_ref(), value::range_of(value), reduction) {
        (Ok(list), ..) => {
            let mut items = list.iter().map(|item| item.as_int().ok());
            match reduction {
                Reduction::Sum => items.try_fold(0i64, |sum, item| sum.checked_add(item?)),
                Reduction::Product => items.try_fold(1i64, |product, item| product.checked_mul(item?)),
                Reduction::Min => items.reduce(|a, b| Some(a?.min(b?)))?,
                Reduction::Max => items.reduce(|a, b| Some(a?.max(b?)))?,
                _ => None,
            }
        }
        (_, Some((start, stop)), Reduction::Sum) => {
            let (start, stop) = (i128::from(start), i128::from(stop.max(start)));
            ((start + stop - 1).checked_mul(stop - start)? / 2).try_into().ok()
        }
        _ => None,
    };
    exact.map(|whole| Ok(whole.into()))
}

fn extreme(call: &mut Call, reduction: Reduction) -> Result<Value> {
    let others = call.rest::<Value>()?;
    if others.is_empty() {
        return reduce(call, reduction);
    }
    let (name, pairwise) =
        if reduction == Reduction::Max { ("max", Arithmetic::Maximum) } else { ("min", Arithmetic::Minimum) };
    let number = |value: &Value| {
        Number::of(value).ok_or_else(|| {
            Error::new(format!(
                "`{name}` takes one array or several numbers, not {} among others",
                value::describe(value)
            ))
            .hint(format!("for each pair of values write `{name}imum(a, b)`; along an axis, `{name}(a, axis = 0)`"))
        })
    };
    if call.given("axis").is_some() {
        bail!("several numbers have no axis");
    }
    let best = others.iter().try_fold(number(&call.take("a")?)?, |best, other| {
        Ok::<_, Error>(OnNumbers::Pair(pairwise).apply(best, Some(number(other)?)).expect("any two numbers have one"))
    })?;
    Ok(best.into_value())
}
