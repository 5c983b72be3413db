//! Models that compare points with one another.

mod calibration;
mod features;
mod function;
mod gaussian_process;
mod machine;
mod neighbours;
mod parts;
mod ridge;
mod svc;
mod svr;

pub use features::Features;
pub use function::KernelFunction;
pub use gaussian_process::{Noise, Optimizer, Posterior};
pub use machine::{Gamma, StepLimit};
pub use neighbours::{Metric, Neighbours, Weighting};
pub use ridge::Expansion;
pub use svc::{Boundaries, DecisionShape};

use super::family;

family![
    ridge::KernelRidge,
    gaussian_process::GaussianProcessRegressor,
    svr::SVR,
    svc::SVC,
    neighbours::KNeighborsRegressor,
    neighbours::KNeighborsClassifier,
    features::KernelPCA,
    features::Nystroem,
];
