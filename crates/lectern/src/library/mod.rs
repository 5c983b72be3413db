//! The parts of the library that are not simply another crate's.

mod scripts;
mod show;

pub use scripts::{Lectern, Transcript};
pub use show::Show;
