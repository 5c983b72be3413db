//! Transformers of numbers.

mod flat;
mod pca;
mod polynomial;
mod scaler;

pub use pca::Components;
pub use polynomial::Products;
pub use scaler::Scaling;

use super::family;

family![polynomial::PolynomialFeatures, scaler::StandardScaler, pca::PCA];
