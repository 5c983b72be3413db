//! Calls a function by its name, with arguments that have their values.

use std::rc::Rc;

use rhai::{EvalAltResult, FnPtr, Position, Scope};

use super::function::ScriptFunction;
use super::{Namespace, Runtime, Symbol, stock};
use crate::builtins::{self, Arguments, Call, Declared};
use crate::error::Blame;
use crate::session::Session;
use crate::value::{self, Value};
use crate::{Error, Result, suggest};

impl Arguments<'_> {
    pub(super) fn count(&self) -> usize {
        self.positional.len() + self.named.len()
    }

    pub(super) fn refuse_names(&self, callee: impl std::fmt::Display) -> Result<()> {
        let Some(&(name, _)) = self.named.first() else { return Ok(()) };
        let error = Error::new(format!("{callee} takes no named arguments")).hint("give the values alone, in order");
        Err(error.blame(Blame::Name(name.to_owned())))
    }
}

impl Symbol {
    /// The script's function for a plain call with so many arguments.
    #[inline]
    pub(super) fn script_function(&self, count: usize) -> Option<Rc<ScriptFunction>> {
        let suits = |function: &&Rc<ScriptFunction>| {
            function.declared.parameters.len() == count && function.declared.receiver_type.is_none()
        };
        self.functions.borrow().iter().find(suits).cloned()
    }

    /// The script's function for a method call. One declared for the receiver's type comes first.
    pub(super) fn script_method(&self, receiver: &Value, count: usize) -> Option<Rc<ScriptFunction>> {
        let suits = |function: &&Rc<ScriptFunction>| {
            let is_typed_so = |kind: &String| match kind.as_str() {
                "int" => receiver.is_int(),
                "float" => receiver.is_float(),
                kind => kind == value::type_name(receiver),
            };
            let declared = &function.declared;
            declared.uses_this
                && declared.parameters.len() == count
                && declared.receiver_type.as_ref().is_none_or(is_typed_so)
        };
        self.functions
            .borrow()
            .iter()
            .filter(suits)
            .max_by_key(|function| function.declared.receiver_type.is_some())
            .cloned()
    }

    /// The built-in for a call whose first argument is `first`, unless the call is for Rhai's library.
    #[inline]
    pub(super) fn builtin(
        &self,
        first: Option<&Value>,
        others: &[Value],
        is_method: bool,
    ) -> Option<&'static Declared> {
        if self.builtins.is_empty()
            || self.is_stock && first.is_some_and(|first| stock::keeps(&self.name, first, others, is_method))
        {
            return None;
        }
        Declared::choose(self.builtins, first).or(self.builtins.first().filter(|_| !self.is_stock))
    }

    /// Why no function of this name took `given`.
    #[cold]
    pub(super) fn unsuited<'a>(
        &self,
        session: &Session,
        namespace: &Namespace,
        given: impl Iterator<Item = &'a Value>,
        named: usize,
    ) -> Error {
        let (name, signatures) = (&self.name, self.signatures());
        let mut given = given.peekable();
        let is_text = given.peek().is_some_and(|first| first.is_string());
        let kinds: Vec<_> = given.map(value::describe).collect();
        if !signatures.is_empty() {
            let error = Error::new(format!("`{name}` is given the wrong number of arguments: {}", kinds.len() + named));
            return error.hint(format!("it is defined as `{}`", signatures.join("` and `")));
        }
        if self.is_stock {
            let given = if kinds.is_empty() { "no arguments".to_owned() } else { format!("({})", kinds.join(", ")) };
            let is_array = kinds.first().is_some_and(|kind| kind.contains("of shape"));
            let error = Error::new(format!("`{name}` does not take {given}"));
            if let Some(Declared { builtin, .. }) = self.builtins.first().filter(|_| is_text) {
                return error.hint(format!("it is called as {}; `float(text)` reads a number", builtin.signature));
            }
            let hint = match name.as_str() {
                "push" | "insert" if is_array => {
                    "an array has a fixed size: collect items in a list, `[]`, or use `append(a, b)`"
                }
                _ if is_array => "it is one of Rhai's functions for lists: convert with `.tolist()`",
                _ => "it is one of Rhai's functions: see https://rhai.rs/book/ref/",
            };
            return error.hint(hint);
        }
        let mut known = namespace.function_names();
        known.extend(builtins::names().chain(session.runtime.stock_names()).map(str::to_owned));
        let hint = suggest::habit(name).or_else(|| suggest::did_you_mean(name, known));
        Error::new(format!("there is no function called `{name}`"))
            .hint("`help()` lists the functions")
            .maybe_hint(hint)
            .blame(Blame::Callee)
    }
}

