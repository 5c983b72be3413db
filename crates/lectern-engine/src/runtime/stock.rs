//! Rhai's own library, for strings, lists, maps, blobs and time.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use lectern_math::memory;
use rhai::{Engine, EvalAltResult, Scope};
use smallvec::SmallVec;

use super::{Library, Runtime};
use crate::Result;
use crate::value::{self, IntoValue, Number, Value};

/// The functions that Rhai's parser treats as keywords.
const KEYWORD_FUNCTIONS: [&str; 7] = ["Fn", "call", "curry", "eval", "is_def_fn", "is_def_var", "is_shared"];

/// Indexing is not a function in Rhai, so strings, blobs and bit fields are reached through these.
const INDEXING: &str = "fn item(key) { this[key] } fn set_item(key, item) { this[key] = item; }";

pub(super) struct Stock {
    names: BTreeSet<String>,
    natives: Library,
    indexing: OnceCell<Library>,
}

impl Stock {
    pub fn new(engine: &mut Engine) -> Self {
        // `contains`, `index_of` and `dedup` compare through `==`, which would allow floats a tolerance.
        engine.register_fn("==", |a: Value, b: Value| super::compare::same(&a, &b));
        super::sorting::register(engine);
        let names = engine.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true);
        let names = names.into_iter().filter(|name| rhai::is_valid_identifier(name));
        Self {
            names: names.chain(KEYWORD_FUNCTIONS.map(str::to_owned)).collect(),
            natives: Library::default(),
            indexing: OnceCell::new(),
        }
    }
}

/// Whether the function changes its first argument.
pub(super) fn changes(name: &str, first: &Value) -> bool {
    match name {
        "split" => !first.is_string(),
        "append" | "chop" | "clear" | "crop" | "dedup" | "drain" | "fill_with" | "for_each" | "insert"
        | "make_lower" | "make_upper" | "mixin" | "pad" | "pop" | "push" | "remove" | "replace" | "retain"
        | "reverse" | "set" | "set_bit" | "set_bits" | "set_tag" | "shift" | "sort" | "sort_by" | "sort_desc"
        | "splice" | "take" | "trim" | "truncate" => true,
        _ => name.starts_with("write_"),
    }
}

/// Whether the function may call one of these arguments, which may in turn read the list that it is working on.
pub(super) fn calls_back(name: &str, others: &[Value]) -> bool {
    others.iter().any(Value::is_fnptr) && !matches!(name, "push" | "insert" | "set" | "pad")
}

/// Whether a name that Rhai's library shares with a built-in is Rhai's for these arguments.
#[inline]
pub(super) fn keeps(name: &str, first: &Value, others: &[Value], is_method: bool) -> bool {
    if first.is_array() {
        name == "len" || is_method && matches!(name, "sort" | "append") || calls_back(name, others) && name != "print"
    } else if matches!(name, "int" | "sign") {
        is_method && first.is_float()
    } else {
        let is_rhais = first.is_string() || first.is_char() || first.is_map() || first.is_blob();
        is_rhais && !matches!(name, "print" | "debug" | "to_string" | "to_debug" | "to_json" | "parse_json" | "zip")
    }
}

/// About how many bytes the call will allocate.
fn growth(name: &str, first: &Value, others: &[Value]) -> Result<usize> {
    let count = |value: &Value| Number::of(value).map_or(0, |count| count.float() as usize);
    let bytes = |value: &Value| {
        let blob = |_| value.as_blob_ref().map_or(size_of::<char>(), |blob| blob.len());
        value.as_immutable_string_ref().map_or_else(blob, |text| text.len())
    };
    let is_bytes = |value: &Value| value.is_string() || value.is_blob();
    Ok(match (name, others) {
        ("push" | "append" | "+=" | "+" | "insert", [.., more]) if first.is_array() => {
            first.as_array_ref().map_or(64, |list| {
                let needed = list.len() + more.as_array_ref().map_or(1, |more| more.len());
                64 + if needed > list.capacity() { 2 * needed * size_of::<Value>() } else { 0 }
            })
        }
        ("blob", _) => count(first),
        ("pad", [length, item]) => {
            count(length).saturating_mul(if first.is_array() { value::footprint(item)? } else { 4 })
        }
        ("replace", [old, new]) if first.is_string() => {
            bytes(first).saturating_add(first.to_string().matches(&old.to_string()).count().saturating_mul(bytes(new)))
        }
        ("split" | "split_rev" | "to_chars" | "chars", _) if first.is_string() => bytes(first) * 32,
        ("to_array", _) => bytes(first) * size_of::<Value>(),
        ("sub_string" | "crop", _) => bytes(first) * (size_of::<char>() + 1),
        ("to_upper" | "to_lower" | "make_upper" | "make_lower" | "to_blob" | "as_string", _) => 2 * bytes(first),
        ("map" | "filter" | "order" | "order_by" | "order_desc" | "keys" | "values", _) => value::footprint(first)?,
        ("append" | "+=" | "+", [more]) if is_bytes(first) || more.is_string() => {
            // Room doubles, so the cost of a large string counts in full when its length passes a power of two.
            let (old, new) = (bytes(first), bytes(first) + bytes(more));
            if name == "+" || old.leading_zeros() != new.leading_zeros() { 2 * new } else { bytes(more) }
        }
        _ => 0,
    })
}

