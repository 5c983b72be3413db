//! Eigenvalues and eigenvectors of a symmetric matrix.

#![allow(unsafe_code)]

use std::ffi::c_int;

use ndarray::{Array1, ArrayViewMut2, s};

use super::factors::{LOWER, NO, with_workspace};
use super::threads;
use crate::lapack::ColumnMajor;
use crate::lapack::factor::failed;
use crate::linalg::blocks::RowBlocks;
use crate::linalg::checks::largest_magnitude;
use crate::{Result, monitor, parallel};

/// From this order, the last stage repays threads of its own.
const STAGED: usize = 200;

/// So many reflections are applied as one.
const PANEL: usize = 48;

pub fn eigh(a: &mut ColumnMajor, vectors: bool) -> Result<Array1<f64>> {
    let n = a.size().0;
    let mut values = Array1::zeros(n as usize);
    let (job, integer_count) = (if vectors { c"V".as_ptr() } else { NO }, 3 + 5 * n);
    let mut integers = vec![0; integer_count as usize];
    // Only the whole routine scales a matrix whose squares could overflow or vanish.
    if vectors && n as usize >= STAGED && (1e-100..1e100).contains(&largest_magnitude(a.view())) {
        return in_stages(a, &mut integers);
    }
    // SAFETY: `a` is n × n, with n eigenvalues and the integer workspace that dsyevd documents.
    converged(with_workspace(a.flops(), |work, length, status| unsafe {
        let (a, values, integers) = (a.0.as_mut_ptr(), values.as_mut_ptr(), integers.as_mut_ptr());
        lapack_sys::dsyevd_(job, LOWER, &n, a, &n, values, work, length, integers, &integer_count, status);
    })?)?;
    Ok(values)
}

fn converged(status: c_int) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(failed("the eigenvalues did not converge")) }
}

/// The three stages of dsyevd: reflect `a` into a tridiagonal matrix, solve that, and reflect its eigenvectors back.
/// OpenBLAS threads only parts of the last, though each eigenvector is a task of its own.
fn in_stages(a: &mut ColumnMajor, integers: &mut [c_int]) -> Result<Array1<f64>> {
    let (n, order, integer_count) = (a.size().0, a.0.nrows(), integers.len() as c_int);
    let (mut values, mut beside, mut tau) = (Array1::zeros(order), vec![0.0; order], vec![0.0; order]);
    // SAFETY: `a` is n × n, and the three vectors hold n numbers.
    with_workspace(a.flops(), |work, length, status| unsafe {
        let (a, values) = (a.0.as_mut_ptr(), values.as_mut_ptr());
        lapack_sys::dsytrd_(LOWER, &n, a, &n, values, beside.as_mut_ptr(), tau.as_mut_ptr(), work, length, status);
    })?;
    monitor::interrupt().check()?;
    let mut vectors = ColumnMajor::zeros(order, order)?;
    // SAFETY: `vectors` is n × n, and the integer workspace is that of dsyevd, which is the same as this routine's.
    converged(with_workspace(a.flops(), |work, length, status| unsafe {
        let (values, beside, z) = (values.as_mut_ptr(), beside.as_mut_ptr(), vectors.0.as_mut_ptr());
        let integers = integers.as_mut_ptr();
        lapack_sys::dstedc_(c"I".as_ptr(), &n, values, beside, z, &n, work, length, integers, &integer_count, status);
    })?)?;
    reflect_back(a, &tau, &mut vectors)?;
    *a = vectors;
    Ok(values)
}

/// Multiplies `vectors` by the reflections that dsytrd left in `a`, which act on every row but the first.
fn reflect_back(a: &ColumnMajor, tau: &[f64], vectors: &mut ColumnMajor) -> Result<()> {
    let (order, reflections) = (a.0.nrows(), a.0.slice(s![1.., ..]));
    let (n, count, panel) = (order as c_int, order as c_int - 1, PANEL as c_int);
    let mut triangles = vec![0.0; PANEL * order.next_multiple_of(PANEL)];
    let panels = (0..order - 1).step_by(PANEL).zip(triangles.chunks_mut(PANEL * PANEL));
    parallel::try_for_each(order * order, panels, |(first, triangle)| {
        let (rows, v) = (count - first as c_int, reflections.slice(s![first.., first..]));
        // SAFETY: `v` has `rows` rows and as many columns at least, n apart, and the triangle is a panel square.
        threads::run(0.0, || unsafe {
            let (forward, by_columns, width) = (c"F".as_ptr(), c"C".as_ptr(), panel.min(rows));
            let (tau, triangle) = (tau[first..].as_ptr(), triangle.as_mut_ptr());
            lapack_sys::dlarft_(forward, by_columns, &rows, &width, v.as_ptr(), &n, tau, triangle, &panel);
        });
    })?;
    let width = order.div_ceil(8).clamp(64, 256).next_multiple_of(4);
    let reflect = |_, mut strip: ArrayViewMut2<f64>| {
        let (columns, mut work) = (strip.nrows() as c_int, vec![0.0; strip.nrows() * PANEL]);
        // SAFETY: the strip is `columns` columns of `count` numbers, n apart, and the workspace is as dgemqrt documents.
        threads::run(0.0, || unsafe {
            let (left, v, t, c) = (c"L".as_ptr(), reflections.as_ptr(), triangles.as_ptr(), strip.as_mut_ptr());
            lapack_sys::dgemqrt_(
                left,
                NO,
                &count,
                &columns,
                &count,
                &panel,
                v,
                &n,
                t,
                &panel,
                c,
                &n,
                work.as_mut_ptr(),
                &mut 0,
            );
        });
        Ok(())
    };
    RowBlocks::new(order, width, 2 * order * order).fill(vectors.0.slice_mut(s![1.., ..]).reversed_axes(), reflect)
}