impl Runtime {
    /// `scope` is the caller's, for `f!()`.
    pub(super) fn call_script(
        &self,
        symbol: &Symbol,
        function: &ScriptFunction,
        this: Option<&mut Value>,
        arguments: &mut Arguments,
        scope: Option<&mut Scope>,
    ) -> Result<Value> {
        if !arguments.named.is_empty() {
            put_in_order(symbol, &function.declared.parameters, arguments)?;
        }
        self.enter_call(scope.is_some(), || function.routine.call(&self.engine, this, &mut arguments.positional, scope))
    }

    /// A function as a value.
    pub(super) fn pointer(&self, namespace: &Rc<Namespace>, name: &str) -> Value {
        let symbol = self.symbol(namespace, name);
        if let [function] = &symbol.functions.borrow()[..] {
            return function.routine.pointer(&self.engine);
        }
        let (namespace, spelt) = (namespace.clone(), symbol.spelt.clone());
        #[allow(deprecated, reason = "Rhai marks its low-level calls so")]
        let pointer = FnPtr::from_fn(spelt, move |_, values| {
            let (functions, count) = (symbol.functions.borrow().len(), values.len());
            if functions > 0
                && symbol.script_function(count).is_none()
                && !symbol.is_stock
                && symbol.builtins.is_empty()
            {
                // This makes `map` and its kin try again with the item's position.
                return Err(EvalAltResult::ErrorFunctionNotFound(symbol.spelt.clone(), Position::NONE).into());
            }
            let arguments = &mut Arguments {
                positional: values.iter().map(|value| value.flatten_clone()).collect(),
                named: Vec::new(),
            };
            Ok(call_named(&*Session::current()?, &namespace, &symbol, arguments)
                .map_err(|error| error.edit(|failure| failure.blame = None))?)
        });
        pointer.expect("lowered names are valid").into()
    }
}

/// Puts named arguments in their places.
fn put_in_order(symbol: &Symbol, parameters: &[String], arguments: &mut Arguments) -> Result<()> {
    let Arguments { positional: values, named } = arguments;
    let given = values.len();
    values.resize(parameters.len(), Value::UNIT);
    for (name, value) in named.drain(..) {
        match parameters.iter().position(|parameter| parameter == name) {
            Some(at) if at >= given => values[at] = value,
            found => {
                let error = match found {
                    Some(_) => Error::new(format!("`{name}` is given twice: by its position and by its name")),
                    None => Error::new(format!("`{}` has no argument called `{name}`", symbol.name)),
                };
                return Err(error
                    .maybe_hint(suggest::choices(name, &parameters[given..]))
                    .blame(Blame::Name(name.to_owned())));
            }
        }
    }
    Ok(())
}

/// A plain call that changes no variable: the script's function, else a built-in, else one of Rhai's.
pub(super) fn call_named(
    session: &Session,
    namespace: &Namespace,
    symbol: &Symbol,
    arguments: &mut Arguments,
) -> Result<Value> {
    if let Some(function) = symbol.script_function(arguments.count()) {
        return session.runtime.call_script(symbol, &function, None, arguments, None);
    }
    if let Some(declared) =
        symbol.builtin(arguments.positional.first(), arguments.positional.get(1..).unwrap_or_default(), false)
    {
        return Call::run(session, declared, arguments);
    }
    let result = match arguments.positional.split_first_mut() {
        _ if !symbol.is_stock => None,
        Some((first, others)) if arguments.named.is_empty() => {
            session.runtime.call_stock_coercing(&symbol.name, first, others)?
        }
        _ => arguments
            .refuse_names(format!("`{}`", symbol.name))
            .and_then(|()| session.runtime.call_stock(&symbol.name, &mut []))?,
    };
    result.ok_or_else(|| symbol.unsuited(session, namespace, arguments.positional.iter(), arguments.named.len()))
}
