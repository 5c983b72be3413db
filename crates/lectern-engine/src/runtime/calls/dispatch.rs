//! Calls a function by its name, with arguments that have their values.

use crate::builtins::{self, Arguments, Call, Declared};
use crate::error::Blame;
use crate::runtime::code::{Namespace, Symbol};
use crate::runtime::library::{self, Library};
use crate::session::Session;
use crate::value::{self, Value, Walk};
use crate::{Error, Result, registry, suggest};

impl Symbol {
    /// The built-in for a call whose first argument is `first`, unless the call is for Rhai's library.
    #[inline]
    pub(in crate::runtime) fn builtin(
        &self,
        first: Option<&Value>,
        others: &[Value],
        is_method: bool,
    ) -> Option<&'static Declared> {
        if self.builtins.is_empty()
            || self.is_stock && first.is_some_and(|first| library::keeps(&self.name, first, others, is_method))
        {
            return None;
        }
        Declared::choose(self.builtins, first).or(self.builtins.first().filter(|_| !self.is_stock))
    }

    /// Why no function of this name took `given`.
    #[cold]
    pub(in crate::runtime) fn unsuited<'a>(
        &self,
        session: &Session,
        namespace: &Namespace,
        given: impl Iterator<Item = &'a Value>,
        named: usize,
    ) -> Error {
        let (name, signatures) = (&self.name, self.signatures());
        let given: Vec<_> = given.map(value::view).collect();
        let is_text = given.first().is_some_and(|first| first.is_string());
        let kinds: Vec<_> = given.iter().map(|value| value::describe(value)).collect();
        if !signatures.is_empty() {
            let error = Error::new(format!("`{name}` is given the wrong number of arguments: {}", kinds.len() + named));
            return error.hint(format!("it is defined as `{}`", signatures.join("` and `")));
        }
        if self.is_stock {
            let listed = if kinds.is_empty() { "no arguments".to_owned() } else { format!("({})", kinds.join(", ")) };
            let error = Error::new(format!("`{name}` does not take {listed}"));
            if let Some(Declared { builtin, .. }) = self.builtins.first().filter(|_| is_text) {
                return error.hint(format!("it is called as {}; `float(text)` reads a number", builtin.signature));
            }
            return error.hint(suggest::usage(name, &given.iter().map(|value| &**value).collect::<Vec<_>>()));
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

impl Session {
    /// A plain call that changes no variable: the script's function, else a built-in, else one of Rhai's.
    pub(in crate::runtime) fn call_named(
        &self,
        namespace: &Namespace,
        symbol: &Symbol,
        arguments: &mut Arguments,
    ) -> Result<Value> {
        if let Some(function) = symbol.script_function(arguments.count()) {
            return self.invoke(function, None, arguments, None);
        }
        if let Some((function, registry)) = symbol.registered().zip(self.runtime.library.registry.get())
            && function.claims(None, arguments)
        {
            return registry.call_with(&function, arguments);
        }
        let (first, others) = (arguments.positional.first().map(value::view), arguments.positional.get(1..));
        if let Some(declared) = symbol.builtin(first.as_deref(), others.unwrap_or_default(), false) {
            drop(first);
            return Call::run(self, declared, arguments);
        }
        drop(first);
        let result = if symbol.is_stock { self.call_stock(&symbol.name, arguments)? } else { None };
        result.ok_or_else(|| symbol.unsuited(self, namespace, arguments.positional.iter(), arguments.named.len()))
    }

    /// The items of anything that a `for` takes. Those that only Rhai can walk are listed first.
    pub(crate) fn walk(&self, value: Value) -> Result<Walk> {
        let mut value = value::shareable(value);
        Walk::of(&value).unwrap_or_else(|| {
            let items = match self.runtime.library.registry.get().filter(|_| registry::is_foreign(&value)) {
                Some(registry) => registry.items(&mut value),
                None => self.runtime.library.apply_syntax("items", &mut value, ()),
            };
            Ok(Walk::Items(value::items(items?)?))
        })
    }

    /// Calls one of Rhai's functions. `None` if none takes these arguments.
    pub(crate) fn call_stock(&self, name: &str, arguments: &mut Arguments) -> Result<Option<Value>> {
        arguments.refuse_names(format_args!("`{name}`"))?;
        let library = &self.runtime.library;
        let Some((first, others)) = arguments.positional.split_first_mut() else { return library.call(name, &mut []) };
        Library::unshare(name, others)?;
        // A function that is called back may read the list, so Rhai gets one that nothing else holds.
        let needs_own = library::changes(name, first) || library::calls_back(name, others);
        let result = value::open(first, needs_own, |first| library.call_coercing(name, first, others))?;
        Ok(result.map(|result| if library::gives_text(name, first) { first.clone() } else { result }))
    }
}
