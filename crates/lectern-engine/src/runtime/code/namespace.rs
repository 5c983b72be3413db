//! The top-level variables and functions of the user's cells, or of one imported file, and the code that names them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use lectern_syntax::node::{Effects, Home, Input, Routine, RoutineKind, Tree};
use lectern_syntax::{Site, Span};

use crate::builtins::{self, Declared};
use crate::registry::{self, Registered};
use crate::value::{self, Value};
use crate::{Error, Location, Source};

#[derive(Default)]
pub(crate) struct Namespace {
    symbols: RefCell<BTreeMap<String, Rc<Symbol>>>,
    /// The variables that importers see, under the names that they see.
    pub exports: RefCell<HashMap<String, Rc<Symbol>>>,
    /// As in `geo::`, if it stands for a module that a Rust program has registered.
    pub path: String,
}

/// Everything that one name means at the top level. Code holds its symbols, so it looks nothing up as it runs.
#[derive(Default)]
pub(crate) struct Symbol {
    pub name: String,
    /// The name again, as the key of a map.
    pub key: rhai::ImmutableString,
    pub variable: RefCell<Value>,
    pub declared: Cell<Option<Declaration>>,
    /// The `let` came after the `fn`, so a closure in the variable is what a call means.
    pub variable_is_newer: Cell<bool>,
    pub functions: RefCell<Vec<Rc<Callable>>>,
    pub builtins: &'static [Declared],
    /// Rhai's library has a function of this name.
    pub is_stock: bool,
    pub registered: RefCell<Option<Rc<Registered>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declaration {
    Variable,
    Constant,
}

/// A cell, a module or the text given to `eval`, ready to run. It lives as long as any of its functions or closures.
pub(crate) struct Unit {
    pub source: Arc<Source>,
    pub tree: Tree,
    pub sites: Vec<Site>,
    /// Rhai's tree for the body of each routine, and then for each leaf.
    pub blocks: Vec<rhai::Expr>,
    pub namespace: Rc<Namespace>,
    /// One for each of `tree.names`.
    pub symbols: Vec<Rc<Symbol>>,
    pub literals: Vec<Value>,
}

/// A routine with whatever it has captured.
pub(crate) struct Callable {
    pub unit: Rc<Unit>,
    pub routine: Rc<Routine>,
    /// Its place among the unit's routines.
    pub index: usize,
    pub captured: Vec<Rc<Captured>>,
    /// The object whose method made this closure. It is `this` when the closure is not called as a method.
    pub this: Option<Value>,
}

/// A local variable that has outgrown its frame.
pub(crate) struct Captured(pub RefCell<Value>);

impl Drop for Captured {
    fn drop(&mut self) {
        value::free(self.0.take());
    }
}

impl Unit {
    pub fn locate(&self, span: Span) -> Location {
        Location { source: self.source.clone(), span }
    }

    #[cold]
    #[inline(never)]
    pub fn place(&self, error: Error, span: Span) -> Error {
        error.at(self.locate(span))
    }

    /// The error with which a check marked a place.
    #[cold]
    pub fn marked(&self, mark: &lectern_syntax::Error) -> Error {
        self.place(mark.clone().into(), mark.span)
    }
}

impl Callable {
    pub fn new(unit: &Rc<Unit>, index: usize) -> Self {
        Self { unit: unit.clone(), routine: unit.tree.routines[index].clone(), index, captured: Vec::new(), this: None }
    }

    pub fn name(&self) -> Option<&str> {
        if let RoutineKind::Fn { name, .. } = self.routine.kind { Some(&self.unit.tree.names[name]) } else { None }
    }

    pub fn effects(&self) -> &Effects {
        &self.unit.tree.effects[self.index]
    }

    /// Whether all that it does is to give a changed copy of its receiver.
    pub fn only_copies_this(&self) -> bool {
        let Effects { acts, changes, copies, .. } = self.effects();
        !acts && changes.is_empty() && *copies == Some(Input::This)
    }

