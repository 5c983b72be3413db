use lectern_math::array::Arithmetic;
use lectern_math::{Array, Operand};
use lectern_table::Values;

use super::tabular::by_column;
use super::{Input, array, cell_by_cell, counted, is_text_list, sequence};
use crate::builtins::{Builtin, Call, Group};
use crate::value::IntoValue;
use crate::{Result, Value, bail};

pub(crate) const ORDER: Group = Group {
    title: "Sorting and searching",
    builtins: &[
        Builtin::new(
            "sort(a, axis = -1)",
            "A new array in ascending order, with NaN last; for a list of strings, a new list. On a list, `a.sort()` is \
             Rhai's, and changes `a`.",
            "sort([3, 1, 2])",
            |call| match texts(call)? {
                Some(mut texts) => {
                    texts.sort_unstable();
                    Ok(texts.into_value())
                }
                None => Ok(array(call, "a")?.sort(call.get("axis")?)?.into_value()),
            },
        ),
        Builtin::new(
            "argsort(a, axis = -1)",
            "The positions that would sort an array. Equal values keep their order.",
            "let v = array([30, 10, 20]);\nv[argsort(v)]",
            |call| match texts(call)? {
                Some(texts) => {
                    let mut order: Vec<_> = (0..texts.len()).collect();
                    order.sort_by_key(|&position| &texts[position]);
                    Ok(Array::from_counts(order).into_value())
                }
                None => Ok(array(call, "a")?.argsort(call.get("axis")?)?.into_value()),
            },
        ),
        Builtin::new(
            "unique(a, *, return_index = false, return_inverse = false, return_counts = false)",
            "The distinct values, ascending. Each option adds a vector to the result, which is then a list: where each \
             value first occurs, which value each element has, and how often each occurs.",
            "unique([3, 1, 3], return_counts = true)",
            unique,
        ),
        Builtin::new(
            "quantile(a, q, axis = ())",
            "The value below which the fraction `q` of the values lie, by linear interpolation. `q` may be a list.",
            "quantile([1, 2, 3, 4], [0.25, 0.75])",
            |call| {
                let fractions = call.take("q")?;
                quantile(call, fractions)
            },
        ),
        Builtin::new(
            "percentile(a, q, axis = ())",
            "`quantile`, with `q` from 0 to 100.",
            "percentile([1, 2, 3, 4], 50)",
            |call| {
                let percent = call.take::<Operand>("q")?;
                if percent.clone().into_array().to_vec()?.iter().any(|q| !(0.0..=100.0).contains(q)) {
                    bail!("a percentile lies between 0 and 100");
                }
                quantile(call, Arithmetic::Divide.apply(percent, 100.0.into())?)
            },
        ),
        Builtin::new(
            "nonzero(a)",
            "The positions of what is true or not 0: `[positions]` for a vector, `[rows, columns]` for a matrix.",
            "nonzero([0, 5, 0, 7])[0]",
            |call| Ok(call.take::<Operand>("a")?.into_array().nonzero()?.into_value()),
        ),
        Builtin::new(
            "searchsorted(a, v, side = \"left\")",
            "Where each of `v` would go in the ascending vector `a`: before its equals, or with `\"right\"`, after them.",
            "searchsorted([10, 20, 30], 25)",
            |call| {
                let after = match call.get::<String>("side")?.as_str() {
                    "left" => false,
                    "right" => true,
                    other => bail!("side is \"left\" or \"right\", not {other:?}"),
                };
                let sorted = array(call, "a")?;
                match call.take("v")? {
                    Input::Plain(values) => Ok(counted(sorted.search_sorted(values, after)?)),
                    table => cell_by_cell([table], |[values]| sorted.search_sorted(values, after)),
                }
            },
        ),
        Builtin::new(
            "isin(a, values)",
            "Whether each element of `a` is among `values`.",
            "isin([1, 2, 3], [2, 9])",
            |call| Ok(sequence(call, "values")?.contains_each(call.take("a")?)?.into_value()),
        ),
    ],
};

/// With no axis, a table gives a row for each fraction.
fn quantile(call: &mut Call, fractions: Operand) -> Result<Value> {
    match (call.take::<Input>("a")?.without_keys(), call.get("axis")?) {
        (Input::Table(table), None) => {
            let rows = by_column(&table, |column| column.quantile(fractions.clone(), None))?;
            Ok(rows.with_labels(Values::Numbers(fractions.into_array()))?.into_value())
        }
        (input, axis) => Ok(input.aligned_with(None)?.into_array().quantile(fractions, axis)?.into_value()),
    }
}

fn texts(call: &mut Call) -> Result<Option<Vec<String>>> {
    call.given("a").is_some_and(is_text_list).then(|| call.take("a")).transpose()
}

fn unique(call: &mut Call) -> Result<Value> {
    let wanted: [bool; 3] = [call.get("return_index")?, call.get("return_inverse")?, call.get("return_counts")?];
    let texts = texts(call)?;
    let mut distinct = texts.clone().unwrap_or_default();
    distinct.sort_unstable();
    distinct.dedup();
    let a = match &texts {
        Some(texts) => {
            Array::from_counts(texts.iter().map(|text| distinct.partition_point(|other| other < text)).collect())
        }
        None => sequence(call, "a")?,
    };
    let values = |numbers: Array| if texts.is_some() { distinct.into_value() } else { numbers.into_value() };
    if let [false, false, counted] = wanted {
        let (distinct, counts) = a.tally(counted)?;
        return Ok(if counted {
            (values(distinct), Array::from_counts(counts)).into_value()
        } else {
            values(distinct)
        });
    }
    let found = a.unique_in_full()?;
    let inverse =
        Array::from_counts(found.inverse).reshape(&a.shape().iter().map(|&size| size as i64).collect::<Vec<_>>())?;
    let extras = [Array::from_counts(found.first), inverse, Array::from_counts(found.counts)];
    let extras = extras.into_iter().zip(wanted).filter(|(_, wanted)| *wanted).map(|(extra, _)| extra.into_value());
    Ok([values(found.values)].into_iter().chain(extras).collect())
}
