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
mod resolve;
pub mod tex;

pub use cells::{Cell, CellKind, split_cells};
pub use check::gives_changed_copy;
pub use error::{Error, Result, Span};
pub use lower::{CAUGHT, Lowered, Role, SITE, Site, lower};
pub use operator::{BinaryOp, Comparison, LogicOp, UnaryOp};
pub use parser::{is_incomplete, parse};
pub use resolve::{Placement, Surroundings, module_key};
