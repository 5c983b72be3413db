//! The linear model of the residuals at one guess, reduced to a triangle, and the steps that it suggests.

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};

use crate::Result;
use crate::lapack::{self, ColumnMajor, triangularise};
use crate::linalg::{cholesky_in_place, gram, matvec, svd, vector_norm};
use crate::optimize::Bounds;

type RankedSvd = (Array2<f64>, Array1<f64>, Array2<f64>, usize);

pub(super) struct Tangent {
    /// The `r` of the Jacobian's QR factorisation, and the residual in the basis `q`.
    triangle: Array2<f64>,
    residual: Array1<f64>,
    /// The length of each column of the Jacobian.
    pub lengths: Vec<f64>,
    pub is_rough: bool,
    /// The error of a column, as a share of its length.
    noise: f64,
    /// Whether the columns are known to be far from dependent.
    is_clear: bool,
}

/// The triangle and the residual from the columns' products, which is far quicker than reflections. `None` if that
/// would lose digits that matter.
fn from_products(columns: ArrayView2<f64>) -> Result<Option<(Array2<f64>, Array1<f64>)>> {
    let (count, products) = (columns.ncols() - 1, gram(columns)?);
    if !products.diag().iter().all(|square| (1e-250..1e250).contains(square)) {
        return Ok(None);
    }
    let lengths = products.diag().slice(s![..count]).sqrt();
    let mut root = Array2::from_shape_fn((count, count), |(i, j)| products[[i, j]] / lengths[i] / lengths[j]);
    if !cholesky_in_place(root.view_mut())? || lapack::least_eigenvalue(root.view())? < 1e-5 {
        return Ok(None);
    }
    let mut residual = (&products.slice(s![..count, count]) / &lengths).insert_axis(Axis(1));
    lapack::solve_upper_transposed(root.view(), residual.view_mut())?;
    Ok(Some((root.triu(0) * lengths, residual.remove_axis(Axis(1)))))
}

impl Tangent {
    /// `columns` holds the Jacobian and then the residual, and is overwritten.
    pub fn new(columns: &mut ColumnMajor, is_exact: bool, is_rough: bool) -> Result<Self> {
        let (quick, count) = (from_products(columns.view())?, columns.view().ncols() - 1);
        let is_clear = quick.is_some();
        let (triangle, residual) = quick.unwrap_or_else(|| {
            triangularise(columns);
            (columns.view().slice(s![..count, ..count]).to_owned(), columns.view().slice(s![..count, count]).to_owned())
        });
        let lengths = triangle.columns().into_iter().map(|column| vector_norm(column, 2.0)).collect();
        let noise = match (is_exact, is_rough) {
            (true, _) => 1e-14,
            (false, true) => 1e-7,
            (false, false) => 3e-10,
        };
        Ok(Self { triangle, residual, lengths, is_rough, noise, is_clear })
    }

    /// The parameters that have an effect, and are not pressed against a bound.
    pub fn free(&self, parameters: &[f64], bounds: &Bounds) -> Vec<usize> {
        let pull = |at: usize| (&self.triangle.column(at) / self.lengths[at]).dot(&self.residual);
        let is_free = |&at: &usize| self.lengths[at].is_normal() && bounds.room(at, parameters[at], pull(at)) > 0.0;
        (0..parameters.len()).filter(is_free).collect()
    }

    /// The share of the sum of squares that `step` should remove.
    pub fn promise(&self, step: &[f64], misfit: f64) -> f64 {
        let change = self.triangle.rows().into_iter().map(|row| row.dot(&aview1(step)) / misfit);
        change.zip(&self.residual).map(|(change, residual)| change * (2.0 * residual / misfit - change)).sum()
    }

    /// Whether the data fix all of these parameters.
    pub fn fixes(&self, chosen: &[usize]) -> Result<bool> {
        Ok(self.is_clear || chosen.is_empty() || self.decomposed(chosen)?.3 == chosen.len())
    }

