//! A triangle `r` with `rᵀr ≈ XᵀX + αI` on the independent columns: the guide for refinement, and the source
//! of standard errors and leverage.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Zip, s};

use super::design::{Design, Moments};
use super::frame::Frame;
use super::rounding;
use crate::lapack::{self, ColumnMajor, PivotedQr};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::{cholesky_in_place, vector_norm};
use crate::{Result, memory};

#[derive(Debug)]
pub struct Factor {
    /// The independent columns, in the order of `r`.
    pub basis: Vec<usize>,
    /// Of the basis columns divided by their `lengths`. Only the upper triangle counts.
    r: Array2<f64>,
    pub lengths: Array1<f64>,
    pub(super) frame: Frame,
    /// What the frame's shift leaves of each column's mean.
    pub(super) mean: Array1<f64>,
    /// The reciprocal of the total weight, or zero when there is no intercept.
    pub(super) intercept_variance: f64,
    /// An estimate of the least singular value of `r`.
    pub(super) least: f64,
    /// A bound on the fraction of the error that a step of refinement leaves.
    pub(super) contraction: f64,
}

/// The columns outside the basis, as combinations of those in it.
pub struct Dependence {
    pub columns: Vec<usize>,
    /// Basis × dependent, in the frame.
    pub weights: Array2<f64>,
    /// For each dependent column, the size of its rounding errors.
    pub noise: Array1<f64>,
}

impl Factor {
    /// Uses Cholesky if the least eigenvalue of the scaled Gram matrix is above `least_eigenvalue`, and otherwise QR.
    pub(super) fn new(design: &Design, moments: Option<&Moments>, least_eigenvalue: f64) -> Result<(Self, Dependence)> {
        match moments.map(|moments| Self::by_cholesky(design, moments, least_eigenvalue)).transpose()?.flatten() {
            Some(found) => Ok(found),
            None => Self::by_qr(design),
        }
    }

    fn assemble(
        design: &Design,
        basis: Vec<usize>,
        r: Array2<f64>,
        lengths: Array1<f64>,
        mean: Array1<f64>,
    ) -> Result<Self> {
        let least = lapack::least_eigenvalue(r.view())?.sqrt();
        let intercept_variance = f64::from(design.problem.intercept) / design.total_weight();
        let contraction = rounding::of_factoring(design.problem.x.dim()) / least;
        Ok(Self { basis, r, lengths, frame: design.x_frame.clone(), mean, intercept_variance, least, contraction })
    }

    fn by_cholesky(design: &Design, moments: &Moments, least_eigenvalue: f64) -> Result<Option<(Self, Dependence)>> {
        // Lengths before the last centring, so that any cancellation there counts against the estimate.
        let total = design.total_weight();
        let square = |j: usize| moments.gram[[j, j]] + total * moments.x_mean[j].powi(2) + design.penalty(j);
        let (basis, constant): (Vec<_>, Vec<_>) = (0..moments.gram.nrows()).partition(|&j| square(j) > 0.0);
        let lengths = Array1::from_iter(basis.iter().map(|&j| square(j).sqrt()));
        let mut r = memory::zeros(basis.len(), basis.len(), "X.T @ X")?;
        for (i, mut row) in r.rows_mut().into_iter().enumerate() {
            let products = moments.gram.row(basis[i]);
            (i..basis.len()).for_each(|j| row[j] = products[basis[j]] / (lengths[i] * lengths[j]));
            row[i] += design.penalty(basis[i]) / square(basis[i]);
        }
        if !cholesky_in_place(r.view_mut())? {
            return Ok(None);
        }
        let mut factor = Self::assemble(design, basis, r, lengths, moments.x_mean.clone())?;
        factor.contraction /= factor.least;
        let clear_of_noise = (factor.basis.iter().zip(&factor.lengths))
            .all(|(&column, &length)| factor.least * length > 8.0 * offset_noise(design, column));
        let weights = Array2::zeros((factor.basis.len(), constant.len()));
        let dependence = Dependence { noise: Array1::zeros(constant.len()), columns: constant, weights };
        Ok((factor.least.powi(2) > least_eigenvalue && clear_of_noise).then_some((factor, dependence)))
    }

