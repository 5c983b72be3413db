//! Linear models whose penalty sets coefficients to zero.

mod lasso;
mod tuned;

pub use tuned::Ratios;

use super::family;

family![lasso::Lasso, lasso::ElasticNet, tuned::LassoCV, tuned::ElasticNetCV];
