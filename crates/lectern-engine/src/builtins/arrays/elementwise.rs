use lectern_math::array::{self, Arithmetic, Binary, Function, Logic, Reduction, Tolerance, Unary};
use lectern_math::{scalar, simd};

use super::{Input, aligned, cell_by_cell, integer};
use crate::builtins::{Builtin, Call, Group, OnArrays, OnNumbers};
use crate::value::IntoValue;
use crate::{Error, Result, Value};

/// Declares a function of `x` from its name, what it is, an argument for its example, and its operation.
macro_rules! of_x {
    ($name:literal, $about:literal, $example:literal, $function:ident) => {
        of_x!($name, $about, $example, = Unary::Function(Function::$function)).on_numbers(OnNumbers::Each(Function::$function))
    };
    ($name:literal, $about:literal, $example:literal, = $operation:expr) => {
        Builtin::new(concat!($name, "(x)"), $about, concat!($name, "(", $example, ")"), |call| unary(call, $operation))
            .on_arrays(OnArrays::Unary($operation))
    };
}

/// The same for a function of `a` and `b`, with a whole example.
macro_rules! of_a_and_b {
    ($name:literal, $about:literal, $example:literal, $operation:ident) => {
        of_a_and_b!($name, $about, $example, = Binary::Arithmetic(Arithmetic::$operation))
            .on_numbers(OnNumbers::Pair(Arithmetic::$operation))
    };
    ($name:literal, $about:literal, $example:literal, = $operation:expr) => {
        Builtin::new(concat!($name, "(a, b)"), $about, $example, |call| binary(call, $operation))
            .on_arrays(OnArrays::Binary($operation))
    };
}

