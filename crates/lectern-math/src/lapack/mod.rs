//! The only module that calls BLAS and LAPACK. Its functions are safe for any layout and for empty input.

mod blas;
mod factor;
mod threads;
#[cfg(target_arch = "x86_64")]
mod wide;

pub use blas::*;
pub use factor::*;
pub use threads::{BlasInfo, OneThread, blas_info};

use crate::{Result, bail};

/// A size as OpenBLAS takes it.
#[inline]
fn int(size: usize) -> Result<i32> {
    match i32::try_from(size) {
        Ok(size) => Ok(size),
        Err(_) => bail!("a dimension of {size} is too large: linear algebra handles at most {}", i32::MAX),
    }
}
