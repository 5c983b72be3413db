//! Factorisations, through `ndarray-linalg` where it is sound and LAPACK itself where it is not.
//!
//! Input must be finite: LAPACK's iterations never end on an infinity.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, ShapeBuilder, s};
use ndarray_linalg::{JobSvd, QRInto, SVDDCInto};

use super::{int, threads};
use crate::{Error, Result, bail, memory};

pub(super) const LOWER: *const c_char = c"L".as_ptr();
const UPPER: *const c_char = c"U".as_ptr();
pub(super) const NO: *const c_char = c"N".as_ptr();

/// An owned matrix whose columns are contiguous: the only layout on which `ndarray-linalg` is reliable.
#[derive(Clone, Debug)]
pub struct ColumnMajor(pub(super) Array2<f64>);

impl ColumnMajor {
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        int(rows.max(columns))?;
        let (values, _) = memory::zeros(rows, columns, "a working copy")?.into_raw_vec_and_offset();
        Ok(Self(Array2::from_shape_vec((rows, columns).f(), values).expect("the size is the same")))
    }

    pub fn copy_of(a: ArrayView2<f64>) -> Result<Self> {
        let mut copy = Self::zeros(a.nrows(), a.ncols())?;
        copy_tiled(a, copy.view_mut());
        Ok(copy)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        self.0.view_mut()
    }

    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        self.0.as_slice_memory_order_mut().expect("the columns are contiguous")
    }

    pub fn into_array(self) -> Array2<f64> {
        self.0
    }

    pub(super) fn size(&self) -> (c_int, c_int) {
        (self.0.nrows() as c_int, self.0.ncols() as c_int)
    }

    pub(super) fn flops(&self) -> f64 {
        self.0.len() as f64 * self.0.nrows().min(self.0.ncols()) as f64
    }
}

