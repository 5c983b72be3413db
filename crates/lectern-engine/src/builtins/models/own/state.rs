//! Which of an object's fields are settings and which are learned, and whether it keeps anything outside them.

use std::collections::HashSet;
use std::rc::Rc;

use rhai::FnPtr;

use super::method::{Method, Outside};
use crate::runtime::Referent;
use crate::value::{self, Instance, Number, Value, downcast};
use crate::{Result, bail};

/// The name and parameters of the `fn` that makes such objects.
pub(super) fn maker(object: &Instance) -> Option<(String, Vec<String>)> {
    Method::of(object, "fit").into_iter().chain(Method::all(object)).find_map(|method| method.maker())
}

/// The test of whether a field is learned: it ends in `_`, or the methods change it and it is no parameter of the maker.
pub(super) fn is_learned(object: &Instance) -> impl Fn(&str) -> bool + use<> {
    let parameters = maker(object).unwrap_or_default().1;
    let mut changed: Vec<_> = Method::all(object).iter().flat_map(Method::changed_fields).collect();
    changed.retain(|name| !parameters.contains(name));
    move |name| name.ends_with('_') || changed.iter().any(|changed| changed == name)
}

/// Fails if a method reads the maker's variable `name`, on which a change to the field has no effect.
pub(super) fn check_read_from_field(object: &Instance, name: &str) -> Result<()> {
    let captures = |method: &Method| {
        method.outside_variables().iter().any(|outside| !outside.is_top_level && outside.name == name)
    };
    if let Some(method) = Method::all(object).into_iter().find(captures) {
        bail!("`{}` reads the variable `{name}` that the object was made with, so it would not see a new setting", method.name;
            "write `this.{name}` in the method");
    }
    Ok(())
}

/// Fails if a copy of an object in `value` would share something that changes with its original.
pub(super) fn check_separable(value: &Value) -> Result<()> {
    let (mut waiting, mut seen) = (vec![value.clone()], HashSet::new());
    while let Some(value) = waiting.pop() {
        let is_holder = |item: &&Value| item.is_variant() || item.is_array() || item.is_map();
        let value = &*value::view(&value);
        if let Some(object) = downcast::<Instance>(value) {
            if seen.insert(Rc::as_ptr(&object)) {
                check_methods(&object)?;
                let settings = object.names(false).into_iter().filter(|name| !name.ends_with('_'));
                waiting.extend(settings.filter_map(|name| object.field(&name)?.ok()));
            }
        } else if let Ok(list) = value.as_array_ref() {
            waiting.extend(list.iter().filter(is_holder).cloned());
        } else if let Ok(map) = value.as_map_ref() {
            waiting.extend(map.values().filter(is_holder).cloned());
        }
    }
    Ok(())
}

fn check_methods(object: &Rc<Instance>) -> Result<()> {
    let results = ["predict", "transform"].into_iter().filter_map(|name| Method::of(object, name));
    let in_results: Vec<_> =
        results.flat_map(|method| method.outside_variables()).map(|outside| outside.name).collect();
    let (mut waiting, mut seen) = (Method::all(object), HashSet::new());
    waiting.retain(|method| !method.name.ends_with('_'));
    while let Some(method) = waiting.pop() {
        let Some(Referent::Routine(code)) = Referent::of(&method.function) else { continue };
        if !seen.insert(Rc::as_ptr(&code)) {
            continue;
        }
        for Outside { name, value, is_top_level, is_changed } in method.outside_variables() {
            let held = downcast::<Instance>(&value);
            if held.as_ref().is_some_and(|held| Rc::ptr_eq(held, object)) {
                bail!("`{}` calls its object `{name}`, so a copy of the object would use the original", method.name;
                    "write `this` for `{name}` in the methods");
            }
            let number = |value: &Value| Number::of(value).map(|number| number.float().to_bits());
            if let (Some(made), Some(Ok(field))) = (number(&value), object.field(&name))
                && number(&field) != Some(made)
            {
                check_read_from_field(object, &name)?;
            }
            let changes_itself = held.is_some_and(|held| {
                !held.is_model() && Method::all(&held).iter().any(|method| !method.changed_fields().is_empty())
            });
            // A count or a log at the top level is meant to be shared.
            if if is_top_level { is_changed && in_results.contains(&name) } else { is_changed || changes_itself } {
                bail!("`{}` keeps its state in the variable `{name}`, which every copy of the object would share", method.name;
                    "keep it in a field: put `{name}: …` in the object, and write `this.{name}` in the methods");
            }
            if let Some(function) = value.try_cast::<FnPtr>().filter(|_| !is_top_level) {
                waiting.push(Method { name, function });
            }
        }
    }
    Ok(())
}
