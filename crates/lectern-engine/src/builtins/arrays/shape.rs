use lectern_host::memory;
use lectern_math::array::{self, Comparison, Function, Unary};
use lectern_math::{Array, Operand};
use rhai::FnPtr;

use super::tabular::{rearranged, would_mix};
use super::{Input, OneOrMore, array, cell_by_cell, is_text_list, sequence, sizes};
use crate::builtins::{Builtin, Call, Group};
use crate::runtime::Referent;
use crate::value::{self, FromValue, IntoValue, List};
use crate::{Result, Value, bail};

pub(crate) const SHAPE: Group = Group {
    title: "Shapes",
    builtins: &[
        Builtin::new(
            "shape(a)",
            "`[n]` for a vector, `[rows, columns]` for a matrix. Also the property `a.shape`.",
            "shape(ones(2, 3))",
            |call| {
                Ok(match call.take("a")? {
                    Input::Plain(operand) => operand.shape().to_vec(),
                    Input::Table(table) => table.shape().to_vec(),
                }
                .into_value())
            },
        ),
        Builtin::new(
            "reshape(a, *shape)",
            "The same values, row by row, in another shape. One size may be -1, which stands for whatever fits.",
            "arange(6).reshape(2, -1)",
            |call| Ok(sequence(call, "a")?.reshape(&sizes(call)?)?.into_value()),
        ),
        Builtin::new("ravel(a)", "Every value, row by row, as a vector.", "ravel([[1, 2], [3, 4]])", ravel),
        Builtin::new("flatten(a)", "The same as `ravel`.", "flatten([[1, 2], [3, 4]])", ravel),
        Builtin::new(
            "squeeze(a)",
            "A single row or column as a vector, and a single value as a number.",
            "squeeze([[1], [2]])",
            |call| {
                let a = sequence(call, "a")?;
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
            |call| Ok(call.take::<Operand>("a")?.into_array().t().into_value()),
        ),
        Builtin::new(
            "vstack(arrays)",
            "Arrays one below another, with each vector as a row. Tables give a table, with their columns matched by name.",
            "vstack([[1, 2], [3, 4]])",
            |call| downwards(call.take("arrays")?, array::vstack),
        ),
        Builtin::new(
            "hstack(arrays)",
            "Matrices side by side, or vectors end to end.",
            "hstack([ones(2, 1), eye(2)])",
            |call| Ok(array::hstack(&sideways(call.take("arrays")?)?)?.into_value()),
        ),
        Builtin::new(
            "column_stack(arrays)",
            "Arrays side by side, with each vector as a column.",
            "column_stack([ones(3), [4, 5, 6]])",
            |call| Ok(array::column_stack(&sideways(call.take("arrays")?)?)?.into_value()),
        ),
        Builtin::new(
            "concatenate(arrays, axis = 0)",
            "Vectors end to end, or matrices joined downwards (`axis = 0`) or sideways (`axis = 1`).",
            "concatenate([[1, 2], [3]])",
            |call| concatenated(call.take("arrays")?, call.get("axis")?),
        ),
        Builtin::new(
            "append(a, b, axis = ())",
            "A new array: `a`, then `b`. With no axis, both are flattened. On a list, `a.append(b)` is Rhai's, and changes `a`.",
            "append(eye(2), ones(2, 1), 1)",
            |call| {
                if call.given("a").is_some_and(is_text_list) {
                    return Ok([call.take::<List>("a")?, call.take::<OneOrMore<Value>>("b")?.0].concat().into());
                }
                concatenated(vec![call.take("a")?, call.take("b")?], call.get("axis")?)
            },
        ),
        Builtin::new(
            "delete(a, index, axis = ())",
            "Without the values, rows (`axis = 0`) or columns (`axis = 1`) at some positions or under a mask.",
            "delete(eye(3), 0, axis = 1)",
            |call| {
                let index = sequence(call, "index")?;
                rearranged(call.take("a")?, call.get("axis")?, |a, axis| a.delete(&index, axis))
            },
        ),
        Builtin::new(
            "repeat(a, repeats, axis = ())",
            "Each value, row or column repeated: all by one count, or each by its own.",
            "repeat([1, 2], 3)",
            |call| {
                let OneOrMore(counts) = call.take("repeats")?;
                rearranged(call.take("a")?, call.get("axis")?, |a, axis| a.repeat(&counts, axis))
            },
        ),
        Builtin::new(
            "tile(a, reps)",
            "Copies of the whole array: so many across, or `[down, across]`.",
            "tile([1, 2], [2, 3])",
            |call| Ok(array(call, "a")?.tile(&call.take::<OneOrMore<_>>("reps")?.0)?.into_value()),
        ),
        Builtin::new("flip(a, axis = ())", "Reversed along an axis, or along both.", "flip([1, 2, 3])", |call| {
            rearranged(call.take("a")?, call.get("axis")?, Array::flip)
        }),
        Builtin::new(
            "roll(a, shift, axis = ())",
            "Moved on by `shift` places; what falls off the end comes back at the start.",
            "roll([1, 2, 3, 4], 1)",
            |call| {
                let shift = call.get("shift")?;
                rearranged(call.take("a")?, call.get("axis")?, |a, axis| a.roll(shift, axis))
            },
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
                let dtype = call.take::<Value>("dtype")?;
                let function = dtype.read_lock::<FnPtr>().and_then(|function| Referent::name_of(&function));
                let convert: fn(Operand) -> _ = match function.unwrap_or_else(|| value::text(&dtype)).as_str() {
                    "float" => Ok,
                    "int" => |a| Unary::Function(Function::Trunc).apply(a),
                    "bool" => |a| Comparison::NotEqual.apply(a, 0.0.into()),
                    other => bail!("an array cannot hold the type {other}"; "write \"float\", \"int\" or \"bool\""),
                };
                cell_by_cell([call.take("a")?], |[a]| convert(a.into_array().into_numbers()?.into()))
            },
        ),
    ],
};

fn ravel(call: &mut Call) -> Result<Value> {
    Ok(sequence(call, "a")?.ravel()?.into_value())
}

/// The numbers of parts whose columns stay apart.
fn sideways(parts: Vec<Input>) -> Result<Vec<Array>> {
    parts.into_iter().map(|part| Ok(part.aligned_with(None)?.into_array())).collect()
}

/// Joins parts whose columns meet, so those of tables must match by name.
fn downwards(parts: Vec<Input>, join: impl FnOnce(&[Array]) -> lectern_host::Result<Array>) -> Result<Value> {
    let tables: Vec<_> = parts.iter().filter_map(Input::table).cloned().collect();
    if let Some((first, others)) = tables.split_first().filter(|_| tables.len() == parts.len()) {
        return Ok(first.stacked(others)?.into_value());
    }
    let arrays = parts.into_iter().map(|part| Ok(part.aligned_with(tables.first())?.into_array()));
    Ok(join(&arrays.collect::<Result<Vec<_>>>()?)?.into_value())
}

fn concatenated(parts: Vec<Input>, axis: Option<i64>) -> Result<Value> {
    match axis {
        Some(0 | -2) => downwards(parts, |parts| array::concatenate(parts, axis)),
        None if parts.iter().filter_map(Input::table).any(|table| table.shape()[1] > 1) => {
            Err(would_mix().hint("pass axis = 0 to put rows below it, or axis = 1 to put columns beside it"))
        }
        _ => Ok(array::concatenate(&sideways(parts)?, axis)?.into_value()),
    }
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
