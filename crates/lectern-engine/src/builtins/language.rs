use std::time::Duration;

use lectern_host::clock::{self, Instant};
use lectern_host::memory;
use lectern_math::array::{Binary, Comparison};
use lectern_math::{Operand, scalar};

use super::{Builtin, Call, Group, OnNumbers};
use crate::value::{self, FromValue, IntoValue, Number, Steps, Value, expected};
use crate::{Output, Result, bail, help};

pub(super) const LANGUAGE: Group = Group {
    title: "Language",
    builtins: &[
        Builtin::new(
            "print(*values, sep = \" \", end = \"\\n\")",
            "Prints its arguments on one line. Between backticks, `${x}` writes a value and `${x:.3f}` formats it.",
            "print(\"a third is\", 1 / 3);\nprint(`roughly ${1 / 3:.2f}`);",
            print,
        ),
        Builtin::new("debug(value)", "Prints a value with its strings in quotes.", "debug(\"1\")", |call| {
            call.session.emit(Output::Text(value::quoted(&call.take("value")?)? + "\n"));
            Ok(Value::UNIT)
        }),
        Builtin::new("to_string(value)", "The text that `print` would write.", "to_string(1e-7)", |call| {
            Ok(value::whole_text(&call.take("value")?)?.into())
        }),
        Builtin::new("to_debug(value)", "The text that `debug` would write.", "to_debug(\"1\")", |call| {
            Ok(value::quoted(&call.take("value")?)?.into())
        }),
        Builtin::new(
            "format(value, spec)",
            "Formats a value, or each item of an array, as Python does: `.3f`, `.2e`, `.4g`, `.1%`, `5d`, `,` or `>10`.",
            "format([1234.5, 0.25], \",.2f\")",
            |call| Ok(value::format(&call.take("value")?, &call.get::<String>("spec")?)?.into()),
        ),
        Builtin::new(
            "to_json(value)",
            "One line of JSON, at full precision. A matrix is a list of rows; NaN and infinity are `null`.",
            "to_json(#{w: [0.1, nan], name: \"fit\"})",
            |call| Ok(value::json_text(&call.take("value")?)?.into()),
        ),
        Builtin::new(
            "parse_json(text)",
            "The value that a JSON text spells. An object is a map, and `null` is `()`.",
            "parse_json(`{\"w\": [0.5, 2]}`).w",
            |call| value::from_json(&call.get::<String>("text")?),
        ),
        Builtin::new(
            "type_of(value)",
            "The kind of a value: Rhai's name for it, such as `i64`, `f64`, `string` or `array` (a list), or `vector`, \
             `matrix`, `mask`, `table` or a model's name.",
            "type_of(1 / 2)",
            |call| Ok(value::type_name(&call.take("value")?).into()),
        )
        .passes_items_on(),
        Builtin::new(
            "int(x)",
            "A number without its fraction, or the integer that a text spells.",
            "[int(2.7), int(-2.7), int(\"12\")]",
            |call| {
                let number = number(call)?;
                let whole = number.whole().or_else(|| scalar::whole(number.float().trunc()));
                Ok(whole.ok_or_else(|| expected("a number that fits in an integer", &number.into_value()))?.into())
            },
        ).on_numbers(OnNumbers::Int),
        Builtin::new(
            "float(x)",
            "An integer, an array's one element, or the number that a text spells, as a float.",
            "[float(2), float(\"1e-3\")]",
            |call| Ok(number(call)?.float().into()),
        ).on_numbers(OnNumbers::Float),
        Builtin::new(
            "len(value)",
            "The number of items in a list or vector, of rows in a matrix or table, or of characters in a text.",
            "len([[1, 2, 3], [4, 5, 6]])",
            |call| {
                let value = call.take("value")?;
                Ok(value::exact_length(&value).ok_or_else(|| expected("something with a length", &value))?.into_value())
            },
        )
        .passes_items_on(),
        Builtin::new(
            "range(start, stop = (), step = ())",
            "Counts from `start` up to, but not including, `stop`. `range(n)` counts from 0, and is the same as `0..n`.",
            "for i in range(10, 0, -3) { print(i); }",
            range,
        ),
        Builtin::new(
            "zip(*lists)",
            "Pairs up the items of lists or arrays, which must be equally long.",
            "for [name, size] in zip([\"a\", \"b\"], [3, 4]) { print(name, size); }",
            zip,
        ),
        Builtin::new(
            "enumerate(items, start = 0)",
            "Pairs each item with its position, which comes first.",
            "for [i, name] in enumerate([\"a\", \"b\"]) { print(i, name); }",
            |call| {
                let (items, start) = (walked(call.take("items")?)?, call.get::<i64>("start")?);
                let Some(stop) = start.checked_add(items.len() as i64) else {
                    bail!("counting on from {start} overflows an integer"; "give a smaller `start`");
                };
                Ok((start..stop).zip(items).collect::<Vec<(i64, Value)>>().into_value())
            },
        ),
        Builtin::new(
            "object(fields)",
            "A handle with the fields of a map. A field that holds a function is a method, in which `this` is the object. \
             Every copy of the handle is the same object, so a function that is given one can change it.",
            "let counter = object(#{n: 0, add: |k = 1| { this.n += k; }});\ncounter.add();\ncounter",
            |call| {
                let fields = call.take("fields")?;
                Ok(call.session.runtime.new_object(fields))
            },
        )
        .passes_items_on(),
        Builtin::new(
            "pow(base, exponent)",
            "`base ** exponent`.",
            "pow(2, 10)",
            |call| {
                let (base, exponent) = (call.take("base")?, call.take("exponent")?);
                call.session.runtime.binary(lectern_syntax::BinaryOp::Power, base, exponent)
            },
        ),
        Builtin::new(
            "assert(cond, message = ())",
            "Stops the script, with the message, unless the condition is true.",
            "assert(2 + 2 == 4, \"arithmetic holds\")",
            |call| match value::truth(&call.take("cond")?).map_err(|error| call.blame("cond", error))? {
                true => Ok(Value::UNIT),
                false => match call.get::<Option<Value>>("message")? {
                    Some(message) => bail!("assertion failed: {}", value::text(&message)),
                    None => bail!("assertion failed"),
                },
            },
        ),
        Builtin::new(
            "assert_close(a, b, rtol = 1e-7, atol = 1e-12)",
            "Stops the script unless `abs(a - b) <= atol + rtol * abs(b)` everywhere. The shapes must agree, though \
             either side may be one number. NaN matches NaN.",
            "assert_close([0.1 + 0.2, 1], [0.3, 1])",
            assert_close,
        ),
        Builtin::new("sleep(seconds)", "Waits. Ctrl-C ends the wait.", "sleep(0.01)", |call| {
            let (start, seconds) = (Instant::now(), call.get::<f64>("seconds")?);
            while start.elapsed().as_secs_f64() < seconds {
                call.session.settings.interrupt.check()?;
                clock::sleep(Duration::from_secs_f64((seconds - start.elapsed().as_secs_f64()).clamp(0.0, 0.02)));
            }
            Ok(Value::UNIT)
        }),
        help::HELP,
    ],
};

