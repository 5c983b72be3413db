//! Repairs for an operator or one of Rhai's functions that is given the wrong values.

use crate::help::{Family, library};
use crate::value::{self, Number, Value};

/// What to write for `left symbol right`, if Python gives that a meaning.
pub(crate) fn operands(symbol: &str, left: &Value, right: &Value) -> Option<String> {
    let (repeated, count) = if left.is_int() { (right, left) } else { (left, right) };
    let count = count.as_int().ok().filter(|_| symbol == "*")?;
    if repeated.is_string() || repeated.is_char() {
        let text = repeated.to_string();
        let length = count.saturating_mul(text.chars().count() as i64);
        return Some(format!(
            "to repeat text, write `let line = \"\"; line.pad({length}, {});`",
            value::summary(repeated)
        ));
    }
    let repeat = match &repeated.as_array_ref().ok()?[..] {
        [item] if Number::of(item).is_some() => format!("`full({count}, {})`", value::text(item)),
        items if items.len() > 1 && items.iter().all(|item| Number::of(item).is_some()) => {
            format!("`tile(items, {count})`")
        }
        [_] => return Some(format!("to repeat an item, write `let all = []; all.pad({count}, items[0]);`")),
        _ => {
            return Some(format!(
                "to repeat a list, write `let all = []; for i in range({count}) {{ all += items; }}`"
            ));
        }
    };
    Some(format!("write {repeat} to repeat, or `array(items) * {count}` to multiply each item"))
}

/// What to write where a number or an array stands right before round brackets.
pub(crate) fn operand_called(value: &Value) -> Option<String> {
    matches!(Family::of(value), Family::Number | Family::Array)
        .then(|| "write a product with `*`, as in `(a + b) * (a - b)`".to_owned())
}

/// How Rhai's function `name` is called, where it does not take `arguments`.
pub(crate) fn usage(name: &str, arguments: &[&Value]) -> String {
    let family = arguments.first().map(|first| Family::of(first));
    let python = match (name, family, arguments.len()) {
        ("remove", Some(Family::List), 2) => Some("it takes a position: write `items.pop(items.index_of(2))`"),
        ("sort", Some(Family::List), 1) => Some("write `items = sorted(items);`, which orders lists item by item too"),
        ("get", Some(Family::Map), 3) => Some("write `m.get(\"b\") ?? 0` for a default"),
        ("map" | "filter" | "reduce", Some(Family::Function), _) => {
            Some("the items come first: write `items.map(|x| 2 * x)`")
        }
        ("set", _, 0 | 1) => {
            Some("there are no sets: `unique(items)` gives the distinct items, and `2 in items` asks for one")
        }
        ("push" | "insert", Some(Family::Array), _) => {
            Some("an array has a fixed size: collect items in a list, `[]`, or use `append(a, b)`")
        }
        ("trim" | "to_upper" | "to_lower" | "split", Some(Family::Column), _) => Some(
            "it takes one text: write `t.kind.strip()` or `t.kind.upper()`, or `t.kind.tolist().map(|s| s.split(\" \"))`",
        ),
        _ => None,
    };
    let of_python = || {
        let habits =
            super::OF_MEMBERS.iter().find(|(families, _)| family.is_some_and(|family| families.contains(&family)))?;
        super::repair(habits.1, name)
    };
    if let Some(repair) = python.map(str::to_owned).or_else(of_python) {
        return repair;
    }
    let named: Vec<_> = library::all().filter(|(_, function)| function.name() == name).collect();
    let is_for = |wanted| named.iter().any(|(shelf, _)| Some(*shelf) == wanted);
    if family == Some(Family::Array) && is_for(Some(Family::List)) {
        return "it is one of Rhai's functions for lists: convert with `x.tolist()`".to_owned();
    }
    let suited = named.iter().filter(|(shelf, _)| !is_for(family) || Some(*shelf) == family);
    match suited.map(|(_, function)| function.signature).collect::<Vec<_>>().join(" or ") {
        signatures if signatures.is_empty() => "it takes a blob of bytes, or the bits of an integer".to_owned(),
        signatures => format!("it is called as {signatures}; `{name}?` has an example"),
    }
}