    /// The SVD of some columns, each at unit length, and how many of its values stand above the noise.
    fn decomposed(&self, chosen: &[usize]) -> Result<RankedSvd> {
        let lengths = aview1(&self.lengths).select(Axis(0), chosen).mapv(|length| length.max(f64::MIN_POSITIVE));
        let (u, values, vt) = svd((self.triangle.select(Axis(1), chosen) / lengths).view())?;
        let rank = values.iter().filter(|&&value| value > self.noise).count();
        Ok((u, values, vt, rank))
    }

    /// The model in which only `free` move, and a step's length is measured with `scales`.
    pub fn restricted(&self, free: &[usize], scales: &[f64]) -> Result<Restricted> {
        let mut model =
            Restricted { values: Vec::new(), targets: Vec::new(), directions: Array2::zeros((0, scales.len())) };
        if free.is_empty() {
            return Ok(model);
        }
        let (kept, targets) = if self.is_clear {
            (self.triangle.select(Axis(1), free) / aview1(scales).select(Axis(0), free), self.residual.clone())
        } else {
            let (u, values, vt, rank) = self.decomposed(free)?;
            let kept = Array2::from_shape_fn((rank, free.len()), |(row, at)| {
                values[row] * vt[[row, at]] * (self.lengths[free[at]] / scales[free[at]])
            });
            (kept, matvec(u.slice(s![.., ..rank]).t(), self.residual.view())?)
        };
        let (u, values, vt) = svd(kept.view())?;
        (model.values, model.targets) = (values.to_vec(), matvec(u.t(), targets.view())?.to_vec());
        model.directions = Array2::zeros((values.len(), scales.len()));
        for (column, &at) in vt.columns().into_iter().zip(free) {
            model.directions.column_mut(at).assign(&(&column / scales[at]));
        }
        Ok(model)
    }

    /// `deviation² (JᵀJ)⁻¹` over `varied`, or else the parameters that the data do not fix.
    pub fn covariance(&self, varied: &[usize], deviation: f64) -> Result<Result<Array2<f64>, Vec<usize>>> {
        let mut root = Array2::zeros((varied.len(), self.lengths.len()));
        if !varied.is_empty() {
            let (_, values, vt, rank) = self.decomposed(varied)?;
            if rank < varied.len() {
                let is_loose = |&at: &usize| vector_norm(vt.slice(s![rank.., at]), 2.0) > 1e-3;
                return Ok(Err((0..varied.len()).filter(is_loose).map(|at| varied[at]).collect()));
            }
            for (column, &at) in vt.columns().into_iter().zip(varied) {
                root.column_mut(at).assign(&(&column / &values * (deviation / self.lengths[at])));
            }
        }
        gram(root.view()).map(Ok)
    }
}

/// A linear model in its singular directions.
pub(super) struct Restricted {
    values: Vec<f64>,
    targets: Vec<f64>,
    /// As rows, in the parameters' own units.
    directions: Array2<f64>,
}

impl Restricted {
    /// The length of the part of the residual that a whole Gauss-Newton step would remove.
    pub fn within_reach(&self) -> f64 {
        vector_norm(aview1(&self.targets), 2.0)
    }

    /// The best step of about `radius` at most, and its length.
    pub fn step(&self, radius: f64) -> (Vec<f64>, f64) {
        let stiffness = |at: usize, damping: f64| (self.values[at].powi(2) + damping).max(1e-200);
        let damped = |damping| {
            Array1::from_shape_fn(self.values.len(), |at| self.values[at] * self.targets[at] / stiffness(at, damping))
        };
        let (mut damping, mut shares) = (0.0, damped(0.0));
        let mut length = vector_norm(shares.view(), 2.0);
        // Newton's method on 1 / length, which is concave in the damping, so it never overshoots.
        for _ in 0..50 {
            if length <= 1.05 * radius {
                break;
            }
            let rate: f64 = (0..shares.len()).map(|at| (shares[at] / length).powi(2) / stiffness(at, damping)).sum();
            damping += (length / radius - 1.0) / rate;
            shares = damped(damping);
            length = vector_norm(shares.view(), 2.0);
        }
        (self.directions.columns().into_iter().map(|column| column.dot(&shares)).collect(), length)
    }
}
