//! The marginal likelihood of a Gaussian process, its exact gradient, and the kernel that maximises it.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, s};

use super::program::Prepared;
use super::{Covariance, Free};
use crate::kernels::pairs::PANEL;
use crate::kernels::tiles::{TILE_WIDTH, refill};
use crate::kernels::{Pairwise, Tile, allocate};
use crate::lapack::{self, OneThread};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::cholesky_in_place;
use crate::linalg::products::mirror_upper;
use crate::optimize::{Bounds, Lbfgsb, Minimum};
use crate::{Result, bail, memory, monitor, parallel, text};

/// Up to this many rows, threads do better with a start each than with shares of one.
const SMALL: usize = 1500;

/// The observations of a Gaussian process with mean zero.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub x: ArrayView2<'a, f64>,
    /// A column for each target.
    pub y: ArrayView2<'a, f64>,
    /// The variance that is added to each row's own.
    pub noise: ArrayView1<'a, f64>,
}

/// The log of the density of `y`, given its covariance's log-determinant, and `coef`, which is the inverse times `y`.
pub fn log_density(y: ArrayView2<f64>, coef: ArrayView2<f64>, log_determinant: f64) -> f64 {
    -0.5 * ((&y * &coef).sum() + y.ncols() as f64 * (log_determinant + y.nrows() as f64 * TAU.ln()))
}

