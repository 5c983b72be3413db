//! Iterative solvers, with the histories that lessons plot.

pub(crate) mod coordinate;
pub mod glm;
mod gradient;
mod path;
mod stochastic;

pub use gradient::{GradientDescent, History};
pub(crate) use path::Descent;
pub use path::{Alphas, LassoPath, Limits, lasso_path};
pub use stochastic::Sgd;
