//! Splitting data, and judging models on rows that they have not seen.

mod grid;
mod kernel_shortcut;
mod learning_curve;
mod linear_shortcut;
mod ridge_cv;
mod scorer;
#[cfg(test)]
mod tests;
mod validate;

pub use grid::GridSearchCV;
use grid::Search;
pub use learning_curve::{LearningCurve, learning_curve};
pub use ridge_cv::RidgeCV;
pub use scorer::{ClassScore, Scorer};
pub use validate::{Validation, cross_val_predict, cross_val_score, cross_validate, validation_curve};

pub use crate::splits::{Folds, HoldOut, Share, Splitter};

use ndarray::Array2;

use crate::Result;

/// Receives a candidate's number and its held-out prediction for every row.
/// NaN marks the rows that a shortcut could not predict accurately.
type Deliver<'a> = dyn FnMut(usize, Array2<f64>) -> Result<()> + 'a;
