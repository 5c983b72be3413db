//! Finds a variable, and a place inside it, without copying the lists and maps on the way.

use std::borrow::Cow;

use lectern_math::array::Slice;
use lectern_syntax::node::{self, Home, Node, NodeKind, Step, StepKind, Variable};
use lectern_syntax::{Global, Span};
use smallvec::SmallVec;

use super::evaluate::Site;
use super::index::Selector;
use super::unit::Unit;
use super::{Runtime, Symbol};
use crate::builtins::NumberColumn;
use crate::value::{self, FromValue, Key, NewAxis, Value};
use crate::{Error, Result, builtins, suggest};

pub(crate) const CONSTANTS: [&str; 4] = ["pi", "inf", "nan", "newaxis"];

/// An access whose keys have their values.
pub(super) struct Path<'s> {
    pub root: &'s Node,
    /// The root's value, if it is neither a variable nor `this`.
    pub temporary: Option<Value>,
    pub steps: &'s [Step],
    pub keys: SmallVec<[Key; 2]>,
}

impl<'s> Path<'s> {
    /// It is ready for use after [`Site::prepare`].
    #[inline]
    pub fn to(node: &'s Node) -> Self {
        let (root, steps) = node.path();
        Self { root, temporary: None, steps, keys: SmallVec::new() }
    }
}

/// The steps that remain of a path.
#[derive(Clone, Copy)]
pub(super) struct Route<'r> {
    pub runtime: &'r Runtime,
    pub unit: &'r Unit,
    pub steps: &'r [Step],
    pub keys: &'r [Key],
}

/// Why a place is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Change,
    /// Rhai's functions take `&mut` even to read.
    Read,
}

/// What a change at the end of a route may do. A value that is not stored as such, like an array's row, is a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// Anything, but a copy does not go back.
    Stored,
    Whole,
    /// It sets an item, so the value keeps its kind and shape.
    Item,
}

#[cold]
fn in_use(symbol: &Symbol) -> Error {
    Error::new(format!("`{}` is in use by the method that is running on it", symbol.name))
        .hint("inside the method, write `this`")
}

