//! Linear models that outliers cannot pull far.

mod design;
mod huber;
mod interior;
mod quantile;

use super::family;

family![huber::HuberRegressor, quantile::QuantileRegressor];