impl Evidence<'_> {
    /// The log marginal likelihood, which is minus infinity unless the covariance is positive definite. `matrix` is room
    /// for that covariance, and `gradient` gets the derivatives by the kernel's theta.
    pub fn of(&self, kernel: &Covariance, matrix: &mut Array2<f64>, gradient: &mut [f64]) -> Result<f64> {
        let prepared = Prepared::new(kernel, &self.x.view().into(), true)?;
        refill(self.x, &prepared, true, matrix.view_mut())?;
        matrix.diag_mut().scaled_add(1.0, &self.noise);
        if !cholesky_in_place(matrix.view_mut())? {
            return Ok(f64::NEG_INFINITY);
        }
        let mut coef = self.y.as_standard_layout().into_owned();
        lapack::solve_upper_transposed(matrix.view(), coef.view_mut())?;
        lapack::solve_upper(matrix.view(), coef.view_mut())?;
        let value = log_density(self.y, coef.view(), 2.0 * matrix.diag().ln().sum());
        invert_from_factor(matrix.view_mut())?;
        self.write_gradient(&prepared, matrix.view(), coef.view(), gradient)?;
        Ok(if value.is_finite() { value } else { f64::NEG_INFINITY })
    }

    /// Half the sum over all pairs of `coef coefᵀ − inverse` times the kernel's derivative, which is never stored.
    fn write_gradient(
        &self,
        kernel: &Prepared,
        inverse: ArrayView2<f64>,
        coef: ArrayView2<f64>,
        gradient: &mut [f64],
    ) -> Result<()> {
        let (rows, thetas) = (self.x.nrows(), gradient.len());
        let bands = RowBlocks::new(rows.div_ceil(PANEL), 1, PANEL * rows * (32 + 2 * self.x.ncols()));
        let sums = bands.fold(
            || Ok(vec![0.0; thetas]),
            |sum, band| {
                let own = band.start * PANEL..rows.min(band.end * PANEL);
                for first in (own.start..rows).step_by(TILE_WIDTH) {
                    let others = first..rows.min(first + TILE_WIDTH);
                    let mut weights = inverse.slice(s![own.clone(), others.clone()]).as_standard_layout().into_owned();
                    let (left, right) = (coef.slice(s![own.clone(), ..]), coef.slice(s![others.clone(), ..]));
                    lapack::gemm(1.0, left, right.t(), -(coef.ncols() as f64), weights.view_mut())?;
                    if first == own.start {
                        // Only this square holds both of each two mirrored pairs.
                        weights.slice_mut(s![.., ..own.len()]).mapv_inplace(|weight| 0.5 * weight);
                    }
                    let tile = Tile::new(self.x, own.clone(), others);
                    kernel.add_gradient(&tile, weights.as_slice().expect("contiguous"), sum)?;
                }
                Ok(())
            },
        )?;
        gradient.iter_mut().enumerate().for_each(|(theta, total)| *total = sums.iter().map(|sum| sum[theta]).sum());
        Ok(())
    }

    /// The kernel of the greatest likelihood that is found from its own parameters, or from `restarts` others, for which
    /// `uniform` draws numbers from 0 to 1.
    pub fn maximise(
        &self,
        kernel: &Covariance,
        restarts: usize,
        uniform: impl FnOnce(usize) -> Result<Vec<f64>>,
    ) -> Result<Covariance> {
        let (limits, rows) = (kernel.bounds(), self.x.nrows());
        if limits.is_empty() {
            return Ok(kernel.clone());
        }
        if restarts > 0 && !limits.as_flattened().iter().all(|limit| limit.is_finite()) {
            bail!("n_restarts_optimizer draws starts between the kernel's bounds, but one of those is 0 or inf";
                "give bounds such as [1e-5, 1e5]");
        }
        let mut starts: Vec<f64> =
            kernel.theta().iter().zip(&limits).map(|(theta, &[least, most])| theta.clamp(least, most)).collect();
        if !starts.iter().all(|theta| theta.is_finite()) {
            bail!("a parameter of the kernel is 0, from where tuning cannot move it";
                "start it above zero, or set its bounds to \"fixed\"");
        }
        let draws = uniform(restarts.saturating_mul(limits.len()))?;
        starts
            .extend(draws.iter().zip(limits.iter().cycle()).map(|(draw, [least, most])| least + (most - least) * draw));
        let mut best = None;
        let at_once = if rows <= SMALL && memory::check(rows, rows * parallel::threads(), "").is_ok() {
            parallel::threads()
        } else {
            1
        };
        let interrupt = monitor::interrupt();
        for (index, batch) in starts.chunks(4 * at_once * limits.len()).enumerate() {
            let count = batch.len() / limits.len();
            let are_shared = at_once.min(count) > 1;
            let _blas = are_shared.then(OneThread::hold);
            let climb = |start: usize| self.climb(kernel, &batch[start * limits.len()..][..limits.len()], 1.0);
            let work = if are_shared { usize::MAX } else { 0 };
            for found in parallel::map(work, count, |start| interrupt.watch(|| climb(start)))? {
                best = better(best, found?);
            }
            monitor::progress("tuning the kernel", index * 4 * at_once + count, restarts + 1)?;
        }
        if let Some(found) = &best
            && self.sees_only_noise(&kernel.with_theta(&found.x)?)?
        {
            // The first step is as long as the gradient, and can leap to a length scale so short that nothing slopes.
            let (start, mut gradient) = (&starts[..limits.len()], vec![0.0; limits.len()]);
            self.of(&kernel.with_theta(start)?, &mut allocate(rows, rows)?, &mut gradient)?;
            let steepest = gradient.iter().fold(1.0, |most: f64, slope| most.max(slope.abs()));
            best = better(best, self.climb(kernel, start, steepest)?);
        }
        let Some(best) = best else {
            bail!("the matrix of {kernel} is not positive definite on these points, so it has no likelihood to raise";
                "raise alpha, or add a WhiteKernel for the noise; ExpSineSquared is a covariance of one feature only");
        };
        let tuned = kernel.with_theta(&best.x)?;
        if !best.stop.converged() {
            monitor::warn(format!(
                "tuning the kernel stopped before it converged: {}. Add a WhiteKernel or raise alpha, scale the data, or \
                 set n_restarts_optimizer",
                best.stop
            ));
        }
        warn_of_bounds(&tuned.free());
        Ok(tuned)
    }

    /// Minimises minus the likelihood, with steps that are at first `caution` times shorter. `None` if it has no value
    /// at the start.
    fn climb(&self, kernel: &Covariance, start: &[f64], caution: f64) -> Result<Option<Minimum>> {
        let mut matrix = allocate(self.x.nrows(), self.x.nrows())?;
        let (lower, upper) = kernel.bounds().into_iter().map(|[least, most]| (least, most)).unzip();
        let (mut has_value, mut has_failed) = (false, false);
        let loss = |theta: &[f64], gradient: &mut [f64]| {
            let value = match kernel.with_theta(theta) {
                Ok(kernel) => self.of(&kernel, &mut matrix, gradient)?,
                Err(_) => f64::NEG_INFINITY,
            };
            if !value.is_finite() || !gradient.iter().all(|slope| slope.is_finite()) {
                has_failed = true;
                return Ok(f64::INFINITY);
            }
            has_value = true;
            gradient.iter_mut().for_each(|slope| *slope /= -caution);
            Ok(-value / caution)
        };
        let solver = Lbfgsb { ftol: 2.2e-9 / caution, gtol: 1e-5 / caution, ..Lbfgsb::default() };
        match solver.minimize(loss, start, &Bounds::new(lower, upper)?) {
            Err(_) if has_failed && !has_value => monitor::interrupt().check().map(|()| None),
            found => found.map(|found| Some(Minimum { value: found.value * caution, ..found })),
        }
    }

    /// Whether, to judge by some of the points, the kernel relates hardly any to another.
    fn sees_only_noise(&self, kernel: &Covariance) -> Result<bool> {
        let some = self.x.slice(s![..;self.x.nrows().div_ceil(32), ..]);
        let (cross, own) = (kernel.pairs(some, Some(self.x))?, kernel.diagonal(some)?);
        let is_alone = |(row, own): &(ArrayView1<f64>, &f64)| row.iter().filter(|k| k.abs() > 1e-2 * *own).count() <= 1;
        Ok(2 * cross.rows().into_iter().zip(&own).filter(is_alone).count() > some.nrows())
    }
}

