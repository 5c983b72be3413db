//! Gaussian elimination, in pieces short enough to interrupt.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::ops::Range;

use cblas_sys::{CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, cblas_dtrsm};
use ndarray::{Array2, Axis, s};

use super::factor::NO;
use super::{ColumnMajor, LONGEST_CALL, gemm, threads};
use crate::linalg::blocks::RowBlocks;
use crate::{Result, monitor};

const ONE_NORM: *const c_char = c"1".as_ptr();

/// The columns that are eliminated at a time, until LAPACK can take the rest in one call.
const PANEL: usize = 512;
/// Panels cost about a tenth more than one call, so they are kept for work of over a second.
const LONGEST_ELIMINATION: f64 = 4.0 * LONGEST_CALL;

/// An LU factorisation with row exchanges, which also exists for a singular matrix.
pub struct Lu {
    packed: ColumnMajor,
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
            lu.eliminate(start..end);
            let (lower, upper, rest) =
                lu.packed.0.multi_slice_mut((s![end.., start..end], s![start..end, end..], s![end.., end..]));
            gemm(-1.0, lower.view(), upper.view(), 1.0, rest)?;
            start = end;
        }
        Ok(lu)
    }

    /// Factors these columns from their diagonal down, exchanges the same rows in the others, and finishes its rows.
    fn eliminate(&mut self, Range { start, end }: Range<usize>) {
        let (order, n) = (self.pivots.len(), self.packed.size().0);
        let (first, last) = (start as c_int, end as c_int);
        let (height, width, after) = (n - first, last - first, n - last);
        let (values, pivots) = (self.packed.0.as_mut_ptr(), self.pivots.as_mut_ptr());
        let at = |row: usize, column: usize| values.wrapping_add(column * order + row);
        // SAFETY: the matrix is n × n with n pivots, and each block lies within it.
        threads::run(f64::from(height).powi(2) * f64::from(width) / 4.0, || unsafe {
            lapack_sys::dgetrf_(&height, &width, at(start, start), &n, pivots.add(start), &mut 0);
            (start..end).for_each(|row| *pivots.add(row) += first);
            if first > 0 {
                lapack_sys::dlaswp_(&first, values, &n, &(first + 1), &last, pivots, &1);
            }
            if after > 0 {
                lapack_sys::dlaswp_(&after, at(0, end), &n, &(first + 1), &last, pivots, &1);
                let (l, u) = (at(start, start), at(start, end));
                cblas_dtrsm(
                    CblasColMajor,
                    CblasLeft,
                    CblasLower,
                    CblasNoTrans,
                    CblasUnit,
                    width,
                    after,
                    1.0,
                    l,
                    n,
                    u,
                    n,
                );
            }
        });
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
        let (n, mut estimate) = (self.packed.size().0, 0.0);
        let (mut work, mut integers) = (vec![0.0; 4 * n as usize], vec![0; n as usize]);
        // SAFETY: the factors are n × n, and the workspaces are as dgecon documents.
        threads::run(0.0, || unsafe {
            let (a, work, integers) = (self.packed.0.as_ptr(), work.as_mut_ptr(), integers.as_mut_ptr());
            lapack_sys::dgecon_(ONE_NORM, &n, a, &n.max(1), &norm, &mut estimate, work, integers, &mut 0);
        });
        estimate
    }

    /// Replaces `b` by the solution.
    pub fn solve(&self, b: &mut ColumnMajor) -> Result<()> {
        let (n, flops_per_column) = (b.size().0, 2.0 * self.packed.0.len() as f64);
        assert!(n == self.packed.size().0);
        let (width, interrupt) =
            (((LONGEST_CALL / flops_per_column.max(1.0)) as usize).max(PANEL), monitor::interrupt());
        for mut strip in b.0.axis_chunks_iter_mut(Axis(1), width) {
            interrupt.check()?;
            let count = strip.ncols() as c_int;
            // SAFETY: the factors are n × n and the strip is n × count.
            threads::run(strip.len() as f64 * f64::from(n), || unsafe {
                let (a, pivots, leading) = (self.packed.0.as_ptr(), self.pivots.as_ptr(), n.max(1));
                lapack_sys::dgetrs_(NO, &n, &count, a, &leading, pivots, strip.as_mut_ptr(), &leading, &mut 0);
            });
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
