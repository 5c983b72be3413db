//! Code that shares only chosen names with the main namespace, and the means to see and undo what it does to them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use lectern_math::Array;
use lectern_syntax::Span;

use super::code::{Callable, Declaration, Module, Namespace, Symbol};
use crate::builtins::exercises::detached;
use crate::session::Session;
use crate::value::{self, Value};
use crate::{Result, Source};

/// What a name meant at one moment.
#[derive(Clone, Default)]
struct Meaning {
    value: Value,
    declared: Option<Declaration>,
    variable_is_newer: bool,
    functions: Vec<Rc<Callable>>,
}

impl Meaning {
    fn of(symbol: &Symbol) -> Self {
        Self {
            value: symbol.variable.try_borrow().map(|value| value.flatten_clone()).unwrap_or_default(),
            declared: symbol.declared.get(),
            variable_is_newer: symbol.variable_is_newer.get(),
            functions: symbol.functions.borrow().clone(),
        }
    }

    fn give_to(self, symbol: &Symbol) {
        drop(symbol.variable.replace(self.value));
        symbol.declared.set(self.declared);
        symbol.variable_is_newer.set(self.variable_is_newer);
        symbol.functions.replace(self.functions);
    }

    fn is_still(&self, now: Self) -> bool {
        self.declared == now.declared
            && self.functions.iter().map(Rc::as_ptr).eq(now.functions.iter().map(Rc::as_ptr))
            && is_unchanged(&self.value, now.value)
    }
}

pub(super) fn is_unchanged(old: &Value, new: Value) -> bool {
    // The old value holds the buffer too, so a write would have copied it.
    let buffer = |value: &Value| {
        let array = value.read_lock::<Array>()?;
        array.numbers().map(|view| (view.as_ptr(), array.shape().to_vec(), view.strides().to_vec()))
    };
    let module = |value: &Value| value.read_lock::<Module>().map(|module| Rc::as_ptr(&module.0));
    buffer(old).is_some_and(|old| Some(old) == buffer(&new))
        || module(old).is_some_and(|old| Some(old) == module(&new))
        || matches!([old.clone(), new].map(value::plain), [Ok(old), Ok(new)] if value::is_identical(&old, &new))
}

/// The main namespace at one moment.
pub(crate) struct Snapshot {
    namespace: Rc<Namespace>,
    meanings: BTreeMap<String, Meaning>,
}

pub(super) fn in_use(namespace: &Namespace) -> impl Iterator<Item = Rc<Symbol>> {
    let names = namespace.names(|symbol| symbol.is_declared() || !symbol.functions.borrow().is_empty());
    names.into_iter().filter_map(|name| namespace.find(&name))
}

impl Snapshot {
    pub fn of(session: &Session) -> Self {
        let namespace = session.runtime.main.clone();
        let meanings = in_use(&namespace).map(|symbol| (symbol.name.clone(), Meaning::of(&symbol))).collect();
        Self { namespace, meanings }
    }

    /// Adds the names that mean something else by now.
    pub fn add_changed(&self, names: &mut BTreeSet<String>) {
        for symbol in in_use(&self.namespace) {
            let is_as_it_was = || self.meanings.get(&symbol.name).is_some_and(|old| old.is_still(Meaning::of(&symbol)));
            if !names.contains(&symbol.name) && !is_as_it_was() {
                names.insert(symbol.name.clone());
            }
        }
    }

    pub fn restore(mut self, except: &BTreeSet<String>) {
        for symbol in in_use(&self.namespace).filter(|symbol| !except.contains(&symbol.name)) {
            self.meanings.remove(&symbol.name).unwrap_or_default().give_to(&symbol);
        }
    }
}

/// A second top level. Code keeps the symbols that it was compiled with, so each call here concerns only later code.
pub(crate) struct Guest(Rc<Namespace>);

impl Guest {
    pub fn new() -> Self {
        Self(Rc::default())
    }

    /// Makes `name` the very variable and function of the main namespace.
    pub fn share(&self, session: &Session, name: &str) {
        self.0.link(name, Some(session.runtime.symbol(&session.runtime.main, name)));
    }

    /// Makes `name` the guest's own, and a copy of what it is in the main namespace.
    pub fn copy(&self, session: &Session, name: &str) {
        self.0.link(name, None);
        self.refresh(session, name);
    }

    /// Brings the guest's copy up to date, for its earlier code too.
    pub fn refresh(&self, session: &Session, name: &str) {
        let mut meaning = Meaning::of(&session.runtime.symbol(&session.runtime.main, name));
        meaning.value = detached(&meaning.value).unwrap_or(meaning.value);
        meaning.give_to(&session.runtime.symbol(&self.0, name));
    }

    /// Gives the main namespace what the guest has made of its copy.
    pub fn hand_over(&self, session: &Session, name: &str) {
        Meaning::of(&session.runtime.symbol(&self.0, name))
            .give_to(&session.runtime.symbol(&session.runtime.main, name));
    }

    /// Whether `name` holds a model or an object in the main namespace, which any copy of it could change.
    pub fn is_handle(session: &Session, name: &str) -> bool {
        session.runtime.main.find(name).is_some_and(|symbol| detached(&symbol.variable.borrow()).is_some())
    }

    pub fn run_cell(&self, session: &Session, source: &Arc<Source>) -> Result<(Value, bool)> {
        session.run_cell_in(&self.0, source, Span::of(&source.text))
    }
}

impl Drop for Guest {
    /// Functions and the variables that they name hold one another.
    fn drop(&mut self) {
        self.0.clear();
    }
}
