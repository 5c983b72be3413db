//! What Lectern must know about the functions of Rhai's library.

use crate::Result;
use crate::value::{self, Number, Value};

/// Whether its last argument is an item for the list or map, and so stays as it is.
pub(super) fn stores(name: &str) -> bool {
    matches!(name, "push" | "insert" | "set" | "pad")
}

/// Whether the function changes its first argument.
pub(crate) fn changes(name: &str, first: &Value) -> bool {
    match name {
        "split" => !first.is_string(),
        "append" | "chop" | "clear" | "crop" | "dedup" | "drain" | "fill_with" | "for_each" | "insert"
        | "make_lower" | "make_upper" | "mixin" | "pad" | "pop" | "push" | "remove" | "replace" | "retain"
        | "reverse" | "set" | "set_bit" | "set_bits" | "set_tag" | "shift" | "sort" | "sort_by" | "sort_desc"
        | "splice" | "take" | "trim" | "truncate" => true,
        _ => name.starts_with("write_"),
    }
}

/// Whether it is one of those that change a text in Rhai, and give the new text in Python. As values, they do the latter.
pub(crate) fn gives_text(name: &str, first: &Value) -> bool {
    matches!(name, "trim" | "replace") && first.is_string()
}

/// Whether the function may call one of these arguments, which may in turn read the list that it is working on.
pub(crate) fn calls_back(name: &str, others: &[Value]) -> bool {
    others.iter().any(Value::is_fnptr) && !stores(name)
}

/// Whether a name that Rhai's library shares with a built-in is Rhai's for these arguments.
#[inline]
pub(crate) fn keeps(name: &str, first: &Value, others: &[Value], is_method: bool) -> bool {
    if first.is_array() {
        let is_ours = matches!(name, "print" | "map" | "filter" | "reduce");
        is_method && matches!(name, "sort" | "append") || calls_back(name, others) && !is_ours
    } else if matches!(name, "int" | "sign") {
        is_method && first.is_float()
    } else {
        let is_rhais = first.is_string() || first.is_char() || first.is_map() || first.is_blob();
        let is_walk = !first.is_map() && matches!(name, "map" | "filter" | "reduce");
        is_rhais
            && !is_walk
            && !matches!(name, "print" | "debug" | "to_string" | "to_debug" | "to_json" | "parse_json" | "zip")
    }
}

/// About how many bytes the call will allocate.
pub(super) fn growth(name: &str, first: &Value, others: &[Value]) -> Result<usize> {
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
