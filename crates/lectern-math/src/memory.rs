//! Checks the size of a large allocation before making it.

use ndarray::Array2;

use crate::{Result, bail};

/// Fails unless `rows × columns` numbers fit in memory. `what` names them, as in "a kernel matrix".
pub fn check(rows: usize, columns: usize, what: &str) -> Result<()> {
    let bytes = rows as f64 * columns as f64 * 8.0;
    if bytes > (8u64 << 30) as f64 {
        bail!("{what} of {rows} × {columns} does not fit in memory");
    }
    Ok(())
}

/// A row-major matrix of zeros, if it fits.
pub fn zeros(rows: usize, columns: usize, what: &str) -> Result<Array2<f64>> {
    check(rows, columns, what)?;
    Ok(Array2::zeros((rows, columns)))
}
