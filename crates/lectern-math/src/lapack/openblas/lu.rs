//! The steps of Gaussian elimination.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::ops::Range;

use cblas_sys::{CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, cblas_dtrsm};
use ndarray::ArrayViewMut2;

use super::factors::NO;
use super::threads;
use crate::lapack::ColumnMajor;

const ONE_NORM: *const c_char = c"1".as_ptr();

/// Factors these columns from their diagonal down, exchanges the same rows in the others, and finishes its rows.
pub fn eliminate(packed: &mut ColumnMajor, pivots: &mut [c_int], Range { start, end }: Range<usize>) {
    let (order, n) = (pivots.len(), packed.size().0);
    let (first, last) = (start as c_int, end as c_int);
    let (height, width, after) = (n - first, last - first, n - last);
    let (values, pivots) = (packed.0.as_mut_ptr(), pivots.as_mut_ptr());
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
            cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, width, after, 1.0, l, n, u, n);
        }
    });
}

pub fn reciprocal_condition(packed: &ColumnMajor, norm: f64) -> f64 {
    let (n, mut estimate) = (packed.size().0, 0.0);
    let (mut work, mut integers) = (vec![0.0; 4 * n as usize], vec![0; n as usize]);
    // SAFETY: the factors are n × n, and the workspaces are as dgecon documents.
    threads::run(0.0, || unsafe {
        let (a, work, integers) = (packed.0.as_ptr(), work.as_mut_ptr(), integers.as_mut_ptr());
        lapack_sys::dgecon_(ONE_NORM, &n, a, &n.max(1), &norm, &mut estimate, work, integers, &mut 0);
    });
    estimate
}

/// The strip is whole columns of a [`ColumnMajor`].
pub fn solve_with_lu(packed: &ColumnMajor, pivots: &[c_int], mut strip: ArrayViewMut2<f64>) {
    let (n, count) = (packed.size().0, strip.ncols() as c_int);
    // SAFETY: the factors are n × n and the strip is n × count.
    threads::run(strip.len() as f64 * f64::from(n), || unsafe {
        let (a, pivots, leading) = (packed.0.as_ptr(), pivots.as_ptr(), n.max(1));
        lapack_sys::dgetrs_(NO, &n, &count, a, &leading, pivots, strip.as_mut_ptr(), &leading, &mut 0);
    });
}
