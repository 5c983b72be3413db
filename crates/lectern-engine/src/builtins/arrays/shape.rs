use lectern_math::array::{self, Comparison, Function, Unary};
use lectern_math::{Array, Operand, memory};

use super::{Loose, OneOrMore, array, is_text_list, sizes};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, List};
use crate::{Result, Value, bail};

pub(crate) const SHAPE: Group = Group {
    title: "Shapes",
    builtins: &[
        Builtin::new(
            "shape(a)",
            "`[n]` for a vector, `[rows, columns]` for a matrix. Also the property `a.shape`.",
            "shape(ones(2, 3))",
            |call| Ok(call.take::<Operand>("a")?.shape().to_vec().into_value()),
        ),
        Builtin::new(
            "reshape(a, *shape)",
            "The same values, row by row, in another shape. One size may be -1, which stands for whatever fits.",
            "arange(6).reshape(2, -1)",
            |call| Ok(array(call, "a")?.reshape(&sizes(call)?)?.into_value()),
        ),
        Builtin::new("ravel(a)", "Every value, row by row, as a vector.", "ravel([[1, 2], [3, 4]])", ravel),
        Builtin::new("flatten(a)", "The same as `ravel`.", "flatten([[1, 2], [3, 4]])", ravel),
        Builtin::new(
            "squeeze(a)",
            "A single row or column as a vector, and a single value as a number.",
            "squeeze([[1], [2]])",
            |call| {
                let a = array(call, "a")?;
                Ok(match a.shape() {
                    [1] | [1, 1] => a.ravel()?.item(0)?.into_value(),
                    [1, _] | [_, 1] => a.ravel()?.into_value(),
                    _ => a.into_value(),
                })
            },
        ),
        Builtin::new(
            "transpose(a)",
            "Rows as columns. Also the property `a.T`.",
            "transpose([[1, 2], [3, 4]])",
            |call| Ok(array(call, "a")?.t().into_value()),
        ),
        Builtin::new(
            "vstack(arrays)",
            "Arrays one below another, with each vector as a row.",
            "vstack([[1, 2], [3, 4]])",
            |call| Ok(array::vstack(&parts(call)?)?.into_value()),
        ),
        Builtin::new(
            "hstack(arrays)",
            "Matrices side by side, or vectors end to end.",
            "hstack([ones(2, 1), eye(2)])",
            |call| Ok(array::hstack(&parts(call)?)?.into_value()),
        ),
        Builtin::new(
            "column_stack(arrays)",
            "Arrays side by side, with each vector as a column.",
            "column_stack([ones(3), [4, 5, 6]])",
            |call| Ok(array::column_stack(&parts(call)?)?.into_value()),
        ),
        Builtin::new(
            "concatenate(arrays, axis = 0)",
            "Vectors end to end, or matrices joined downwards (`axis = 0`) or sideways (`axis = 1`).",
            "concatenate([[1, 2], [3]])",
            |call| Ok(array::concatenate(&parts(call)?, call.get("axis")?)?.into_value()),
        ),
        Builtin::new(
            "append(a, b, axis = ())",
            "A new array: `a`, then `b`. With no axis, both are flattened. On a list, `a.append(b)` is Rhai's, and changes `a`.",
            "append(eye(2), ones(2, 1), 1)",
            |call| {
                if call.given("a").is_some_and(is_text_list) {
                    return Ok([call.take::<List>("a")?, call.take::<OneOrMore<Value>>("b")?.0].concat().into());
                }
                Ok(array::concatenate(&[array(call, "a")?, array(call, "b")?], call.get("axis")?)?.into_value())
            },
        ),
        Builtin::new(
            "delete(a, index, axis = ())",
            "Without the values, rows (`axis = 0`) or columns (`axis = 1`) at some positions or under a mask.",
            "delete(eye(3), 0, axis = 1)",
            |call| Ok(array(call, "a")?.delete(&array(call, "index")?, call.get("axis")?)?.into_value()),
        ),
        Builtin::new(
            "repeat(a, repeats, axis = ())",
            "Each value, row or column repeated: all by one count, or each by its own.",
            "repeat([1, 2], 3)",
            |call| {
                Ok(array(call, "a")?.repeat(&call.take::<OneOrMore<_>>("repeats")?.0, call.get("axis")?)?.into_value())
            },
        ),
        Builtin::new(
            "tile(a, reps)",
            "Copies of the whole array: so many across, or `[down, across]`.",
            "tile([1, 2], [2, 3])",
            |call| Ok(array(call, "a")?.tile(&call.take::<OneOrMore<_>>("reps")?.0)?.into_value()),
        ),
        Builtin::new("flip(a, axis = ())", "Reversed along an axis, or along both.", "flip([1, 2, 3])", |call| {
            Ok(array(call, "a")?.flip(call.get("axis")?)?.into_value())
        }),
        Builtin::new(
            "roll(a, shift, axis = ())",
            "Moved on by `shift` places; what falls off the end comes back at the start.",
            "roll([1, 2, 3, 4], 1)",
            |call| Ok(array(call, "a")?.roll(call.get("shift")?, call.get("axis")?)?.into_value()),
        ),
        Builtin::new(
            "tolist(a)",
            "An array or column as a Rhai list, and a matrix as a list of lists.",
            "eye(2).tolist()",
            |call| to_list(call.take("a")?),
        ),
        Builtin::new(
            "copy(a)",
            "The value itself. Values are never aliased, so `let b = a;` does the same.",
            "copy([1, 2])",
            |call| call.take("a"),
        ),
        Builtin::new(
            "astype(a, dtype)",
            "As `float` (a mask becomes zeros and ones), `int` (fractions are dropped) or `\"bool\"` (a mask of what is not 0).",
            "(arange(4) > 1).astype(int)",
            |call| {
                let a = array(call, "a")?.into_numbers()?;
                match value::text(&call.take("dtype")?).as_str() {
                    "float" | "Fn(float)" => Ok(a.into_value()),
                    "int" | "Fn(int)" => Ok(Unary::Function(Function::Trunc).apply(a.into())?.into_value()),
                    "bool" => Ok(Comparison::NotEqual.apply(a.into(), 0.0.into())?.into_value()),
                    other => bail!("an array cannot hold the type {other}"; "write \"float\", \"int\" or \"bool\""),
                }
            },
        ),
    ],
};

fn ravel(call: &mut Call) -> Result<Value> {
    Ok(array(call, "a")?.ravel()?.into_value())
}

fn parts(call: &mut Call) -> Result<Vec<Array>> {
    Ok(call.take::<Vec<Loose>>("arrays")?.into_iter().map(|part| part.0).collect())
}

fn to_list(value: Value) -> Result<Value> {
    let Some(array) = value.read_lock::<Array>().map(|array| array.clone()) else {
        return List::from_value(value).map(Value::from_array);
    };
    memory::check(array.size(), size_of::<Value>() / 8, "a list")?;
    let rows = match (array.numbers(), array.mask()) {
        (Some(numbers), _) => lists(numbers, Value::from_float),
        (_, mask) => mask.map(|mask| lists(mask, Value::from_bool)).unwrap_or_default(),
    };
    Ok(if array.is_vector() { rows.into_iter().next().unwrap_or_default() } else { rows.into() })
}

fn lists<T: Copy>(values: ndarray::ArrayView2<T>, item: impl Fn(T) -> Value) -> List {
    values.rows().into_iter().map(|row| Value::from_array(row.iter().map(|&value| item(value)).collect())).collect()
}
