//! The linear model of the residuals at one guess, reduced to a triangle, and the steps that it suggests.

use ndarray::{Array1, Array2, Axis, aview1, s};

use crate::Result;
use crate::lapack::{ColumnMajor, triangularise};
use crate::linalg::{gram, matvec, svd, vector_norm};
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
}

impl Tangent {
    /// `columns` holds the Jacobian and then the residual, and is overwritten.
    pub fn new(columns: &mut ColumnMajor, is_exact: bool, is_rough: bool) -> Self {
        triangularise(columns);
        let count = columns.view().ncols() - 1;
        let triangle = columns.view().slice(s![..count, ..count]).to_owned();
        let residual = columns.view().slice(s![..count, count]).to_owned();
        let lengths = triangle.columns().into_iter().map(|column| vector_norm(column, 2.0)).collect();
        let noise = match (is_exact, is_rough) {
            (true, _) => 1e-14,
            (false, true) => 1e-7,
            (false, false) => 3e-10,
        };
        Self { triangle, residual, lengths, is_rough, noise }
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
        let (u, values, vt, rank) = self.decomposed(free)?;
        let kept = Array2::from_shape_fn((rank, free.len()), |(row, at)| {
            values[row] * vt[[row, at]] * (self.lengths[free[at]] / scales[free[at]])
        });
        let targets = matvec(u.slice(s![.., ..rank]).t(), self.residual.view())?;
        let (u, values, vt) = svd(kept.view())?;
        (model.values, model.targets) = (values.to_vec(), matvec(u.t(), targets.view())?.to_vec());
        model.directions = Array2::zeros((rank, scales.len()));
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
