//! The factorisations that faer makes whole.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::svd::{self, ComputeSvdVectors, SvdParams};
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::{Auto, ColMut, Par};
use ndarray::{Array1, Array2, ArrayViewMut2, s};

use super::threads::threads_for;
use super::views::{shared, unique};
use crate::Result;
use crate::exact::reciprocal_power_of_two;
use crate::lapack::ColumnMajor;
use crate::lapack::factor::failed;
use crate::linalg::checks::largest_magnitude;

fn workspace(wanted: StackReq) -> Result<MemBuffer> {
    lectern_host::memory::check_bytes(wanted.size_bytes(), "a workspace")?;
    Ok(MemBuffer::new(wanted))
}

/// Brings the largest entry near one, exactly, since faer lets squares overflow and vanish. Gives the factor.
fn rescale(a: &mut ColumnMajor) -> f64 {
    let factor = reciprocal_power_of_two(largest_magnitude(a.view()));
    a.0 *= factor;
    factor
}

pub fn svd(mut a: ColumnMajor, vectors: bool) -> Result<(Array2<f64>, Array1<f64>, Array2<f64>)> {
    let (rows, columns) = a.0.dim();
    let (count, factor, threads) = (rows.min(columns), rescale(&mut a), threads_for(a.flops()));
    let (wanted, kept) = if vectors { (ComputeSvdVectors::Thin, count) } else { (ComputeSvdVectors::No, 0) };
    let (mut u, mut values, mut v) =
        (ColumnMajor::zeros(rows, kept)?, vec![0.0; count], ColumnMajor::zeros(columns, kept)?);
    // A first QR of a long matrix would lose its small singular values.
    let settings = SvdParams { qr_ratio_threshold: f64::INFINITY, ..Auto::<f64>::auto() }.into();
    svd::svd(
        shared(a.view()),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        vectors.then(|| unique(u.view_mut())),
        vectors.then(|| unique(v.view_mut())),
        threads,
        MemStack::new(&mut workspace(svd::svd_scratch::<f64>(rows, columns, wanted, wanted, threads, settings))?),
        settings,
    )
    .map_err(|_| failed("the singular values did not converge"))?;
    if vectors {
        super::signs::match_lapack(a.view(), u.view_mut(), v.view_mut());
    }
    Ok((u.0, Array1::from(values) / factor, v.0.reversed_axes()))
}

pub fn eigh(a: &mut ColumnMajor, vectors: bool) -> Result<Array1<f64>> {
    let (n, threads) = (a.0.nrows(), threads_for(a.flops()));
    (1..n).for_each(|column| a.0.slice_mut(s![..column, column]).fill(0.0));
    let (wanted, kept) = if vectors { (ComputeEigenvectors::Yes, n) } else { (ComputeEigenvectors::No, 0) };
    let (factor, mut values, mut found) = (rescale(a), vec![0.0; n], ColumnMajor::zeros(n, kept)?);
    self_adjoint_evd(
        shared(a.view()),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        vectors.then(|| unique(found.view_mut())),
        threads,
        MemStack::new(&mut workspace(self_adjoint_evd_scratch::<f64>(n, wanted, threads, Default::default()))?),
        Default::default(),
    )
    .map_err(|_| failed("the eigenvalues did not converge"))?;
    if vectors {
        *a = found;
    }
    Ok(Array1::from(values) / factor)
}

/// Replaces the upper triangle of `a` by `r`, where `rᵀr = a`. False if `a` is not positive definite.
/// It is meant for small blocks, so it keeps to one thread.
pub fn cholesky_upper(mut a: ArrayViewMut2<f64>) -> Result<bool> {
    let mut room = workspace(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, Default::default()))?;
    let (lower, room) = (unique(a.view_mut()).transpose_mut(), MemStack::new(&mut room));
    let is_definite = cholesky_in_place(lower, Default::default(), Par::Seq, room, Default::default()).is_ok();
    Ok(is_definite && a.diag().iter().all(|pivot| pivot.is_finite()))
}

/// Inverts the upper triangle of `r` in place. Its diagonal must have no zero.
pub fn invert_upper(r: ArrayViewMut2<f64>) -> Result<()> {
    let copy = ColumnMajor::copy_of(r.view())?;
    invert_upper_triangular(unique(r), shared(copy.view()), threads_for(copy.flops() / 3.0));
    Ok(())
}