    fn by_qr(design: &Design) -> Result<(Self, Dependence)> {
        let (triangle, mean) = design.triangle()?;
        let (width, root_weight) = (triangle.ncols(), design.total_weight().sqrt());
        let lengths =
            Array1::from_shape_fn(width, |j| vector_norm(triangle.column(j), 2.0).hypot(mean[j] * root_weight));
        let x = design.problem.x;
        let noise = Array1::from_shape_fn(width, |j| {
            let (own, offset) = (rounding::of_factoring(x.dim()) * lengths[j], offset_noise(design, j));
            (if offset > own && !rounding::is_whole(x.column(j)) { offset } else { own }).max(f64::MIN_POSITIVE)
        });
        // In units of its own rounding error, a column is independent if more than one unit of it is new.
        let mut scaled = ColumnMajor::copy_of(triangle.view())?;
        scaled.view_mut().zip_mut_with(&noise, |value, noise| *value /= noise);
        let pivoted = PivotedQr::new(scaled)?;
        let rank = pivoted.r().diag().iter().take_while(|pivot| pivot.abs() > 1.0).count();
        let mut in_frame = &pivoted.r().slice(s![..rank, ..]) * &noise.select(Axis(0), &pivoted.order);
        (0..rank).for_each(|row| in_frame.slice_mut(s![row, ..row]).fill(0.0));
        let rank = rank_before_unseen_rounding(design, in_frame.view(), &pivoted.order, &lengths)?;
        let (basis, dependent) = pivoted.order.split_at(rank);
        let (r, weights) = (in_frame.slice(s![..rank, ..rank]), combinations(in_frame.view(), rank)?);
        let left_over = in_frame.slice(s![rank.., rank..]);
        let noise = Array1::from_iter(
            dependent.iter().zip(left_over.columns()).map(|(&j, left_over)| noise[j].max(vector_norm(left_over, 2.0))),
        );
        let lengths = lengths.select(Axis(0), basis);
        let factor = Self::assemble(design, basis.to_vec(), &r / &lengths, lengths, mean)?;
        Ok((factor, Dependence { columns: dependent.to_vec(), weights, noise }))
    }

    /// Replaces products with the basis columns, `Xᵀv`, by the coordinates of `v` on orthonormal columns.
    pub(super) fn to_orthonormal(&self, mut products: ArrayViewMut2<f64>) -> Result<()> {
        products /= &self.lengths.view().insert_axis(Axis(1));
        lapack::solve_upper_transposed(self.r.view(), products)
    }

    /// Replaces coordinates on orthonormal columns by coefficients of the basis columns.
    pub(super) fn to_coefficients(&self, mut coordinates: ArrayViewMut2<f64>) -> Result<()> {
        lapack::solve_upper(self.r.view(), coordinates.view_mut())?;
        coordinates /= &self.lengths.view().insert_axis(Axis(1));
        Ok(())
    }

    /// Where each row of `x` lies on the fit's orthonormal columns, as a column. The first of those is the constant.
    /// For noise of variance one, the covariance of two predictions is the product of their coordinates.
    pub(crate) fn coordinates(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut all = Array2::zeros((1 + self.basis.len(), x.nrows()));
        let (mut constant, mut points) = all.view_mut().split_at(Axis(0), 1);
        constant.fill(self.intercept_variance.sqrt());
        for (point, &j) in points.rows_mut().into_iter().zip(&self.basis) {
            let (scale, shift, mean) = (self.frame.scale[j], self.frame.shift[j], self.mean[j]);
            Zip::from(point).and(x.column(j)).for_each(|out, x| *out = (x * scale - shift) - mean);
        }
        self.to_orthonormal(points)?;
        Ok(all)
    }

