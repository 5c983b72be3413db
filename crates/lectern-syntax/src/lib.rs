//! Lectern's syntax: Rhai with NumPy's operators, slices, named arguments and destructuring.
//!
//! [`lower`] turns a cell into plain Rhai in which every expression is a numbered *site*. Rhai runs the
//! statements, and calls back for each site's [`node::Node`], which keeps the span of the user's own text.

pub mod ast;
mod cells;
mod error;
pub mod lexer;
mod lower;
pub mod node;
mod operator;
mod parser;
pub mod tex;

pub use cells::{Cell, CellKind, split_cells};
pub use error::{Error, Result, Span};
pub use lower::{Function, Global, Lowered, Placement, SITE, Surroundings, lower, module_key, rhai_name, written_name};
pub use operator::{BinaryOp, Comparison, LogicOp, UnaryOp};
pub use parser::{is_incomplete, parse};
