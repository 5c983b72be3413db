//! Running a script with other values: once, on every save, or for every combination.

mod parameters;
mod setting;
mod sweep;
mod watch;

pub use parameters::with_values;
pub use setting::Assignment;
pub use sweep::{Options as SweepOptions, sweep};
pub use watch::watch;
