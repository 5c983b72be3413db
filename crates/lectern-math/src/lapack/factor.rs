//! Factorisations, with the guards that both back ends need.
//!
//! Input must be finite: LAPACK's iterations never end on an infinity.

use ndarray::{Array1, Array2, ArrayView2, s};

pub use super::back_end::{cholesky_upper, equilibration, invert_upper, least_eigenvalue};
use super::{ColumnMajor, back_end};
use crate::{Error, Result, bail, memory};

pub(super) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the factorisation failed: {cause}"))
}

/// LAPACK counts its workspace of several times `n²` numbers in 32 bits.
fn check_workspace(n: usize, squares: usize) -> Result<()> {
    if n.saturating_mul(n).saturating_mul(squares) > i32::MAX as usize {
        bail!("a matrix of order {n} is too large for this factorisation"; "work with fewer rows or columns");
    }
    memory::check(n, n * squares, "a workspace")
}

/// `[u, s, vt]`, thin. Without `vectors`, `u` and `vt` are empty.
pub fn svd(a: ColumnMajor, vectors: bool) -> Result<(Array2<f64>, Array1<f64>, Array2<f64>)> {
    let (rows, columns) = a.0.dim();
    if a.0.is_empty() {
        return Ok((Array2::zeros((rows, 0)), Array1::zeros(0), Array2::zeros((0, columns))));
    }
    if vectors {
        check_workspace(rows.min(columns), 5)?;
        memory::check(rows, columns, "singular vectors")?;
    }
    back_end::svd(a, vectors)
}

/// `[q, r]`, thin.
pub fn qr(a: ColumnMajor) -> Result<(Array2<f64>, Array2<f64>)> {
    let (rows, columns) = a.0.dim();
    if a.0.is_empty() {
        return Ok((Array2::zeros((rows, 0)), Array2::zeros((0, columns))));
    }
    memory::check(rows, 2 * columns, "the factors")?;
    back_end::qr(a)
}

/// The eigenvalues of a symmetric matrix, ascending. With `vectors`, `a` becomes the eigenvectors.
/// Reads the lower triangle.
pub fn eigh(a: &mut ColumnMajor, vectors: bool) -> Result<Array1<f64>> {
    assert!(a.0.is_square());
    if a.0.is_empty() {
        return Ok(Array1::zeros(0));
    }
    check_workspace(a.0.nrows(), if vectors { 3 } else { 0 })?;
    back_end::eigh(a, vectors)
}

/// Leaves the `r` of a QR factorisation in the top rows of `a`, with zeros below its diagonal.
pub fn triangularise(a: &mut ColumnMajor) {
    let order = a.0.nrows().min(a.0.ncols());
    if order > 0 {
        back_end::reflect_columns(a);
    }
    for column in 0..order {
        a.0.slice_mut(s![column + 1..order, column]).fill(0.0);
    }
}

/// A QR factorisation that takes the largest remaining column first, and so reveals rank.
pub struct PivotedQr {
    packed: ColumnMajor,
    tau: Vec<f64>,
    /// The columns, in the order they were taken.
    pub order: Vec<usize>,
}

impl PivotedQr {
    pub fn new(mut a: ColumnMajor) -> Result<Self> {
        let (tau, order) = if a.0.is_empty() {
            (Vec::new(), (0..a.0.ncols()).collect())
        } else {
            back_end::reflect_largest_first(&mut a)?
        };
        Ok(Self { packed: a, tau, order })
    }

    /// Only the upper triangle is `r`.
    pub fn r(&self) -> ArrayView2<'_, f64> {
        self.packed.0.slice(s![..self.tau.len(), ..])
    }

    /// Replaces `b` by `q b`, where `q` is square.
    pub fn apply_q(&mut self, b: &mut ColumnMajor) -> Result<()> {
        assert!(b.0.nrows() == self.packed.0.nrows());
        if self.tau.is_empty() || b.0.is_empty() {
            Ok(())
        } else {
            back_end::apply_reflections(&mut self.packed, &self.tau, b)
        }
    }
}
