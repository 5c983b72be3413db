//! Models and objects change in place, so a name can mean something new though it holds the same value.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use lectern_math::models::Model;

use super::code::Symbol;
use super::guest::{in_use, is_unchanged};
use crate::builtins::exercises::detached;
use crate::session::Session;
use crate::value::{self, Instance, IntoValue, Value, downcast};

/// Says whether one handle is still as it was.
type Witness = Box<dyn Fn() -> bool>;

/// The handles that some names of the main namespace lead to, at one moment.
pub struct Handles(Vec<Watched>);

struct Watched {
    symbol: Rc<Symbol>,
    witnesses: Vec<Witness>,
    copy: Value,
}

fn held(place: &RefCell<Value>) -> Value {
    place.try_borrow().map(|value| value.flatten_clone()).unwrap_or_default()
}

fn witnesses(value: Value) -> Vec<Witness> {
    let (mut waiting, mut seen, mut found) = (vec![value], HashSet::new(), Vec::<Witness>::new());
    while let Some(value) = waiting.pop() {
        let value = &*value::view(&value);
        if let Some(model) = downcast::<Model>(value) {
            let (settings, learned) = (model.estimator(), model.learned().ok());
            waiting.extend(settings.parts().into_iter().map(IntoValue::into_value));
            found.push(Box::new(move || {
                Arc::ptr_eq(&settings, &model.estimator())
                    && learned.as_ref().map(Arc::as_ptr) == model.learned().ok().as_ref().map(Arc::as_ptr)
            }));
        } else if let Some(object) = downcast::<Instance>(value).filter(|object| seen.insert(Rc::as_ptr(object))) {
            let old = held(&object.fields);
            waiting.push(old.clone());
            found.push(Box::new(move || is_unchanged(&old, held(&object.fields))));
        } else if let Ok(list) = value.as_array_ref() {
            waiting.extend(list.iter().cloned());
        } else if let Ok(map) = value.as_map_ref() {
            waiting.extend(map.values().cloned());
        }
    }
    found
}

impl Handles {
    pub(crate) fn of(session: &Rc<Session>, is_watched: &dyn Fn(&String) -> bool) -> Self {
        let watch = |symbol: Rc<Symbol>| {
            let value = held(&symbol.variable);
            let witnesses = Some(witnesses(value.clone())).filter(|witnesses| !witnesses.is_empty())?;
            Some(Watched { symbol, witnesses, copy: session.enter(|| detached(&value))? })
        };
        Self(in_use(&session.runtime.main).filter(|symbol| is_watched(&symbol.name)).filter_map(watch).collect())
    }

    fn disturbed(self) -> impl Iterator<Item = Watched> {
        self.0.into_iter().filter(|watched| !watched.witnesses.iter().all(|is_as_it_was| is_as_it_was()))
    }

    /// The names whose handles have changed.
    pub fn changed(self) -> BTreeSet<String> {
        self.disturbed().map(|watched| watched.symbol.name.clone()).collect()
    }

    /// Gives each of those names a copy of what it held. Whoever changed the original keeps it as they made it.
    pub fn put_back(self) -> BTreeSet<String> {
        let put_back = |Watched { symbol, copy, .. }| {
            drop(symbol.variable.replace(copy));
            symbol.name.clone()
        };
        self.disturbed().map(put_back).collect()
    }
}