fn print(call: &mut Call) -> Result<Value> {
    let (separator, end): (String, String) = (call.get("sep")?, call.get("end")?);
    let (mut text, mut is_first) = (String::with_capacity(32), true);
    call.each_of_rest(|value| {
        value::append(&mut text, if std::mem::take(&mut is_first) { "" } else { &separator })?;
        value::append_text(&mut text, &value)
    })?;
    value::append(&mut text, &end)?;
    call.session.emit(Output::Text(text));
    Ok(Value::UNIT)
}

/// The number in the argument `x`, whatever its form.
fn number(call: &mut Call) -> Result<Number> {
    let value: Value = call.take("x")?;
    let spelt = || {
        let text = value.as_immutable_string_ref().ok()?;
        text.trim().parse().map(Number::Int).or_else(|_| text.trim().parse().map(Number::Float)).ok()
    };
    let only = || {
        let array = Operand::from_value(value.clone()).ok()?.into_array();
        (array.size() == 1).then(|| array.to_vec().ok())?.map(|only| Number::Float(only[0]))
    };
    Number::of(&value).or_else(spelt).or_else(only).ok_or_else(|| call.blame("x", expected("one number", &value)))
}

fn range(call: &mut Call) -> Result<Value> {
    // Rhai's own `range(a..b, step)`.
    if let Some((start, stop)) = call.given("start").and_then(value::range_of) {
        return Ok(value::object(Steps::new([start, stop, call.get("stop")?].map(Number::Int))?));
    }
    if call.get::<Option<Value>>("step")?.is_some() {
        let bound = |name| {
            let value = call.get(name)?;
            Number::of(&value).ok_or_else(|| call.blame(name, expected("a number", &value)))
        };
        return Ok(value::object(Steps::new([bound("start")?, bound("stop")?, bound("step")?])?));
    }
    let first: i64 = call.get("start")?;
    Ok(call.get::<Option<i64>>("stop")?.map_or(0..first, |stop| first..stop).into())
}

