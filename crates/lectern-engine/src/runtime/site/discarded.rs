//! Decides, once it is known what a marked call is, whether it throws its work away.

use std::rc::Rc;

use lectern_syntax::gives_changed_copy;
use lectern_syntax::node::{Call, Callee, Effects, Home, Input};
use rhai::FnPtr;

use super::context::Site;
use super::method::Choice;
use crate::Result;
use crate::runtime::code::{Callable, Referent, Symbol};
use crate::value::{self, Value};

fn routine(pointer: &FnPtr) -> Option<Rc<Callable>> {
    if let Referent::Routine(callable) = Referent::of(pointer)? { Some(callable) } else { None }
}

/// The effects of the script's function that a plain call of this top-level name means at present.
pub(crate) fn effects_of(symbol: &Symbol, count: usize) -> Option<Effects> {
    let variable = symbol.variable.try_borrow().ok()?;
    let function = match variable.read_lock::<FnPtr>().filter(|_| symbol.variable_comes_first(Home::Global)) {
        Some(held) => routine(&held).filter(|_| held.curry().len() == 1),
        None => symbol.script_function(count),
    };
    function.map(|function| function.effects().clone())
}

impl Choice {
    fn method_has(&self, test: impl FnOnce(&Callable) -> bool) -> bool {
        match self {
            Self::Script(method) => test(method),
            Self::Bound(method) => routine(method).is_some_and(|method| test(&method)),
            _ => false,
        }
    }

    /// Whether all that it does is to give a changed copy, or to change a receiver that `is_temporary`.
    pub(super) fn only_copies(&self, name: &str, is_temporary: bool) -> bool {
        match self {
            Self::Builtin(_) | Self::Stock { changes: false } => gives_changed_copy(name),
            Self::Add | Self::InPlace(_) | Self::Stock { changes: true } => is_temporary && name != "for_each",
            _ => self.method_has(Callable::only_copies_this),
        }
    }

    /// A script's method may itself use the change that it makes to `this`, in an effect or in its value.
    pub(super) fn may_lose_change(&self, call: &Call) -> bool {
        !self.method_has(|method| {
            method.effects().acts || method.effects().gives_value && call.discarded.get().is_none()
        })
    }
}

impl Site<'_, '_> {
    /// The `result` of a plain call, unless that is a changed copy which nothing takes.
    #[inline(always)]
    pub fn unless_discarded(&self, result: Result<Value>, call: &Call) -> Result<Value> {
        match call.discarded.get() {
            Some(error) if result.is_ok() && self.only_copies(call) => Err(self.unit.marked(error)),
            _ => result,
        }
    }

    #[cold]
    fn only_copies(&self, call: &Call) -> bool {
        let Callee::Function { name, .. } = call.callee else { return false };
        let function = match self.held_function(name) {
            Some(held) => routine(&held),
            None => match self.symbol(name.name).script_function(call.positional.len() + call.named.len()) {
                None => return self.symbol(name.name).registered().is_none(),
                function => function,
            },
        };
        let is_copied = |input: &Input| {
            let argument = if let Input::Parameter(at) = input { call.positional.get(*at) } else { None };
            let is_value = |value: &mut Value| value::as_object(value).is_none_or(|object| object.kind() == "table");
            argument.and_then(|argument| self.with(argument.variable()?, is_value)) == Some(true)
        };
        function.is_some_and(|function| {
            let Effects { acts, changes, copies, .. } = function.effects();
            !acts && copies.is_some() && changes.iter().all(is_copied)
        })
    }
}
