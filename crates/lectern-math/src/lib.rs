//! Arrays, linear algebra, random numbers and models.
//!
//! `selection` uses `models`, which uses `solvers`; all three use `data`, `scores` and `splits`.

pub mod array;
mod catalogue;
#[cfg(test)]
mod conformance;
pub mod data;
pub mod datasets;
mod exact;
pub mod kernels;
mod lapack;
pub mod least_squares;
pub mod linalg;
pub mod memory;
pub mod models;
pub mod optimize;
pub mod random;
pub mod randomness;
pub mod rules;
pub mod scalar;
pub mod scores;
pub mod selection;
pub mod simd;
pub mod solvers;
pub mod splines;
pub mod splits;
pub mod stats;
#[cfg(test)]
mod testing;
mod text;

pub use array::{Array, Operand};
pub use catalogue::catalogue;
pub use lapack::map_blas_buffer;
use lectern_host::{Error, Result, bail, monitor, parallel, ulimit};
