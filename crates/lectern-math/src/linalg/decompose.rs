use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, s};

use super::checks;
use crate::lapack::{self, ColumnMajor};
use crate::{Result, bail, monitor};

fn finite_copy(a: ArrayView2<f64>) -> Result<ColumnMajor> {
    checks::finite(a, "the matrix")?;
    ColumnMajor::copy_of(a)
}

/// The thin singular value decomposition `(u, s, vt)`, with `s` descending.
pub fn svd(a: ArrayView2<f64>) -> Result<(Array2<f64>, Array1<f64>, Array2<f64>)> {
    lapack::svd(finite_copy(a)?, true)
}

/// Descending.
pub fn singular_values(a: ArrayView2<f64>) -> Result<Array1<f64>> {
    let tall = if a.nrows() < a.ncols() { a.t() } else { a };
    checks::finite(a, "the matrix")?;
    Ok(lapack::svd(ColumnMajor::copy_of(tall)?, false)?.1)
}

/// The thin factorisation `(q, r)`.
pub fn qr(a: ArrayView2<f64>) -> Result<(Array2<f64>, Array2<f64>)> {
    lapack::qr(finite_copy(a)?)
}

/// A copy of a symmetric matrix, made along its rows or its columns, whichever is faster.
fn symmetric_copy(a: ArrayView2<f64>, task: &str) -> Result<ColumnMajor> {
    checks::square(a, task, "X.T @ X is square and symmetric, and svd(X) takes any matrix")?;
    checks::symmetric(a, "the matrix")?;
    ColumnMajor::copy_of(if a.is_standard_layout() { a.t() } else { a })
}

/// The eigenvalues of a symmetric matrix, ascending, and its eigenvectors as columns.
pub fn eigh(a: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let mut vectors = symmetric_copy(a, "eigh")?;
    Ok((lapack::eigh(&mut vectors, true)?, vectors.into_array()))
}

/// The eigenvalues of a symmetric matrix, ascending.
pub fn eigvalsh(a: ArrayView2<f64>) -> Result<Array1<f64>> {
    lapack::eigh(&mut symmetric_copy(a, "eigvalsh")?, false)
}

/// The lower triangle `l` with `l lᵀ = a`.
pub fn cholesky(a: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut upper = symmetric_copy(a, "cholesky")?.into_array().reversed_axes();
    if !cholesky_in_place(upper.view_mut())? {
        bail!("the matrix is not positive definite, so it has no Cholesky factor";
            "eigvalsh(A) shows its eigenvalues; if the least is zero but for rounding, add 1e-10 * eye(len(A))");
    }
    for (index, mut row) in upper.rows_mut().into_iter().enumerate() {
        row.slice_mut(s![..index]).fill(0.0);
    }
    Ok(upper.reversed_axes())
}

/// Replaces the upper triangle of `a` by `r`, where `rᵀr = a`; false if `a` is not positive definite.
/// Works a panel at a time, so that a long factorisation shows progress and can be stopped.
pub(crate) fn cholesky_in_place(mut a: ArrayViewMut2<f64>) -> Result<bool> {
    const PANEL: usize = 256;
    let n = a.nrows();
    for start in (0..n).step_by(PANEL) {
        let end = n.min(start + PANEL);
        let (mut corner, mut panel, rest) =
            a.multi_slice_mut((s![start..end, start..end], s![start..end, end..], s![end.., end..]));
        if !lapack::cholesky_upper(corner.view_mut())? {
            return Ok(false);
        }
        lapack::solve_upper_transposed(corner.view(), panel.view_mut())?;
        lapack::add_gram_upper(-1.0, panel.view(), rest)?;
        if n > 8 * PANEL {
            monitor::progress(
                "factorising",
                100 - (100.0 * ((n - end) as f64 / n as f64).powi(3)).ceil() as usize,
                100,
            )?;
        }
    }
    Ok(true)
}

/// Singular values below this fraction of the largest are rounding error.
pub(crate) fn rank_cutoff((rows, columns): (usize, usize)) -> f64 {
    rows.max(columns) as f64 * f64::EPSILON
}

/// How many singular values exceed `tolerance`, which by default is the rounding error of the largest.
pub fn matrix_rank(a: ArrayView2<f64>, tolerance: Option<f64>) -> Result<usize> {
    let values = singular_values(a)?;
    let tolerance = tolerance.unwrap_or_else(|| values.first().unwrap_or(&0.0) * rank_cutoff(a.dim()));
    Ok(values.iter().filter(|&&value| value > tolerance).count())
}
