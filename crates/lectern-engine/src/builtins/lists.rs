//! Functions of whatever a `for` walks through.

use std::cmp::Ordering;

use lectern_host::memory;
use lectern_math::Array;

use super::{Arguments, Builtin, Call, Group};
use crate::runtime::Referent;
use crate::value::{self, FromValue, Function, IntoValue, List, Number, Value, describe};
use crate::{Result, bail};

pub(super) const LISTS: Group = Group {
    title: "Any items",
    builtins: &[
        Builtin::new(
            "map(items, f)",
            "The list of `f(item)` for each item of a list, range, array, text or table. An `f` of two parameters also \
             gets the position. Given a map for `f`, each cell of a column is looked up in it, and is missing if not found.",
            "range(4).map(|i| i * i)",
            |call| {
                if call.given("f").is_some_and(|f| value::view(f).is_map()) {
                    let (column, map) = (value::plain(call.take("items")?)?, value::plain(call.take("f")?)?);
                    return super::tables::looked_up(FromValue::from_value(column)?, &FromValue::from_value(map)?);
                }
                let mut results = List::new();
                walk(call, 0, |_, result| {
                    memory::reserve(&mut results, 1, "a list")?;
                    results.push(result);
                    Ok(())
                })
                .map(|by_rhai| by_rhai.unwrap_or(results.into()))
            },
        )
        .passes_items_on(),
        Builtin::new(
            "filter(items, f)",
            "The list of the items for which `f(item)` is true.",
            "range(10).filter(|i| i % 3 == 0)",
            |call| {
                let mut kept = List::new();
                walk(call, 0, |item, result| {
                    memory::reserve(&mut kept, 1, "a list")?;
                    kept.extend(value::truth(&result)?.then_some(item));
                    Ok(())
                })
                .map(|by_rhai| by_rhai.unwrap_or(kept.into()))
            },
        )
        .passes_items_on(),
        Builtin::new(
            "count(items, item)",
            "How often an item occurs in a list, or a piece in a text.",
            "[1, 2, 2].count(2)",
            |call| {
                if call.given("items").is_some_and(Value::is_string) {
                    return Ok(call.get::<String>("items")?.matches(&call.get::<String>("item")?).count().into_value());
                }
                let wanted = call.take::<Value>("item")?;
                let mut items = value::items(call.take("items")?)?;
                items.try_fold(0, |count, item| Ok(count + usize::from(value::same(&item?, &wanted)?))).map(usize::into_value)
            },
        )
        .on(|value| value.is_string() || value::view(value).is_array()),
        Builtin::new(
            "reduce(items, f, initial = ())",
            "Starts from `initial`, and replaces it by `f(so_far, item)` for each item. Python's `reduce(f, items)` starts \
             from the first item.",
            "range(1, 6).reduce(|product, i| product * i, 1)",
            |call| Ok(walk(call, 1, |_, _| Ok(()))?.unwrap_or_default()),
        )
        .passes_items_on(),
        Builtin::new(
            "sorted(items, *, key = (), reverse = false)",
            "A list of the items in order: numbers, texts, or lists of them, which compare item by item. With `key`, \
             the order is that of `key(item)`. Ties keep their order, and NaN comes last.",
            "sorted([\"pear\", \"fig\"], key = |word| len(word))",
            sorted,
        ),
        Builtin::new(
            "join(separator, items)",
            "One text of all the items, with the separator between them. The two arguments may come in either order.",
            "\", \".join([\"a\", \"b\", 3])",
            |call| {
                let (mut separator, mut items): (Value, Value) = (call.take("separator")?, call.take("items")?);
                if !separator.is_string() && !separator.is_char() {
                    std::mem::swap(&mut separator, &mut items);
                }
                let parts = value::items(items)?.map(|item| value::whole_text(&item?)).collect::<Result<Vec<_>>>()?;
                Ok(value::join(&parts, &String::from_value(separator)?)?.into())
            },
        ),
        Builtin::new(
            "extend(list, items)",
            "Adds each of the items to the end of a list. `push` adds one.",
            "let a = [1];\na.extend(range(2, 4));\na",
            |call| {
                let list = call.take("list")?;
                bail!("`extend` changes a list in a variable, not {}", describe(&list);
                    "an array has a fixed size: write `v = append(v, more)`")
            },
        ),
    ],
};

