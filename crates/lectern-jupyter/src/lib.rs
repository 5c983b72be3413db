//! Lectern's Jupyter kernel, and its kernelspec.

pub mod kernel;
pub mod kernelspec;

pub use lectern_host::{Error, Result};
