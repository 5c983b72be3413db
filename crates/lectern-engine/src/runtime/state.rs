//! What one interpreter's running code shares.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use lectern_compile::Machine;
use lectern_host::stack;
use lectern_syntax::BinaryOp;
use lectern_syntax::node::{Home, RoutineKind, Variable};
use rhai::FnPtr;

use super::code::{Cycles, Declaration, Frame, Modules, Namespace, Stack, Symbol};
use super::library::Library;
use super::operations::operators;
use crate::session::Session;
use crate::value::{Instance, IntoValue, Map, Value};
use crate::{Error, Result};

const MAX_CALL_DEPTH: usize = 10_000;
/// About as many interpreted rounds or calls as cost what compiling does.
const HOT: u32 = 64;

pub(crate) struct Runtime {
    /// The user's own variables and functions.
    pub main: Rc<Namespace>,
    pub(super) library: Library,
    pub(super) modules: RefCell<Modules>,
    pub(super) stack: Stack,
    /// The call whose statements Rhai is running.
    pub(super) frame: RefCell<Option<Frame>>,
    pub(super) cycles: Cycles,
    /// For each number of parameters, the closure through which Rhai's functions call a script's.
    pub(super) trampolines: RefCell<HashMap<usize, FnPtr>>,
    /// How many rounds or calls run before a loop or function is compiled, if any is.
    pub compile_after: Cell<Option<u32>>,
    machine: RefCell<Option<Rc<Machine<Session>>>>,
    /// How often a function has changed a variable that is not its own, which compiled code may hold in a register.
    pub(super) writes: Cell<u64>,
    pub(super) depth: Cell<usize>,
    /// The address below which the stack is too deep.
    stack_limit: Cell<usize>,
}

impl Runtime {
    pub(super) fn around(library: Library) -> Self {
        let (main, modules, stack, frame, cycles, trampolines, machine, writes, depth, stack_limit) =
            Default::default();
        let compile_after = Cell::new(match std::env::var("LECTERN_COMPILE").as_deref() {
            Ok("off") => None,
            Ok("always") => Some(0),
            _ => Some(HOT),
        });
        Self {
            main,
            library,
            modules,
            stack,
            frame,
            cycles,
            trampolines,
            compile_after,
            machine,
            writes,
            depth,
            stack_limit,
        }
    }

    /// What may compile the code of this frame.
    #[inline]
    pub(super) fn machine(&self, frame: &Frame) -> Option<Rc<Machine<Session>>> {
        let threshold = self.compile_after.get().filter(|_| !frame.shares_scope())?;
        Some(self.machine.borrow_mut().get_or_insert_with(|| Rc::new(Machine::new(threshold))).clone())
    }

    /// For when a name changes its meaning.
    pub(super) fn forget_compiled(&self) {
        self.machine.take();
    }

    /// Runs `work` on a variable that is found by its place, and not by name. `None` if there is none.
    #[inline(always)]
    pub(super) fn with<T>(&self, frame: &Frame, variable: Variable, work: impl FnOnce(&mut Value) -> T) -> Option<T> {
        let cell = match variable.home {
            Home::Local { slot, .. } => return Some(self.stack.with(frame.base() + slot, work)),
            Home::Captured { index, .. } => &frame.callable.captured[index].0,
            _ => &Some(&frame.callable.unit.symbols[variable.name]).filter(|symbol| symbol.is_declared())?.variable,
        };
        Some(work(&mut cell.borrow_mut()))
    }

    #[inline(always)]
    pub(super) fn note_write(&self, frame: &Frame, variable: Variable) {
        let is_cell = || matches!(frame.callable.routine.kind, RoutineKind::Cell) && self.depth.get() == 0;
        if variable.by_name || !matches!(variable.home, Home::Local { .. }) && !is_cell() {
            self.writes.set(self.writes.get() + 1);
        }
    }

    pub fn symbol(&self, namespace: &Namespace, name: &str) -> Rc<Symbol> {
        namespace.intern(name, || self.is_stock(name))
    }

    /// Does what a top-level `let` or `const` does.
    pub fn define(&self, symbol: &Symbol, value: Value, constant: bool) {
        if constant || symbol.is_function() {
            self.forget_compiled();
        }
        drop(symbol.variable.replace(value));
        symbol.declared.set(Some(if constant { Declaration::Constant } else { Declaration::Variable }));
        symbol.variable_is_newer.set(true);
    }

    /// What `object(fields)` gives.
    pub fn new_object(&self, fields: Map) -> Value {
        let instance = Rc::new(Instance::new(fields));
        self.cycles.watch(&instance);
        instance.into_value()
    }

    pub fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        operators::binary(&self.library, op, left, right)
    }

    pub fn is_stock(&self, name: &str) -> bool {
        self.library.has(name)
    }

    pub fn stock_names(&self) -> impl Iterator<Item = &str> {
        self.library.names()
    }

    pub fn clear(&self) {
        self.main.clear();
        self.modules.take().namespaces.iter().for_each(|namespace| namespace.clear());
        self.end_cell();
    }

    pub fn depth(&self) -> usize {
        self.depth.get()
    }

    /// Lets go of any calls that a panic cut short, and of circles that nothing uses.
    pub fn end_cell(&self) {
        self.depth.set(0);
        self.frame.take();
        self.forget_compiled();
        self.stack.truncate(0);
        self.cycles.collect();
    }

    pub fn measure_stack(&self) {
        self.stack_limit.set(stack_address().saturating_sub(stack::remaining()) + stack::RESERVE);
    }

    /// How much deeper calls may go.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        if stack_address() >= self.stack_limit.get() { MAX_CALL_DEPTH.saturating_sub(self.depth.get()) } else { 0 }
    }

    #[inline]
    pub(super) fn deeper<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.room() == 0 {
            return Err(too_deep(self.depth.get()));
        }
        self.depth.set(self.depth.get() + 1);
        let result = call();
        self.depth.set(self.depth.get() - 1);
        result
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

#[cold]
fn too_deep(depth: usize) -> Error {
    Error::new(format!("the recursion is too deep: calls may be nested to a depth of about {depth}"))
        .hint("check that the function has a case that returns without calling itself, or use a loop")
        .fatal()
}