pub(crate) const ELEMENTWISE: Group = Group {
    title: "Each element",
    builtins: &[
        of_x!("abs", "The size without the sign.", "[-2, 3]", Abs),
        of_x!("sign", "-1, 0 or 1.", "[-2, 0, 3]", Sign),
        of_x!("sqrt", "The square root.", "[4, 2]", Sqrt),
        of_x!("square", "`x * x`.", "[2, 3]", Square),
        of_x!("exp", "e to the power `x`.", "[0, 1]", Exp),
        of_x!("expm1", "`exp(x) - 1`, accurate near 0.", "1e-20", Expm1),
        Builtin::new("log(x, base = ())", "The natural logarithm, or that to a base.", "log([1, exp(1)])", |call| {
            let ln = |x| Unary::Function(Function::Log).apply(x);
            match (call.take("x")?, call.take("base")?) {
                (x, Some(base)) => cell_by_cell([x, base], |[x, base]| Arithmetic::Divide.apply(ln(x)?, ln(base)?)),
                (x, None) => cell_by_cell([x], |[x]| ln(x)),
            }
        })
        .on_numbers(OnNumbers::Each(Function::Log))
        .on_arrays(OnArrays::Unary(Unary::Function(Function::Log))),
        of_x!("ln", "The natural logarithm.", "exp(2)", Log),
        of_x!("log10", "The logarithm to base 10.", "[10, 1000]", Log10),
        of_x!("log2", "The logarithm to base 2.", "[2, 1024]", Log2),
        of_x!("log1p", "`log(1 + x)`, accurate near 0.", "1e-20", Log1p),
        of_x!("sin", "The sine of an angle in radians.", "[0, pi / 2]", Sin),
        of_x!("cos", "The cosine of an angle in radians.", "[0, pi]", Cos),
        of_x!("tan", "The tangent of an angle in radians.", "[0, 1]", Tan),
        of_x!("arcsin", "The angle, from -π/2 to π/2, that has this sine.", "[0, 1]", Arcsin),
        of_x!("arccos", "The angle, from 0 to π, that has this cosine.", "[1, -1]", Arccos),
        of_x!("arctan", "The angle, from -π/2 to π/2, that has this tangent.", "[0, 1]", Arctan),
        Builtin::new("arctan2(y, x)", "The angle, from -π to π, of the point (x, y).", "arctan2(1, -1)", |call| {
            cell_by_cell([call.take("y")?, call.take("x")?], |[y, x]| Arithmetic::Arctan2.apply(y, x))
        })
        .on_numbers(OnNumbers::Pair(Arithmetic::Arctan2))
        .on_arrays(OnArrays::Binary(Binary::Arithmetic(Arithmetic::Arctan2))),
        of_x!("sinh", "The hyperbolic sine.", "[0, 1]", Sinh),
        of_x!("cosh", "The hyperbolic cosine.", "[0, 1]", Cosh),
        of_x!("tanh", "The hyperbolic tangent.", "[0, 1]", Tanh),
        of_x!("expit", "The logistic function, `1 / (1 + exp(-x))`.", "[-1000, 0, 2]", Expit),
        Builtin::new(
            "softmax(x, axis = ())",
            "`exp(x) / sum(exp(x))`, without overflow. With `axis = 1`, each row adds up to 1.",
            "softmax([[1000, 1000], [0, log(3)]], axis = 1)",
            |call| {
                let (x, axis) = with_axis(call, "x")?;
                cell_by_cell([x], |[x]| simd::softmax(x.into_array(), axis))
            },
        ),
        Builtin::new(
            "logsumexp(a, axis = (), *, keepdims = false)",
            "`log(sum(exp(a)))`, without overflow or underflow.",
            "logsumexp([1000, 1000])",
            |call| {
                let (a, axis) = with_axis(call, "a")?;
                Ok(simd::logsumexp(a.aligned_with(None)?.into_array(), axis, call.get("keepdims")?)?.into_value())
            },
        ),
        of_x!("floor", "The whole number at or below.", "[-1.5, 1.5]", Floor),
        of_x!("ceil", "The whole number at or above.", "[-1.5, 1.5]", Ceil),
        of_x!("trunc", "The number without its fraction.", "[-1.5, 1.5]", Trunc),
        Builtin::new(
            "round(x, decimals = 0)",
            "Rounded to so many decimals, or to tens, hundreds and so on if that is negative. Halves go to even.",
            "[round(2.5), round(pi, 2), round(1250, -2)]",
            |call| match (integer(call, "x"), call.get("decimals")?) {
                (Some(whole), 0..) => Ok(whole.into()),
                (Some(whole), digits) => {
                    let rounded = scalar::round(whole as f64, digits);
                    Ok(scalar::whole(rounded).map_or(rounded.into(), Value::from))
                }
                (None, digits) => unary(call, Unary::Round(digits)),
            },
        )
        .on_numbers(OnNumbers::Round),
        Builtin::new("div(a, b)", "Division rounded down: Python's `a // b`.", "[div(7, 2), div(-7, 2)]", |call| {
            match integer(call, "a").zip(integer(call, "b")) {
                Some((a, b)) => Ok(scalar::floor_divide_integers(a, b)?.into()),
                None => binary(call, Binary::Arithmetic(Arithmetic::FloorDivide)),
            }
        })
        .on_numbers(OnNumbers::Pair(Arithmetic::FloorDivide)),
        of_a_and_b!("power", "`a ** b`, as floats.", "power([1, 2, 3], 2)", Power),
        of_a_and_b!("hypot", "`sqrt(a**2 + b**2)`, without overflow.", "hypot(3, 4)", Hypot),
        of_a_and_b!(
            "maximum",
            "The larger of each pair of values, or NaN if either is.",
            "maximum([-1, 2], 0)",
            Maximum
        ),
        of_a_and_b!(
            "minimum",
            "The smaller of each pair of values, or NaN if either is.",
            "minimum([-1, 2], 0)",
            Minimum
        ),
        Builtin::new(
            "clip(x, min = (), max = ())",
            "Values below `min` raised to it, and values above `max` lowered to it. `()` sets no bound.",
            "clip([-5, 0.5, 5], 0, 1)",
            |call| {
                if let [Some(x), Some(low), Some(high)] = ["x", "min", "max"].map(|name| integer(call, name)) {
                    return Ok(x.max(low).min(high).into());
                }
                let low = call.take::<Option<_>>("min")?.unwrap_or(Input::from(f64::NEG_INFINITY));
                let high = call.take::<Option<_>>("max")?.unwrap_or(Input::from(f64::INFINITY));
                cell_by_cell([call.take("x")?, low, high], |[x, low, high]| array::clip(x, low, high))
            },
        ),
        Builtin::new(
            "where(condition, x = (), y = ())",
            "`x` where the condition holds and `y` elsewhere, be they numbers or texts. With the condition alone, the same as `nonzero`.",
            "let v = array([-1, 2, -3]);\nwhere(v > 0, v, 0)",
            |call| {
                if let Some(cells) = crate::builtins::tables::choose_cells(call)? {
                    return Ok(cells);
                }
                match (call.take::<Input>("condition")?, call.take("x")?, call.take("y")?) {
                    (condition, Some(x), Some(y)) => {
                        cell_by_cell([condition, x, y], |[condition, x, y]| array::choose(condition, x, y))
                    }
                    (condition, None, None) => Ok(condition.aligned_with(None)?.into_array().nonzero()?.into_value()),
                    _ => Err(Error::new("`where` needs both `x` and `y`, or neither")),
                }
            },
        ),
        of_x!("isnan", "Whether each value is NaN, which is how a missing number is kept.", "[1, nan]", = Unary::IsNan),
        of_x!("isinf", "Whether each value is infinite.", "[1, -inf]", = Unary::IsInf),
        of_x!("isfinite", "Whether each value is neither NaN nor infinite.", "[1, nan, inf]", = Unary::IsFinite),
        of_x!("logical_not", "The same as `!x`.", "[true, false]", = Unary::Not),
        of_a_and_b!("logical_and", "The same as `a & b`.", "logical_and([true, false], true)", = Binary::Logic(Logic::And)),
        of_a_and_b!("logical_or", "The same as `a | b`.", "logical_or([true, false], false)", = Binary::Logic(Logic::Or)),
        Builtin::new(
            "isclose(a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false)",
            "Whether each `abs(a - b)` is at most `atol + rtol * abs(b)`.",
            "isclose([0.1 + 0.2, 1], 0.3)",
            |call| {
                let tolerance = tolerance(call)?;
                cell_by_cell(pair(call)?, |[a, b]| tolerance.compare(a, b))
            },
        ),
        Builtin::new(
            "allclose(a, b, rtol = 1e-5, atol = 1e-8, equal_nan = false)",
            "Whether `isclose` holds everywhere.",
            "allclose(sqrt([2, 3]) ** 2, [2, 3])",
            |call| {
                let [a, b] = aligned(pair(call)?)?.0;
                Ok(tolerance(call)?.compare(a, b)?.into_array().reduce(Reduction::All, None)?.into_value())
            },
        ),
        Builtin::new(
            "array_equal(a, b)",
            "Whether two arrays have one shape and the same values.",
            "array_equal(eye(2), eye(2).T)",
            |call| {
                let [a, b] = aligned(pair(call)?)?.0;
                if a.shape() != b.shape() {
                    return Ok(false.into());
                }
                Ok(array::Comparison::Equal.apply(a, b)?.into_array().reduce(Reduction::All, None)?.into_value())
            },
        ),
    ],
};

fn unary(call: &mut Call, operation: Unary) -> Result<Value> {
    if let Some(result) = call.given("x").and_then(|x| crate::builtins::formulas::keeping_labels(x, operation)) {
        return result;
    }
    cell_by_cell([call.take("x")?], |[x]| operation.apply(x))
}

/// An argument, and the axis to work along. Without one, a table's columns would be mixed.
fn with_axis(call: &mut Call, name: &str) -> Result<(Input, Option<i64>)> {
    match (call.take(name)?, call.get("axis")?) {
        (Input::Table(_), None) => {
            Err(Error::new("a table needs an axis here")
                .hint("pass axis = 1 for each row, or axis = 0 for each column"))
        }
        given => Ok(given),
    }
}

fn binary(call: &mut Call, operation: Binary) -> Result<Value> {
    cell_by_cell(pair(call)?, |[a, b]| operation.apply(a, b))
}

fn pair(call: &mut Call) -> Result<[Input; 2]> {
    Ok([call.take("a")?, call.take("b")?])
}

fn tolerance(call: &Call) -> Result<Tolerance> {
    Ok(Tolerance { relative: call.get("rtol")?, absolute: call.get("atol")?, equal_nan: call.get("equal_nan")? })
}