/// The items of a value, with room to wrap each in a list.
fn walked(value: Value) -> Result<Vec<Value>> {
    const WORDS_PER_PAIR: usize = 16;
    memory::check(value::length(&value).unwrap_or_default(), WORDS_PER_PAIR, "a list of pairs")?;
    value::items(value)?.collect()
}

fn zip(call: &mut Call) -> Result<Value> {
    let mut lists = call.rest()?.into_iter().map(|list| Ok(walked(list)?.into_iter())).collect::<Result<Vec<_>>>()?;
    let lengths: Vec<_> = lists.iter().map(ExactSizeIterator::len).collect();
    if lengths.windows(2).any(|pair| pair[0] != pair[1]) {
        bail!("zip's lists differ in length: {lengths:?}"; "slice the longer ones, as in `a[:len(b)]`");
    }
    let rows = (0..lengths.first().copied().unwrap_or(0)).map(|_| lists.iter_mut().flat_map(Iterator::next).collect());
    Ok(rows.collect::<Vec<Vec<Value>>>().into_value())
}

fn assert_close(call: &mut Call) -> Result<Value> {
    let (a, b): (Operand, Operand) = (call.get("a")?, call.get("b")?);
    let (rtol, atol): (f64, f64) = (call.get("rtol")?, call.get("atol")?);
    if a.shape() != b.shape() && !a.shape().is_empty() && !b.shape().is_empty() {
        bail!("the shapes differ: {:?} and {:?}", a.shape(), b.shape(); "use ravel() to compare only the values");
    }
    let equal = Binary::Comparison(Comparison::Equal).apply(a.clone(), b.clone())?;
    let (shape, count) = (equal.shape().to_vec(), equal.into_array().size());
    let (a, b) = (a.into_array().to_vec()?, b.into_array().to_vec()?);
    let is_close =
        |a: f64, b: f64| a == b || a.is_nan() && b.is_nan() || b.is_finite() && (a - b).abs() <= atol + rtol * b.abs();
    let mut apart =
        a.iter().cycle().zip(b.iter().cycle()).take(count).enumerate().filter(|(_, (a, b))| !is_close(**a, **b));
    let Some((at, (&a, &b))) = apart.next() else { return Ok(Value::UNIT) };
    let place = match shape[..] {
        [_, columns] => format!(" at [{}, {}]", at / columns, at % columns),
        [_] => format!(" at [{at}]"),
        _ => String::new(),
    };
    let others = match apart.count() {
        0 => String::new(),
        more => format!(", and {more} more of {count} differ"),
    };
    bail!("not close{place}: {} against {}{others}", scalar::float_text(a), scalar::float_text(b))
}
