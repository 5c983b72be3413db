//! The back end on OpenBLAS, which is both BLAS and LAPACK.

mod eigen;
mod factors;
mod library;
mod lu;
mod products;
mod threads;

pub use eigen::eigh;
pub use factors::*;
pub use library::{blas_environment, blas_info};
pub use lu::*;
pub use products::*;
pub use threads::OneThread;
