//! The top-level variables and functions of the user's cells, or of one imported file.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use lectern_syntax::{Global, module_key, rhai_name};

use super::function::ScriptFunction;
use super::import::Module;
use crate::builtins::{self, Declared};
use crate::value::{self, Value};

#[derive(Default)]
pub(crate) struct Namespace {
    symbols: RefCell<BTreeMap<String, Rc<Symbol>>>,
    /// The variables that importers see, under the names that they see.
    pub(super) exports: RefCell<HashMap<String, Rc<Symbol>>>,
}

/// Everything that one name means at the top level. Code holds its symbols, so it looks nothing up as it runs.
pub(crate) struct Symbol {
    pub(super) name: String,
    /// The name of a local or a function in lowered code.
    pub(super) spelt: String,
    pub(super) variable: RefCell<Value>,
    declared: Cell<Option<Global>>,
    /// The `let` came after the `fn`, so a closure in the variable is what a call means.
    pub(super) variable_is_newer: Cell<bool>,
    pub(super) functions: RefCell<Vec<Rc<ScriptFunction>>>,
    pub(super) builtins: &'static [Declared],
    /// Rhai's library has a function of this name.
    pub(super) is_stock: bool,
}

impl Namespace {
    pub fn find(&self, name: &str) -> Option<Rc<Symbol>> {
        self.symbols.borrow().get(name).cloned()
    }

    pub(super) fn intern(&self, name: &str, is_stock: impl FnOnce() -> bool) -> Rc<Symbol> {
        self.find(name).unwrap_or_else(|| {
            let symbol = Rc::new(Symbol {
                name: name.to_owned(),
                spelt: rhai_name(name),
                variable: RefCell::default(),
                declared: Cell::new(None),
                variable_is_newer: Cell::new(false),
                functions: RefCell::default(),
                builtins: builtins::named(name),
                is_stock: is_stock(),
            });
            self.symbols.borrow_mut().insert(name.to_owned(), symbol.clone());
            symbol
        })
    }

    pub(super) fn clear(&self) {
        self.exports.take();
        for symbol in self.symbols.take().values() {
            symbol.declared.set(None);
            drop(symbol.variable.take());
            symbol.functions.take();
        }
    }

    fn names(&self, keep: impl Fn(&Symbol) -> bool) -> Vec<String> {
        self.symbols.borrow().values().filter(|symbol| keep(symbol)).map(|symbol| symbol.name.clone()).collect()
    }

    pub fn variable_names(&self) -> Vec<String> {
        self.names(|symbol| symbol.declared().is_some() && !symbol.name.ends_with(':'))
    }

    pub fn function_names(&self) -> Vec<String> {
        self.names(|symbol| !symbol.functions.borrow().is_empty())
    }

    /// What an importer may name.
    pub(super) fn public_names(&self) -> Vec<String> {
        let mut names =
            self.names(|symbol| symbol.functions.borrow().iter().any(|function| !function.declared.private));
        names.extend(self.exports.borrow().keys().cloned());
        names
    }

    pub fn module_members(&self, alias: &str) -> Vec<String> {
        let module = self.find(&module_key(alias)).and_then(|symbol| symbol.value()?.try_cast::<Module>());
        module.map(|module| module.0.public_names()).unwrap_or_default()
    }

    pub fn summaries(&self) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        for symbol in self.symbols.borrow().values().filter(|symbol| !symbol.name.ends_with(':')) {
            let about = symbol.value().map(|value| value::summary(&value)).into_iter().chain(symbol.signatures());
            lines.extend(about.map(|about| (symbol.name.clone(), about)));
        }
        lines
    }
}

impl Symbol {
    #[inline]
    pub(super) fn declared(&self) -> Option<Global> {
        self.declared.get()
    }

    pub fn value(&self) -> Option<Value> {
        self.declared().and(self.variable.try_borrow().ok()).map(|value| value.flatten_clone())
    }

    /// Makes a new variable. A closure that captured an older one of this name keeps that.
    pub fn define(&self, value: Value, constant: bool) {
        drop(self.variable.replace(value));
        self.declared.set(Some(if constant { Global::Constant } else { Global::Variable }));
        self.variable_is_newer.set(true);
    }

    pub(super) fn define_function(&self, function: ScriptFunction) {
        let shape =
            |function: &ScriptFunction| (function.declared.parameters.len(), function.declared.receiver_type.clone());
        let mut functions = self.functions.borrow_mut();
        functions.retain(|older| shape(older) != shape(&function));
        functions.push(Rc::new(function));
        self.variable_is_newer.set(false);
    }

    pub fn signatures(&self) -> Vec<String> {
        let signature =
            |function: &Rc<ScriptFunction>| format!("fn {}({})", self.name, function.declared.parameters.join(", "));
        self.functions.borrow().iter().map(signature).collect()
    }

    pub fn parameter_names(&self) -> Vec<String> {
        self.functions.borrow().iter().flat_map(|function| function.declared.parameters.clone()).collect()
    }

    pub(super) fn is_function(&self) -> bool {
        self.is_stock || !self.builtins.is_empty() || !self.functions.borrow().is_empty()
    }
}