impl Runtime {
    pub fn is_stock(&self, name: &str) -> bool {
        self.stock.names.contains(name)
    }

    pub fn stock_names(&self) -> impl Iterator<Item = &str> {
        self.stock.names.iter().map(String::as_str)
    }

    /// Calls one of Rhai's functions or operators. `None` if none takes these arguments.
    pub(super) fn call_stock(&self, name: &str, arguments: &mut [&mut Value]) -> Result<Option<Value>> {
        let result = self.stock.natives.enter(&self.engine, &mut Scope::new(), None, |context| {
            context.call_native_fn_raw(name, !arguments.is_empty(), arguments)
        });
        match result {
            Ok(value) => Ok(Some(value.flatten())),
            Err(error)
                if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..) | EvalAltResult::ErrorDotExpr(..)) =>
            {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The same for a first argument that may be changed, once there is room for the result.
    pub(super) fn call_stock_on(&self, name: &str, first: &mut Value, others: &mut [Value]) -> Result<Option<Value>> {
        memory::check_bytes(growth(name, first, others)?, if first.is_string() { "a string" } else { "a list" })?;
        // Loops are full of these, and finding them in Rhai costs ten times what they do.
        match (name, &mut *others) {
            ("len", []) if let Ok(list) = first.as_array_ref() => return Ok(Some(list.len().into_value())),
            ("push", [item]) if let Ok(mut list) = first.as_array_mut() => {
                list.push(item.take());
                return Ok(Some(Value::UNIT));
            }
            ("+=", [more])
                if let (Ok(mut text), Ok(more)) = (first.as_immutable_string_mut(), more.as_immutable_string_ref()) =>
            {
                *text += &*more;
                return Ok(Some(Value::UNIT));
            }
            _ => {}
        }
        let moves_out = changes(name, first);
        let result = self.call_stock(name, &mut [first].into_iter().chain(others).collect::<SmallVec<[_; 4]>>())?;
        // Freeing a list recurses, and `a = [take(a)]` would nest one without the check that a copy gets.
        result.iter().filter(|_| moves_out).try_for_each(|moved| value::footprint(moved).map(drop))?;
        Ok(result)
    }

    /// The same, where a whole float serves as an integer and an integer as a float.
    pub(super) fn call_stock_coercing(
        &self,
        name: &str,
        first: &mut Value,
        others: &mut [Value],
    ) -> Result<Option<Value>> {
        if let ([comparer], "sort" | "sort_by" | "order" | "order_by") = (&mut *others, name) {
            super::sorting::accept_floats(comparer);
        }
        if let Some(result) = self.call_stock_on(name, first, others)? {
            return Ok(Some(result));
        }
        if let Some(comparer) = super::sorting::for_mixed_numbers(name, first).filter(|_| others.is_empty()) {
            return self.call_stock_on(name.trim_end_matches("_desc"), first, &mut [comparer]);
        }
        let as_integer = |number: Number| number.whole().map(Value::from_int);
        let as_float = |number: Number| Some(Value::from_float(number.float()));
        // The last argument of `insert`, `set` and `pad` is an item, which stays as it is.
        let positions = others.len() - usize::from(matches!(name, "insert" | "set" | "pad") && !others.is_empty());
        for coerce in [as_integer, as_float] {
            let mut others = others.to_vec();
            let mut number = Number::of(first).and_then(coerce);
            for other in &mut others[..positions] {
                *other = Number::of(other).and_then(coerce).unwrap_or_else(|| other.take());
            }
            if let Some(result) = self.call_stock_on(name, number.as_mut().unwrap_or(first), &mut others)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// `target[key]`, or `target[key] = item`, as Rhai does it.
    pub(super) fn index_as_rhai(&self, target: &mut Value, mut key: Value, mut item: Option<Value>) -> Result<Value> {
        let indexing = self
            .stock
            .indexing
            .get_or_init(|| Library::new(self.engine.compile(INDEXING).expect("it is Rhai").shared_lib().clone()));
        let name = if item.is_some() { "set_item" } else { "item" };
        let mut arguments: SmallVec<[_; 3]> = [target, &mut key].into_iter().chain(&mut item).collect();
        Ok(indexing.enter(&self.engine, &mut Scope::new(), None, |context| {
            context.call_fn_raw(name, true, true, &mut arguments)
        })?)
    }
}
