//! Square brackets, on every kind of value.

use lectern_host::memory;
use lectern_math::array::{Index, Slice, position};
use lectern_math::{Array, Operand};
use rhai::ImmutableString;
use smallvec::SmallVec;

use super::property;
use crate::builtins::ColumnInPlace;
use crate::runtime::code::Symbol;
use crate::runtime::library::Library;
use crate::value::{self, FromValue, IntoValue, Key, Number, Object, Value, as_object, describe, expected};
use crate::{Error, Result, bail, registry};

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
    #[inline]
    pub fn key(self) -> Result<ImmutableString> {
        match self {
            Self::Property(symbol) => Ok(symbol.key.clone()),
            Self::Keys([Key::Value(key)]) if let Some(text) = key.read_lock::<ImmutableString>() => Ok(text.clone()),
            Self::Keys([Key::Value(key)]) if key.is_char() => Ok(key.to_string().into()),
            Self::Keys([Key::Value(key)]) => {
                Err(expected("text as the key of a map", key).hint("write `m[to_string(key)]`"))
            }
            Self::Keys(_) => bail!("a map takes one key, as in m[\"name\"]"),
        }
    }

    #[inline]
    pub fn get(self, library: &Library, value: &mut Value) -> Result<Value> {
        match self {
            Self::Property(symbol) => property::get(library, value, &symbol.name),
            Self::Keys(keys) if registry::is_foreign(value) => registry::index(value, keys, None),
            Self::Keys(keys) => match value.read_lock::<Array>() {
                Some(array) => with_indices(keys, |indices| Ok(array.get(indices)?.into_value())),
                None => get_items(library, value, keys),
            },
        }
    }

    /// `value.name[at]` or `value[:, j][at]`, where that is found without making what it indexes.
    pub fn get_item(self, value: &Value, at: Number) -> Option<Result<Value>> {
        match self {
            Self::Property(symbol) => as_object(value)?.property_item(&symbol.name, at.whole()?),
            Self::Keys([Key::Slice(rows), Key::Value(column)]) if *rows == Slice::default() => {
                let indices = [at, Number::of(column)?].map(|position| position.whole().map(Index::At));
                let [Some(row), Some(column)] = indices else { return None };
                value.read_lock::<Array>()?.number_at(&[row, column]).map(|number| Ok(number.into()))
            }
            Self::Keys(_) => None,
        }
    }

    #[inline]
    pub fn set(self, library: &Library, target: &mut Value, item: Value) -> Result<()> {
        if target.is_map() {
            let (mut map, key) = (target.as_map_mut().expect("it is a map"), self.key()?);
            match map.get_mut(key.as_str()) {
                Some(slot) => *slot = item,
                None => memory::check_bytes(128, "a map").map(|()| _ = map.insert(key.as_str().into(), item))?,
            }
            return Ok(());
        }
        match self {
            Self::Property(symbol) => property::set(library, target, &symbol.name, item),
            Self::Keys(keys) if registry::is_foreign(target) => registry::index(target, keys, Some(item)).map(drop),
            Self::Keys(keys) => {
                if let Some(mut array) = target.write_lock::<Array>() {
                    return with_indices(keys, |indices| Ok(array.assign(indices, Operand::from_value(item)?)?));
                }
                set_items(library, target, keys, item)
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

fn get_items(library: &Library, value: &Value, keys: &[Key]) -> Result<Value> {
    if let Ok(list) = value.as_array_ref() {
        if let Some(positions) = selection(keys, list.len())? {
            return positions
                .into_iter()
                .map(|at| value::copy(&list[at]))
                .collect::<Result<_>>()
                .map(Value::from_array);
        }
        return as_matrix(value, &list, keys);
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
    library.apply_syntax("item", &mut value.clone(), (rhai_key(value, keys)?,))
}

/// `a[i, j]` on a list of lists. One row or one number is found without making the matrix.
fn as_matrix(whole: &Value, list: &[Value], keys: &[Key]) -> Result<Value> {
    let get = |value: &Value, keys| {
        let array = value::to_array(value).map_err(|_| one_index())?;
        with_indices(keys, |indices| Ok(array.get(indices)?.into_value()))
    };
    let (Some(row), [_, column]) = (Selector::Keys(&keys[..1]).position(), keys) else { return get(whole, keys) };
    let row = value::view(&list[position(row.index()?, list.len(), "rows")?]);
    if let (Ok(row), Some(column)) = (row.as_array_ref(), Selector::Keys(&keys[1..]).position())
        && let Some(number) = Number::of(&row[position(column.index()?, row.len(), "columns")?])
    {
        return Ok(number.float().into());
    }
    if matches!(column, Key::Value(key) if key.is::<value::NewAxis>()) {
        get(whole, keys)
    } else {
        get(&row, &keys[1..])
    }
}

fn set_items(library: &Library, target: &mut Value, keys: &[Key], item: Value) -> Result<()> {
    if let Ok(mut list) = target.as_array_mut() {
        if let Some(index) = Selector::Keys(keys).position() {
            let position = list_position(index, list.len())?;
            list[position] = item;
            return Ok(());
        }
        let positions = selection(keys, list.len())?.ok_or_else(one_index)?;
        let items = match value::view(&item).is_array() || item.is::<Array>() {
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
        && let Some(column) = ColumnInPlace::of(target, name)
    {
        let item = value::plain(item)?;
        return column.change(target, |numbers| Selector::Keys(std::slice::from_ref(rows)).set(library, numbers, item));
    }
    if as_object(target).is_some() {
        return value::set_object_items(target, keys, value::plain(item)?);
    }
    library.apply_syntax("set_item", target, (rhai_key(target, keys)?, item)).map(drop)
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
        [Key::Value(key)] if value.is_variant() => Ok(key.clone()),
        _ if value.is_unit() => bail!("cannot index {}", describe(value); "{}", value::NO_VALUE),
        _ if value.is_fnptr() => bail!("cannot index a function"; "call it with round brackets"),
        _ if is_indexed => bail!("{} takes one position between its brackets", describe(value)),
        _ => bail!("cannot index {}", describe(value)),
    }
}
