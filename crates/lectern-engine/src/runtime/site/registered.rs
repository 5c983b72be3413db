//! Calls of a Rust program's functions, which may change the place that is their first argument.

use std::rc::Rc;

use lectern_syntax::node::{Call, Callee, NodeKind};

use super::context::Site;
use super::path::{Path, read};
use crate::Result;
use crate::builtins::Arguments;
use crate::registry::{self, Called, Registered, Registry};
use crate::runtime::operations::Change;
use crate::value::{self, Lent, Value};

impl Site<'_, '_> {
    /// The registered function that a call may mean. It must have a first argument.
    #[inline]
    pub fn registered_callee(&mut self, call: &Call) -> Option<Rc<Registered>> {
        self.session.runtime.library.registry.get()?;
        let is_variable = matches!(call.positional.first()?.kind, NodeKind::Variable(_) | NodeKind::This);
        match call.callee {
            Callee::Method { name, .. } => self.symbol(name).registered(),
            Callee::Function { name, visible: None } if is_variable && self.held_function(name).is_none() => {
                let symbol = self.symbol(name.name);
                symbol
                    .registered()
                    .filter(|_| symbol.script_function(call.positional.len() + call.named.len()).is_none())
            }
            Callee::Member(ref module, name) if is_variable => {
                let module = self.module(module).ok().filter(|module| !module.0.path.is_empty())?;
                module.function(&self.symbol(name).name)?.registered()
            }
            _ => None,
        }
    }

    /// `None` leaves the call to the script's functions, or to Lectern's.
    pub fn call_registered(
        &self,
        function: &Registered,
        call: &Call,
        path: &mut Path,
        arguments: &Arguments,
    ) -> Option<Result<Value>> {
        let is_scripts = |first: &Value| {
            let Callee::Method { name, optional } = call.callee else { return false };
            let (symbol, seen) = (self.symbol(name), value::view(first));
            optional && first.is_unit()
                || symbol.script_method(first, arguments.count()).is_some()
                || seen.as_map_ref().is_ok_and(|map| map.get(symbol.name.as_str()).is_some_and(Value::is_fnptr))
                || value::downcast::<value::Instance>(first).is_some_and(|own| own.names(true).contains(&symbol.name))
        };
        let seen = self.peek(path, |first, found| {
            let is_claimed = !is_scripts(first) && function.claims(Some(first), arguments);
            Ok(is_claimed.then_some((registry::is_foreign(first), found.is_copy)))
        });
        let registry = self.session.runtime.library.registry.get()?;
        Some(seen.transpose()?.and_then(|(is_foreign, is_copy)| {
            arguments.refuse_names(format_args!("`{}`", function.name))?;
            // A closure among the arguments may read the variable, which must then stay where it is.
            if is_foreign && !is_copy && !arguments.positional.iter().any(Value::is_fnptr) {
                return self.lend_to(registry, function, path, arguments);
            }
            let Called { result, changed } =
                registry.call(function, Some(self.peek(path, read)?), &arguments.positional)?;
            match changed {
                // It may have changed nothing, so a getter without a setter is no error.
                Some(changed) if is_foreign => drop(self.put(path, Change::Item, changed)),
                Some(changed) => self
                    .change(path, Change::Item, call.lost.get(), |slot| Ok(std::mem::replace(slot, changed)))
                    .map(drop)?,
                None => {}
            }
            Ok(result)
        }))
    }

    /// The value leaves its place, so that it is neither copied nor borrowed while the function runs.
    fn lend_to(
        &self,
        registry: &Registry,
        function: &Registered,
        path: &mut Path,
        arguments: &Arguments,
    ) -> Result<Value> {
        let mut first = self.put(path, Change::Stored, value::object(Lent))?;
        let result = registry.call_in_place(function, &mut first, &arguments.positional);
        self.put(path, Change::Stored, first).and(result)
    }

    /// Rhai's getters and changers both take `&mut`, so a foreign value is never refused for being constant.
    fn put(&self, path: &mut Path, change: Change, new: Value) -> Result<Value> {
        self.follow(path, change, |root, route| route.reach(root, |slot, _| Ok(std::mem::replace(slot, new))))
    }
}