/// Copies between any two layouts; where they differ, in tiles that stay in cache.
pub fn copy_tiled(from: ArrayView2<f64>, mut to: ArrayViewMut2<f64>) {
    const TILE: usize = 32;
    let by_rows = |strides: &[isize]| strides[1].abs() <= strides[0].abs();
    if from.is_empty() || by_rows(from.strides()) == by_rows(to.strides()) {
        return to.assign(&from);
    }
    assert!(from.dim() == to.dim());
    let (from, mut to) = if by_rows(to.strides()) { (from, to) } else { (from.reversed_axes(), to.reversed_axes()) };
    let (rows, columns) = from.dim();
    for top in (0..rows).step_by(TILE) {
        for left in (0..columns).step_by(TILE) {
            for row in top..rows.min(top + TILE) {
                for column in left..columns.min(left + TILE) {
                    // SAFETY: the indices are within the shape that both have.
                    unsafe { *to.uget_mut((row, column)) = *from.uget((row, column)) };
                }
            }
        }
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

pub(super) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the factorisation failed: {cause}"))
}

/// LAPACK counts its workspace of several times `n²` numbers in 32 bits.
pub(super) fn check_workspace(n: usize, squares: usize) -> Result<()> {
    if n.saturating_mul(n).saturating_mul(squares) > i32::MAX as usize {
        bail!("a matrix of order {n} is too large for this factorisation"; "work with fewer rows or columns");
    }
    memory::check(n, n * squares, "a workspace")
}

/// `[u, s, vt]`, thin. Without `vectors`, `u` and `vt` are empty.
pub fn svd(a: ColumnMajor, vectors: bool) -> Result<(Array2<f64>, Array1<f64>, Array2<f64>)> {
    let (rows, columns) = a.0.dim();
    if a.0.is_empty() {
        return Ok((Array2::zeros((rows, 0)), Array1::zeros(0), Array2::zeros((0, columns))));
    }
    if vectors {
        check_workspace(rows.min(columns), 5)?;
        memory::check(rows, columns, "singular vectors")?;
    }
    let job = if vectors { JobSvd::Some } else { JobSvd::None };
    let (u, s, vt) = threads::run(a.flops(), || a.0.svddc_into(job)).map_err(failed)?;
    Ok((u.unwrap_or_default(), s, vt.unwrap_or_default()))
}

/// `[q, r]`, thin.
pub fn qr(a: ColumnMajor) -> Result<(Array2<f64>, Array2<f64>)> {
    let (rows, columns) = a.0.dim();
    if a.0.is_empty() {
        return Ok((Array2::zeros((rows, 0)), Array2::zeros((0, columns))));
    }
    memory::check(rows, 2 * columns, "the factors")?;
    threads::run(a.flops(), || a.0.qr_into()).map_err(failed)
}

/// Leaves the `r` of a QR factorisation in the top rows of `a`, with zeros below its diagonal.
pub fn triangularise(a: &mut ColumnMajor) {
    let (m, n) = a.size();
    let order = m.min(n);
    if order == 0 {
        return;
    }
    let panel = order.min(32);
    let mut scratch = vec![0.0; 2 * panel as usize * n as usize];
    let (reflectors, work) = scratch.split_at_mut(panel as usize * n as usize);
    // SAFETY: `a` is m × n, and both scratch arrays hold panel × n numbers.
    threads::run(a.flops(), || unsafe {
        let (t, work) = (reflectors.as_mut_ptr(), work.as_mut_ptr());
        lapack_sys::dgeqrt_(&m, &n, &panel, a.0.as_mut_ptr(), &m, t, &panel, work, &mut 0);
    });
    for column in 0..order as usize {
        a.0.slice_mut(s![column + 1..order as usize, column]).fill(0.0);
    }
}

/// A QR factorisation that takes the largest remaining column first, and so reveals rank.
pub struct PivotedQr {
    packed: ColumnMajor,
    tau: Vec<f64>,
    /// The columns, in the order they were taken.
    pub order: Vec<usize>,
}

impl PivotedQr {
    pub fn new(mut a: ColumnMajor) -> Result<Self> {
        let (m, n) = a.size();
        let (mut pivots, mut tau) = (vec![0; n as usize], vec![0.0; m.min(n) as usize]);
        if a.0.is_empty() {
            return Ok(Self { packed: a, tau, order: (0..n as usize).collect() });
        }
        // SAFETY: `a` is m × n, with n pivots and min(m, n) reflectors.
        with_workspace(a.flops(), |work, length, status| unsafe {
            let (pivots, tau) = (pivots.as_mut_ptr(), tau.as_mut_ptr());
            lapack_sys::dgeqp3_(&m, &n, a.0.as_mut_ptr(), &m, pivots, tau, work, length, status);
        })?;
        Ok(Self { packed: a, tau, order: pivots.iter().map(|&pivot| pivot as usize - 1).collect() })
    }

    /// Only the upper triangle is `r`.
    pub fn r(&self) -> ArrayView2<'_, f64> {
        self.packed.0.slice(s![..self.tau.len(), ..])
    }

    /// Replaces `b` by `q b`, where `q` is square.
    pub fn apply_q(&mut self, b: &mut ColumnMajor) -> Result<()> {
        let ((m, n), k) = (b.size(), self.tau.len() as c_int);
        assert!(m == self.packed.size().0);
        if k > 0 && n > 0 {
            // SAFETY: `b` is m × n and there are k reflectors of length m. LAPACK borrows their diagonal as scratch.
            with_workspace(b.0.len() as f64 * f64::from(k), |work, length, status| unsafe {
                let (a, tau, b) = (self.packed.0.as_mut_ptr(), self.tau.as_ptr(), b.0.as_mut_ptr());
                lapack_sys::dormqr_(c"L".as_ptr(), NO, &m, &n, &k, a, &m, tau, b, &m, work, length, status);
            })?;
        }
        Ok(())
    }
}

/// The order and leading dimension of a square matrix with contiguous rows or columns, and what LAPACK,
/// which reads by columns, calls its upper triangle.
fn upper_triangle(a: ArrayView2<f64>) -> Result<(c_int, c_int, *const c_char)> {
    assert!(a.is_square());
    let (by_rows, leading) = super::blas::addressing(a.dim(), a.strides()).expect("factors have whole rows or columns");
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
