//! Products and triangular solves on views of any layout.

#![allow(unsafe_code)]

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, CowArray, Ix2, s};

use super::{LONGEST_CALL, back_end, int};
use crate::linalg::blocks::RowBlocks;
use crate::{Result, memory, monitor};

/// Up to this width, OpenBLAS's general product beats its symmetric one.
pub const NARROW: usize = 24;

/// Up to this size, a plain loop beats a call into the back end.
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
#[cfg_attr(faer, expect(dead_code, reason = "faer reads a view's own strides"))]
pub(super) struct Input<'a> {
    pub values: CowArray<'a, f64, Ix2>,
    pub by_rows: bool,
    pub leading: i32,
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
    back_end::gemm(alpha, &Input::new(a)?, &Input::new(b)?, beta, c, flops)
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
    back_end::add_outer_upper(alpha, &Input::new(a.reversed_axes())?, c, flops)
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
    // Memory bounds this product, so each element counts for many operations.
    let flops = 16.0 * a.len() as f64;
    back_end::add_matvec(&Input::new(a)?, x.as_standard_layout().as_slice().expect("contiguous"), y, flops)
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> Result<f64> {
    assert!(a.len() == b.len());
    back_end::dot(a, b)
}

/// Replaces `b` by `r⁻¹ b`, reading only the upper triangle of `r`.
pub fn solve_upper(r: ArrayView2<f64>, b: ArrayViewMut2<f64>) -> Result<()> {
    solve_triangle(r, true, b)
}

/// Replaces `b` by `r⁻ᵀ b`, reading only the upper triangle of `r`.
pub fn solve_upper_transposed(r: ArrayView2<f64>, b: ArrayViewMut2<f64>) -> Result<()> {
    solve_triangle(r.reversed_axes(), false, b)
}

fn solve_triangle(t: ArrayView2<f64>, upper: bool, b: ArrayViewMut2<f64>) -> Result<()> {
    assert!(t.is_square() && t.nrows() == b.nrows());
    if b.is_empty() {
        return Ok(());
    }
    if t.nrows() > 48 && b.ncols() >= 24 {
        return solve_by_halves(t, upper, b);
    }
    let flops = t.len() as f64 * b.ncols() as f64;
    back_end::solve_triangle(&Input::new(t)?, upper, b, flops)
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
