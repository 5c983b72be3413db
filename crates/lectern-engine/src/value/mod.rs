//! A script's values: Rhai's own, [`Array`]s, and [`Object`]s.

mod compare;
mod convert;
mod copy;
mod format;
mod free;
mod function;
mod html;
mod instance;
mod items;
mod json;
mod numeric;
mod object;
mod shared;
mod text;

use lectern_math::Array;

pub(crate) use compare::{NO_VALUE, compare, holds, is_identical, same, truth};
pub use convert::{FromValue, IntoValue};
pub(crate) use copy::{copy, footprint};
pub use format::format;
pub(crate) use free::free;
pub use function::Function;
pub use html::{array_html, escape_html, html_table};
pub(crate) use instance::Instance;
pub(crate) use items::{Steps, Walk, count, exact_length, items, length};
pub use json::to_json;
pub(crate) use json::{from_json, json_text};
pub(crate) use numeric::{Number, range_of, to_array};
pub use object::{Key, Object, downcast, object};
pub(crate) use object::{NewAxis, as_object, change_object, set_object_items};
pub use rhai::{Array as List, Dynamic as Value, Map};
pub(crate) use shared::{Lent, Shared, lent, open, plain, read, share, shareable, view};
pub(crate) use text::{append, append_text, extend_text, join, quoted, summary, whole_text};
pub use text::{show, text};

use crate::Error;

/// What `type_of` says.
pub fn type_name(value: &Value) -> String {
    if let Some(array) = value.read_lock::<Array>() {
        return array.kind().to_owned();
    }
    if crate::registry::is_foreign(value) {
        return crate::registry::type_name(value);
    }
    let rhai_name = match view(value).type_name() {
        _ if value.is::<NewAxis>() => "newaxis",
        name if name.contains("RangeInclusive") => "range=",
        name if name.contains("::") => "range",
        name => name,
    };
    as_object(value).map_or(rhai_name, |object| object.kind()).to_owned()
}

/// A value's kind as a message names it: "a number", "a matrix of shape [2, 3]".
pub fn describe(value: &Value) -> String {
    if let Some(array) = value.read_lock::<Array>() {
        return format!("a {} of shape {:?}", array.kind(), array.shape());
    }
    match type_name(value).as_str() {
        "()" => "(), which is no value".to_owned(),
        "i64" | "f64" => format!("the number {}", text(value)),
        "bool" => text(value),
        "string" | "char" => format!("the text {}", summary(value)),
        "array" => format!("a list of {}", length(value).unwrap_or_default()),
        "Fn" => "a function".to_owned(),
        "newaxis" => "newaxis".to_owned(),
        kind => {
            format!("{} {kind}", if kind.to_lowercase().starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
        }
    }
}

/// The error for a value of the wrong kind. `what` is as in "a number".
#[cold]
pub fn expected(what: &str, found: &Value) -> Error {
    Error::new(format!("expected {what}, not {}", describe(found)))
}
