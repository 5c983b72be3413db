//! The back end on faer, which is plain Rust and so also runs in a browser.
//!
//! faer gives the products, triangular solves, reflections, Cholesky, SVD and eigenvalues. Its own LU and QR are not
//! used: the first fills a singular matrix with NaN, and the second passes over columns that are nearly dependent.

mod condition;
mod factors;
mod lu;
mod products;
mod qr;
mod signs;
mod threads;
mod views;

pub use condition::{equilibration, least_eigenvalue, reciprocal_condition};
pub use factors::*;
pub use lu::*;
pub use products::*;
pub use qr::*;
pub use threads::OneThread;

use super::BlasInfo;

pub fn blas_environment() -> &'static [(&'static str, &'static str)] {
    &[]
}

pub fn blas_info() -> BlasInfo {
    BlasInfo { config: "faer".to_owned(), core: crate::simd::instruction_set().to_owned() }
}
