//! Arrays, linear algebra, random numbers and regression models.

pub mod array;
mod error;
mod exact;
pub mod kernels;
mod lapack;
pub mod least_squares;
pub mod linalg;
pub mod memory;
pub mod models;
pub mod monitor;
pub mod parallel;
pub mod random;
pub mod scalar;
pub mod scores;
pub mod selection;
pub mod simd;
pub mod solvers;
#[cfg(test)]
mod testing;
mod text;
pub mod ulimit;

pub use array::{Array, Operand};
pub use error::{Error, Result};
