//! Runs lowered code. Rhai walks the statements, and each site comes back here.
//!
//! Each part uses only those listed before it: `code` holds what names mean, `library` is Rhai and its functions,
//! `operations` work on values, `state` is one interpreter's, `calls` run functions, `site` evaluates expressions,
//! and `load` turns a cell into something to run.

mod calls;
mod code;
mod guest;
mod handles;
mod library;
mod load;
mod operations;
mod site;
mod state;

pub(crate) use code::Referent;
pub(crate) use guest::{Guest, Snapshot};
pub use handles::Handles;
pub(crate) use library::Library;
pub(crate) use operations::properties;
pub(crate) use site::CONSTANTS;
pub(crate) use state::Runtime;
