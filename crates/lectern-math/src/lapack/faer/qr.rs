//! QR factorisations from faer's reflections, which have LAPACK's signs.
//!
//! A reflection is `I - v vᵀ / tau`. Its `v` starts with a one, and the rest lies below the diagonal.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_scratch, apply_block_householder_on_the_left_in_place_with_conj,
    apply_block_householder_transpose_on_the_left_in_place_with_conj, make_householder_in_place,
    upgrade_householder_factor,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, Mat, MatMut, MatRef};
use ndarray::{Array2, s};

use super::threads::threads_for;
use super::views::{shared, unique};
use crate::lapack::ColumnMajor;
use crate::{Result, monitor};

/// So many reflections are applied as one.
const PANEL: usize = 16;

/// Multiplies `b` by the reflections in `v`, or by their transpose. `t` is their triangle of weights.
fn apply(v: MatRef<f64>, t: MatRef<f64>, is_transposed: bool, b: MatMut<f64>) {
    let threads = threads_for(v.nrows() as f64 * v.ncols() as f64 * b.ncols() as f64);
    let wanted = apply_block_householder_on_the_left_in_place_scratch::<f64>(v.nrows(), v.ncols(), b.ncols());
    let multiply = if is_transposed {
        apply_block_householder_transpose_on_the_left_in_place_with_conj
    } else {
        apply_block_householder_on_the_left_in_place_with_conj
    };
    multiply(v, t, Conj::No, b, threads, MemStack::new(&mut MemBuffer::new(wanted)));
}

fn apply_one(v: MatRef<f64>, tau: f64, b: MatMut<f64>) {
    apply(v, MatRef::from_ref(&tau), false, b);
}

/// Reflects the first column onto its first entry, and the others with it. Gives the weight.
fn reflect_first(a: MatMut<f64>) -> f64 {
    let (mut first, others) = a.split_at_col_mut(1);
    let (mut head, tail) = first.rb_mut().col_mut(0).split_at_row_mut(1);
    let tau = make_householder_in_place(&mut head[0], tail).tau;
    apply_one(first.rb(), tau, others);
    tau
}

/// Factors `a` in place, and gives the triangle of each panel.
fn factor(mut a: MatMut<f64>) -> Vec<Mat<f64>> {
    let order = a.nrows().min(a.ncols());
    let panel = |start: usize| {
        let width = PANEL.min(order - start);
        let (mut v, rest) = a.rb_mut().get_mut(start.., start..).split_at_col_mut(width);
        let mut t = Mat::zeros(width, width);
        (0..width).for_each(|at| t[(at, at)] = reflect_first(v.rb_mut().get_mut(at.., at..)));
        upgrade_householder_factor(t.rb_mut(), v.rb(), width, 1, faer::Par::Seq);
        apply(v.rb(), t.rb(), true, rest);
        t
    };
    (0..order).step_by(PANEL).map(panel).collect()
}

/// Leaves the `r` of a QR factorisation in the upper triangle of `a`.
pub fn reflect_columns(a: &mut ColumnMajor) {
    factor(unique(a.view_mut()));
}

pub fn qr(mut a: ColumnMajor) -> Result<(Array2<f64>, Array2<f64>)> {
    let (triangles, order) = (factor(unique(a.view_mut())), a.0.nrows().min(a.0.ncols()));
    let mut q = ColumnMajor::zeros(a.0.nrows(), order)?;
    q.0.diag_mut().fill(1.0);
    for (index, t) in triangles.iter().enumerate().rev() {
        let start = index * PANEL;
        let v = shared(a.0.slice(s![start.., start..start + t.ncols()]));
        apply(v, t.rb(), false, unique(q.0.slice_mut(s![start.., start..])));
    }
    Ok((q.0, a.0.slice(s![..order, ..]).triu(0)))
}

/// A QR factorisation with pivoting, in place. Gives the weight of each reflection, and the order of the columns.
pub fn reflect_largest_first(a: &mut ColumnMajor) -> Result<(Vec<f64>, Vec<usize>)> {
    let (mut a, interrupt) = (unique(a.view_mut()), monitor::interrupt());
    let (mut tau, mut order) = (Vec::new(), Vec::from_iter(0..a.ncols()));
    for at in 0..a.nrows().min(a.ncols()) {
        interrupt.check()?;
        // Of equal columns the first is taken, as in LAPACK.
        let lengths = (at..a.ncols()).rev().map(|column| (column, a.rb().get(at.., column).norm_l2()));
        let longest = lengths.max_by(|one, other| one.1.total_cmp(&other.1)).map_or(at, |longest| longest.0);
        faer::perm::swap_cols_idx(a.rb_mut(), at, longest);
        order.swap(at, longest);
        tau.push(reflect_first(a.rb_mut().get_mut(at.., at..)));
    }
    Ok((tau, order))
}

/// Multiplies `b` by the `q` that [`reflect_largest_first`] left.
pub fn apply_reflections(packed: &mut ColumnMajor, tau: &[f64], b: &mut ColumnMajor) -> Result<()> {
    for (at, &tau) in tau.iter().enumerate().rev() {
        apply_one(shared(packed.0.slice(s![at.., at..=at])), tau, unique(b.0.slice_mut(s![at.., ..])));
    }
    Ok(())
}
