//! What the numerical tests share.

use ndarray::{Array2, ArrayRef, Dimension, Zip};

use crate::random::Random;

pub fn normal(seed: u32, rows: usize, columns: usize) -> Array2<f64> {
    let mut random = Random::new(seed);
    Array2::from_shape_simple_fn((rows, columns), || random.normal())
}

/// Every difference must be within `tolerance` of the largest expected value.
#[track_caller]
pub fn assert_close<D: Dimension>(got: &ArrayRef<f64, D>, expected: &ArrayRef<f64, D>, tolerance: f64) {
    assert_eq!(got.shape(), expected.shape());
    let allowed = tolerance * expected.fold(0.0, |largest, value| value.abs().max(largest));
    assert!(Zip::from(got).and(expected).all(|a, b| (a - b).abs() <= allowed), "got {got:?}\nexpected {expected:?}");
}
