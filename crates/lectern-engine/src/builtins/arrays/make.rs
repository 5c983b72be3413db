use lectern_math::array::{self, Arithmetic};
use lectern_math::{Array, Operand};

use super::{OneOrMore, sequence, sizes};
use crate::builtins::{Builtin, Call, Group};
use crate::value::IntoValue;
use crate::{Result, Value, bail};

pub(crate) const MAKE: Group = Group {
    title: "Making arrays",
    builtins: &[
        Builtin::new(
            "array(items)",
            "A vector from a list of numbers, or a matrix from a list of rows. Booleans give a mask.",
            "array([[1, 2, 3], [4, 5, 6]])",
            |call| Ok(call.take::<Operand>("items")?.into_value()),
        ),
        Builtin::new(
            "zeros(*shape)",
            "Zeros: a vector `zeros(3)`, or a matrix `zeros(2, 3)` or `zeros([2, 3])`.",
            "zeros(2, 3)",
            |call| Ok(Array::full(&sizes(call)?, 0.0)?.into_value()),
        ),
        Builtin::new(
            "ones(*shape)",
            "Ones: a vector `ones(3)`, or a matrix `ones(2, 3)` or `ones([2, 3])`.",
            "ones(2, 3)",
            |call| Ok(Array::full(&sizes(call)?, 1.0)?.into_value()),
        ),
        Builtin::new(
            "full(shape, fill_value)",
            "An array with one value everywhere. The shape is a length or `[rows, columns]`.",
            "full([2, 3], 7)",
            |call| full(&call.take::<OneOrMore<usize>>("shape")?.0, call.take("fill_value")?),
        ),
        Builtin::new(
            "zeros_like(a)",
            "Zeros in the shape of `a`; for a mask, `false`.",
            "zeros_like([1, 2, 3])",
            |call| like(call, false),
        ),
        Builtin::new("ones_like(a)", "Ones in the shape of `a`; for a mask, `true`.", "ones_like([1, 2, 3])", |call| {
            like(call, true)
        }),
        Builtin::new(
            "full_like(a, fill_value)",
            "One value everywhere, in the shape of `a`.",
            "full_like([1, 2], nan)",
            |call| full(call.take::<Operand>("a")?.into_array().shape(), call.take("fill_value")?),
        ),
        Builtin::new(
            "eye(n, m = (), k = 0)",
            "The identity matrix, or one of `n` rows and `m` columns with ones `k` places above the diagonal.",
            "eye(3)",
            |call| {
                let rows = call.get("n")?;
                Ok(array::eye(rows, call.get::<Option<_>>("m")?.unwrap_or(rows), call.get("k")?)?.into_value())
            },
        ),
        Builtin::new(
            "diag(v, k = 0)",
            "The diagonal of a matrix, or a matrix with a vector as its diagonal; `k` places above the main one.",
            "diag([1, 2, 3])",
            |call| Ok(call.take::<Array>("v")?.diag(call.get("k")?)?.into_value()),
        ),
        Builtin::new(
            "triu(m, k = 0)",
            "A matrix with zeros below its diagonal, or below the one `k` above it.",
            "triu(ones(3, 3))",
            |call| Ok(call.take::<Array>("m")?.triangle(true, call.get("k")?)?.into_value()),
        ),
        Builtin::new(
            "tril(m, k = 0)",
            "A matrix with zeros above its diagonal, or above the one `k` above it.",
            "tril(ones(3, 3))",
            |call| Ok(call.take::<Array>("m")?.triangle(false, call.get("k")?)?.into_value()),
        ),
        Builtin::new(
            "arange(start, stop = (), step = 1)",
            "Numbers from `start`, `step` apart, up to but not including `stop`. `arange(n)` counts from 0.",
            "arange(0, 1, 0.25)",
            |call| {
                let start = call.get("start")?;
                let (start, stop) = call.get::<Option<f64>>("stop")?.map_or((0.0, start), |stop| (start, stop));
                Ok(array::arange(start, stop, call.get("step")?)?.into_value())
            },
        ),
        Builtin::new(
            "linspace(start, stop, num = 50, endpoint = true)",
            "`num` evenly spaced numbers from `start` to `stop`.",
            "linspace(0, 1, 5)",
            |call| Ok(linspace(call)?.into_value()),
        ),
        Builtin::new(
            "logspace(start, stop, num = 50, endpoint = true, base = 10)",
            "`num` numbers from `base ** start` to `base ** stop`, evenly spaced on a logarithmic scale.",
            "logspace(-2, 2, 5)",
            |call| Ok(Arithmetic::Power.apply(call.get::<f64>("base")?.into(), linspace(call)?.into())?.into_value()),
        ),
        Builtin::new(
            "meshgrid(x, y, *, indexing = \"xy\")",
            "`[X, Y]`, the coordinates of every point of a grid. `x` changes along each row, or with `\"ij\"`, down each column.",
            "let [X, Y] = meshgrid([1, 2, 3], [10, 20]);\nX + Y",
            |call| {
                let [x, y] = array::meshgrid(&sequence(call, "x")?, &sequence(call, "y")?)?;
                match call.get::<String>("indexing")?.as_str() {
                    "xy" => Ok((x, y).into_value()),
                    "ij" => Ok((x.t(), y.t()).into_value()),
                    other => bail!("indexing is \"xy\" or \"ij\", not {other:?}"),
                }
            },
        ),
    ],
};

fn linspace(call: &Call) -> Result<Array> {
    Ok(array::linspace(call.get("start")?, call.get("stop")?, call.get("num")?, call.get("endpoint")?)?)
}

fn full(shape: &[usize], value: Operand) -> Result<Value> {
    Ok(match value {
        Operand::Number(number) => Array::full(shape, number)?,
        Operand::Bool(truth) => Array::full(shape, truth)?,
        Operand::Array(_) => bail!("the value to fill with must be one number"; "to repeat an array, use tile"),
    }
    .into_value())
}

fn like(call: &mut Call, one: bool) -> Result<Value> {
    let model = call.take::<Operand>("a")?;
    let value = if model.is_boolean() { Operand::Bool(one) } else { f64::from(one).into() };
    if model.shape().is_empty() { Ok(value.into_value()) } else { full(model.shape(), value) }
}
