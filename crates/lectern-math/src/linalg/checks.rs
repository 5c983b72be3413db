//! What a matrix must be before LAPACK sees it.

use ndarray::{ArrayView2, Axis, s};

use super::blocks::RowBlocks;
use crate::{Result, bail};

/// The row, column and value of the first NaN or infinity.
pub fn first_non_finite(a: ArrayView2<f64>) -> Result<Option<(usize, usize, f64)>> {
    let lines = if a.stride_of(Axis(0)).abs() < a.stride_of(Axis(1)).abs() { a.t() } else { a };
    let blocks = RowBlocks::new(lines.nrows(), (1 << 16) / lines.ncols().max(1), 4 * lines.ncols());
    let shares = blocks.fold(
        || Ok(true),
        |finite, rows| {
            *finite &= largest_magnitude(lines.slice(s![rows, ..])).is_finite();
            Ok(())
        },
    )?;
    if !shares.contains(&false) {
        return Ok(None);
    }
    Ok(a.indexed_iter().find(|(_, value)| !value.is_finite()).map(|((row, column), &value)| (row, column, value)))
}

pub fn finite(a: ArrayView2<f64>, name: &str) -> Result<()> {
    match first_non_finite(a)? {
        None => Ok(()),
        Some((row, column, value)) => {
            bail!("{name} has {value} in row {row}, column {column}, where a finite number is needed";
                "find such values with isfinite(), then drop or replace them")
        }
    }
}

pub fn square(a: ArrayView2<f64>, task: &str, repair: &str) -> Result<()> {
    if !a.is_square() {
        bail!("{task} needs a square matrix, but this one is {} × {}", a.nrows(), a.ncols(); "{repair}");
    }
    finite(a, "the matrix")
}

/// Fails unless a square matrix is symmetric, apart from the rounding of the products that made it.
pub fn symmetric(a: ArrayView2<f64>, name: &str) -> Result<()> {
    const TILE: usize = 32;
    let (n, mut largest) = (a.nrows(), None);
    for top in (0..n).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            for row in top..n.min(top + TILE) {
                for column in left..row.min(left + TILE) {
                    let (below, above) = (a[[row, column]], a[[column, row]]);
                    if below != above
                        && (below - above).abs() > 1e-10 * *largest.get_or_insert_with(|| largest_magnitude(a))
                    {
                        bail!("{name} is not symmetric: [{column}, {row}] is {above:?} but [{row}, {column}] is {below:?}";
                            "(A + A.T) / 2 is the nearest symmetric matrix, and svd(A) takes any matrix");
                    }
                }
            }
        }
    }
    Ok(())
}

/// NaN if there is one.
pub fn largest_magnitude(a: ArrayView2<f64>) -> f64 {
    // Without the sign, bits order numbers as their magnitudes do, and integers compare in vectors.
    let larger = |largest: u64, value: &f64| largest.max(value.abs().to_bits());
    f64::from_bits(match a.as_slice_memory_order() {
        Some(values) => crate::simd::vectorize(
            #[inline(always)]
            |_| {
                let mut largest = 0;
                for value in values {
                    largest = larger(largest, value);
                }
                largest
            },
        ),
        None => a.fold(0, larger),
    })
}
