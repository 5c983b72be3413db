//! Factorisations, through `ndarray-linalg` where it is sound and LAPACK itself where it is not.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};
use ndarray_linalg::{JobSvd, QRInto, SVDDCInto};

use super::threads;
use crate::lapack::blas::addressing;
use crate::lapack::factor::failed;
use crate::lapack::{ColumnMajor, int};
use crate::{Result, memory};

pub(super) const LOWER: *const c_char = c"L".as_ptr();
const UPPER: *const c_char = c"U".as_ptr();
pub(super) const NO: *const c_char = c"N".as_ptr();

impl ColumnMajor {
    pub(super) fn size(&self) -> (c_int, c_int) {
        (self.0.nrows() as c_int, self.0.ncols() as c_int)
    }
}

/// Calls a routine twice: to learn the workspace it wants, then with that workspace. Returns its status.
pub(super) fn with_workspace(flops: f64, mut call: impl FnMut(*mut f64, &c_int, &mut c_int)) -> Result<c_int> {
    let (mut wanted, mut status) = (0.0, 0);
    call(&raw mut wanted, &-1, &mut status);
    let size = (wanted as usize).max(1);
    let (length, mut work) = (int(size)?, memory::zeros(size, 1, "a workspace")?);
    threads::run(flops, || call(work.as_mut_ptr(), &length, &mut status));
    Ok(status)
}

pub fn svd(a: ColumnMajor, vectors: bool) -> Result<(Array2<f64>, Array1<f64>, Array2<f64>)> {
    let job = if vectors { JobSvd::Some } else { JobSvd::None };
    let (u, s, vt) = threads::run(a.flops(), || a.0.svddc_into(job)).map_err(failed)?;
    Ok((u.unwrap_or_default(), s, vt.unwrap_or_default()))
}

pub fn qr(a: ColumnMajor) -> Result<(Array2<f64>, Array2<f64>)> {
    threads::run(a.flops(), || a.0.qr_into()).map_err(failed)
}

/// Leaves the `r` of a QR factorisation in the upper triangle of `a`.
pub fn reflect_columns(a: &mut ColumnMajor) {
    let (m, n) = a.size();
    let panel = m.min(n).min(32);
    let mut scratch = vec![0.0; 2 * panel as usize * n as usize];
    let (reflectors, work) = scratch.split_at_mut(panel as usize * n as usize);
    // SAFETY: `a` is m × n, and both scratch arrays hold panel × n numbers.
    threads::run(a.flops(), || unsafe {
        let (t, work) = (reflectors.as_mut_ptr(), work.as_mut_ptr());
        lapack_sys::dgeqrt_(&m, &n, &panel, a.0.as_mut_ptr(), &m, t, &panel, work, &mut 0);
    });
}

/// A QR factorisation with pivoting, in place. Gives the weight of each reflection, and the order of the columns.
pub fn reflect_largest_first(a: &mut ColumnMajor) -> Result<(Vec<f64>, Vec<usize>)> {
    let (m, n) = a.size();
    let (mut pivots, mut tau) = (vec![0; n as usize], vec![0.0; m.min(n) as usize]);
    // SAFETY: `a` is m × n, with n pivots and min(m, n) reflectors.
    with_workspace(a.flops(), |work, length, status| unsafe {
        let (pivots, tau) = (pivots.as_mut_ptr(), tau.as_mut_ptr());
        lapack_sys::dgeqp3_(&m, &n, a.0.as_mut_ptr(), &m, pivots, tau, work, length, status);
    })?;
    Ok((tau, pivots.iter().map(|&pivot| pivot as usize - 1).collect()))
}

