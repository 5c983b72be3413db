//! Products and triangular solves on views of any layout.

#![allow(unsafe_code)]

use cblas_sys::{
    CBLAS_LAYOUT, CBLAS_TRANSPOSE, CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, CblasRowMajor,
    CblasTrans, CblasUpper,
};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, CowArray, Ix2, s};

use super::{LONGEST_CALL, int, threads};
use crate::linalg::blocks::RowBlocks;
use crate::{Result, memory, monitor};

/// Up to this width, OpenBLAS's general product beats its symmetric one.
pub const NARROW: usize = 24;

/// Up to this size, a plain loop beats a call into OpenBLAS.
const TINY: usize = 12;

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
    if (alpha, beta, c.ncols()) == (1.0, 1.0, 1) {
        return add_matvec(a, b.column(0), c.column_mut(0));
    }
    let flops = 2.0 * c.len() as f64 * a.ncols() as f64;
    if flops > LONGEST_CALL {
        return gemm_by_halves(alpha, a, b, beta, c);
    }
    let (m, n, k) = (int(a.nrows())?, int(b.ncols())?, int(a.ncols())?);
    let (a, b, out) = (Input::new(a)?, Input::new(b)?, Output::new(&c)?);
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

/// Where to cut a long call in two, so that OpenBLAS's tiles stay whole.
fn middle(size: usize) -> usize {
    (size / 2).next_multiple_of(24)
}

/// Cuts the longest side, and hears an interrupt between the halves.
fn gemm_by_halves(
    alpha: f64,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
    beta: f64,
    mut c: ArrayViewMut2<f64>,
) -> Result<()> {
    let interrupt = monitor::interrupt();
    let half = |a, b, beta, c: ArrayViewMut2<f64>| interrupt.check().and_then(|()| gemm(alpha, a, b, beta, c));
    let ((rows, columns), terms) = (c.dim(), a.ncols());
    if terms >= rows.max(columns) {
        let (a, b) = (a.split_at(Axis(1), middle(terms)), b.split_at(Axis(0), middle(terms)));
        half(a.0, b.0, beta, c.view_mut())?;
        half(a.1, b.1, 1.0, c)
    } else if rows >= columns {
        let (a, c) = (a.split_at(Axis(0), middle(rows)), c.split_at(Axis(0), middle(rows)));
        half(a.0, b, beta, c.0)?;
        half(a.1, b, beta, c.1)
    } else {
        let (b, c) = (b.split_at(Axis(1), middle(columns)), c.split_at(Axis(1), middle(columns)));
        half(a, b.0, beta, c.0)?;
        half(a, b.1, beta, c.1)
    }
}

/// Adds `alpha aᵀa` to the upper triangle of `c`, and leaves the rest of `c` undefined.
pub fn add_gram_upper(alpha: f64, a: ArrayView2<f64>, mut c: ArrayViewMut2<f64>) -> Result<()> {
    assert!(c.dim() == (a.ncols(), a.ncols()));
    if a.is_empty() {
        return Ok(());
    }
    if a.ncols() <= 4 && a.strides()[0] == 1 {
        for row in 0..a.ncols() {
            for column in row..a.ncols() {
                let [left, right] = [row, column].map(|index| a.column(index).to_slice().expect("contiguous"));
                c[[row, column]] += alpha * dot(left, right)?;
            }
        }
        return Ok(());
    }
    if a.ncols() <= NARROW {
        return gemm(alpha, a.t(), a, 1.0, c);
    }
    let flops = c.len() as f64 * a.nrows() as f64;
    if flops > LONGEST_CALL {
        return add_gram_by_halves(alpha, a, c);
    }
    let (n, k) = (int(a.ncols())?, int(a.nrows())?);
    let (a, out) = (Input::new(a.reversed_axes())?, Output::new(&c)?);
    // SAFETY: the shapes agree, and each pointer comes with its own view's addressing.
    threads::run(flops, || unsafe {
        let (order, from, to) = (layout(out.by_rows), a.values.as_ptr(), c.as_mut_ptr());
        cblas_sys::cblas_dsyrk(order, CblasUpper, a.flag(&out), n, k, alpha, from, a.leading, 1.0, to, out.leading);
    });
    Ok(())
}

