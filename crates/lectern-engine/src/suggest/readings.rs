//! Methods that Python has too, with another meaning. `a.f(b)` is `f(a, b)` here, which for these would be a silent surprise.

use lectern_math::Array;

use crate::builtins::Arguments;
use crate::error::Blame;
use crate::help::Family;
use crate::{Error, Result, Value};

const DIV: (&str, &str) = (
    "pandas divides exactly, and the function rounds down",
    "write `x / 2` for the exact quotient, or `div(x, 2)` to round it down",
);
const WHERE: (&str, &str) = (
    "pandas keeps the values before the dot, and the function takes them as its condition",
    "put the condition first: `where(x > 1, x, 0)` is pandas' x.where(x > 1, 0)",
);
const DIFF: (&str, &str) = (
    "pandas keeps the length by starting with NaN, and NumPy gives one value fewer",
    "write `x - x.shift(1)` for pandas', or `diff(x)` for NumPy's",
);
const COV: (&str, &str) = (
    "pandas gives one number, and NumPy a matrix",
    "write `cov(x, y)[0, 1]` for the number, or `cov(x, y)` for the matrix",
);
const TITLE: (&str, &str) = (
    "Python changes the letters' case, and the function names a chart",
    "write `\" \".join(s.split().map(|word| word[:1].to_upper() + word[1:].to_lower()))`, or `title(s);` for a chart",
);
const SPLIT: (&str, &str) =
    ("Python counts the cuts, and Rhai the pieces", "write `s.split(\" \", 2)` to cut once, or `[s]` for one piece");

#[cfg(test)]
pub(super) const ALL: [(&str, &str); 6] = [DIV, WHERE, DIFF, COV, TITLE, SPLIT];

/// Fails if the method call `receiver.name(arguments)` has two readings.
#[inline]
pub(crate) fn refuse_two_readings(name: &str, receiver: &Value, arguments: &Arguments) -> Result<()> {
    let is_array =
        |value: &Value, test: fn(&Array) -> bool| value.read_lock::<Array>().is_some_and(|array| test(&array));
    let has_cells = || matches!(Family::of(receiver), Family::Array | Family::Table | Family::Column);
    let chooses = || {
        is_array(receiver, Array::is_mask)
            && !arguments.positional.first().is_some_and(|first| is_array(first, Array::is_mask))
    };
    let (readings, repair) = match name {
        "div" if has_cells() => DIV,
        "where" if has_cells() && !chooses() => WHERE,
        "diff" if is_array(receiver, Array::is_vector) => DIFF,
        "cov" if is_array(receiver, Array::is_vector) && !arguments.positional.is_empty() => COV,
        "title" if receiver.is_string() => TITLE,
        "split" if receiver.is_string() && matches!(&arguments.positional[..], [_, most] if most.as_int() == Ok(1)) => {
            SPLIT
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("this `.{name}(…)` has two readings: {readings}")).hint(repair).blame(Blame::Callee))
}
