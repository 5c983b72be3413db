use lectern_math::Array;
use lectern_math::array::{self, Bins};

use super::{Input, cell_by_cell, sequence};
use crate::builtins::{Builtin, Call, Group, tables};
use crate::value::{IntoValue, Number};
use crate::{Result, Value, bail};

pub(crate) const STATISTICS: Group = Group {
    title: "Sequences and statistics",
    builtins: &[
        Builtin::new(
            "cumsum(a, axis = ())",
            "Running totals: of all values row by row, along an axis, or down each column of a table.",
            "cumsum([1, 2, 3])",
            |call| running(call, Array::cumulative_sum),
        ),
        Builtin::new("cumprod(a, axis = ())", "Running products.", "cumprod([1, 2, 3])", |call| {
            running(call, Array::cumulative_product)
        }),
        Builtin::new(
            "diff(a, n = 1, axis = -1)",
            "Each value less the one before it, `n` times over. A table goes down each column, and keeps its first row, as NaN.",
            "diff([1, 4, 9, 16])",
            diff,
        ),
        Builtin::new(
            "cov(m, y = (), rowvar = (), bias = false, ddof = ())",
            "The covariance matrix, dividing by n - 1, or by n if `bias`. Each row is a variable, as in NumPy, unless \
             `rowvar = false` or `m` is a table. `y` adds variables.",
            "cov([1, 2, 3], [2, 4, 7])",
            |call| {
                let ddof = call.get::<Option<f64>>("ddof")?.unwrap_or(f64::from(!call.get::<bool>("bias")?));
                single_or_matrix(array::covariance(&observations(call)?, ddof)?)
            },
        ),
        Builtin::new(
            "corrcoef(m, y = (), rowvar = ())",
            "The matrix of Pearson's correlations, with variables as in `cov`.",
            "corrcoef([1, 2, 3], [2, 4, 7])[0, 1]",
            |call| single_or_matrix(lectern_table::correlation(&observations(call)?)?),
        ),
        Builtin::new(
            "histogram(a, bins = 10, range = (), density = false)",
            "`[counts, edges]` for so many equal bins over `range = [low, high]` or the data, or for a list of edges.",
            "histogram([1, 2, 2, 5], 2)",
            |call| {
                let range = match call.take::<Option<Vec<f64>>>("range")?.as_deref() {
                    None => None,
                    Some(&[low, high]) => Some((low, high)),
                    Some(_) => bail!("a range is two numbers, [low, high]"),
                };
                let bins = match call.given("bins").is_none_or(|bins| Number::of(bins).is_some()) {
                    true => Bins::Even(call.get("bins")?, range),
                    false => Bins::Edges(call.take::<Array>("bins")?.to_vec()?),
                };
                let [counts, edges] = array::histogram(&sequence(call, "a")?, bins, call.get("density")?)?;
                Ok((counts, edges).into_value())
            },
        ),
        Builtin::new(
            "interp(x, xp, fp, left = (), right = ())",
            "The broken line through the points `(xp, fp)`, at `x`. Beyond them it stays level, or is `left` and `right`.",
            "interp([0.5, 9], [0, 1], [10, 20])",
            |call| {
                let (xs, ys) = (sequence(call, "xp")?.to_vec()?, sequence(call, "fp")?.to_vec()?);
                let (left, right) = (call.get("left")?, call.get("right")?);
                cell_by_cell([call.take("x")?], |[x]| array::interp(x, &xs, &ys, left, right))
            },
        ),
    ],
};

fn running(call: &mut Call, accumulate: fn(&Array, Option<i64>) -> lectern_host::Result<Array>) -> Result<Value> {
    let a = call.take::<Input>("a")?;
    let axis = call.get::<Option<i64>>("axis")?.or(a.table().map(|_| 0));
    cell_by_cell([a], |[a]| accumulate(&a.into_array(), axis).map(Into::into))
}

fn diff(call: &mut Call) -> Result<Value> {
    let (a, times, axis) = (call.take::<Input>("a")?, call.get("n")?, call.get("axis")?);
    let Some([rows, columns]) = a.table().map(|table| table.without_keys().shape()) else {
        return Ok(a.aligned_with(None)?.into_array().differences(times, axis)?.into_value());
    };
    if times != 1 {
        bail!("on a table, n = {times} could be pandas' lag or NumPy's order";
            "for a lag, write t[{times}:] - t[:-{times}]; for an order, repeat .diff()");
    }
    let axis = if call.given("axis").is_some() { axis } else { 0 };
    let gap = if matches!(axis, 0 | -2) { [rows.min(1), columns] } else { [rows, columns.min(1)] };
    cell_by_cell([a], |[a]| {
        let changes = a.into_array().into_numbers()?.differences(1, axis)?;
        array::concatenate(&[Array::full(&gap, f64::NAN)?, changes], Some(axis)).map(Into::into)
    })
}

/// `m` and `y` side by side, with one column for each variable.
fn observations(call: &mut Call) -> Result<Array> {
    let has_table = ["m", "y"].iter().any(|name| call.given(name).is_some_and(tables::is_table));
    let in_rows = call.get::<Option<bool>>("rowvar")?.unwrap_or(!has_table);
    let parts = [Some(call.take::<Array>("m")?), call.take("y")?].into_iter().flatten();
    let parts: Vec<_> = parts.map(|part| if in_rows { part.t() } else { part }).collect();
    Ok(match &parts[..] {
        [only] if !only.is_vector() => only.clone(),
        [a, b] if a.len() != b.len() => bail!("the two have {} and {} observations", a.len(), b.len();
            "each row is a variable; if each column is, pass rowvar = false"),
        // Each variable stays in one piece of memory, where it is quickest to centre and multiply.
        _ => array::vstack(&parts.into_iter().map(Array::t).collect::<Vec<_>>())?.t(),
    })
}

fn single_or_matrix(matrix: Array) -> Result<Value> {
    Ok(if matrix.size() == 1 { matrix.ravel()?.item(0)?.into_value() } else { matrix.into_value() })
}
