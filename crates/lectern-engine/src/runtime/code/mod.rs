//! What names mean: top-level symbols, the code that they hold, and the frames of running calls.

mod cycles;
mod module;
mod namespace;
mod referent;
mod stack;

pub(super) use cycles::Cycles;
pub(super) use module::{Module, Modules};
pub(super) use namespace::{Callable, Captured, Declaration, Namespace, Symbol, Unit};
pub(crate) use referent::Referent;
pub(super) use stack::{Frame, Slot, Stack};
