//! Imported files. Each runs once, until it or another imported file is edited.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use lectern_syntax::module_key;

use super::namespace::{Namespace, Symbol};
use crate::registry::{self, Registry};
use crate::{Error, Result, Source, Value, builtins, suggest, value};

/// What an import's alias holds.
#[derive(Clone)]
pub(crate) struct Module(pub Rc<Namespace>);

#[derive(Default)]
pub(crate) struct Modules {
    /// A file that is still running has no module yet.
    pub files: HashMap<PathBuf, (Arc<Source>, Option<Module>)>,
    /// Every namespace there has been, since the user may still hold its closures.
    pub namespaces: Vec<Rc<Namespace>>,
}

impl Modules {
    pub fn forget_if_edited(&mut self) {
        let is_current = |path: &Path, source: &Source| Source::read(path).is_ok_and(|now| now.text == source.text);
        if !self.files.iter().all(|(path, (source, module))| module.is_some() && is_current(path, source)) {
            self.files.clear();
        }
    }
}

impl Namespace {
    pub fn module_members(&self, alias: &str) -> Vec<String> {
        let module = self.find(&module_key(alias)).and_then(|symbol| symbol.value()?.try_cast::<Module>());
        module.unwrap_or_else(|| Module(Namespace::at(&module_key(alias)).into())).public_names()
    }
}

impl Module {
    /// The constant or the module that a Rust program has registered at `path`.
    pub fn registered(registry: &Registry, path: &str) -> Option<Value> {
        let module = || registry.has_module(path).then(|| Value::from(Self(Namespace::at(path).into())));
        if path.ends_with(':') { module() } else { registry.constant(path) }
    }

    /// The module of the built-ins whose names start with `path`, as `stats::`. An import of that name hides it.
    pub fn built_in(path: &str) -> Option<Value> {
        let exists = path.ends_with(':') && builtins::names().any(|name| name.starts_with(path));
        exists.then(|| Value::from(Self(Namespace::at(path).into())))
    }

    fn is_file(&self) -> bool {
        self.0.path.is_empty()
    }

    /// An exported variable, or a module that this one imports.
    pub fn variable(&self, name: &str) -> Option<Result<Value>> {
        if !self.is_file() {
            let path = format!("{}{name}", self.0.path);
            let constant = registry::current().and_then(|registry| Self::registered(&registry, &path));
            return constant.or_else(|| builtins::unfrozen(&self.function(name)?.name)).map(Ok);
        }
        let imported = || self.0.find(name).filter(|_| name.ends_with(':'));
        let symbol = self.0.exports.borrow().get(name).cloned().or_else(imported)?;
        symbol.is_declared().then(|| value::share(&mut symbol.variable.borrow_mut()))
    }

    pub fn function(&self, name: &str) -> Option<Rc<Symbol>> {
        if self.is_file() {
            return self.0.find(name).filter(|symbol| has_public_function(symbol));
        }
        let path = format!("{}{name}", self.0.path);
        let Some(function) = registry::current().and_then(|registry| registry.function(&path)) else {
            return (!builtins::named(&path).is_empty()).then(|| self.0.intern(&path, || false));
        };
        let symbol = self.0.intern(name, || false);
        symbol.registered.replace(Some(function));
        Some(symbol)
    }

    fn public_names(&self) -> Vec<String> {
        if !self.is_file() {
            let built_in = builtins::names().filter_map(|name| name.strip_prefix(&self.0.path)).map(str::to_owned);
            let mut names: Vec<_> = built_in.collect();
            names.sort_unstable();
            return [registry::current().map(|registry| registry.members(&self.0.path)).unwrap_or_default(), names]
                .concat();
        }
        self.0.names(has_public_function).into_iter().chain(self.0.exports.borrow().keys().cloned()).collect()
    }

    pub fn lacks(&self, name: &str) -> Error {
        let hint = match self.0.find(name) {
            Some(symbol) if symbol.is_declared() => Some(format!("write `export let {name} = …;` in that file")),
            Some(symbol) if !symbol.functions.borrow().is_empty() => Some("it is `private` there".to_owned()),
            _ => suggest::choices(name, &self.public_names()),
        };
        let owner = self.0.path.strip_suffix("::").map_or("the imported file".to_owned(), |path| format!("`{path}`"));
        Error::new(format!("{owner} offers no `{}`", name.trim_end_matches(':'))).maybe_hint(hint)
    }
}

fn has_public_function(symbol: &Symbol) -> bool {
    symbol.functions.borrow().iter().any(|function| function.is_public())
}
