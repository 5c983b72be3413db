//! Distributions, tests, and what the noise in data means for a regression.

mod bootstrap;
mod distribution;
mod hypothesis;
pub(crate) mod inference;
mod law;
mod quantile;
mod regression;
mod special;
mod summary;

pub use bootstrap::{Bootstrap, BootstrapMethod, Resampled};
pub use distribution::{Distribution, Family, Measure};
pub use hypothesis::{Alternative, Correlation, TTest};
pub use inference::{Covariance, Diagnostics, Interval, check_level};
pub use law::Law;
pub use regression::{Assumptions, Observations, Regression};
pub use summary::{Summary, aligned, figure};
