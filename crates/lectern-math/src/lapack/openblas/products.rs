//! Products and triangular solves. The caller has checked that the shapes agree, and that none is empty.

#![allow(unsafe_code)]

use cblas_sys::{
    CBLAS_LAYOUT, CBLAS_TRANSPOSE, CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, CblasRowMajor,
    CblasTrans, CblasUpper,
};
use ndarray::{ArrayViewMut1, ArrayViewMut2};

use super::threads;
use crate::Result;
use crate::lapack::blas::{Input, addressing};
use crate::lapack::int;

impl Input<'_> {
    fn flag(&self, output: &Output) -> CBLAS_TRANSPOSE {
        if self.by_rows == output.by_rows { CblasNoTrans } else { CblasTrans }
    }
}

/// A matrix that BLAS writes.
struct Output {
    by_rows: bool,
    leading: i32,
}

impl Output {
    #[inline]
    fn new(matrix: &ArrayViewMut2<f64>) -> Result<Self> {
        let (by_rows, leading) =
            addressing(matrix.dim(), matrix.strides()).expect("outputs have whole rows or columns");
        Ok(Self { by_rows, leading: int(leading)? })
    }
}

fn layout(by_rows: bool) -> CBLAS_LAYOUT {
    if by_rows { CblasRowMajor } else { CblasColMajor }
}

#[inline]
pub fn gemm(alpha: f64, a: &Input, b: &Input, beta: f64, mut c: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    let (m, n, k) = (int(c.nrows())?, int(c.ncols())?, int(a.values.ncols())?);
    let out = Output::new(&c)?;
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(flops, || unsafe {
        cblas_sys::cblas_dgemm(
            layout(out.by_rows),
            a.flag(&out),
            b.flag(&out),
            m,
            n,
            k,
            alpha,
            a.values.as_ptr(),
            a.leading,
            b.values.as_ptr(),
            b.leading,
            beta,
            c.as_mut_ptr(),
            out.leading,
        );
    });
    Ok(())
}

/// Adds `alpha a aᵀ` to the upper triangle of `c`.
pub fn add_outer_upper(alpha: f64, a: &Input, mut c: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    let (n, k) = (int(a.values.nrows())?, int(a.values.ncols())?);
    let out = Output::new(&c)?;
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(flops, || unsafe {
        let (order, from, to) = (layout(out.by_rows), a.values.as_ptr(), c.as_mut_ptr());
        cblas_sys::cblas_dsyrk(order, CblasUpper, a.flag(&out), n, k, alpha, from, a.leading, 1.0, to, out.leading);
    });
    Ok(())
}

#[inline]
pub fn add_matvec(a: &Input, x: &[f64], mut y: ArrayViewMut1<f64>, flops: f64) -> Result<()> {
    let (m, n) = (int(y.len())?, int(x.len())?);
    let step = if m == 1 { 1 } else { int(usize::try_from(y.strides()[0]).expect("outputs run forwards"))? };
    // SAFETY: the shapes agree, `x` is contiguous, and the others come with their own addressing.
    threads::run(flops, || unsafe {
        let (order, from, to) = (layout(a.by_rows), a.values.as_ptr(), y.as_mut_ptr());
        cblas_sys::cblas_dgemv(order, CblasNoTrans, m, n, 1.0, from, a.leading, x.as_ptr(), 1, 1.0, to, step);
    });
    Ok(())
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> Result<f64> {
    let n = int(a.len())?;
    // SAFETY: both slices hold `n` numbers.
    Ok(threads::run(16.0 * f64::from(n), || unsafe { cblas_sys::cblas_ddot(n, a.as_ptr(), 1, b.as_ptr(), 1) }))
}

pub fn solve_triangle(t: &Input, upper: bool, mut b: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    let (m, n) = (int(b.nrows())?, int(b.ncols())?);
    let out = Output::new(&b)?;
    let triangle = |upper| if upper { CblasUpper } else { CblasLower };
    let (from, to) = (t.values.as_ptr(), b.as_mut_ptr());
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(flops, || unsafe {
        if n == 1 {
            let (order, step) = (layout(t.by_rows), if out.by_rows { out.leading } else { 1 });
            cblas_sys::cblas_dtrsv(order, triangle(upper), CblasNoTrans, CblasNonUnit, m, from, t.leading, to, step);
        } else {
            // Read in the other order, an upper triangle is a lower one.
            let (order, stored, flag) =
                (layout(out.by_rows), triangle(upper == (t.by_rows == out.by_rows)), t.flag(&out));
            cblas_sys::cblas_dtrsm(
                order,
                CblasLeft,
                stored,
                flag,
                CblasNonUnit,
                m,
                n,
                1.0,
                from,
                t.leading,
                to,
                out.leading,
            );
        }
    });
    Ok(())
}
