//! Regressors, classifiers and transformers. Each is a struct of settings, whose `fit` gives a typed result.
//!
//! ```
//! use lectern_math::models::Ridge;
//! use ndarray::array;
//!
//! let (x, y) = (array![[0.0], [1.0], [2.0]], array![1.0, 3.0, 5.0]);
//! let fit = Ridge { alpha: 2.0, ..Ridge::default() }.fit(x.view(), y.view())?;
//! assert_eq!((fit.coef(), fit.predict(array![[3.0]])?), (array![1.0].view(), array![5.0]));
//! # Ok::<(), lectern_host::Error>(())
//! ```
//!
//! A [`Model`] holds any of them with what it has learned, as pipelines, validation and scripts need, and makes the
//! checks that they all share. A new model is a file with `model!` and an [`Estimator`], and a line in its folder's
//! `family!`.

mod class_weight;
mod custom;
mod declare;
mod edge;
mod encoders;
mod estimator;
mod features;
mod inference;
pub(crate) mod jobs;
pub(crate) mod kernel;
mod linear;
mod model;
mod pipeline;
mod robust;
mod setting;
mod sparse;
pub(crate) mod spectrum;
mod typed;
mod value;

pub use class_weight::ClassWeight;
pub use custom::Custom;
pub use declare::Declaration;
pub(crate) use declare::{describe, family, model};
pub(crate) use edge::warn_of_edge;
pub use encoders::*;
pub use estimator::{Abilities, AnyEstimator, Estimator, Fit, Fitted, Kind, Settings};
pub use features::*;
pub use kernel::*;
pub use linear::*;
pub use model::{Learned, Model};
pub use pipeline::{Chain, Pipeline};
pub use robust::*;
pub use setting::Setting;
pub(crate) use setting::setting;
pub use sparse::*;

pub use crate::stats::{Diagnostics, Interval, Summary};
pub use typed::{Classification, Label, Regression, Targets, Transformation, Typed};
pub use value::{Callable, Function, Opaque, Value};

pub use crate::data::{Classes, Coding, Data, Sample, find_columns, may_be_sibling};
pub use crate::randomness::{Randomness, SharedGenerator};

pub(crate) const FAMILIES: &[&[Declaration]] =
    &[linear::MODELS, sparse::MODELS, robust::MODELS, features::MODELS, encoders::MODELS, kernel::MODELS];
