//! Models that weigh the features and add them up.

mod bayesian;
mod least_squares;

pub use bayesian::BayesianLinear;
pub use least_squares::{Linear, Ordinary};

use super::family;

family![least_squares::LinearRegression, least_squares::Ridge, bayesian::BayesianRidge];
