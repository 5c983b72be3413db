//! Adding to lists, and looking in them.

use std::cmp::Ordering;

use lectern_host::memory;
use lectern_math::Array;

use super::index::Selector;
use crate::runtime::library::Library;
use crate::value::{self, Key, List, Number, Value, as_object, describe};
use crate::{Result, bail, registry};

#[inline(always)]
pub(crate) fn push_with(list: &mut List, item: impl FnOnce() -> Value) -> Result<()> {
    if list.len() == list.capacity() {
        memory::reserve(list, 1, "a list")?;
    }
    list.extend(std::iter::once_with(item));
    Ok(())
}

/// `push`, `append` or `extend`.
pub(crate) fn add(method: &str, list: &mut List, item: Value) -> Result<()> {
    match method {
        "append" if value::view(&item).is_array() => {
            bail!("`append` of a list has two readings: Python adds it as one item, and Rhai adds each of its items";
                "write `.push(…)` to add the list as one item, or `.extend(…)` to add each")
        }
        "extend" => {
            memory::reserve(list, value::length(&item).unwrap_or_default(), "a list")?;
            let mut items = value::items(item)?.collect::<Result<_>>()?;
            list.append(&mut items);
            Ok(())
        }
        _ => push_with(list, || item),
    }
}

/// Refuses `list.remove(number)` where Python, which looks for the number, would take another item than Rhai does.
pub(crate) fn check_removal(list: &Value, given: &Value) -> Result<()> {
    let (Ok(list), Some(number)) = (list.as_array_ref(), Number::of(given)) else { return Ok(()) };
    let found =
        list.iter().position(|item| Number::of(item).and_then(|item| item.compare(number)) == Some(Ordering::Equal));
    if found.is_some_and(|at| number.whole() != Some(at as i64)) {
        let given = value::text(given);
        bail!("`remove({given})` has two readings: Python removes the item {given}, and Rhai the one at position {given}";
            "write `a.pop(a.index_of({given}))` for the item, or `a.pop({given})` for the position");
    }
    Ok(())
}

/// `item in container`.
pub(crate) fn contains(library: &Library, container: &Value, item: Value) -> Result<bool> {
    fn any(mut others: impl Iterator<Item = Result<bool>>) -> Result<bool> {
        others.find(|found| !matches!(found, Ok(false))).unwrap_or(Ok(false))
    }
    let container = &*value::view(container);
    if let Ok(list) = container.as_array_ref() {
        return any(list.iter().map(|other| value::same(other, &item)));
    }
    if let (Ok(map), true) = (container.as_map_ref(), item.is_string() || item.is_char()) {
        return Ok(map.contains_key(Selector::Keys(&[Key::Value(item)]).key()?.as_str()));
    }
    match (Number::of(&item), container.read_lock::<Array>(), value::range_of(container)) {
        (Some(number), Some(array), _) => {
            return Ok(array.clone().into_matrix()?.iter().any(|&other| other == number.float()));
        }
        (Some(number), _, Some((start, stop))) => {
            return Ok(number.whole().is_some_and(|whole| (start..stop).contains(&whole)));
        }
        _ => {}
    }
    if let Some(instance) = value::downcast::<value::Instance>(container) {
        return contains(library, &instance.fields.borrow(), item);
    }
    if let Some(found) = as_object(container).and_then(|object| object.has_name(&item.as_immutable_string_ref().ok()?))
    {
        return Ok(found);
    }
    if as_object(container).is_some_and(|object| object.length().is_some()) {
        return any(value::items(container.clone())?.map(|other| value::same(&other?, &item)));
    }
    if let Some(found) = registry::apply("contains", &mut container.flatten_clone(), std::slice::from_ref(&item)) {
        return value::truth(&found?);
    }
    match library.call_coercing("contains", &mut container.flatten_clone(), &mut [value::plain(item.clone())?])? {
        Some(found) => value::truth(&found),
        None => bail!("cannot look for {} in {}", describe(&item), describe(container)),
    }
}
