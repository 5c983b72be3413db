//! What Lectern asks of the machine and of its caller: errors, interrupts, warnings, progress, memory, threads, files
//! and the clock. Every other crate stands on this one.

pub mod clock;
mod error;
pub mod files;
pub mod interrupt;
pub mod memory;
pub mod monitor;
pub mod parallel;
#[expect(unsafe_code)]
mod system;
pub mod ulimit;

pub use error::{Error, ErrorKind, Result};
