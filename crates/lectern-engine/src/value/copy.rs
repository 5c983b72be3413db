//! Copies of values, and what they cost.

use lectern_host::memory;
use rhai::FnPtr;

use super::Value;
use crate::{Result, bail};

/// Copying and comparing recurse, and this much fits in the stack that a site keeps free.
const MAX_DEPTH: usize = lectern_host::stack::MAX_NESTING;

/// A copy of `value`, if there is memory for it. Only lists, maps, blobs and curried functions cost any.
#[inline]
pub(crate) fn copy(value: &Value) -> Result<Value> {
    if value.is_array() || value.is_map() || value.is_blob() || value.is_fnptr() {
        memory::check_bytes(footprint(value)?, "a copy of this list or map")?;
    }
    Ok(value.flatten_clone())
}

/// About how many bytes a copy of `value` takes.
pub(crate) fn footprint(value: &Value) -> Result<usize> {
    let mut bytes = 0;
    if !add_footprint(value, 0, &mut bytes) {
        check_nesting(MAX_DEPTH)?;
    }
    Ok(bytes)
}

#[inline]
pub(super) fn check_nesting(depth: usize) -> Result<()> {
    if depth >= MAX_DEPTH {
        bail!("lists and maps that are nested more than {MAX_DEPTH} deep cannot be copied or compared"; "keep the items in one flat list");
    }
    Ok(())
}

/// False if the value is too deep.
fn add_footprint(value: &Value, depth: usize, bytes: &mut usize) -> bool {
    const BOX: usize = 48;
    *bytes += size_of::<Value>();
    if value.is_float() || value.is_int() {
        return true;
    }
    let mut add = |own: usize, inner: &mut dyn Iterator<Item = &Value>| {
        *bytes += own;
        depth < MAX_DEPTH && inner.filter(|item| !add_footprint(item, depth + 1, bytes)).take(1).count() == 0
    };
    if let Ok(list) = value.as_array_ref() {
        add(BOX, &mut list.iter())
    } else if let Ok(map) = value.as_map_ref() {
        add((10 + map.len()) * BOX, &mut map.values())
    } else if let Some(function) = value.read_lock::<FnPtr>() {
        add(2 * BOX, &mut function.iter_curry())
    } else {
        *bytes += value.as_blob_ref().map_or(usize::from(value.is_variant()) * 2 * BOX, |blob| BOX + blob.len());
        true
    }
}
