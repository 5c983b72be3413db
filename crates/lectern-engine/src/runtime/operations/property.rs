//! `value.name`, on everything but maps.

use lectern_math::Array;

use crate::registry::{INDEX_GETTER, INDEX_SETTER};
use crate::runtime::library::Library;
use crate::value::{self, IntoValue, Value, as_object, describe};
use crate::{Error, Result, registry, suggest};

const OF_ARRAYS: [&str; 4] = ["T", "ndim", "shape", "size"];

/// The names that may follow `value.` without brackets.
pub(crate) fn properties(value: &Value) -> Vec<String> {
    let value = &*value::view(value);
    let own = if let Ok(map) = value.as_map_ref() {
        map.keys().map(ToString::to_string).collect()
    } else if value.is::<Array>() || value.is_array() {
        OF_ARRAYS.map(str::to_owned).into()
    } else {
        as_object(value).map(|object| object.properties()).unwrap_or_default()
    };
    [own, registry::current().map(|registry| registry.members_of(value, "get$")).unwrap_or_default()].concat()
}

fn of_array(array: &Array, name: &str) -> Option<Value> {
    Some(match name {
        "T" => array.clone().t().into_value(),
        "ndim" => array.shape().len().into_value(),
        "shape" => array.shape().to_vec().into_value(),
        "size" => array.size().into_value(),
        _ => return None,
    })
}

pub(super) fn get(library: &Library, value: &mut Value, name: &str) -> Result<Value> {
    let own = match (value.read_lock::<Array>(), as_object(value)) {
        (Some(array), _) => of_array(&array, name),
        (_, Some(object)) => object.property(name)?,
        _ if value.is_array() && OF_ARRAYS.contains(&name) => of_array(&value::to_array(value)?, name),
        _ => None,
    };
    let counted = || match name {
        "len" => value::exact_length(value).map(IntoValue::into_value),
        "is_empty" => value::length(value).map(|length| (length == 0).into()),
        _ => None,
    };
    if let Some(found) = own.or_else(counted) {
        return Ok(found);
    }
    let getter = format!("get${name}");
    if let Some(found) =
        registry::access(&getter, value, &[]).or_else(|| registry::apply(INDEX_GETTER, value, &[name.into()]))
    {
        return found;
    }
    library.call_coercing(&getter, &mut value.clone(), &mut [])?.ok_or_else(|| {
        let hint = suggest::member(value, name);
        Error::new(format!("{} has no property `{name}`", describe(value))).maybe_hint(hint)
    })
}

pub(super) fn set(library: &Library, target: &mut Value, name: &str, new: Value) -> Result<()> {
    if let Some(object) = as_object(target) {
        return object.set_property(name, value::plain(new)?);
    }
    let (setter, given) = (format!("set${name}"), [name.into(), new]);
    if let Some(result) =
        registry::apply(&setter, target, &given[1..]).or_else(|| registry::apply(INDEX_SETTER, target, &given))
    {
        return result.map(drop);
    }
    let [_, new] = given;
    library.call_on(&setter, target, &mut [new])?.map(drop).ok_or_else(|| {
        let hint = (name == "shape").then(|| "write `x = x.reshape(rows, columns);`".to_owned());
        let to = if registry::is_foreign(target) { " to that" } else { "" };
        Error::new(format!("`{name}` of {} cannot be set{to}", describe(target))).maybe_hint(hint)
    })
}
