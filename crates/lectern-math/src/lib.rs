//! Arrays, linear algebra, random numbers and regression models.

pub mod array;
mod error;
mod lapack;
pub mod linalg;
pub mod memory;
pub mod monitor;
pub mod parallel;
pub mod random;
pub mod scalar;
pub mod simd;

pub use array::{Array, Operand};
pub use error::{Error, Result};
