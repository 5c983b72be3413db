//! Arrays, linear algebra, random numbers and regression models.

mod error;
mod lapack;
pub mod linalg;
pub mod memory;
pub mod monitor;

pub use error::{Error, Result};