/// Multiplies `b` by the `q` that [`reflect_largest_first`] left.
pub fn apply_reflections(packed: &mut ColumnMajor, tau: &[f64], b: &mut ColumnMajor) -> Result<()> {
    let ((m, n), k) = (b.size(), tau.len() as c_int);
    // SAFETY: `b` is m × n and there are k reflectors of length m. LAPACK borrows their diagonal as scratch.
    with_workspace(b.0.len() as f64 * f64::from(k), |work, length, status| unsafe {
        let (a, tau, b) = (packed.0.as_mut_ptr(), tau.as_ptr(), b.0.as_mut_ptr());
        lapack_sys::dormqr_(c"L".as_ptr(), NO, &m, &n, &k, a, &m, tau, b, &m, work, length, status);
    })?;
    Ok(())
}

/// The order and leading dimension of a square matrix with contiguous rows or columns, and what LAPACK,
/// which reads by columns, calls its upper triangle.
fn upper_triangle(a: ArrayView2<f64>) -> Result<(c_int, c_int, *const c_char)> {
    assert!(a.is_square());
    let (by_rows, leading) = addressing(a.dim(), a.strides()).expect("factors have whole rows or columns");
    Ok((int(a.nrows())?, int(leading)?, if by_rows { LOWER } else { UPPER }))
}

/// Replaces the upper triangle of `a` by `r`, where `rᵀr = a`. False if `a` is not positive definite.
/// It is meant for small blocks, so it keeps to one thread.
pub fn cholesky_upper(mut a: ArrayViewMut2<f64>) -> Result<bool> {
    let ((n, leading, triangle), mut status) = (upper_triangle(a.view())?, 0);
    // SAFETY: the pointer comes with its own view's addressing.
    threads::run(0.0, || unsafe {
        lapack_sys::dpotrf_(triangle, &n, a.as_mut_ptr(), &leading, &mut status);
    });
    Ok(status == 0 && a.diag().iter().all(|pivot| pivot.is_finite()))
}

/// Inverts the upper triangle of `r` in place. Its diagonal must have no zero.
pub fn invert_upper(mut r: ArrayViewMut2<f64>) -> Result<()> {
    let (n, leading, triangle) = upper_triangle(r.view())?;
    // SAFETY: the pointer comes with its own view's addressing.
    threads::run(f64::from(n).powi(3) / 3.0, || unsafe {
        lapack_sys::dtrtri_(triangle, NO, &n, r.as_mut_ptr(), &leading, &mut 0);
    });
    Ok(())
}

/// An estimate of the least eigenvalue of `rᵀr`, low rather than high. Reads the upper triangle of `r`.
pub fn least_eigenvalue(r: ArrayView2<f64>) -> Result<f64> {
    let ((n, leading, triangle), mut estimate) = (upper_triangle(r)?, 0.0);
    let (mut work, mut integers) = (vec![0.0; 3 * r.nrows()], vec![0; r.nrows()]);
    // SAFETY: the pointer comes with its own view's addressing, and the workspaces are as dpocon documents.
    threads::run(0.0, || unsafe {
        let (work, integers) = (work.as_mut_ptr(), integers.as_mut_ptr());
        lapack_sys::dpocon_(triangle, &n, r.as_ptr(), &leading, &1.0, &mut estimate, work, integers, &mut 0);
    });
    Ok(estimate)
}

/// Powers of two for the rows and columns that bring the largest entry of each near one.
/// `None` if a row or column is all zeros.
pub fn equilibration(a: &ColumnMajor) -> Option<(Array1<f64>, Array1<f64>)> {
    let ((m, n), mut status) = (a.size(), 0);
    let (mut rows, mut columns) = (Array1::ones(m as usize), Array1::ones(n as usize));
    // SAFETY: `a` is m × n, with a scale for each row and column.
    unsafe {
        let (a, rows, columns) = (a.0.as_ptr(), rows.as_mut_ptr(), columns.as_mut_ptr());
        lapack_sys::dgeequb_(&m, &n, a, &m.max(1), rows, columns, &mut 0.0, &mut 0.0, &mut 0.0, &mut status);
    }
    (status == 0).then_some((rows, columns))
}
