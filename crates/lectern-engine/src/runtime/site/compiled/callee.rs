//! Finds the calls that compiled code can make itself.

use std::rc::Rc;

use lectern_compile::{Host, Meaning};
use lectern_syntax::node::{Call, Callee, NameId, Variable};

use crate::runtime::code::{Callable, Frame, Referent};
use crate::session::Session;
use crate::value::{self, Instance, Map};

/// A function that needs nothing but its arguments.
#[derive(Clone)]
pub(crate) struct Bound {
    pub(super) callable: Rc<Callable>,
    pub(super) this: Option<Rc<Instance>>,
}

impl Bound {
    #[inline(always)]
    fn plain(callable: Rc<Callable>) -> Option<Self> {
        (!callable.routine.uses_this && !callable.routine.encloses_this).then_some(Self { callable, this: None })
    }
}

impl Session {
    pub(super) fn meaning_of(&self, frame: &Frame, call: &Call) -> Meaning<Self> {
        let (symbols, count) = (&frame.callable.unit.symbols, call.positional.len());
        let name = match call.callee {
            Callee::Function { name, .. } => name,
            Callee::Method { name, .. }
                if let Some(owner) = call.positional[0].variable()
                    && self.method_in(frame, owner, name).is_some() =>
            {
                return Meaning::Held(owner, Some(name));
            }
            Callee::Method { name, .. } if matches!(symbols[name].name.as_str(), "push" | "append") => {
                let may_change = call.positional[0].variable().is_some_and(|list| self.may_change(frame, list));
                return if may_change
                    && symbols[name].functions.borrow().is_empty()
                    && symbols[name].registered().is_none()
                {
                    Meaning::Push
                } else {
                    Meaning::Other
                };
            }
            Callee::Method { name, .. }
                if symbols[name].name == "len" && count == 1 && symbols[name].functions.borrow().is_empty() =>
            {
                return Meaning::Length;
            }
            _ => return Meaning::Other,
        };
        let symbol = &symbols[name.name];
        let on_numbers = symbol.builtins.first().and_then(|declared| declared.builtin.on_numbers);
        match (symbol.script_function(count), on_numbers) {
            _ if call.discarded.get().is_some() => Meaning::Other,
            _ if name.home.is_local() || symbol.is_declared() => Meaning::Held(name, None),
            (Some(function), _) => Bound::plain(function).map_or(Meaning::Other, Meaning::Function),
            _ if symbol.registered().is_some() => Meaning::Other,
            (_, Some(builtin)) if builtin.arguments() == count => Meaning::Builtin(builtin),
            _ if symbol.name == "len" && count == 1 => Meaning::Length,
            _ if symbol.name == "range" && (1..=3).contains(&count) => Meaning::Range,
            _ => Meaning::Other,
        }
    }

    #[inline(always)]
    pub(super) fn closure_in(&self, frame: &Frame, variable: Variable) -> Option<Bound> {
        let function = self.runtime.with(frame, variable, |value| Referent::routine(value))??;
        Bound::plain(function)
            .filter(|_| frame.callable.unit.symbols[variable.name].variable_comes_first(variable.home))
    }

    /// An object's method. One that gives a changed copy is left to the interpreter, which sees whether that is used.
    pub(super) fn method_in(&self, frame: &Frame, owner: Variable, name: NameId) -> Option<Bound> {
        let object = self.runtime.with(frame, owner, |value| value::downcast::<Instance>(value))??;
        let name = frame.callable.unit.symbols[name].name.as_str();
        let callable = Referent::routine(object.fields.try_borrow().ok()?.read_lock::<Map>()?.get(name)?)?;
        let is_direct = callable.routine.uses_this && !callable.only_copies_this();
        is_direct.then_some(Bound { callable, this: Some(object) })
    }
}
