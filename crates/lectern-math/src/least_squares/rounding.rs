//! Tells what is new in a column from what rounding put there.

use ndarray::ArrayView1;

/// Centring hides how large a column's numbers were when they were rounded. They are allowed this many spreads.
const UNSEEN_OFFSET: f64 = 1e5;
/// Powers and other nearly dependent columns fade step by step. Rounding comes after a drop of at least this factor.
const CLIFF: f64 = 1e4;

/// Less than this fraction of a column's spread may be the rounding of an earlier offset.
pub const FAINT: f64 = UNSEEN_OFFSET * f64::EPSILON;

/// The relative error that factoring a matrix of this shape leaves in a column.
pub fn of_factoring((rows, columns): (usize, usize)) -> f64 {
    f64::EPSILON * (8.0 + columns.min(rows) as f64 + (rows as f64).sqrt())
}

/// The length of the errors in a column that was computed from numbers of this size.
pub fn of_size(size: f64, total_weight: f64) -> f64 {
    4.0 * f64::EPSILON * size.abs() * total_weight.sqrt()
}

/// Whole numbers were never rounded, however large they are.
pub fn is_whole(column: ArrayView1<f64>) -> bool {
    column.iter().all(|x| x.fract() == 0.0 && x.abs() < 2f64.powi(53))
}

/// Given the fraction that is new in each direction, how many come before those that are all faint and past a cliff.
pub fn before_cliff(fractions: &[f64]) -> usize {
    let first_faint = fractions.iter().rposition(|&fraction| fraction >= FAINT).map_or(1, |clear| clear + 1);
    let is_cliff = |&count: &usize| {
        let least = fractions[..count].iter().fold(1.0, |least, fraction| fraction.min(least));
        fractions[count..].iter().all(|fraction| fraction * CLIFF < least)
    };
    (first_faint..fractions.len()).find(is_cliff).unwrap_or(fractions.len())
}
