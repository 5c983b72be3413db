//! What Lectern asks of the machine and of its caller: errors, interrupts, warnings, progress, memory, threads, files
//! and the clock. Every other crate stands on this one.

pub mod clock;
mod error;
pub mod files;
pub mod interrupt;
pub mod memory;
pub mod monitor;
pub mod parallel;
pub mod stack;
#[cfg_attr(not(target_arch = "wasm32"), expect(unsafe_code))]
#[cfg_attr(target_arch = "wasm32", path = "no_system.rs")]
mod system;
pub mod ulimit;

pub use clock::entropy;
pub use error::{Error, ErrorKind, Result};
