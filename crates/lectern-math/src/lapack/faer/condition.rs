//! Estimates of condition, and scales that improve it: LAPACK's dgecon, dpocon and dgeequb, which faer lacks.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
    solve_upper_triangular_in_place,
};
use faer::reborrow::ReborrowMut;
use faer::{Col, MatMut, Par};
use ndarray::{Array1, ArrayView1, ArrayView2, Zip};

use super::views::shared;
use crate::Result;
use crate::lapack::ColumnMajor;

/// The reciprocal of the 1-norm of an operator of order `n`, or 0 if that overflows. By Hager's method with Higham's
/// changes (ACM TOMS 14, 1988), which climbs from column to column and is seldom out by a factor of three.
fn reciprocal_norm(n: usize, multiply: impl Fn(MatMut<f64>), multiply_transposed: impl Fn(MatMut<f64>)) -> f64 {
    const MOST_STEPS: usize = 5;
    let norm_after = |x: &mut Col<f64>| {
        multiply(x.as_mat_mut());
        Some(x.iter().map(|value| value.abs()).sum::<f64>()).filter(|norm| !norm.is_nan()).unwrap_or(f64::INFINITY)
    };
    if n == 0 {
        return 1.0;
    }
    let mut x = Col::full(n, 1.0 / n as f64);
    let mut estimate = norm_after(&mut x);
    for _ in 1..MOST_STEPS {
        x.iter_mut().for_each(|value| *value = value.signum());
        multiply_transposed(x.as_mat_mut());
        let steepest = (0..n).fold(0, |best, row| if x[row].abs() > x[best].abs() { row } else { best });
        x.fill(0.0);
        x[steepest] = 1.0;
        let norm = norm_after(&mut x);
        if norm <= estimate {
            break;
        }
        estimate = norm;
    }
    // Growing entries of alternate signs catch the matrices that mislead the climb.
    let mut x = Col::from_fn(n, |row| [1.0, -1.0][row % 2] * (1.0 + row as f64 / (n - 1).max(1) as f64));
    estimate.max(norm_after(&mut x) / (1.5 * n as f64)).recip()
}

pub fn reciprocal_condition(packed: &ColumnMajor, norm: f64) -> f64 {
    let factors = shared(packed.view());
    let solve = |mut x: MatMut<f64>| {
        solve_unit_lower_triangular_in_place(factors, x.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(factors, x, Par::Seq);
    };
    let solve_transposed = |mut x: MatMut<f64>| {
        solve_lower_triangular_in_place(factors.transpose(), x.rb_mut(), Par::Seq);
        solve_unit_upper_triangular_in_place(factors.transpose(), x, Par::Seq);
    };
    if factors.nrows() == 0 { 1.0 } else { reciprocal_norm(factors.nrows(), solve, solve_transposed) / norm }
}

/// An estimate of the least eigenvalue of `rᵀr`, low rather than high. Reads the upper triangle of `r`.
pub fn least_eigenvalue(r: ArrayView2<f64>) -> Result<f64> {
    let r = shared(r);
    let solve = |mut x: MatMut<f64>| {
        solve_lower_triangular_in_place(r.transpose(), x.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(r, x, Par::Seq);
    };
    Ok(reciprocal_norm(r.nrows(), solve, solve))
}

/// Powers of two for the rows and columns that bring the largest entry of each near one.
/// `None` if a row or column is all zeros.
pub fn equilibration(a: &ColumnMajor) -> Option<(Array1<f64>, Array1<f64>)> {
    let scales = |largest: Array1<f64>| {
        let has_none_zero = largest.iter().all(|&value| value > 0.0);
        has_none_zero.then(|| largest.mapv(|value| (-value.log2().trunc().clamp(-1022.0, 1022.0)).exp2()))
    };
    let mut largest = Array1::zeros(a.0.nrows());
    for column in a.0.columns() {
        largest.zip_mut_with(&column, |most: &mut f64, value| *most = most.max(value.abs()));
    }
    let rows = scales(largest)?;
    let largest = |column: ArrayView1<f64>| {
        Zip::from(column).and(&rows).fold(0.0, |most: f64, value, row| most.max((value * row).abs()))
    };
    let columns = scales(a.0.columns().into_iter().map(largest).collect())?;
    Some((rows, columns))
}