    /// [`Self::coordinates`] of the intercept and then of each coefficient; zero outside the basis.
    pub(crate) fn coefficient_coordinates(&self) -> Result<Array2<f64>> {
        let width = self.mean.len();
        let mut all = memory::zeros(1 + self.basis.len(), 1 + width, "the standard errors")?;
        self.basis.iter().enumerate().for_each(|(i, &j)| all[[1 + i, 1 + j]] = 1.0);
        self.to_orthonormal(all.slice_mut(s![1.., ..]))?;
        all.slice_mut(s![.., 1..]).zip_mut_with(&self.frame.scale, |value, scale| *value *= scale);
        all.slice_mut(s![.., ..1]).assign(&self.coordinates(Array2::zeros((1, width)).view())?);
        Ok(all)
    }

    /// How to cut a pass that finds the coordinates of so many rows.
    pub(crate) fn blocks(&self, rows: usize) -> RowBlocks {
        RowBlocks::new(rows, 512, self.basis.len() * (self.basis.len() + 16))
    }

    /// The variance of the prediction at each row of `x`, for noise of variance one. On the rows that were fitted,
    /// times their weights, it is the leverage.
    pub fn prediction_variance(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let shares = self.blocks(x.nrows()).fold(
            || Ok(Vec::new()),
            |variances, rows| {
                variances.extend(self.coordinates(x.slice(s![rows, ..]))?.pow2().sum_axis(Axis(0)));
                Ok(())
            },
        )?;
        Ok(shares.concat().into())
    }
}

/// The later columns of the triangle `r`, as combinations of its first `rank`.
fn combinations(r: ArrayView2<f64>, rank: usize) -> Result<Array2<f64>> {
    let mut weights = r.slice(s![..rank, rank..]).to_owned();
    lapack::solve_upper(r.slice(s![..rank, ..rank]), weights.view_mut())?;
    Ok(weights)
}

/// How many pivots of `r` are left without those that may be rounding from before the columns were standardised.
fn rank_before_unseen_rounding(
    design: &Design,
    r: ArrayView2<f64>,
    order: &[usize],
    lengths: &Array1<f64>,
) -> Result<usize> {
    let x = design.problem.x;
    // Without an intercept a length includes the column's offset, which is in sight and so already allowed for.
    let spread = |j: usize| (&x.column(j) * design.x_frame.scale[j]).std(0.0) * design.total_weight().sqrt();
    let fraction = |(pivot, &j): (&f64, &usize)| match pivot.abs() / lengths[j] {
        fraction if fraction < rounding::FAINT => pivot.abs() / spread(j).min(lengths[j]),
        fraction => fraction,
    };
    let clear = rounding::before_cliff(&r.diag().iter().zip(order).map(fraction).collect::<Vec<_>>());
    if clear == r.nrows() || design.problem.x_low.is_some() {
        return Ok(r.nrows());
    }
    let weights = combinations(r, clear)?;
    let is_exact = |&(weights, &faint): &(ArrayView1<f64>, &usize)| {
        let terms = order.iter().zip(weights).filter(|&(&j, w)| w.abs() * lengths[j] > 1e-6 * lengths[faint]);
        terms.map(|(&j, _)| j).chain([faint]).all(|j| rounding::is_whole(x.column(j)))
    };
    Ok(clear + weights.columns().into_iter().zip(&order[clear..r.nrows()]).take_while(is_exact).count())
}

/// The rounding that a column far from zero carried before it was centred, as kelvins made from degrees do.
fn offset_noise(design: &Design, column: usize) -> f64 {
    let source = design.problem.source_sizes.map_or(0.0, |sizes| sizes[column] * design.x_frame.scale[column]);
    rounding::of_size(design.x_frame.shift[column].abs().max(source), design.total_weight())
}
