//! Finds a variable, and says whether it may be changed.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_syntax::Span;
use lectern_syntax::node::{Home, Variable};

use super::context::Site;
use crate::runtime::code::{Captured, Declaration, Module, Slot, Symbol};
use crate::runtime::operations::properties;
use crate::value::{self, NewAxis, Value};
use crate::{Error, Result, builtins, suggest};

pub(crate) const CONSTANTS: [&str; 4] = ["pi", "inf", "nan", "newaxis"];

/// A variable in Rhai's scope, and whether it is a constant.
#[derive(Clone)]
struct ByName(Rc<Captured>, bool);

impl Site<'_, '_> {
    #[inline(always)]
    fn by_name(&self, variable: Variable) -> Option<ByName> {
        let is_possible = variable.by_name || self.frame.shares_scope() && variable.home == Home::Outer;
        is_possible.then(|| self.scope.get_value(&self.symbol(variable.name).name)).flatten()
    }

    /// Runs `work` on a variable. `None` if there is none.
    #[inline(always)]
    pub fn with<T>(&self, variable: Variable, work: impl FnOnce(&mut Value) -> T) -> Option<T> {
        match self.by_name(variable) {
            Some(ByName(named, _)) => Some(work(&mut named.0.borrow_mut())),
            None => self.session.runtime.with(self.frame, variable, work),
        }
    }

    #[inline]
    pub fn is_defined(&self, variable: Variable) -> bool {
        self.with(variable, |_| ()).is_some()
    }

    #[inline]
    pub fn variable(&self, variable: Variable, span: Span) -> Result<Value> {
        self.at(span, self.with(variable, value::read).unwrap_or_else(|| self.undeclared(variable)))
    }

    /// What a name means that no `let` has declared.
    fn undeclared(&self, variable: Variable) -> Result<Value> {
        let symbol = self.symbol(variable.name);
        let function = || symbol.is_function().then(|| self.session.pointer_named(&self.unit.namespace, &symbol.name));
        let found = self.constant(variable).or_else(function).or_else(|| Module::built_in(&symbol.name));
        found.ok_or_else(|| self.unknown(&symbol.name))
    }

    pub fn constant(&self, variable: Variable) -> Option<Value> {
        Some(match self.symbol(variable.name).name.as_str() {
            "pi" => std::f64::consts::PI.into(),
            "inf" => f64::INFINITY.into(),
            "nan" => f64::NAN.into(),
            "newaxis" => Value::from(NewAxis),
            _ => return None,
        })
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        if let Some(alias) = name.strip_suffix("::") {
            return Error::new(format!("no file is imported as `{alias}`"))
                .hint(format!("write `import \"{alias}\" as {alias};` first"));
        }
        let (tree, mut known) = (&self.unit.tree, self.unit.namespace.variable_names());
        known.extend(tree.locals.iter().map(|local| tree.names[local.name].clone()));
        let hint =
            (self.as_field(name).or_else(|| suggest::habit(name)).or_else(|| suggest::did_you_mean(name, known)))
                .or_else(|| suggest::did_you_mean(name, builtins::names().chain(CONSTANTS)));
        let error = Error::new(format!("there is no variable called `{name}`"));
        error.hint(format!("declare it with `let {name} = …;`, or put text in double quotes")).maybe_hint(hint)
    }

    /// The repair for a field of `this` that is written as a variable.
    fn as_field(&self, name: &str) -> Option<String> {
        self.frame.this()?;
        let fields = self.session.runtime.stack.with(self.frame.base() - 1, |this| properties(this));
        fields.iter().any(|field| field == name).then(|| format!("it is a field: write `this.{name}`"))
    }

    pub fn declare(&mut self, variable: Variable, value: Value) {
        let (runtime, symbol) = (&self.session.runtime, self.symbol(variable.name));
        match variable.home {
            Home::Local { slot, .. } => runtime.stack.set(self.frame.base() + slot, Slot::Own(value)),
            _ if variable.by_name => {
                self.scope.push(&symbol.name, ByName(Rc::new(Captured(RefCell::new(value))), variable.constant));
            }
            _ => runtime.define(symbol, value, variable.constant),
        }
    }

    /// A hold on a local, through which other code reads and changes it.
    pub fn capture(&self, variable: Variable) -> Rc<Captured> {
        match variable.home {
            Home::Captured { index, .. } => self.frame.callable.captured[index].clone(),
            Home::Local { slot, .. } => {
                let (captured, is_new) = self.session.runtime.stack.capture(self.frame.base() + slot);
                if is_new {
                    self.session.runtime.cycles.watch(&captured);
                }
                captured
            }
            _ => unreachable!("top-level variables are not captured"),
        }
    }

    /// Puts locals in Rhai's scope, unless an earlier `eval` has.
    pub fn name_locals(&mut self, visible: &[Variable]) {
        for &variable in visible {
            if self.by_name(variable).is_none() {
                self.scope.push(&self.symbol(variable.name).name, ByName(self.capture(variable), variable.constant));
            }
        }
    }

    #[inline(always)]
    pub fn may_change(&self, variable: Variable) -> bool {
        match (self.by_name(variable), variable.home) {
            (Some(ByName(_, constant)), _) => !constant,
            (_, Home::Local { .. } | Home::Captured { .. }) => !variable.constant,
            (_, home) => {
                self.symbol(variable.name).declared.get() == Some(Declaration::Variable)
                    && !variable.constant
                    && (home != Home::Outer || self.frame.shares_scope())
            }
        }
    }

    /// Why the variable may not be changed here.
    #[cold]
    pub fn refusal(&self, variable: Variable, is_defined: bool) -> Error {
        let Symbol { name, .. } = self.symbol(variable.name);
        if !is_defined {
            let hint = suggest::nearest(name, self.unit.namespace.variable_names())
                .map(|near| format!(", or did you mean `{near}`?"));
            Error::new(format!("there is no variable called `{name}`"))
                .hint(format!("write `let {name} = …;` the first time{}", hint.unwrap_or_default()))
                .maybe_hint(suggest::habit(name).filter(|_| name == "self").or_else(|| self.as_field(name)))
        } else if variable.home == Home::Outer && !self.frame.shares_scope() {
            Error::new(format!("a function cannot change the top-level variable `{name}`")).hint(format!(
                "write `let {name} = …;` for a variable of its own, or return the new value and assign it outside"
            ))
        } else {
            Error::new(format!("`{name}` is a constant")).hint("declare it with `let` to change it")
        }
    }
}
