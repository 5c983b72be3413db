//! Linear algebra on `ndarray` views of any layout. Bad input gives an error, never a panic.

pub(crate) mod blocks;
pub(crate) mod checks;
pub(crate) mod columns;
mod decompose;
mod inverse;
mod leading;
mod norms;
pub(crate) mod products;
#[cfg(test)]
mod tests;

pub use decompose::{cholesky, eigh, eigvalsh, matrix_rank, qr, singular_values, svd};
pub(crate) use decompose::{cholesky_in_place, rank_cutoff};
pub use inverse::{det, inv, pinv, solve};
pub(crate) use leading::leading_eigenpairs;
pub use norms::{Norm, cond, matrix_norm, trace, vector_norm, vector_norms};
pub use products::{dot, gram, matmul, matvec, outer};

pub use crate::lapack::{BlasInfo, OneThread, blas_environment, blas_info};
