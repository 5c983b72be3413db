//! `import`: each file runs once, until it or another imported file is edited.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use lectern_syntax::{Placement, Span};
use rhai::Scope;

use super::{Namespace, Symbol};
use crate::session::Session;
use crate::{Error, Result, Source, Value, bail, suggest};

/// What an import's alias holds.
#[derive(Clone)]
pub(super) struct Module(pub Rc<Namespace>);

#[derive(Default)]
pub(super) struct Modules {
    /// A file that is still running has no module yet.
    files: HashMap<PathBuf, (Arc<Source>, Option<Module>)>,
    /// Every namespace there has been, since the user may still hold its closures.
    namespaces: Vec<Rc<Namespace>>,
}

impl Modules {
    pub fn forget_if_edited(&mut self) {
        let is_current = |path: &Path, source: &Source| Source::read(path).is_ok_and(|now| now.text == source.text);
        if !self.files.iter().all(|(path, (source, module))| module.is_some() && is_current(path, source)) {
            self.files.clear();
        }
    }

    pub fn clear(self) {
        self.namespaces.iter().for_each(|namespace| namespace.clear());
    }
}

pub(super) fn import(session: &Session, folder: &Path, name: &str) -> Result<Value> {
    let runtime = &session.runtime;
    let path = session.input_path(folder.join(name.strip_suffix(".rhai").unwrap_or(name).to_owned() + ".rhai"));
    let unreadable = |cause| {
        Error::new(format!("cannot import {}: {cause}", path.display()))
            .hint("the path is relative to the script that imports it")
    };
    let key = path.canonicalize().map_err(unreadable)?;
    match runtime.modules.borrow().files.get(&key) {
        Some((_, Some(module))) => return Ok(Value::from(module.clone())),
        Some((_, None)) => {
            bail!("{} is imported in a circle", path.display(); "move what both files need into a third")
        }
        None => {}
    }
    let (source, module) = (Source::read(&path).map_err(unreadable)?, Module(Rc::default()));
    runtime.modules.borrow_mut().namespaces.push(module.0.clone());
    runtime.modules.borrow_mut().files.insert(key.clone(), (source.clone(), None));
    let ran = runtime.compile(&source, Span::of(&source.text), &module.0, Placement::TopLevel).and_then(|program| {
        let exports = program.unit.lowered.exports.iter();
        module
            .0
            .exports
            .replace(exports.map(|(name, alias)| (alias.clone(), program.unit.symbols[*name].clone())).collect());
        program.run(runtime, &mut Scope::new(), None).or_else(returned).map(drop)
    });
    runtime.modules.borrow_mut().files.remove(&key);
    ran?;
    runtime.modules.borrow_mut().files.insert(key, (source, Some(module.clone())));
    Ok(Value::from(module))
}

/// A top-level `return` ends an imported file or the text of an `eval`, and no more.
pub(super) fn returned(error: Error) -> Result<Value> {
    match error.into_ending()? {
        (value, true) => Err(Error::exit(value)),
        (value, false) => Ok(value),
    }
}

impl Module {
    /// An exported variable, or a module that this one imports.
    pub fn variable(&self, name: &str) -> Option<Value> {
        let imported = || self.0.find(name).filter(|_| name.ends_with(':'));
        self.0.exports.borrow().get(name).cloned().or_else(imported)?.value()
    }

    pub fn function(&self, name: &str) -> Option<Rc<Symbol>> {
        self.0.find(name).filter(|symbol| symbol.functions.borrow().iter().any(|function| !function.declared.private))
    }

    pub fn lacks(&self, name: &str) -> Error {
        let hint = match self.0.find(name) {
            Some(symbol) if symbol.declared().is_some() => Some(format!("write `export let {name} = …;` in that file")),
            Some(symbol) if !symbol.functions.borrow().is_empty() => Some("it is `private` there".to_owned()),
            _ => suggest::choices(name, &self.0.public_names()),
        };
        Error::new(format!("the imported file offers no `{}`", name.trim_end_matches(':'))).maybe_hint(hint)
    }
}
