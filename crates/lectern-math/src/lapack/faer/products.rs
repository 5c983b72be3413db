//! Products and triangular solves. The caller has checked that the shapes agree, and that none is empty.

use faer::linalg::matmul::triangular::{self, BlockStructure::*};
use faer::linalg::matmul::{dot::inner_prod, matmul};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, ColRef, Conj, MatRef, RowRef};
use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis};

use super::threads::threads_for;
use super::views::{shared, unique};
use crate::Result;
use crate::lapack::blas::Input;

impl Input<'_> {
    fn view(&self) -> MatRef<'_, f64> {
        shared(self.values.view())
    }
}

pub fn gemm(alpha: f64, a: &Input, b: &Input, beta: f64, mut c: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    if beta != 0.0 && beta != 1.0 {
        c *= beta;
    }
    let onto = if beta == 0.0 { Accum::Replace } else { Accum::Add };
    matmul(unique(c), onto, a.view(), b.view(), alpha, threads_for(flops));
    Ok(())
}

/// Adds `alpha a aᵀ` to the upper triangle of `c`.
pub fn add_outer_upper(alpha: f64, a: &Input, c: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    let (a, threads) = (a.view(), threads_for(flops));
    triangular::matmul(
        unique(c),
        TriangularUpper,
        Accum::Add,
        a,
        Rectangular,
        a.transpose(),
        Rectangular,
        alpha,
        threads,
    );
    Ok(())
}

pub fn add_matvec(a: &Input, x: &[f64], y: ArrayViewMut1<f64>, flops: f64) -> Result<()> {
    let (x, y) = (ColRef::from_slice(x).as_mat(), unique(y.insert_axis(Axis(1))));
    matmul(y, Accum::Add, a.view(), x, 1.0, threads_for(flops));
    Ok(())
}

pub fn dot(a: &[f64], b: &[f64]) -> Result<f64> {
    Ok(inner_prod(RowRef::from_slice(a), Conj::No, ColRef::from_slice(b), Conj::No))
}

pub fn solve_triangle(t: &Input, upper: bool, b: ArrayViewMut2<f64>, flops: f64) -> Result<()> {
    if upper {
        solve_upper_triangular_in_place(t.view(), unique(b), threads_for(flops));
    } else {
        solve_lower_triangular_in_place(t.view(), unique(b), threads_for(flops));
    }
    Ok(())
}
