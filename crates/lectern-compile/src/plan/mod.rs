//! Flattens a tree into steps.

mod builder;
mod call;
mod expression;
mod flow;
mod step;

pub use builder::{REGISTERS, plan};
pub use step::{BODY, Callee, DIRECT_ENTRY, Element, Label, Op, Operand, Plan, Region, Register, Step};
