//! Running a script with other values: once, on every save, or for every combination.

mod parameters;
mod setting;
mod watch;

pub use parameters::with_values;
pub use setting::Assignment;
pub use watch::watch;
