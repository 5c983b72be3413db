//! Products and triangular solves on views of any layout.

use cblas_sys::{
    CBLAS_LAYOUT, CBLAS_TRANSPOSE, CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, CblasRowMajor,
    CblasTrans, CblasUpper,
};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut2, CowArray, Ix2};

use super::{int, threads};
use crate::{Result, memory};

/// How BLAS can address a matrix where it lies, if it can: whether by rows, and the distance between them.
#[inline]
pub(super) fn addressing((rows, columns): (usize, usize), strides: &[isize]) -> Option<(bool, usize)> {
    let lines = |count: usize, apart: isize, length: usize, step: isize| {
        let apart = if count <= 1 { length.max(1) as isize } else { apart };
        ((step == 1 || length <= 1) && apart >= length.max(1) as isize).then_some(apart as usize)
    };
    let by_rows = lines(rows, strides[0], columns, strides[1]).map(|apart| (true, apart));
    by_rows.or_else(|| lines(columns, strides[1], rows, strides[0]).map(|apart| (false, apart)))
}

/// A matrix that BLAS reads, copied only if it is reversed or strided both ways.
struct Input<'a> {
    values: CowArray<'a, f64, Ix2>,
    by_rows: bool,
    leading: i32,
}

impl<'a> Input<'a> {
    #[inline]
    fn new(matrix: ArrayView2<'a, f64>) -> Result<Self> {
        if let Some((by_rows, leading)) = addressing(matrix.dim(), matrix.strides()) {
            return Ok(Self { values: matrix.into(), by_rows, leading: int(leading)? });
        }
        let mut copy = memory::zeros(matrix.nrows(), matrix.ncols(), "a copy")?;
        copy.assign(&matrix);
        Ok(Self { values: copy.into(), by_rows: true, leading: int(matrix.ncols().max(1))? })
    }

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

/// `c = alpha a b + beta c`.
pub fn gemm(alpha: f64, a: ArrayView2<f64>, b: ArrayView2<f64>, beta: f64, mut c: ArrayViewMut2<f64>) -> Result<()> {
    assert!(a.ncols() == b.nrows() && c.dim() == (a.nrows(), b.ncols()));
    if c.is_empty() || a.is_empty() {
        c *= beta;
        return Ok(());
    }
    let (m, n, k) = (int(a.nrows())?, int(b.ncols())?, int(a.ncols())?);
    let (a, b, out) = (Input::new(a)?, Input::new(b)?, Output::new(&c)?);
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(2.0 * f64::from(m) * f64::from(n) * f64::from(k), || unsafe {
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

/// Adds `alpha aᵀa` to the upper triangle of `c`.
pub fn add_gram_upper(alpha: f64, a: ArrayView2<f64>, mut c: ArrayViewMut2<f64>) -> Result<()> {
    assert!(c.dim() == (a.ncols(), a.ncols()));
    if a.is_empty() {
        return Ok(());
    }
    let (n, k) = (int(a.ncols())?, int(a.nrows())?);
    let (a, out) = (Input::new(a.reversed_axes())?, Output::new(&c)?);
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(f64::from(n) * f64::from(n) * f64::from(k), || unsafe {
        let (order, from, to) = (layout(out.by_rows), a.values.as_ptr(), c.as_mut_ptr());
        cblas_sys::cblas_dsyrk(order, CblasUpper, a.flag(&out), n, k, alpha, from, a.leading, 1.0, to, out.leading);
    });
    Ok(())
}

/// Adds `a x` to `y`.
#[inline]
pub fn add_matvec(a: ArrayView2<f64>, x: ArrayView1<f64>, y: &mut [f64]) -> Result<()> {
    assert!(a.dim() == (y.len(), x.len()));
    if a.is_empty() {
        return Ok(());
    }
    let (m, n) = (int(a.nrows())?, int(a.ncols())?);
    let (a, x) = (Input::new(a)?, x.as_standard_layout());
    // Memory bounds this product, so each element counts for many operations.
    // SAFETY: the shapes agree, both vectors are contiguous, and the matrix comes with its own addressing.
    threads::run(16.0 * f64::from(m) * f64::from(n), || unsafe {
        let (order, from, to) = (layout(a.by_rows), a.values.as_ptr(), y.as_mut_ptr());
        cblas_sys::cblas_dgemv(order, CblasNoTrans, m, n, 1.0, from, a.leading, x.as_ptr(), 1, 1.0, to, 1);
    });
    Ok(())
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> Result<f64> {
    assert!(a.len() == b.len());
    let n = int(a.len())?;
    // SAFETY: both slices hold `n` numbers.
    Ok(threads::run(16.0 * f64::from(n), || unsafe { cblas_sys::cblas_ddot(n, a.as_ptr(), 1, b.as_ptr(), 1) }))
}

/// Replaces `b` by `r⁻¹ b`, reading only the upper triangle of `r`.
pub fn solve_upper(r: ArrayView2<f64>, b: ArrayViewMut2<f64>) -> Result<()> {
    solve_triangle(r, true, b)
}

/// Replaces `b` by `r⁻ᵀ b`, reading only the upper triangle of `r`.
pub fn solve_upper_transposed(r: ArrayView2<f64>, b: ArrayViewMut2<f64>) -> Result<()> {
    solve_triangle(r.reversed_axes(), false, b)
}

fn solve_triangle(t: ArrayView2<f64>, upper: bool, mut b: ArrayViewMut2<f64>) -> Result<()> {
    assert!(t.is_square() && t.nrows() == b.nrows());
    if b.is_empty() {
        return Ok(());
    }
    let (m, n) = (int(b.nrows())?, int(b.ncols())?);
    let (t, out) = (Input::new(t)?, Output::new(&b)?);
    let triangle = |upper| if upper { CblasUpper } else { CblasLower };
    let (from, to) = (t.values.as_ptr(), b.as_mut_ptr());
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(f64::from(m) * f64::from(m) * f64::from(n), || unsafe {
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