fn better(known: Option<Minimum>, found: Option<Minimum>) -> Option<Minimum> {
    known.into_iter().chain(found).min_by(|a, b| a.value.total_cmp(&b.value))
}

fn warn_of_bounds(parameters: &[Free]) {
    let reached = parameters.iter().filter(|free| free.bounds[0] < free.bounds[1]).filter_map(|free| {
        let side = (0..2).find(|&side| (free.value / free.bounds[side]).ln().abs() < 1e-4)?;
        let feature = free.feature.map(|feature| format!("[{feature}]")).unwrap_or_default();
        let (side, bound) = (["lower", "upper"][side], text::brief(free.bounds[side]));
        Some(format!("{}'s {}{feature} at its {side} bound of {bound}", free.family.name(), free.name))
    });
    let reached = text::listing(reached);
    if !reached.is_empty() {
        monitor::warn(format!(
            "tuning left {reached}. Wider bounds, another start or n_restarts_optimizer may find a better kernel"
        ));
    }
}

/// Replaces `r`, in the upper triangle, by the whole of `(rᵀr)⁻¹`. It grows from the last corner by matrix products, at
/// a third of the cost of solving for each column.
fn invert_from_factor(mut a: ArrayViewMut2<f64>) -> Result<()> {
    let n = a.nrows();
    let height = (n / 20).next_multiple_of(8).clamp(16, 192);
    for start in (0..n).step_by(height).rev() {
        monitor::interrupt().check()?;
        let (own, end) = (start..n.min(start + height), n.min(start + height));
        let (mut corner, mut right, below, rest) = a.multi_slice_mut((
            s![own.clone(), own.clone()],
            s![own.clone(), end..],
            s![end.., own.clone()],
            s![end.., end..],
        ));
        let mut root = corner.to_owned();
        lapack::invert_upper(root.view_mut())?;
        (1..own.len()).for_each(|row| root.slice_mut(s![row, ..row]).fill(0.0));
        let mut weights = memory::zeros(own.len(), n - end, "a working copy")?;
        lapack::gemm(1.0, root.view(), right.view(), 0.0, weights.view_mut())?;
        lapack::gemm(-1.0, weights.view(), rest.view(), 0.0, right.view_mut())?;
        lapack::gemm(1.0, root.view(), root.t(), 0.0, corner.view_mut())?;
        lapack::gemm(-1.0, right.view(), weights.t(), 1.0, corner.view_mut())?;
        mirror_upper(corner);
        lapack::copy_tiled(right.t(), below);
    }
    Ok(())
}
