//! The steps of Gaussian elimination. As in LAPACK, a zero pivot eliminates nothing, and the work goes on.

use std::ffi::c_int;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut};
use ndarray::ArrayViewMut2;

use super::threads::threads_for;
use super::views::{shared, unique};
use crate::lapack::ColumnMajor;

/// Exchanges each of these rows with its pivot's.
fn exchange(a: MatMut<f64>, pivots: &[c_int], rows: Range<usize>) {
    for column in a.col_iter_mut() {
        let column = column.try_as_col_major_mut().expect("the columns are contiguous").as_slice_mut();
        rows.clone().for_each(|row| column.swap(row, pivots[row] as usize - 1));
    }
}

/// Carries the elimination of some columns of `a` to the others, and finishes its rows there.
fn carry(mut a: MatMut<f64>, pivots: &[c_int], done: Range<usize>, others: Range<usize>) {
    exchange(a.rb_mut().get_mut(.., others.start..done.start), pivots, done.clone());
    let (left, mut right) = a.get_mut(.., ..others.end).split_at_col_mut(done.end);
    exchange(right.rb_mut(), pivots, done.clone());
    let threads = threads_for((done.len() as f64).powi(2) * right.ncols() as f64);
    solve_unit_lower_triangular_in_place(left.rb().get(done.clone(), done.clone()), right.get_mut(done, ..), threads);
}

/// Factors these columns by halves, and touches no others.
fn factor(mut a: MatMut<f64>, pivots: &mut [c_int], Range { start, end }: Range<usize>) {
    if end - start == 1 {
        let column =
            a.get_mut(start.., start).try_as_col_major_mut().expect("the columns are contiguous").as_slice_mut();
        let larger = |best: usize, row: usize| if column[row].abs() > column[best].abs() { row } else { best };
        let largest = (0..column.len()).fold(0, larger);
        pivots[start] = (start + largest + 1) as c_int;
        column.swap(0, largest);
        let pivot = if column[0] == 0.0 { 1.0 } else { column[0] };
        return column[1..].iter_mut().for_each(|value| *value /= pivot);
    }
    let middle = start.midpoint(end);
    factor(a.rb_mut(), pivots, start..middle);
    carry(a.rb_mut(), pivots, start..middle, start..end);
    let (_, upper, lower, rest) = a.rb_mut().get_mut(start.., start..end).split_at_mut(middle - start, middle - start);
    let threads = threads_for(2.0 * rest.nrows() as f64 * rest.ncols() as f64 * upper.nrows() as f64);
    matmul(rest, Accum::Add, lower.rb(), upper.rb(), -1.0, threads);
    factor(a.rb_mut(), pivots, middle..end);
    exchange(a.get_mut(.., start..middle), pivots, middle..end);
}

/// Factors these columns from their diagonal down, exchanges the same rows in the others, and finishes its rows.
pub fn eliminate(packed: &mut ColumnMajor, pivots: &mut [c_int], columns: Range<usize>) {
    factor(unique(packed.view_mut()), pivots, columns.clone());
    carry(unique(packed.view_mut()), pivots, columns, 0..pivots.len());
}

/// The strip is whole columns of a [`ColumnMajor`].
pub fn solve_with_lu(packed: &ColumnMajor, pivots: &[c_int], strip: ArrayViewMut2<f64>) {
    if strip.nrows() == 0 {
        return;
    }
    let (threads, factors) = (threads_for(strip.len() as f64 * pivots.len() as f64), shared(packed.view()));
    let mut strip = unique(strip);
    exchange(strip.rb_mut(), pivots, 0..pivots.len());
    solve_unit_lower_triangular_in_place(factors, strip.rb_mut(), threads);
    solve_upper_triangular_in_place(factors, strip, threads);
}
