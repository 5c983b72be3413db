//! Calls whose first argument is a place, which they may change.

use std::rc::Rc;

use lectern_math::Array;
use lectern_syntax::node::{self, Callee};
use rhai::FnPtr;

use super::call::{call_object, callable, pointer};
use super::context::Site;
use super::path::{Mark, Path, read};
use crate::builtins::{Arguments, Call, Declared};
use crate::error::Blame;
use crate::runtime::calls::This;
use crate::runtime::code::{Callable, Referent, Symbol};
use crate::runtime::library::{self, Library};
use crate::runtime::operations::{Change, lists, properties};
use crate::value::{self, Instance, Lent, Map, Object, Value};
use crate::{Error, Result, suggest};

/// What a call turns out to be, once its first argument is seen.
pub(super) enum Choice {
    /// `?.` met `()`.
    Nothing,
    /// A closure in a field, or the `f` of `x.call(f)`.
    Bound(FnPtr),
    /// A kernel in a field or property, or the `k` of `k.call(X)`.
    Object(Rc<dyn Object>),
    Script(Rc<Callable>),
    /// `push`, `append` or `extend` on a list.
    Add,
    /// `v.sort();`, with the built-in that gives the sorted array.
    InPlace(&'static Declared),
    Builtin(&'static Declared),
    Stock {
        changes: bool,
    },
}

impl Site<'_, '_> {
    fn choose(&self, symbol: &Symbol, call: &node::Call, first: &Value, arguments: &mut Arguments) -> Result<Choice> {
        let (name, is_method) = (symbol.name.as_str(), matches!(call.callee, Callee::Method { .. }));
        let in_map = |fields: &Value| {
            let fields = fields.read_lock::<Map>()?;
            let field = fields.get(name)?;
            let method = Referent::routine(field).filter(|closure| closure.routine.uses_this).map(Choice::Script);
            let held = || field.read_lock::<FnPtr>().map(|held| Choice::Bound(held.clone()));
            method.or_else(held).or_else(|| callable(field).map(Choice::Object))
        };
        let field = || match value::downcast::<Instance>(first) {
            Some(instance) => in_map(&*instance.fields.try_borrow().ok()?),
            None => in_map(first),
        };
        let object = || match name {
            "call" => callable(first),
            _ if symbol.is_function() => None,
            _ => callable(&value::as_object(first)?.property(name).ok()??),
        };
        let adds = matches!(name, "push" | "extend") || is_method && name == "append";
        if let ("remove", [given], Some(written)) = (name, &arguments.positional[..], call.positional.get(1))
            && !self.unit.source.text[written.span.range()].contains("index_of(")
        {
            lists::check_removal(first, given)?;
        }
        let choice = if first.is_unit() && matches!(call.callee, Callee::Method { optional: true, .. }) {
            Choice::Nothing
        } else if let Some(choice) = (is_method && (first.is_map() || first.is_variant())).then(field).flatten() {
            choice
        } else if let Some(function) = is_method.then(|| symbol.script_method(first, arguments.count())).flatten() {
            Choice::Script(function)
        } else if adds && first.is_array() && arguments.positional.len() == 1 && arguments.named.is_empty() {
            Choice::Add
        } else if let Some(declared) = symbol.builtin(Some(first), &arguments.positional, is_method) {
            let is_in_place = name == "sort" && is_method && call.is_statement && first.is::<Array>();
            if is_in_place { Choice::InPlace(declared) } else { Choice::Builtin(declared) }
        } else if let Some(object) = is_method.then(object).flatten() {
            Choice::Object(object)
        } else if is_method && name == "call" && !first.is_fnptr() && !arguments.positional.is_empty() {
            Choice::Bound(pointer(arguments.positional.remove(0))?)
        } else {
            Choice::Stock {
                changes: library::changes(name, first) && (call.is_statement || !library::gives_text(name, first)),
            }
        };
        if is_method && matches!(choice, Choice::Builtin(_) | Choice::Stock { .. }) {
            suggest::refuse_two_readings(name, first, arguments)?;
        }
        Ok(choice)
    }

    pub fn call_on(
        &self,
        symbol: &Symbol,
        call: &node::Call,
        path: &mut Path,
        arguments: &mut Arguments,
    ) -> Result<Value> {
        let is_temporary = path.temporary.is_some() && path.steps.is_empty();
        let choice = self.peek(path, |first, found| {
            let choice = self.choose(symbol, call, &value::view(first), arguments)?;
            if matches!(choice, Choice::Builtin(_) | Choice::InPlace(_)) {
                arguments.positional.insert(0, if is_temporary { first.take() } else { read(first, found)? });
            }
            Ok(choice)
        })?;
        let discarded = call.discarded.get().filter(|_| choice.only_copies(&symbol.name, is_temporary));
        let mark = call.lost.get().filter(|_| choice.may_lose_change(call));
        let result = self.run_choice(choice, symbol, call, path, arguments, mark)?;
        discarded.map_or(Ok(result), |error| Err(self.unit.marked(error)))
    }

    #[inline(always)]
    fn run_choice(
        &self,
        choice: Choice,
        symbol: &Symbol,
        call: &node::Call,
        path: &mut Path,
        arguments: &mut Arguments,
        mark: Mark,
    ) -> Result<Value> {
        let (session, name) = (self.session, symbol.name.as_str());
        match choice {
            Choice::Nothing => Ok(Value::UNIT),
            Choice::Object(object) => call_object(&*object, arguments),
            Choice::Builtin(declared) => Call::run(session, declared, arguments),
            Choice::InPlace(declared) => {
                let sorted = Call::run(session, declared, arguments)?;
                self.change(path, Change::Item, mark, |slot| Ok(std::mem::replace(slot, sorted))).map(|_| Value::UNIT)
            }
            Choice::Add => {
                let item = arguments.positional.remove(0);
                let add = |list: &mut Value| lists::add(name, &mut list.as_array_mut().expect("it is a list"), item);
                self.change(path, Change::Stored, mark, |slot| value::open(slot, true, add)).map(|()| Value::UNIT)
            }
            Choice::Script(function) => self.lend(path, mark, |this| session.invoke(function, this, arguments, None)),
            Choice::Bound(function) => match Referent::of(&function) {
                Some(Referent::Routine(closure)) if !closure.routine.uses_this && !closure.routine.encloses_this => {
                    session.call_pointer(&function, None, arguments)
                }
                // A built-in that is kept in a field, such as an activation, is no method.
                Some(Referent::Name(..)) if name != "call" => session.call_pointer(&function, None, arguments),
                _ => self.lend(path, mark, |this| session.call_pointer(&function, this, arguments)),
            },
            Choice::Stock { changes } => match self.call_stock_on(symbol, path, arguments, changes, mark)? {
                Some(result) => Ok(result),
                None => {
                    arguments.positional.insert(0, self.peek(path, read)?);
                    self.call_keyword(name, arguments)
                        .unwrap_or_else(|| Err(self.no_such_call(symbol, call, arguments)))
                }
            },
        }
    }

    /// Runs a method with a place as its `this`.
    fn lend(&self, path: &mut Path, mark: Mark, method: impl FnOnce(This) -> Result<Value>) -> Result<Value> {
        let is_free = self.is_free(path, mark);
        let (mut this, may_change) = self.peek(path, |this, found| {
            let is_handle = value::downcast::<Instance>(this).is_some();
            let may_change = !is_handle && (is_free || found.in_handle);
            Ok((read(this, found)?, may_change))
        })?;
        if !may_change {
            return method(Some((&mut this, false)));
        }
        // A list or map leaves its place, so that the method changes it without a copy.
        if this.is::<value::Shared>() {
            self.change(path, Change::Stored, None, |slot| Ok(std::mem::replace(slot, value::object(Lent))))
                .map(drop)?;
        }
        let result = method(Some((&mut this, true)));
        self.change(path, Change::Stored, None, |slot| Ok(std::mem::replace(slot, this))).and(result)
    }

    /// `None` if none of Rhai's functions takes these arguments.
    fn call_stock_on(
        &self,
        symbol: &Symbol,
        path: &mut Path,
        arguments: &mut Arguments,
        changes: bool,
        mark: Mark,
    ) -> Result<Option<Value>> {
        let (library, name) = (&self.session.runtime.library, symbol.name.as_str());
        if !symbol.is_stock || matches!(name, "call" | "curry") {
            return Ok(None);
        }
        arguments.refuse_names(format_args!("`{name}`"))?;
        if library::calls_back(name, &arguments.positional) || !changes && matches!(name, "trim" | "replace") {
            arguments.positional.insert(0, self.peek(path, read)?);
            let result = self.session.call_stock(name, arguments)?;
            let first = arguments.positional.remove(0);
            if changes && result.is_some() {
                self.change(path, Change::Stored, mark, |slot| Ok(std::mem::replace(slot, first))).map(drop)?;
            }
            return Ok(result);
        }
        Library::unshare(name, &mut arguments.positional)?;
        let mut run = |slot: &mut Value| {
            value::open(slot, changes, |first| library.call_coercing(name, first, &mut arguments.positional))
        };
        if changes { self.change(path, Change::Stored, mark, run) } else { self.peek(path, |slot, _| run(slot)) }
    }

    #[cold]
    fn no_such_call(&self, symbol: &Symbol, call: &node::Call, arguments: &Arguments) -> Error {
        let (name, first, is_method) =
            (&symbol.name, &arguments.positional[0], matches!(call.callee, Callee::Method { .. }));
        let lacks = || Error::new(format!("{} has no method `{name}`", value::describe(first))).blame(Blame::Callee);
        if is_method && symbol.functions.borrow().iter().any(|function| !function.routine.uses_this) {
            return lacks()
                .hint(format!("a method call reaches a script's `fn` only if that uses `this`: write `{name}(x, …)`"));
        }
        if is_method && properties(first).contains(name) {
            return lacks().hint(format!("it is a property: write `.{name}` without brackets"));
        }
        if is_method && !symbol.is_function() {
            return lacks().maybe_hint(suggest::member(&value::view(first), name));
        }
        let skipped = usize::from(!symbol.functions.borrow().is_empty());
        symbol.unsuited(
            self.session,
            &self.unit.namespace,
            arguments.positional.iter().skip(skipped),
            arguments.named.len(),
        )
    }
}
