//! What a Rust program has registered. It lives in a Rhai engine of its own, so that no setting or overload of the
//! program's can reach the engine that runs cells, and every value crosses over in one place.

mod function;
mod parameter;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

pub(crate) use function::{Called, Registered};
use lectern_math::Array;
use rhai::{Engine, EvalAltResult, FnAccess, FnNamespace, FnPtr, NativeCallContext, Position, Scope};

use crate::package::caller;
use crate::runtime::Library;
use crate::session::Session;
use crate::value::{self, Key, Value};
use crate::{Error, Result, bail};

/// Rhai's names for indexers, which also serve a property that has no getter or setter.
pub(crate) const INDEX_GETTER: &str = "index$get$";
pub(crate) const INDEX_SETTER: &str = "index$set$";

pub(crate) struct Registry {
    library: RefCell<Library>,
    /// The hashes of the functions that every [`Library`] has.
    inherited: HashSet<u64>,
    /// By Rhai's name for them: `area`, `geo::area`, `get$x` or `+`.
    functions: RefCell<BTreeMap<String, Rc<Registered>>>,
}

/// The registry of the interpreter that is running, if a program has added anything to it.
pub(crate) fn current() -> Option<Rc<Registry>> {
    Session::current().ok()?.runtime.library().registry.get().cloned()
}

/// Whether the value's type is neither Rhai's nor Lectern's.
#[inline]
pub(crate) fn is_foreign(value: &Value) -> bool {
    value.is_variant()
        && !value.is::<Array>()
        && !["lectern_engine::", "rhai::", "core::ops::range::"].iter().any(|own| value.type_name().starts_with(own))
}

/// Applies an operator, getter, setter or indexer to values of which one is foreign. `None` if none takes them.
#[inline]
pub(crate) fn apply(name: &str, first: &mut Value, others: &[Value]) -> Option<Result<Value>> {
    (is_foreign(first) || others.iter().any(is_foreign)).then(|| access(name, first, others))?
}

/// The same for values of any types.
pub(crate) fn access(name: &str, first: &mut Value, others: &[Value]) -> Option<Result<Value>> {
    let registry = current()?;
    let function = registry.function(name).filter(|function| function.takes(Some(first), others))?;
    Some(if is_foreign(first) {
        registry.call_in_place(&function, first, others)
    } else {
        registry.call(&function, Some(first.clone()), others).map(|called| called.result)
    })
}

/// `value[keys]`, or `value[keys] = new`, on a foreign value.
pub(crate) fn index(value: &mut Value, keys: &[Key], new: Option<Value>) -> Result<Value> {
    let key = match keys {
        [Key::Value(key)] => key.clone(),
        [Key::Slice(slice)] if slice.step.is_none() => {
            (slice.start.unwrap_or(0)..slice.stop.unwrap_or(i64::MAX)).into()
        }
        _ => bail!("{} takes one key between its brackets", value::describe(value)),
    };
    let name = if new.is_some() { INDEX_SETTER } else { INDEX_GETTER };
    let given: Vec<_> = [key].into_iter().chain(new).collect();
    apply(name, value, &given).unwrap_or_else(|| {
        let (owner, key) = (value::describe(value), value::describe(&given[0]));
        match given.get(1) {
            Some(new) => bail!("cannot put {} in {owner} at {key}", value::describe(new)),
            None => bail!("cannot index {owner} with {key}"),
        }
    })
}

/// Calls a pointer that no cell made, on the engine that knows it.
pub(crate) fn call_pointer(
    own: &Library,
    pointer: &FnPtr,
    mut this: Option<&mut Value>,
    arguments: &mut [Value],
) -> Result<Value> {
    for given in arguments.iter_mut().chain(this.as_deref_mut()) {
        *given = value::plain(given.clone())?;
    }
    caller::call(pointer, this.as_deref_mut(), arguments).unwrap_or_else(|| {
        let registered = own.registry.get().map(|registry| registry.library.borrow());
        let engine = &registered.as_deref().unwrap_or(own).engine;
        let state = engine.new_global_runtime_state();
        let context = NativeCallContext::new_with_all_fields(engine, "", None, &state, Position::NONE);
        Ok(parameter::received(pointer.call_raw(&context, this, arguments)?))
    })
}

/// The name under which a foreign value's type was registered, or else Rust's, without its path.
pub(crate) fn type_name(value: &Value) -> String {
    let rusts = value.type_name();
    let name = current().map(|registry| registry.library.borrow().engine.map_type_name(rusts).to_owned());
    let name = name.as_deref().unwrap_or(rusts);
    name.split_inclusive("::").map(|part| part.strip_suffix("::").map_or(part, without_last_word)).collect()
}

fn without_last_word(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')
}

/// A foreign value as its `to_string` or `to_debug` writes it, or else the name of its type.
pub(crate) fn text(value: &Value) -> Result<String> {
    let mut copy = value.clone();
    match ["to_string", "to_debug"].into_iter().find_map(|name| apply(name, &mut copy, &[])) {
        Some(text) => Ok(text?.to_string()),
        // Rhai writes Rust's other numbers itself.
        None if !value.type_name().contains("::") => Ok(value.to_string()),
        None => Ok(type_name(value)),
    }
}