/// Calls `f` on each item, after `carried` values: 1 for `reduce`'s result so far, or else 0. It gives the whole
/// result for `reduce`, and where `f` takes the item as its `this`, which is Rhai's way and is left to Rhai.
fn walk(call: &mut Call, carried: usize, mut each: impl FnMut(Value, Value) -> Result<()>) -> Result<Option<Value>> {
    // Python puts the function first.
    let is_pythons = call.given("items").is_some_and(Value::is_fnptr);
    let lacks_initial = carried == 1 && call.given("initial").is_none();
    let [items, f] = if is_pythons { ["f", "items"] } else { ["items", "f"] };
    let (items, f): (Value, Function) = (call.take(items)?, call.take(f)?);
    let mut so_far = (carried == 1).then(|| call.take::<Value>("initial").map(Value::flatten)).transpose()?;
    let required = Referent::required(&f.0).unwrap_or(carried + 1);
    let mut items = call.session.walk(items.flatten())?;
    if is_pythons && lacks_initial {
        let Some(first) = items.next() else { bail!("there are no items to reduce"; "give an `initial` value") };
        so_far = Some(first?);
    }
    if required <= carried && Referent::uses_this(&f.0) {
        let items = items.collect::<Result<List>>()?.into();
        let mut arguments: Arguments = [items, f.into_value()].into_iter().chain(so_far).collect();
        return call.session.call_stock(call.name(), &mut arguments);
    }
    let mut arguments = Arguments::default();
    for (item, position) in items.zip(0i64..) {
        call.session.settings.interrupt.check()?;
        let item = value::shareable(item?);
        arguments.positional.clear();
        so_far.iter_mut().for_each(|so_far| arguments.positional.push(so_far.take()));
        arguments.positional.push(item.clone());
        if required > carried + 1 {
            arguments.positional.push(position.into());
        }
        let mut result = call.session.call_pointer(&f.0, None, &mut arguments);
        if position == 0 && lacks_initial && !is_pythons {
            result = result.map_err(|error| match error.diagnostic().message.contains(&describe(&Value::UNIT)) {
                true => error.hint("give the value to start from: `items.reduce(|sum, x| sum + x, 0)`"),
                false => error,
            });
        }
        match (result.map_err(|error| error.edit(|failure| failure.blame = None))?, &mut so_far) {
            (result, Some(so_far)) => *so_far = result,
            (result, None) => each(item, result)?,
        }
    }
    Ok(so_far)
}

fn sorted(call: &mut Call) -> Result<Value> {
    let mut items: Value = call.take("items")?;
    let keys_of_map = items.as_map_ref().map(|map| map.keys().map(|key| key.as_str().into()).collect::<List>());
    items = keys_of_map.map_or(items, Value::from_array);
    let (key, reverse) = (call.get::<Option<Function>>("key")?, call.get::<bool>("reverse")?);
    memory::check(value::length(&items).unwrap_or_default(), 8, "a sorted list")?;
    let mut items = call.session.walk(items.flatten())?.collect::<Result<List>>()?;
    let keys =
        key.map(|key| items.iter().map(|item| key.call([item.clone()])).collect::<Result<List>>()).transpose()?;
    let keys = keys.as_ref().unwrap_or(&items).iter().map(SortKey::of).collect::<Result<Vec<_>>>()?;
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by(|&a, &b| if reverse { keys[b].compare(&keys[a]) } else { keys[a].compare(&keys[b]) });
    if let Some([a, b]) = order.windows(2).find_map(|pair| keys[pair[0]].mismatch(&keys[pair[1]])) {
        bail!("cannot put {a} and {b} in order"; "give a `key` that makes each item a number or a text");
    }
    Ok(order.into_iter().map(|at| items[at].take()).collect::<List>().into())
}

/// What decides an item's place. Kinds that Python would not compare are refused after the sort, which needs a whole order.
enum SortKey {
    Number(Number),
    Text(String),
    List(Vec<SortKey>),
    /// Anything without an order, as a message names it. It matters only if all before it ties.
    Other(String),
}

impl SortKey {
    fn of(value: &Value) -> Result<Self> {
        let value = &*value::view(value);
        Ok(match Number::of(value).or_else(|| value.as_bool().ok().map(|truth| Number::Int(truth.into()))) {
            Some(number) => Self::Number(number),
            None if value.is_string() || value.is_char() => Self::Text(value::whole_text(value)?),
            None if value.is_array() || value.is::<Array>() => {
                Self::List(value::items(value.clone())?.map(|item| Self::of(&item?)).collect::<Result<_>>()?)
            }
            None => Self::Other(describe(value)),
        })
    }

    fn kind(&self) -> &str {
        match self {
            Self::Number(_) => "a number",
            Self::Text(_) => "a text",
            Self::List(_) => "a list",
            Self::Other(kind) => kind,
        }
    }

    fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.compare(*b).unwrap_or(a.float().is_nan().cmp(&b.float().is_nan())),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => {
                a.iter().zip(b).map(|(a, b)| a.compare(b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
            }
            _ => self.kind().cmp(other.kind()),
        }
    }

    /// The two kinds without an order that comparing these would meet.
    fn mismatch<'k>(&'k self, other: &'k Self) -> Option<[&'k str; 2]> {
        match (self, other) {
            (Self::Number(_), Self::Number(_)) | (Self::Text(_), Self::Text(_)) => None,
            (Self::List(a), Self::List(b)) => {
                let decides = |(a, b): &(&Self, &Self)| a.compare(b).is_ne() || a.mismatch(b).is_some();
                a.iter().zip(b).find(decides).and_then(|(a, b)| a.mismatch(b))
            }
            _ => Some([self.kind(), other.kind()]),
        }
    }
}
