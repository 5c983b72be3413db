//! Models that weigh the features and add them up.

mod bayesian;
mod least_squares;
mod logistic;
mod poisson;

pub use bayesian::BayesianLinear;
pub use least_squares::{Linear, Ordinary};
pub use logistic::{Logits, Penalty};
pub use poisson::LogLinear;

use super::family;

family![
    least_squares::LinearRegression,
    least_squares::Ridge,
    bayesian::BayesianRidge,
    poisson::PoissonRegressor,
    logistic::LogisticRegression
];