    pub fn is_public(&self) -> bool {
        !matches!(self.routine.kind, RoutineKind::Fn { private: true, .. })
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &String> {
        self.routine.parameters.iter().map(|parameter| &self.unit.tree.names[parameter.variable.name])
    }

    /// Its parameters as they were written.
    pub fn parameter_list(&self) -> String {
        let written = self.parameter_names().zip(&self.routine.parameters).map(|(name, parameter)| {
            let default = parameter.default.as_ref().map(|default| &self.unit.source.text[default.span.range()]);
            default.map_or(name.clone(), |default| format!("{name} = {default}"))
        });
        written.collect::<Vec<_>>().join(", ")
    }
}

impl Namespace {
    pub fn at(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn find(&self, name: &str) -> Option<Rc<Symbol>> {
        self.symbols.borrow().get(name).cloned()
    }

    pub fn intern(&self, name: &str, is_stock: impl FnOnce() -> bool) -> Rc<Symbol> {
        self.find(name).unwrap_or_else(|| {
            let (builtins, is_stock) = (builtins::named(name), is_stock());
            let symbol =
                Rc::new(Symbol { name: name.to_owned(), key: name.into(), builtins, is_stock, ..Symbol::default() });
            self.symbols.borrow_mut().insert(name.to_owned(), symbol.clone());
            symbol
        })
    }

    /// Makes `name` mean another namespace's symbol in code that is compiled from now on, or with `None` a new one.
    pub fn link(&self, name: &str, symbol: Option<Rc<Symbol>>) {
        let mut symbols = self.symbols.borrow_mut();
        match symbol {
            Some(symbol) => symbols.insert(name.to_owned(), symbol),
            None => symbols.remove(name),
        };
    }

    pub fn clear(&self) {
        self.exports.take();
        for symbol in self.symbols.take().values() {
            symbol.declared.set(None);
            drop(symbol.variable.take());
            symbol.functions.take();
        }
    }

    pub fn names(&self, keep: impl Fn(&Symbol) -> bool) -> Vec<String> {
        self.symbols.borrow().values().filter(|symbol| keep(symbol)).map(|symbol| symbol.name.clone()).collect()
    }

    pub fn variable_names(&self) -> Vec<String> {
        self.names(|symbol| symbol.is_declared() && !symbol.name.ends_with(':'))
    }

    pub fn foreign_values(&self) -> Vec<Value> {
        let foreign = |symbol: &Rc<Symbol>| {
            symbol.variable.try_borrow().ok().filter(|held| registry::is_foreign(held)).map(|held| held.clone())
        };
        self.symbols.borrow().values().filter_map(foreign).collect()
    }

    pub fn function_names(&self) -> Vec<String> {
        let registered = registry::current().map(|registry| registry.members(&self.path)).unwrap_or_default();
        [self.names(|symbol| !symbol.functions.borrow().is_empty()), registered].concat()
    }

    pub fn summaries(&self) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        for symbol in self.symbols.borrow().values().filter(|symbol| !symbol.name.ends_with(':')) {
            let summary = symbol.is_declared().then(|| value::summary(&symbol.variable.borrow()));
            lines.extend(summary.into_iter().chain(symbol.signatures()).map(|about| (symbol.name.clone(), about)));
        }
        lines
    }
}

impl Symbol {
    #[inline]
    pub fn is_declared(&self) -> bool {
        self.declared.get().is_some()
    }

    /// The variable, for code outside the runtime.
    pub fn value(&self) -> Option<Value> {
        let value = self.declared.get().and(self.variable.try_borrow().ok())?;
        value::copy(&value).and_then(value::plain).ok()
    }

    pub fn define_function(&self, function: Callable) {
        let mut functions = self.functions.borrow_mut();
        functions.retain(|older| !older.routine.overlaps(&function.routine));
        functions.push(Rc::new(function));
        self.variable_is_newer.set(false);
    }

    pub fn signatures(&self) -> Vec<String> {
        self.functions
            .borrow()
            .iter()
            .map(|function| format!("fn {}({})", self.name, function.parameter_list()))
            .collect()
    }

    pub fn parameter_names(&self) -> Vec<String> {
        self.functions.borrow().iter().flat_map(|function| function.parameter_names()).cloned().collect()
    }

    pub fn is_function(&self) -> bool {
        self.is_stock || !self.builtins.is_empty() || !self.functions.borrow().is_empty() || self.registered().is_some()
    }

    #[inline]
    pub fn registered(&self) -> Option<Rc<Registered>> {
        self.registered.borrow().clone()
    }

    /// Whether a call means the function in the variable, and not one of that name.
    #[inline]
    pub fn variable_comes_first(&self, home: Home) -> bool {
        match home {
            Home::Local { .. } | Home::Captured { .. } => true,
            Home::Later => !self.is_function(),
            Home::Global | Home::Outer => self.variable_is_newer.get() || self.functions.borrow().is_empty(),
        }
    }

    /// The script's function for a plain call with so many arguments.
    #[inline]
    pub fn script_function(&self, count: usize) -> Option<Rc<Callable>> {
        let suits =
            |function: &&Rc<Callable>| function.routine.takes(count) && function.routine.receiver_type().is_none();
        self.functions.borrow().iter().find(suits).cloned()
    }

    /// The script's function for a method call. One declared for the receiver's type comes first.
    pub fn script_method(&self, receiver: &Value, count: usize) -> Option<Rc<Callable>> {
        let suits = |function: &&Rc<Callable>| {
            function.routine.takes(count)
                && match function.routine.receiver_type() {
                    None => function.routine.uses_this,
                    Some("int") => receiver.is_int(),
                    Some("float") => receiver.is_float(),
                    Some(kind) => kind == value::type_name(receiver),
                }
        };
        let functions = self.functions.borrow();
        functions.iter().filter(suits).max_by_key(|function| function.routine.receiver_type().is_some()).cloned()
    }
}
