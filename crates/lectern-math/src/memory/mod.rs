//! Matrices that are checked against the host's memory before they are made.

mod buffer;

use ndarray::Array2;

pub use buffer::filled;
pub(crate) use buffer::{BLOCK, blank, build, build_in_blocks, scratch, task_length};
pub(crate) use lectern_host::memory::*;

use crate::Result;

/// A row-major matrix of zeros, if it fits.
#[inline]
pub fn zeros(rows: usize, columns: usize, what: &str) -> Result<Array2<f64>> {
    filled(rows, columns, 0.0, what)
}
