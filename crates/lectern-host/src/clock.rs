//! The clock that timings and progress bars read.

pub use std::time::Instant;