#[cold]
fn no_this() -> Error {
    Error::new("`this` has no value here").hint("call the function as a method, `x.f()`, to make `x` its `this`")
}

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline(always)]
    fn is_local(&self, variable: Variable) -> bool {
        match variable.home {
            Home::Local | Home::LocalConstant => true,
            Home::Global | Home::Qualified => false,
            Home::LocalOrGlobal | Home::Outer | Home::Later => {
                self.context.scope().contains(&self.symbol(variable.name).spelt)
            }
        }
    }

    pub fn is_defined(&self, variable: Variable) -> bool {
        self.is_local(variable) || self.symbol(variable.name).declared().is_some()
    }

    /// Looks at a variable, which may be shared with closures. `None` if there is none.
    #[inline(always)]
    pub fn look<T>(&self, variable: Variable, look: impl FnOnce(&Value) -> Result<T>) -> Option<Result<T>> {
        let symbol = self.symbol(variable.name);
        let global;
        let value = if self.is_local(variable) {
            self.context.scope().get(&symbol.spelt)?
        } else {
            symbol.declared()?;
            let Ok(borrowed) = symbol.variable.try_borrow() else { return Some(Err(in_use(symbol))) };
            global = borrowed;
            &*global
        };
        let shared = if value.is_shared() { value.read_lock::<Value>() } else { None };
        let value = shared.as_deref().unwrap_or(value);
        Some(if value.is_shared() { Err(in_use(symbol)) } else { look(value) })
    }

    #[inline]
    pub fn variable(&self, variable: Variable, span: Span) -> Result<Value> {
        self.at(span, self.look(variable, value::copy).unwrap_or_else(|| self.undeclared(variable)))
    }

    /// What a name means that no `let` has declared.
    fn undeclared(&self, variable: Variable) -> Result<Value> {
        let symbol = self.symbol(variable.name);
        Ok(match symbol.name.as_str() {
            "pi" => std::f64::consts::PI.into(),
            "inf" => f64::INFINITY.into(),
            "nan" => f64::NAN.into(),
            "newaxis" => Value::from(NewAxis),
            name if symbol.is_function() => self.session.runtime.pointer(&self.unit.namespace, name),
            name => return Err(self.unknown(name)),
        })
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        if let Some(alias) = name.strip_suffix("::") {
            return Error::new(format!("no file is imported as `{alias}`"))
                .hint(format!("write `import \"{alias}\" as {alias};` first"));
        }
        let mut known = self.unit.namespace.variable_names();
        known.extend(self.context.scope().iter_raw().map(|(name, ..)| lectern_syntax::written_name(name)));
        let hint = (suggest::habit(name).or_else(|| suggest::did_you_mean(name, known)))
            .or_else(|| suggest::did_you_mean(name, builtins::names().chain(CONSTANTS)));
        let error = Error::new(format!("there is no variable called `{name}`"));
        error.hint(format!("declare it with `let {name} = …;`, or put text in double quotes")).maybe_hint(hint)
    }

    /// A handle on a variable, through which a closure reads and changes it.
    pub fn share(&mut self, variable: Variable) -> Result<Value> {
        self.with_slot(variable, |slot, _| {
            *slot = slot.take().into_shared();
            Ok(slot.clone())
        })
    }

    /// Why the variable may not be changed here, if it may not.
    #[inline(always)]
    pub fn refusal(&self, variable: Variable) -> Option<Error> {
        let symbol = self.symbol(variable.name);
        let is_free = match variable.home {
            Home::Local => true,
            Home::LocalConstant | Home::Qualified => false,
            Home::Global => symbol.declared() == Some(Global::Variable),
            _ if self.is_local(variable) => true,
            home => {
                symbol.declared() == Some(Global::Variable)
                    && (home != Home::Outer || self.session.runtime.shares_scope.get())
            }
        };
        (!is_free).then(|| self.refuse(variable))
    }

    #[cold]
    fn refuse(&self, variable: Variable) -> Error {
        let Symbol { name, .. } = self.symbol(variable.name);
        if !self.is_defined(variable) {
            let hint = suggest::nearest(name, self.unit.namespace.variable_names())
                .map(|near| format!(", or did you mean `{near}`?"));
            Error::new(format!("there is no variable called `{name}`"))
                .hint(format!("write `let {name} = …;` the first time{}", hint.unwrap_or_default()))
        } else if variable.home == Home::Outer {
            Error::new(format!("a function cannot change the top-level variable `{name}`")).hint(format!(
                "write `let {name} = …;` for a variable of its own, or return the new value and assign it outside"
            ))
        } else {
            Error::new(format!("`{name}` is a constant")).hint("declare it with `let` to change it")
        }
    }

    /// Changes a variable, which may be shared with closures.
    #[inline(always)]
    pub fn touch<T>(&mut self, variable: Variable, change: impl FnOnce(&mut Value) -> Result<T>) -> Result<T> {
        self.with_slot(variable, |slot, symbol| match slot.is_shared() {
            true => change(&mut *slot.write_lock::<Value>().ok_or_else(|| in_use(symbol))?),
            false => change(slot),
        })
    }

    #[inline(always)]
    fn with_slot<T>(&mut self, variable: Variable, work: impl FnOnce(&mut Value, &Symbol) -> Result<T>) -> Result<T> {
        let symbol = self.symbol(variable.name);
        let mut global;
        let slot = if self.is_local(variable) {
            self.context.scope_mut().get_mut(&symbol.spelt).ok_or_else(|| in_use(symbol))?
        } else {
            global = symbol.variable.try_borrow_mut().map_err(|_| in_use(symbol))?;
            &mut *global
        };
        work(slot, symbol)
    }

    /// Evaluates a path's root and keys. It is filled in place, since moving it costs as much as that.
    #[inline]
    pub fn prepare(&mut self, path: &mut Path<'s>) -> Result<()> {
        match path.root.kind {
            NodeKind::This => {}
            NodeKind::Variable(variable) if self.is_defined(variable) => {}
            _ => path.temporary = Some(self.evaluate(path.root)?),
        }
        for step in path.steps {
            let StepKind::Index(written) = &step.kind else { continue };
            for key in written {
                path.keys.push(match key {
                    node::Key::Value(key) => Key::new(self.operand(key)?),
                    node::Key::Slice(bounds) => {
                        let [start, stop, step] = &**bounds;
                        Key::Slice(Slice {
                            start: self.bound(start)?,
                            stop: self.bound(stop)?,
                            step: self.bound(step)?,
                        })
                    }
                });
            }
        }
        Ok(())
    }

    fn bound(&mut self, bound: &'s Option<Node>) -> Result<Option<i64>> {
        let Some(bound) = bound else { return Ok(None) };
        let value = self.operand(bound)?;
        self.at(bound.span, FromValue::from_value(value))
    }

    #[inline]
    pub fn route<'r>(&self, steps: &'r [Step], keys: &'r [Key]) -> Route<'r>
    where
        's: 'r,
    {
        Route { runtime: &self.session.runtime, unit: self.unit, steps, keys }
    }

    #[inline]
    pub fn peek<T>(&self, path: &Path, look: impl FnOnce(Cow<Value>) -> Result<T>) -> Result<T> {
        let follow = |root: &Value| self.route(path.steps, &path.keys).follow(root, look);
        let result = match (&path.temporary, &path.root.kind) {
            (Some(temporary), _) => return follow(temporary),
            (None, NodeKind::Variable(variable)) => self.look(*variable, follow),
            _ => self.context.this_ptr().and_then(Value::read_lock::<Value>).map(|this| follow(&this)),
        };
        result.unwrap_or_else(|| self.at(path.root.span, Err(no_this())))
    }

    pub fn read(&mut self, node: &'s Node) -> Result<Value> {
        let mut path = Path::to(node);
        self.prepare(&mut path)?;
        let value = self.peek(&path, owned);
        self.at(node.span, value)
    }

    /// Runs `change` on the root of a path.
    #[inline]
    pub fn with_root<T>(
        &mut self,
        root: &Node,
        temporary: Option<&mut Value>,
        intent: Intent,
        change: impl FnOnce(&mut Value) -> Result<T>,
    ) -> Result<T> {
        let refusal = match (temporary, &root.kind) {
            (Some(temporary), _) => return change(temporary),
            (None, NodeKind::Variable(variable)) => {
                match (intent == Intent::Change).then(|| self.refusal(*variable)).flatten() {
                    None => return self.touch(*variable, change),
                    Some(refusal) => refusal,
                }
            }
            _ => match self.context.this_ptr_mut().and_then(Value::write_lock::<Value>) {
                Some(this) if intent == Intent::Change && this.is_read_only() => {
                    Error::new("`this` cannot be changed here")
                        .hint("the method was called on a constant, or by a function on a top-level variable")
                }
                Some(mut this) => return change(&mut this),
                None => no_this(),
            },
        };
        self.at(root.span, Err(refusal))
    }
}

