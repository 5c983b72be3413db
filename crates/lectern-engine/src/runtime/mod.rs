//! Runs lowered code. Rhai walks the statements and calls the functions, and each site comes back here.

mod assign;
mod call;
mod compare;
mod dispatch;
mod element;
mod elementwise;
mod evaluate;
mod function;
mod import;
mod index;
mod library;
mod namespace;
mod operators;
mod place;
mod property;
mod sorting;
mod stock;
mod term;
mod unit;

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use lectern_syntax::{Placement, SITE, Span};
use rhai::{Engine, EvalContext, Expression, ImmutableString, OptimizationLevel, Scope};

pub(crate) use evaluate::truth;
use function::Routine;
use import::Modules;
use library::Library;
use namespace::{Namespace, Symbol};
pub(crate) use place::CONSTANTS;
pub(crate) use property::properties;
use stock::Stock;
use unit::Units;

use crate::session::Session;
use crate::value::Items;
use crate::{Error, Result, Source, Value};

const MAX_CALL_DEPTH: usize = 10_000;
/// Stack that is kept free for one site's expression, and for a built-in that it calls.
const STACK_RESERVE: usize = 48 << 20;

pub(crate) struct Runtime {
    engine: Engine,
    stock: Stock,
    /// The user's own variables and functions.
    pub main: Rc<Namespace>,
    units: RefCell<Units>,
    modules: RefCell<Modules>,
    /// The closures that this cell has called, by Rhai's names for them.
    closures: RefCell<BTreeMap<String, Rc<Routine>>>,
    depth: Cell<usize>,
    /// The address below which the stack is too deep.
    stack_limit: Cell<usize>,
    /// The running function was called as `f!()`, so it may change what its caller may.
    shares_scope: Cell<bool>,
}

impl Runtime {
    pub fn new(session: Weak<Session>) -> Self {
        let mut engine = Engine::new();
        // The optimiser cannot see into sites. The parser and `enter_call` bound the depths.
        engine
            .set_optimization_level(OptimizationLevel::None)
            .set_max_expr_depths(0, 0)
            .set_max_call_levels(usize::MAX);
        engine.set_max_strings_interned(0);
        engine.register_custom_syntax_with_state_raw(SITE, parse_site, true, move |context, inputs, number| {
            let session = session.upgrade().expect("the session owns the engine");
            run_site(&session, context, inputs, number).map_err(Into::into)
        });
        let mut walks = rhai::Module::new();
        walks.set_iter_result(TypeId::of::<Items>(), |items| {
            Box::new(items.cast::<Items>().walk().map(|item| Ok(item?)))
        });
        engine.register_global_module(walks.into());
        Self {
            stock: Stock::new(&mut engine),
            engine,
            main: Rc::default(),
            units: RefCell::default(),
            modules: RefCell::default(),
            closures: RefCell::default(),
            depth: Cell::new(0),
            stack_limit: Cell::new(0),
            shares_scope: Cell::new(false),
        }
    }

    /// The value that the cell shows, and whether it asked to end the script.
    pub fn run_cell(&self, source: &Arc<Source>, span: Span) -> Result<(Value, bool)> {
        self.modules.borrow_mut().forget_if_edited();
        let program = self.compile(source, span, &self.main, Placement::TopLevel)?;
        match program.run(self, &mut Scope::new(), None) {
            Ok(value) => Ok((if program.shows_value() { value } else { Value::UNIT }, false)),
            Err(error) => error.into_ending().map(|(value, is_exit)| (if is_exit { Value::UNIT } else { value }, true)),
        }
    }

    pub fn symbol(&self, namespace: &Namespace, name: &str) -> Rc<Symbol> {
        namespace.intern(name, || self.is_stock(name))
    }

    pub fn clear(&self) {
        self.main.clear();
        self.modules.take().clear();
    }

    pub fn depth(&self) -> usize {
        self.depth.get()
    }

    /// Lets go of the cell's closures, and of any calls that a panic cut short.
    pub fn leave_calls(&self) {
        self.closures.take();
        self.depth.set(0);
        self.shares_scope.set(false);
    }

    pub fn measure_stack(&self) {
        self.stack_limit.set(stack_address().saturating_sub(stacker::remaining_stack().unwrap_or(0)) + STACK_RESERVE);
    }

    fn enter_call<T>(&self, shares_scope: bool, call: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() >= MAX_CALL_DEPTH {
            return Err(too_deep());
        }
        let outer = (self.depth.replace(self.depth.get() + 1), self.shares_scope.replace(shares_scope));
        let result = call();
        self.depth.set(outer.0);
        self.shares_scope.set(outer.1);
        result
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

#[cold]
fn too_deep() -> Error {
    Error::new(format!("the recursion is too deep: calls may be nested to a depth of about {MAX_CALL_DEPTH}"))
        .hint("check that the function has a case that returns without calling itself, or use a loop")
        .fatal()
}

/// Reads `lectern_site n7, leaf, …` up to its closing bracket, and keeps the number.
fn parse_site(
    read: &[ImmutableString],
    next: &str,
    number: &mut Value,
) -> Result<Option<ImmutableString>, rhai::ParseError> {
    Ok(match read {
        [_] => {
            *number = Value::from_int(next[1..].parse().expect("a site has a number"));
            Some(next.into())
        }
        [.., last] if last == "," => Some("$expr$".into()),
        _ => (next == ",").then(|| ",".into()),
    })
}

#[inline]
fn run_site(session: &Session, context: &mut EvalContext, leaves: &[Expression], number: &Value) -> Result<Value> {
    let runtime = &session.runtime;
    let (unit, site) = runtime.units.borrow().find(number.as_int().unwrap_or_default());
    let node = &unit.lowered.sites[site];
    if stack_address() < runtime.stack_limit.get() {
        return Err(unit.place(too_deep(), node.span));
    }
    let mut site = evaluate::Site { session, unit: &unit, context, leaves, held: None };
    site.poll(node.span)?;
    site.evaluate(node)
}
