//! Linear algebra on `ndarray` views of any layout. Bad input gives an error, never a panic.

mod blocks;
mod products;

pub use products::{dot, gram, matmul, matvec, outer};

pub use crate::lapack::{BlasInfo, OneThread, blas_info};
