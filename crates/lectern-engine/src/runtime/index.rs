//! Square brackets, on every kind of value.

use std::borrow::Cow;

use lectern_math::array::{Index, position};
use lectern_math::{Array, Operand, memory};
use smallvec::SmallVec;

use super::{Runtime, Symbol, property};
use crate::builtins::NumberColumn;
use crate::value::{self, FromValue, IntoValue, Key, Number, Object, Value, as_object, describe, expected};
use crate::{Error, Result, bail};

/// One step into a value.
#[derive(Clone, Copy)]
pub(super) enum Selector<'a> {
    Property(&'a Symbol),
    Keys(&'a [Key]),
}

#[inline]
pub(super) fn list_position(index: Number, length: usize) -> Result<usize> {
    Ok(position(index.index()?, length, "items")?)
}

impl<'a> Selector<'a> {
    /// The one position that it selects in a list.
    #[inline]
    pub fn position(self) -> Option<Number> {
        if let Self::Keys([Key::Value(key)]) = self { Number::of(key) } else { None }
    }

    /// The key that it selects in a map.
    pub fn key(self) -> Result<Cow<'a, str>> {
        match self {
            Self::Property(symbol) => Ok(Cow::Borrowed(&symbol.name)),
            Self::Keys([Key::Value(key)]) if key.is_string() || key.is_char() => Ok(Cow::Owned(key.to_string())),
            Self::Keys([Key::Value(key)]) => {
                Err(expected("text as the key of a map", key).hint("write `m[to_string(key)]`"))
            }
            Self::Keys(_) => bail!("a map takes one key, as in m[\"name\"]"),
        }
    }

    #[inline]
    pub fn get(self, runtime: &Runtime, value: &Value) -> Result<Value> {
        match self {
            Self::Property(symbol) => property::get(runtime, value, symbol),
            Self::Keys(keys) => match value.read_lock::<Array>() {
                Some(array) => with_indices(keys, |indices| Ok(array.get(indices)?.into_value())),
                None => get_items(runtime, value, keys),
            },
        }
    }

    #[inline]
    pub fn set(self, runtime: &Runtime, target: &mut Value, item: Value) -> Result<()> {
        if target.is_map() {
            memory::check_bytes(128, "a map")?;
            target.as_map_mut().expect("it is a map").insert(self.key()?.as_ref().into(), item);
            return Ok(());
        }
        match self {
            Self::Property(symbol) => property::set(runtime, target, symbol, item),
            Self::Keys(keys) => {
                if let Some(mut array) = target.write_lock::<Array>() {
                    return with_indices(keys, |indices| Ok(array.assign(indices, Operand::from_value(item)?)?));
                }
                set_items(runtime, target, keys, item)
            }
        }
    }
}

#[inline]
fn with_indices<T>(keys: &[Key], work: impl FnOnce(&[Index]) -> Result<T>) -> Result<T> {
    match keys {
        [only] => work(&[only.to_index()?]),
        [row, column] => work(&[row.to_index()?, column.to_index()?]),
        _ => work(&keys.iter().map(Key::to_index).collect::<Result<SmallVec<[_; 3]>>>()?),
    }
}

/// The positions that a slice, a mask or a list selects among `length` items. `None` for other keys.
fn selection(keys: &[Key], length: usize) -> Result<Option<Vec<usize>>> {
    let [key] = keys else { return Ok(None) };
    Ok(match key.to_index()? {
        Index::Slice(slice) => Some(slice.resolve(length)?.positions().collect()),
        Index::Array(positions) => Some(positions.positions(length, "items")?),
        Index::At(_) | Index::NewAxis => None,
    })
}

fn get_items(runtime: &Runtime, value: &Value, keys: &[Key]) -> Result<Value> {
    if let Ok(list) = value.as_array_ref() {
        if let Some(positions) = selection(keys, list.len())? {
            return positions
                .into_iter()
                .map(|at| value::copy(&list[at]))
                .collect::<Result<_>>()
                .map(Value::from_array);
        }
        let array = Array::from_value(value.clone()).map_err(|_| one_index())?;
        return with_indices(keys, |indices| Ok(array.get(indices)?.into_value()));
    }
    if let Some(object) = as_object(value) {
        return object.index(keys);
    }
    if let (Ok(text), [Key::Slice(slice)]) = (value.as_immutable_string_ref(), keys) {
        memory::check_bytes(text.len() * (size_of::<char>() + 1), "a slice of a string")?;
        let chars: Vec<_> = text.chars().collect();
        return Ok(slice.resolve(chars.len())?.positions().map(|at| chars[at]).collect::<String>().into());
    }
    if let Some((start, stop)) = value::range_of(value) {
        return value::Steps::new([start, stop, 1].map(Number::Int))?.index(keys);
    }
    runtime.index_as_rhai(&mut value.clone(), rhai_key(value, keys)?, None)
}

fn set_items(runtime: &Runtime, target: &mut Value, keys: &[Key], item: Value) -> Result<()> {
    if let Ok(mut list) = target.as_array_mut() {
        if let Some(index) = Selector::Keys(keys).position() {
            let position = list_position(index, list.len())?;
            list[position] = item;
            return Ok(());
        }
        let positions = selection(keys, list.len())?.ok_or_else(one_index)?;
        let items = match item.is_array() || item.is::<Array>() {
            true => Vec::from_value(item)?,
            false => positions.iter().map(|_| value::copy(&item)).collect::<Result<_>>()?,
        };
        if items.len() != positions.len() {
            bail!("cannot put {} items in {} places", items.len(), positions.len(); "`splice` changes the length of a list");
        }
        positions.into_iter().zip(items).for_each(|(at, item)| list[at] = item);
        return Ok(());
    }
    if let [rows, name] = keys
        && let Some(column) = NumberColumn::of(target, name)
    {
        return column.change(target, |numbers| Selector::Keys(std::slice::from_ref(rows)).set(runtime, numbers, item));
    }
    match as_object(target) {
        Some(object) => *target = object.with_index(keys, item)?,
        None => _ = runtime.index_as_rhai(target, rhai_key(target, keys)?, Some(item))?,
    }
    Ok(())
}

fn one_index() -> Error {
    Error::new("a list takes one index")
        .hint("write `items[i][j]` for a list of lists, or make a matrix with `array(items)`")
}

/// The key for a string, a blob, or the bits of an integer.
fn rhai_key(value: &Value, keys: &[Key]) -> Result<Value> {
    let is_indexed = value.is_string() || value.is_blob() || value.is_int();
    match keys {
        [Key::Value(key)] if is_indexed => Ok(i64::from_value(key.clone())?.into()),
        [Key::Slice(slice)] if is_indexed && slice.step.is_none() => {
            Ok((slice.start.unwrap_or(0)..slice.stop.unwrap_or(i64::MAX)).into())
        }
        _ if value.is_fnptr() => bail!("cannot index a function"; "call it with round brackets"),
        _ if is_indexed => bail!("{} takes one position between its brackets", describe(value)),
        _ => bail!("cannot index {}", describe(value)),
    }
}
