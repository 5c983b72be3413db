//! Linear models whose penalty sets coefficients to zero.

mod lasso;

use super::family;

family![lasso::Lasso, lasso::ElasticNet, lasso::LassoCV];
