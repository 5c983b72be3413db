//! Lectern's syntax: Rhai with NumPy's operators, slices, named arguments and destructuring.
//!
//! [`lower`] parses a cell, resolves its names into a tree of [`node::Node`]s, checks that, and writes it as plain
//! Rhai in which every expression is a numbered *site*. Rhai runs the statements, and calls back for each site.

pub mod ast;
mod cells;
mod check;
mod error;
pub mod lexer;
mod lower;
pub mod node;
mod operator;
mod parser;
pub mod tex;

pub use cells::{Cell, CellKind, split_cells};
pub use check::gives_changed_copy;
pub use error::{Error, Result, Span};
pub use lower::{CAUGHT, Lowered, Placement, Role, SITE, Site, Surroundings, lower, module_key};
pub use operator::{BinaryOp, Comparison, LogicOp, UnaryOp};
pub use parser::{is_incomplete, parse};
