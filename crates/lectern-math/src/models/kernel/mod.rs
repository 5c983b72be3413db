//! Models that compare points with one another.

mod features;
mod function;
mod gaussian_process;
mod ridge;

pub use features::Features;
pub use function::KernelFunction;
pub use gaussian_process::Posterior;
pub use ridge::Expansion;

use super::family;

family![ridge::KernelRidge, gaussian_process::GaussianProcessRegressor, features::KernelPCA, features::Nystroem];
