//! Directions in which the training data varies only by rounding.

use ndarray::Array2;

/// New features that hold nothing but rounding, each with the most that it can be. A later step would take such a
/// feature for a real one in small units, so it is made exactly zero.
pub(super) struct Flat(pub Vec<(usize, f64)>);

impl Flat {
    /// A point that truly leaves the training data in such a direction keeps its value.
    pub fn clean(&self, mut features: Array2<f64>) -> Array2<f64> {
        for &(column, rounding) in &self.0 {
            features.column_mut(column).mapv_inplace(|value| if value.abs() <= rounding { 0.0 } else { value });
        }
        features
    }
}
