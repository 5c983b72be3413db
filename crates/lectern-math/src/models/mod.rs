//! Regressors and transformers. Each is a struct of settings that implements [`Estimator`];
//! a [`Model`] holds one with what it has learned, and makes the checks that they all share.
//!
//! ```
//! use lectern_math::models::{Model, Ridge};
//! use ndarray::array;
//!
//! let model = Model::new(Ridge { alpha: 2.0, ..Ridge::default() });
//! model.fit(array![0.0, 1.0, 2.0], array![1.0, 3.0, 5.0])?;
//! assert_eq!(model.predict(array![3.0])?.view(), array![[5.0]]);
//! # Ok::<(), lectern_host::Error>(())
//! ```

mod bayesian;
mod custom;
mod data;
mod flat;
mod gaussian_process;
mod inference;
mod kernel;
mod kernel_features;
pub(crate) mod kernel_ridge;
mod lasso;
mod linear;
mod model;
mod pca;
mod pipeline;
mod polynomial;
mod randomness;
pub(crate) mod ridge_cv;
mod scaler;
mod spectrum;
mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod value;

use std::any::Any;
use std::fmt::Debug;

use ndarray::{Array2, ArrayView2};

pub use bayesian::BayesianRidge;
pub use custom::Custom;
pub use data::{Data, Sample, find_columns, may_be_sibling};
pub use gaussian_process::GaussianProcessRegressor;
pub use inference::{Diagnostics, Interval};
pub use kernel::KernelFunction;
pub use kernel_features::{KernelPCA, Nystroem};
pub use kernel_ridge::KernelRidge;
pub use lasso::{ElasticNet, Lasso, LassoCV};
pub use linear::{LinearRegression, Ridge};
pub use model::Model;
pub use pca::PCA;
pub(crate) use pipeline::Chain;
pub use pipeline::Pipeline;
pub use polynomial::PolynomialFeatures;
pub use randomness::{Randomness, SharedGenerator};
pub use ridge_cv::RidgeCV;
pub use scaler::StandardScaler;
pub use summary::Summary;
pub use value::{Callable, Function, Opaque, Setting, Value};

use crate::{Result, bail};

/// A model's settings, by name.
pub trait Settings: Any + Debug {
    fn name(&self) -> &'static str;
    fn params(&self) -> Vec<(String, Value)>;
    /// False if there is no setting of this name.
    fn set(&mut self, name: &str, value: &Value) -> Result<bool>;
    fn check(&self) -> Result<()>;
    /// A copy. If `deep`, the models inside it are unfitted copies too.
    fn copy(&self, deep: bool) -> Box<dyn Estimator>;
    /// The call that makes it.
    fn describe(&self) -> String;
}

/// What a model does, and what it accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    /// Whether it predicts targets; if not, it transforms features.
    pub predicts: bool,
    pub takes_weights: bool,
    /// Whether `x` is a kernel matrix, with a column for each training point.
    pub takes_kernel_matrix: bool,
    /// Whether `learn` fails by itself on NaN and infinity, which saves a pass over the data.
    pub finds_non_finite: bool,
    /// Whether NaN in `x` is its own affair, as it is for a transformer that fills in missing values.
    pub takes_missing: bool,
    /// Whether it is, or ends in, a [`Custom`] model that is scored in its own way.
    pub has_own_score: bool,
}

impl Abilities {
    pub const TRANSFORMER: Self = Self {
        predicts: false,
        takes_weights: false,
        takes_kernel_matrix: false,
        finds_non_finite: false,
        takes_missing: false,
        has_own_score: false,
    };
    pub const REGRESSOR: Self = Self { predicts: true, ..Self::TRANSFORMER };
    pub const WEIGHTED_REGRESSOR: Self = Self { takes_weights: true, ..Self::REGRESSOR };
}

/// A way of learning from data.
pub trait Estimator: Settings {
    fn abilities(&self) -> Abilities;
    /// The sample has rows and columns, shapes that agree, and only positive weights unless it is for other models.
    fn learn(&self, sample: &Sample) -> Result<Fit>;

    fn custom(&self) -> Option<&dyn Custom> {
        None
    }
}

/// What an estimator learned.
pub struct Fit {
    pub function: Box<dyn Fitted>,
    /// Under scikit-learn's names, such as `coef_`.
    pub attributes: Vec<(&'static str, Value)>,
}

impl Fit {
    pub fn new(function: impl Fitted) -> Self {
        Self { function: Box::new(function), attributes: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }
}

/// A learned function of data points. It is given the columns that it was fitted on, and finite numbers
/// unless it [shows the others](Fitted::shows_non_finite).
pub trait Fitted: Any {
    /// The predictions, or the new features.
    fn apply(&self, x: &Data) -> Result<Data>;

    /// Whether a NaN or infinity in `x` is sure to show in the result, which is then the smaller thing to check.
    fn shows_non_finite(&self) -> bool {
        false
    }

    /// The models that this one passes its data through, if it is made of others.
    fn stages(&self) -> &[Model] {
        &[]
    }

    /// The names of the new features, given those of the old.
    fn feature_names(&self, _names: &[String]) -> Option<Vec<String>> {
        None
    }

    /// Undoes a transformation.
    fn invert(&self, _features: ArrayView2<f64>) -> Result<Array2<f64>> {
        bail!("this model has no inverse_transform"; "StandardScaler and PCA have one")
    }

    /// The standard deviation of each prediction, for each target.
    fn std(&self, _x: &Data) -> Result<Array2<f64>> {
        bail!("this model has no standard deviation to return";
            "GaussianProcessRegressor and BayesianRidge have one, and LinearRegression has predict_interval")
    }

    /// The covariance of the predictions of one target.
    fn covariance(&self, _x: &Data) -> Result<Array2<f64>> {
        bail!("this model has no covariance to return"; "GaussianProcessRegressor has one")
    }
}
