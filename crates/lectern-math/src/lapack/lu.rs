//! Gaussian elimination, in pieces short enough to interrupt.

use std::ffi::c_int;

use ndarray::{Array2, Axis, s};

use super::{ColumnMajor, LONGEST_CALL, back_end, gemm};
use crate::linalg::blocks::RowBlocks;
use crate::{Result, monitor};

/// The columns that are eliminated at a time, until LAPACK can take the rest in one call.
const PANEL: usize = 512;
/// Panels cost about a tenth more than one call, so they are kept for work of over a second.
const LONGEST_ELIMINATION: f64 = 4.0 * LONGEST_CALL;

/// An LU factorisation with row exchanges, which also exists for a singular matrix.
pub struct Lu {
    packed: ColumnMajor,
    /// The row that each was exchanged with, counted from 1.
    pivots: Vec<c_int>,
}

impl Lu {
    pub fn new(a: ColumnMajor) -> Result<Self> {
        assert!(a.0.is_square());
        let (n, interrupt) = (a.0.nrows(), monitor::interrupt());
        let (mut lu, mut start) = (Self { packed: a, pivots: vec![0; n] }, 0);
        while start < n {
            interrupt.check()?;
            let is_long = ((n - start) as f64).powi(3) / 1.5 > LONGEST_ELIMINATION;
            let end = if is_long { start + PANEL } else { n };
            back_end::eliminate(&mut lu.packed, &mut lu.pivots, start..end);
            let (lower, upper, rest) =
                lu.packed.0.multi_slice_mut((s![end.., start..end], s![start..end, end..], s![end.., end..]));
            gemm(-1.0, lower.view(), upper.view(), 1.0, rest)?;
            start = end;
        }
        Ok(lu)
    }

    /// The numbers whose product is the determinant.
    pub fn signed_pivots(&self) -> impl Iterator<Item = f64> {
        let sign = |row: usize| if self.pivots[row] as usize == row + 1 { 1.0 } else { -1.0 };
        (0..self.pivots.len()).map(move |row| sign(row) * self.packed.0[[row, row]])
    }

    /// An estimate of the reciprocal condition number, given the 1-norm of the matrix that was factored.
    pub fn reciprocal_condition(&self, norm: f64) -> f64 {
        if self.signed_pivots().any(|pivot| pivot == 0.0 || !pivot.is_finite()) {
            return 0.0;
        }
        back_end::reciprocal_condition(&self.packed, norm)
    }

    /// Replaces `b` by the solution.
    pub fn solve(&self, b: &mut ColumnMajor) -> Result<()> {
        assert!(b.0.nrows() == self.pivots.len());
        let flops_per_column = 2.0 * self.packed.0.len() as f64;
        let (width, interrupt) =
            (((LONGEST_CALL / flops_per_column.max(1.0)) as usize).max(PANEL), monitor::interrupt());
        for strip in b.0.axis_chunks_iter_mut(Axis(1), width) {
            interrupt.check()?;
            back_end::solve_with_lu(&self.packed, &self.pivots, strip);
        }
        Ok(())
    }

    /// Each thread solves for a strip of the identity, skipping the zeros above its diagonal.
    pub fn inverse(&self) -> Result<Array2<f64>> {
        let (factors, n) = (self.packed.view(), self.pivots.len());
        let mut lower = self.packed.clone();
        lower.view_mut().diag_mut().fill(1.0);
        let mut inverse = ColumnMajor::zeros(n, n)?;
        RowBlocks::new(n, 120, 2 * n * n).fill(inverse.view_mut().reversed_axes(), |columns, strip| {
            let (mut strip, first) = (strip.reversed_axes(), columns.start);
            strip.fill(0.0);
            let mut below = strip.slice_mut(s![first.., ..]);
            below.diag_mut().fill(1.0);
            super::solve_upper_transposed(lower.view().slice(s![first.., first..]).t(), below)?;
            super::solve_upper(factors, strip)
        })?;
        let values = inverse.as_mut_slice();
        for (row, &pivot) in self.pivots.iter().enumerate().rev().filter(|&(row, &pivot)| pivot as usize != row + 1) {
            let (before, after) = values.split_at_mut((pivot as usize - 1) * n);
            before[row * n..][..n].swap_with_slice(&mut after[..n]);
        }
        Ok(inverse.into_array())
    }
}