fn add_gram_by_halves(alpha: f64, a: ArrayView2<f64>, mut c: ArrayViewMut2<f64>) -> Result<()> {
    let interrupt = monitor::interrupt();
    let half = |a, c: ArrayViewMut2<f64>| interrupt.check().and_then(|()| add_gram_upper(alpha, a, c));
    if a.nrows() >= a.ncols() {
        let (top, bottom) = a.split_at(Axis(0), middle(a.nrows()));
        half(top, c.view_mut())?;
        return half(bottom, c);
    }
    let cut = middle(a.ncols());
    let (left, right) = a.split_at(Axis(1), cut);
    half(left, c.slice_mut(s![..cut, ..cut]))?;
    gemm(alpha, left.t(), right, 1.0, c.slice_mut(s![..cut, cut..]))?;
    half(right, c.slice_mut(s![cut.., cut..]))
}

/// Adds `a x` to `y`.
#[inline]
pub fn add_matvec(a: ArrayView2<f64>, x: ArrayView1<f64>, mut y: ArrayViewMut1<f64>) -> Result<()> {
    assert!(a.dim() == (y.len(), x.len()));
    if a.is_empty() {
        return Ok(());
    }
    if a.nrows().max(a.ncols()) <= TINY {
        // In the order that a person would, so that a worked example comes out the same on every machine.
        for row in 0..a.nrows() {
            // SAFETY: the indices are within the shapes, which agree.
            y[row] += (0..x.len()).fold(0.0, |sum, term| sum + unsafe { a.uget((row, term)) * x.uget(term) });
        }
        return Ok(());
    }
    let (m, n) = (int(a.nrows())?, int(a.ncols())?);
    let (a, x) = (Input::new(a)?, x.as_standard_layout());
    let step = if m == 1 { 1 } else { int(usize::try_from(y.strides()[0]).expect("outputs run forwards"))? };
    // Memory bounds this product, so each element counts for many operations.
    // SAFETY: the shapes agree, `x` is contiguous, and the others come with their own addressing.
    threads::run(16.0 * f64::from(m) * f64::from(n), || unsafe {
        let (order, from, to) = (layout(a.by_rows), a.values.as_ptr(), y.as_mut_ptr());
        cblas_sys::cblas_dgemv(order, CblasNoTrans, m, n, 1.0, from, a.leading, x.as_ptr(), 1, 1.0, to, step);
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
    if t.nrows() > 48 && b.ncols() >= 24 {
        return solve_by_halves(t, upper, b);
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

/// Most of a large triangular solve is a product, which runs faster. Each thread takes some of the columns.
fn solve_by_halves(t: ArrayView2<f64>, upper: bool, mut b: ArrayViewMut2<f64>) -> Result<()> {
    const STRIP: usize = 240;
    if b.ncols() > STRIP {
        let strips = RowBlocks::new(b.ncols(), STRIP, t.len());
        return strips.fill(b.reversed_axes(), |_, strip| solve_triangle(t, upper, strip.reversed_axes()));
    }
    let (middle, end) = (middle(t.nrows()), t.nrows());
    let (first, second) = if upper { (middle..end, 0..middle) } else { (0..middle, middle..end) };
    let (mut known, mut rest) = b.multi_slice_mut((s![first.clone(), ..], s![second.clone(), ..]));
    solve_triangle(t.slice(s![first.clone(), first.clone()]), upper, known.view_mut())?;
    gemm(-1.0, t.slice(s![second.clone(), first]), known.view(), 1.0, rest.view_mut())?;
    solve_triangle(t.slice(s![second.clone(), second]), upper, rest)
}
