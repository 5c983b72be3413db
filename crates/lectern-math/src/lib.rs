//! Arrays, linear algebra, random numbers and regression models.

mod error;
pub mod memory;
pub mod monitor;

pub use error::{Error, Result};
