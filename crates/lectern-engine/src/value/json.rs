use lectern_math::{Array, memory};
use serde_json::Value as Json;

use super::{Value, as_object, expected, items, length, range_of};
use crate::Result;

/// Numbers keep their full precision, a matrix is a list of rows, and NaN and infinity are `null`.
pub fn to_json(value: &Value) -> Result<Json> {
    Ok(if value.is_unit() {
        Json::Null
    } else if let Ok(truth) = value.as_bool() {
        truth.into()
    } else if let Ok(whole) = value.as_int() {
        whole.into()
    } else if let Ok(float) = value.as_float() {
        float.into()
    } else if value.is_string() || value.is_char() {
        value.to_string().into()
    } else if let Ok(list) = value.as_array_ref() {
        list.iter().map(to_json).collect::<Result<_>>()?
    } else if let Ok(blob) = value.as_blob_ref() {
        blob.iter().copied().collect()
    } else if let Ok(map) = value.as_map_ref() {
        Json::Object(map.iter().map(|(key, item)| Ok((key.to_string(), to_json(item)?))).collect::<Result<_>>()?)
    } else if value.is::<Array>() || range_of(value).is_some() {
        const WORDS_PER_ITEM: usize = 12;
        let size = value.read_lock::<Array>().map_or(0, |array| array.size());
        memory::check(size.max(length(value).unwrap_or_default()), WORDS_PER_ITEM, "this value as JSON")?;
        items(value.clone())?.map(|item| to_json(&item?)).collect::<Result<_>>()?
    } else {
        as_object(value).ok_or_else(|| expected("numbers, text, lists, maps or arrays", value))?.json()?
    })
}
