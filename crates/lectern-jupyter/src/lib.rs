//! Lectern's Jupyter kernel, its kernelspec, and notebook files.

#[cfg(feature = "kernel")]
pub mod kernel;
pub mod kernelspec;
mod notebook;
mod output;

pub use lectern_host::{Error, Result};
pub use notebook::{Metadata, Notebook, Step, is_notebook, outputs_html};
pub use output::{Bundle, bundle};
