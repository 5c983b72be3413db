//! The parts of the library that are not simply another crate's.

mod scripts;
mod show;

pub use scripts::{Failure, Lectern};
pub use show::Show;
