//! Finds the value of a chain such as `m["a"].price`, without running any of the script.

use lectern_math::Array;
use lectern_syntax::lexer::{Kind, Token};

use crate::session::Session;
use crate::value::{IntoValue, Key, Value, as_object};

/// The value of `tokens`, if they are a variable or a literal, then only properties and plain indices.
pub(crate) fn value(session: &Session, tokens: &[Token]) -> Option<Value> {
    let (first, mut links) = tokens.split_first()?;
    let mut value = atom(session, first)?;
    loop {
        (value, links) = match links {
            [] => return Some(value),
            [dot, name, rest @ ..] if dot.is(".") || dot.is("?.") => (property(&value, name.text)?, rest),
            [open, key, close, rest @ ..] if is_index(open, close) => (value_at(session, &value, key)?, rest),
            [open, minus, key, close, rest @ ..] if is_index(open, close) && minus.is("-") => {
                (item(&value, atom(session, key)?.as_int().ok()?.checked_neg()?.into())?, rest)
            }
            _ => return None,
        };
    }
}

/// `value[key]`, for a key that is a variable or a literal.
pub(super) fn value_at(session: &Session, value: &Value, key: &Token) -> Option<Value> {
    item(value, atom(session, key)?)
}

fn is_index(open: &Token, close: &Token) -> bool {
    (open.is("[") || open.is("?[")) && close.is("]")
}

fn atom(session: &Session, token: &Token) -> Option<Value> {
    match &token.kind {
        Kind::Name => session.runtime.main.find(token.text)?.value(),
        Kind::Text(text) => Some(text.into()),
        Kind::Int(whole) => i64::try_from(*whole).ok().map(Value::from),
        _ => None,
    }
}

pub(crate) fn property(value: &Value, name: &str) -> Option<Value> {
    if let Ok(map) = value.as_map_ref() {
        return map.get(name).map(Value::flatten_clone);
    }
    match (value.read_lock::<Array>(), name) {
        (Some(array), "T") => Some(array.clone().t().into_value()),
        (Some(array), "shape") => Some(array.shape().to_vec().into_value()),
        (Some(array), "size") => Some(array.size().into_value()),
        (Some(array), "ndim") => Some(array.shape().len().into_value()),
        _ => as_object(value)?.property(name).ok()?,
    }
}

fn item(value: &Value, key: Value) -> Option<Value> {
    if let Ok(list) = value.as_array_ref() {
        let at = lectern_math::array::position(key.as_int().ok()?, list.len(), "items").ok()?;
        Some(list[at].flatten_clone())
    } else if value.is_map() {
        property(value, &key.into_string().ok()?)
    } else if let Some(array) = value.read_lock::<Array>() {
        Some(array.get(&[Key::new(key).to_index().ok()?]).ok()?.into_value())
    } else {
        as_object(value)?.index(&[Key::new(key)]).ok()
    }
}
