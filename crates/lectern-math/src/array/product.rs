use ndarray::Axis;

use super::{Array, Operand};
use crate::{Result, bail, linalg};

/// `a @ b`. A vector is a row on the left and a column on the right, and two of them give a number.
pub(super) fn product(a: Operand, b: Operand) -> Result<Operand> {
    let (Operand::Array(a), Operand::Array(b)) = (a, b) else {
        bail!("@ multiplies vectors and matrices, not single numbers"; "scale by a number with *");
    };
    if a.is_vector && !b.is_vector && a.len() != b.len() {
        let repair = if a.len() == b.shape()[1] { "transpose the matrix: v @ B.T fits" } else { "no transpose fits" };
        bail!("cannot multiply {:?} by {:?}: the vector has {} values and the matrix has {} rows",
            a.shape(), b.shape(), a.len(), b.len(); "{repair}");
    }
    let vectors = (a.is_vector, b.is_vector);
    let (a, b) = (a.into_grid()?, b.into_grid()?);
    Ok(match vectors {
        (true, true) => linalg::dot(a.index_axis(Axis(0), 0), b.index_axis(Axis(0), 0))?.into(),
        (true, false) => Array::from(linalg::matvec(b.t(), a.index_axis(Axis(0), 0))?).into(),
        (false, true) => Array::from(linalg::matvec(a.view(), b.index_axis(Axis(0), 0))?).into(),
        (false, false) => Array::from(linalg::matmul(a.view(), b.view())?).into(),
    })
}
