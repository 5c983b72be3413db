//! Splitting data, and judging models on rows that they have not seen.

mod grid;
mod kernel_shortcut;
mod learning_curve;
mod linear_shortcut;
mod splits;
#[cfg(test)]
mod tests;
mod validate;

pub use grid::GridSearchCV;
pub(crate) use grid::{Search, warn_of_edge};
pub use learning_curve::{LearningCurve, learning_curve};
pub use splits::{Folds, Share, Splitter, train_test_rows};
pub use validate::{Scorer, cross_val_predict, cross_val_score};

use ndarray::Array2;

use crate::Result;

/// Receives a candidate's number and its held-out prediction for every row.
/// NaN marks the rows that a shortcut could not predict accurately.
type Deliver<'a> = dyn FnMut(usize, Array2<f64>) -> Result<()> + 'a;
