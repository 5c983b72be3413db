//! A few eigenpairs of a large symmetric matrix, by block Lanczos iteration.

use ndarray::{Array1, Array2, ArrayView2, s};

use super::{matmul, qr, vector_norm};
use crate::lapack::{self, ColumnMajor};
use crate::random::Random;
use crate::{Result, monitor};

/// The `count` largest eigenvalues of a finite symmetric matrix, descending, and their vectors as columns.
pub(crate) fn leading_eigenpairs(a: ArrayView2<f64>, count: usize) -> Result<(Array1<f64>, Array2<f64>)> {
    let (n, block) = (a.nrows(), count + 3);
    if n >= 20 * block + 100
        && let Some(found) = by_iteration(a, count, block)?
    {
        return Ok(found);
    }
    by_factoring(a, count)
}

fn by_factoring(a: ArrayView2<f64>, count: usize) -> Result<(Array1<f64>, Array2<f64>)> {
    let mut vectors = ColumnMajor::copy_of(a.t())?;
    let values = lapack::eigh(&mut vectors, true)?;
    let first = values.len() - count;
    Ok((values.slice(s![first..;-1]).iter().copied().collect(), vectors.view().slice(s![.., first..;-1]).to_owned()))
}

/// `None` if the eigenvalues lie so close together that factoring is the faster way.
fn by_iteration(a: ArrayView2<f64>, count: usize, block: usize) -> Result<Option<(Array1<f64>, Array2<f64>)>> {
    let (n, interrupt) = (a.nrows(), monitor::interrupt());
    let steps = (n / 3 / block).min(64);
    let (mut basis, mut images) = (ColumnMajor::zeros(n, steps * block)?, ColumnMajor::zeros(n, steps * block)?);
    let mut random = Random::new(0);
    let mut next = Array2::from_shape_simple_fn((n, block), || random.normal());
    for step in 0..steps {
        interrupt.check()?;
        let (start, end) = (step * block, (step + 1) * block);
        // Once is not enough when the new block lies almost within the old ones.
        for _ in 0..3 {
            let known = basis.view().slice_move(s![.., ..start]);
            lapack::gemm(-1.0, known, matmul(known.t(), next.view())?.view(), 1.0, next.view_mut())?;
            next = qr(next.view())?.0;
        }
        basis.view_mut().slice_mut(s![.., start..end]).assign(&next);
        next = matmul(a, next.view())?;
        images.view_mut().slice_mut(s![.., start..end]).assign(&next);
        if step % (2 + step / 8) == 1 {
            let (basis, images) = (basis.view().slice_move(s![.., ..end]), images.view().slice_move(s![.., ..end]));
            let (values, mixes) = by_factoring(matmul(basis.t(), images)?.view(), count)?;
            let vectors = matmul(basis, mixes.view())?;
            let errors = matmul(images, mixes.view())? - &vectors * &values;
            if errors.columns().into_iter().all(|error| vector_norm(error, 2.0) <= 1e-13 * values[0].abs()) {
                return Ok(Some((values, vectors)));
            }
        }
    }
    Ok(None)
}
