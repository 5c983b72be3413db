//! Transformers of numbers.

mod flat;
mod pca;
mod polynomial;
mod scaler;
mod spline;

pub use pca::Components;
pub use polynomial::Products;
pub use scaler::Scaling;
pub use spline::{Extrapolation, Knots, SplineBasis};

use super::family;

family![polynomial::PolynomialFeatures, spline::SplineTransformer, scaler::StandardScaler, pca::PCA];
