//! Rhai: the engine that runs blocks, and its functions for text, lists, maps, blobs and time.

mod rules;
mod sorting;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use lectern_host::{memory, monitor};
use lectern_math::array::position;
use rhai::{Caches, Engine, EvalAltResult, EvalContext, FnPtr, GlobalRuntimeState, Scope};
pub(super) use rules::{calls_back, changes, gives_text, keeps};
use smallvec::SmallVec;

use super::code::Referent;
use crate::registry::Registry;
use crate::value::{self, Number, Value};
use crate::{Error, Result};

/// The functions that Rhai's parser treats as keywords.
const KEYWORD_FUNCTIONS: [&str; 7] = ["Fn", "call", "curry", "eval", "is_def_fn", "is_def_var", "is_shared"];

/// Indexing and iteration are not functions in Rhai, so strings, blobs and iterators are reached through these.
const SYNTAX: &str = "fn item(key) { this[key] } fn set_item(key, item) { this[key] = item; }
    fn items() { let all = []; for item in this { all.push(item); lectern_poll(); } all }";

const SPARE_STATES: usize = 64;

pub(crate) struct Library {
    pub engine: Engine,
    /// What a Rust program has added, if anything.
    pub registry: OnceCell<Rc<Registry>>,
    names: BTreeSet<String>,
    syntax: OnceCell<rhai::AST>,
    /// States are kept for the next call, with their lookups cached.
    #[allow(clippy::vec_box, reason = "a state is large, and moves at every call")]
    spare: RefCell<Vec<Box<(GlobalRuntimeState, Caches)>>>,
}

impl Library {
    pub fn new(mut engine: Engine) -> Self {
        // `contains`, `index_of` and `dedup` compare through `==`, which would allow floats a tolerance.
        engine.register_fn("==", |a: Value, b: Value| value::same(&a, &b).map_err(Box::<EvalAltResult>::from));
        engine.register_fn("lectern_poll", || {
            memory::poll()
                .and(monitor::interrupt().check())
                .map_err(|error| Box::<EvalAltResult>::from(Error::from(error)))
        });
        for prefix in ["", "get$"] {
            let name = |function: &mut FnPtr| Referent::name_of(function);
            engine.register_fn(format!("{prefix}name"), move |f: &mut FnPtr| name(f).unwrap_or("closure".to_owned()));
            engine.register_fn(format!("{prefix}is_anonymous"), move |f: &mut FnPtr| name(f).is_none());
        }
        engine.register_fn("pop", |list: &mut value::List, at: i64| {
            let at =
                position(at, list.len(), "items").map_err(|error| Box::<EvalAltResult>::from(Error::from(error)))?;
            Ok::<_, Box<EvalAltResult>>(list.remove(at))
        });
        sorting::register(&mut engine);
        let names = engine.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true);
        let names = names.into_iter().filter(|name| rhai::is_valid_identifier(name) && !name.starts_with("lectern_"));
        let names = names.chain(KEYWORD_FUNCTIONS.map(str::to_owned)).collect();
        Self { engine, registry: OnceCell::new(), names, syntax: OnceCell::new(), spare: RefCell::default() }
    }

    /// The engine, to add functions to.
    pub fn engine_mut(&mut self) -> &mut Engine {
        self.spare.take();
        &mut self.engine
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    #[inline]
    pub fn enter<T>(&self, scope: &mut Scope, work: impl FnOnce(&mut EvalContext) -> T) -> T {
        let spare = self.spare.borrow_mut().pop();
        let mut state = spare.unwrap_or_else(|| Box::new((self.engine.new_global_runtime_state(), Caches::new())));
        let result = work(&mut EvalContext::new(&self.engine, &mut state.0, &mut state.1, scope, None));
        let mut spare = self.spare.borrow_mut();
        if spare.len() < SPARE_STATES {
            spare.push(state);
        }
        result
    }

    /// Calls one of Rhai's functions or operators. `None` if none takes these arguments.
    pub fn call(&self, name: &str, arguments: &mut [&mut Value]) -> Result<Option<Value>> {
        match self
            .enter(&mut Scope::new(), |context| context.call_native_fn_raw(name, !arguments.is_empty(), arguments))
        {
            Ok(value) => Ok(Some(value.flatten())),
            Err(error)
                if matches!(*error, EvalAltResult::ErrorFunctionNotFound(..) | EvalAltResult::ErrorDotExpr(..)) =>
            {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The same for a first argument that may be changed, once there is room for the result.
    pub fn call_on(&self, name: &str, first: &mut Value, others: &mut [Value]) -> Result<Option<Value>> {
        memory::check_bytes(
            rules::growth(name, first, others)?,
            if first.is_string() { "a string" } else { "a list" },
        )?;
        let moves_out = changes(name, first);
        let result = self.call(name, &mut [first].into_iter().chain(others).collect::<SmallVec<[_; 4]>>())?;
        // Only shared lists are freed without recursion, and `a = [take(a)]` would nest others without end.
        Ok(if moves_out { result.map(value::shareable) } else { result })
    }

    /// The same for a script's own call, where a whole float serves as an integer and an integer as a float.
    /// `first` must be [open](value::open), and `others` [ready](Library::unshare).
    pub fn call_coercing(&self, name: &str, first: &mut Value, others: &mut [Value]) -> Result<Option<Value>> {
        if let ([comparer], "sort" | "sort_by" | "order" | "order_by") = (&mut *others, name) {
            sorting::accept_floats(comparer);
        }
        if let Some(result) = self.call_on(name, first, others)? {
            return Ok(Some(result));
        }
        if let Some(comparer) = sorting::for_mixed_numbers(name, first).filter(|_| others.is_empty()) {
            return self.call_on(name.trim_end_matches("_desc"), first, &mut [comparer]);
        }
        let as_integer = |number: Number| number.whole().map(Value::from_int);
        let as_float = |number: Number| Some(Value::from_float(number.float()));
        for coerce in [as_integer, as_float] {
            let mut others = others.to_vec();
            let mut number = Number::of(first).and_then(coerce);
            for other in operands(name, &mut others) {
                *other = Number::of(other).and_then(coerce).unwrap_or_else(|| other.take());
            }
            if let Some(result) = self.call_on(name, number.as_mut().unwrap_or(first), &mut others)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// Makes plain the arguments that the function looks at.
    pub fn unshare(name: &str, others: &mut [Value]) -> Result<()> {
        operands(name, others).iter_mut().try_for_each(|other| value::plain(other.take()).map(|plain| *other = plain))
    }

    /// Calls a function of [`SYNTAX`].
    pub fn apply_syntax(&self, name: &str, target: &mut Value, arguments: impl rhai::FuncArgs) -> Result<Value> {
        let syntax = self.syntax.get_or_init(|| self.engine.compile(SYNTAX).expect("it is Rhai"));
        let options = rhai::CallFnOptions::new().eval_ast(false).bind_this_ptr(target);
        Ok(self.engine.call_fn_with_options(options, &mut Scope::new(), syntax, name, arguments)?)
    }
}

/// All but an item that the function stores.
fn operands<'v>(name: &str, others: &'v mut [Value]) -> &'v mut [Value] {
    let count = others.len().saturating_sub(usize::from(rules::stores(name)));
    &mut others[..count]
}
