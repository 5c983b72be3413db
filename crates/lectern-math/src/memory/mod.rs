//! Matrices that are checked against the host's memory before they are made.

#[allow(unsafe_code)]
mod buffer;

use ndarray::Array2;

pub use buffer::filled;
pub(crate) use buffer::{BLOCK, blank, build, build_in_blocks, scratch, task_length};
pub use lectern_host::memory::*;

// Temporary: goes when every crate imports from the host.
pub use buffer::{reserve, with_capacity};

// Temporary: goes when every crate imports from the host.
mod room {
    pub use lectern_host::memory::page_size;
}

use crate::Result;

/// A row-major matrix of zeros, if it fits.
#[inline]
pub fn zeros(rows: usize, columns: usize, what: &str) -> Result<Array2<f64>> {
    filled(rows, columns, 0.0, what)
}
