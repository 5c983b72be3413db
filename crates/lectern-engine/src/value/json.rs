//! Values to and from JSON.

use std::io;

use lectern_host::memory;
use lectern_host::monitor::{self, Interrupt};
use lectern_math::Array;
use serde_json::Value as Json;

use super::text::check_depth;
use super::{Value, as_object, expected, items, length, range_of, whole_text};
use crate::{Error, Result};

const WHAT: &str = "this value as JSON";

/// Numbers keep their full precision, a matrix is a list of rows, and NaN and infinity are `null`.
pub fn to_json(value: &Value) -> Result<Json> {
    tree(value, 0, &monitor::interrupt())
}

fn tree(value: &Value, depth: usize, interrupt: &Interrupt) -> Result<Json> {
    let inner = |item: &Value| check_depth(depth).and_then(|()| tree(item, depth + 1, interrupt));
    // A list that grows by doubling may hold twice its items.
    let check = |count: usize, bytes: usize| memory::check_bytes(count.saturating_mul(2 * bytes), WHAT);
    interrupt.check()?;
    let value = &*super::view(value);
    Ok(if value.is_unit() {
        Json::Null
    } else if let Ok(truth) = value.as_bool() {
        truth.into()
    } else if let Ok(whole) = value.as_int() {
        whole.into()
    } else if let Ok(float) = value.as_float() {
        float.into()
    } else if value.is_string() || value.is_char() {
        whole_text(value)?.into()
    } else if let Ok(list) = value.as_array_ref() {
        check(list.len(), size_of::<Json>())?;
        list.iter().map(inner).collect::<Result<_>>()?
    } else if let Ok(blob) = value.as_blob_ref() {
        check(blob.len(), size_of::<Json>())?;
        blob.iter().copied().collect()
    } else if let Ok(map) = value.as_map_ref() {
        check(map.len() + 8, 2 * size_of::<Json>())?;
        Json::Object(map.iter().map(|(key, item)| Ok((key.to_string(), inner(item)?))).collect::<Result<_>>()?)
    } else if value.is::<Array>() || range_of(value).is_some() {
        let size = value.read_lock::<Array>().map_or(0, |array| array.size());
        check(size.max(length(value).unwrap_or_default()), size_of::<Json>())?;
        items(value.clone())?.map(|item| inner(&item?)).collect::<Result<_>>()?
    } else {
        as_object(value).ok_or_else(|| expected("numbers, text, lists, maps or arrays", value))?.json()?
    })
}

/// One line of JSON.
pub(crate) fn json_text(value: &Value) -> Result<String> {
    struct Checked(Vec<u8>, Interrupt);
    impl io::Write for Checked {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1.check().and_then(|()| memory::reserve(&mut self.0, bytes.len(), WHAT)).map_err(io::Error::other)?;
            self.0.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut text = Checked(Vec::new(), monitor::interrupt());
    serde_json::to_writer(&mut text, &to_json(value)?).map_err(|error| Error::new(error.to_string()))?;
    Ok(String::from_utf8(text.0).expect("JSON is UTF-8"))
}

/// Reads JSON as data. Rhai's own reader runs it as code, to any depth.
pub(crate) fn from_json(text: &str) -> Result<Value> {
    let cost = |byte| match byte {
        b'{' => 1200,
        b'[' | b',' => 100,
        _ => 2,
    };
    memory::check_bytes(text.bytes().map(cost).sum(), "reading this JSON")?;
    serde_json::from_str(text).map(value_of).map_err(|error| Error::new(format!("the text is not JSON: {error}")))
}

fn value_of(json: Json) -> Value {
    match json {
        Json::Null => Value::UNIT,
        Json::Bool(truth) => truth.into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::from_array(items.into_iter().map(value_of).collect()),
        Json::Object(map) => Value::from_map(map.into_iter().map(|(key, item)| (key.into(), value_of(item))).collect()),
    }
}