impl Registry {
    pub fn new(library: Library) -> Self {
        let inherited = library.engine.collect_fn_metadata(None, |function| Some(function.metadata.hash), false);
        Self { library: library.into(), inherited: inherited.into_iter().collect(), functions: RefCell::default() }
    }

    pub fn add<T>(&self, register: impl FnOnce(&mut Engine) -> T) -> T {
        let mut library = self.library.try_borrow_mut().expect("a registered function cannot register others");
        let result = register(library.engine_mut());
        let describe = |function: rhai::FuncInfo| Some((function.namespace.to_string(), function.metadata.clone()));
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for (module, function) in library.engine.collect_fn_metadata(None, describe, false) {
            if self.inherited.contains(&function.hash) || function.access == FnAccess::Private {
                continue;
            }
            let bare =
                (module.is_empty() || function.namespace == FnNamespace::Global).then(|| function.name.to_string());
            for name in bare.into_iter().chain((!module.is_empty()).then(|| format!("{module}::{}", function.name))) {
                found.entry(name).or_default().push(parameter::all_of(&function));
            }
        }
        let declare = |(name, forms): (String, _)| (name.clone(), Rc::new(Registered::new(name, forms, &library)));
        self.functions.replace(found.into_iter().map(declare).collect());
        result
    }

    pub fn function(&self, name: &str) -> Option<Rc<Registered>> {
        self.functions.borrow().get(name).cloned()
    }

    /// The functions that a script can write out, with their modules.
    pub fn names(&self) -> Vec<String> {
        let is_written = |name: &&String| name.split("::").all(rhai::is_valid_identifier);
        self.functions.borrow().keys().filter(is_written).cloned().collect()
    }

    /// The functions and modules directly in `module`, which is empty or ends in `::`.
    pub fn members(&self, module: &str) -> Vec<String> {
        let names = self.names();
        let inside = names.iter().filter_map(|name| name.strip_prefix(module)?.split("::").next());
        let mut members: Vec<_> = inside.map(str::to_owned).collect();
        members.dedup();
        members
    }

    /// The functions whose first parameter is of the value's type, among those whose names start with `prefix`.
    pub fn members_of(&self, value: &Value, prefix: &str) -> Vec<String> {
        let functions = self.functions.borrow();
        let own = functions.values().filter(|function| function.is_method_of(value));
        let names = own.filter_map(|function| function.name.strip_prefix(prefix));
        names.filter(|name| rhai::is_valid_identifier(name)).map(str::to_owned).collect()
    }

    /// A constant of a global module, or one with its path, as in `geo::UNIT`.
    pub fn constant(&self, name: &str) -> Option<Value> {
        self.look_up(name)?.ok().map(|value| parameter::received(value.flatten_clone()))
    }

    /// Whether there is a module `path`, which ends in `::`. Rhai lists neither its modules nor their constants.
    pub fn has_module(&self, path: &str) -> bool {
        let root = path.split("::").next().unwrap_or_default();
        let answer = self.look_up(&format!("{root}::lectern_probe"));
        answer
            .is_some_and(|answer| answer.is_err_and(|error| matches!(*error, EvalAltResult::ErrorVariableNotFound(..))))
    }

    fn look_up(&self, name: &str) -> Option<Result<Value, Box<EvalAltResult>>> {
        name.split("::").all(rhai::is_valid_identifier).then(|| self.library.borrow().engine.eval_expression(name))
    }

    /// Everything that a foreign value's iterator gives, as a list.
    pub fn items(&self, value: &mut Value) -> Result<Value> {
        let name = type_name(value);
        let library = self.library.borrow();
        let list = guarded(&name, || library.apply_syntax("items", value, ()))
            .map_err(|error| error.context(format_args!("walking through {}", value::describe(value))))?;
        Ok(Value::from_array(list.cast::<rhai::Array>().into_iter().map(parameter::received).collect()))
    }

    /// Calls the form that takes exactly these arguments. Unless it `keeps_first`, one that is passed by value is moved.
    fn invoke(&self, function: &Registered, arguments: &mut [&mut Value], keeps_first: bool) -> Result<Value> {
        let (library, name) = (self.library.borrow(), &function.name);
        let result = guarded(name, || {
            let result = if name.contains("::") {
                function.call_by_path(&library.engine, arguments)
            } else {
                library.enter(&mut Scope::new(), |context| context.call_fn_raw(name, keeps_first, false, arguments))
            };
            result.map_err(|error| match error.unwrap_inner() {
                EvalAltResult::ErrorRuntime(message, _) if message.is_string() => Error::new(message.to_string()),
                _ => error.into(),
            })
        });
        result.map(parameter::received)
    }
}

/// A panic in the program's code is no fault of Lectern's, and must leave a lent variable in its place.
fn guarded<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = crate::interpreter::cause_of(&*panic);
        Err(Error::new(format!("the Rust program's `{name}` panicked: {cause}")))
    })
}