#[inline]
pub(super) fn owned(value: Cow<Value>) -> Result<Value> {
    match value {
        Cow::Borrowed(value) => value::copy(value),
        Cow::Owned(value) => Ok(value),
    }
}

impl<'r> Route<'r> {
    /// The first step, what it selects, and the route after it.
    #[inline]
    pub fn split(self) -> Option<(&'r Step, Selector<'r>, Self)> {
        let (step, steps) = self.steps.split_first()?;
        let (selector, keys) = match &step.kind {
            StepKind::Property(name) => (Selector::Property(self.unit.symbols[*name].as_ref()), self.keys),
            StepKind::Index(keys) => (Selector::Keys(&self.keys[..keys.len()]), &self.keys[keys.len()..]),
        };
        Some((step, selector, Self { steps, keys, ..self }))
    }

    #[inline]
    pub fn at<T>(&self, step: &Step, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.unit.place(error, step.span))
    }

    fn follow<T>(self, value: &Value, look: impl FnOnce(Cow<Value>) -> Result<T>) -> Result<T> {
        let Some((step, selector, rest)) = self.split().filter(|(step, ..)| !(step.optional && value.is_unit())) else {
            return look(Cow::Borrowed(value));
        };
        if value.is_array()
            && let Some(index) = selector.position()
        {
            let list = value.as_array_ref().expect("it is a list");
            return rest.follow(&list[self.at(step, super::index::list_position(index, list.len()))?], look);
        }
        if value.is_map() {
            let (map, key) = (value.as_map_ref().expect("it is a map"), self.at(step, selector.key())?);
            return rest.follow(map.get(&*key).unwrap_or(&Value::UNIT), look);
        }
        let item = self.at(step, selector.get(self.runtime, value))?;
        if rest.steps.is_empty() { look(Cow::Owned(item)) } else { rest.follow(&item, look) }
    }

    /// Runs `change` at the end of the route.
    pub fn reach<T>(self, value: &mut Value, kind: Change, change: impl FnOnce(&mut Value) -> Result<T>) -> Result<T> {
        let Some((step, selector, rest)) = self.split().filter(|(step, ..)| !(step.optional && value.is_unit())) else {
            return change(value);
        };
        if value.is_array()
            && let Some(index) = selector.position()
        {
            let mut list = value.as_array_mut().expect("it is a list");
            let position = self.at(step, super::index::list_position(index, list.len()))?;
            return rest.reach(&mut list[position], kind, change);
        }
        if value.is_map() {
            let (mut map, key) = (value.as_map_mut().expect("it is a map"), self.at(step, selector.key())?);
            return rest.reach(map.get_mut(&*key).unwrap_or(&mut Value::default()), kind, change);
        }
        if let (Change::Item, Selector::Keys([name])) = (kind, selector)
            && let Some(column) = NumberColumn::of(value, name)
        {
            return column.change(value, |numbers| rest.reach(numbers, kind, change));
        }
        let mut item = self.at(step, selector.get(self.runtime, value))?;
        let result = rest.reach(&mut item, kind, change)?;
        if kind != Change::Stored {
            self.at(step, selector.set(self.runtime, value, item))?;
        }
        Ok(result)
    }
}
