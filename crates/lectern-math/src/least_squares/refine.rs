//! Iterative refinement. Residuals come from the data as given, in double-double, so a factor only has to point
//! the way: its errors slow the iteration but do not reach the answer.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip, s};

use super::design::{Design, Moments};
use super::factor::Factor;
use crate::exact::{LANES, Wide, WideColumn};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::vector_norm;
use crate::{Result, memory};

pub const MOST_STEPS: usize = 30;

/// The fit `centre + (x - shift) · coef` of each target, in the frame of `x` and the scale of `y`.
#[derive(Clone)]
pub struct Estimate {
    /// Features × targets.
    pub coef: Array2<Wide>,
    pub centre: Array1<Wide>,
}

impl Estimate {
    pub fn zero(design: &Design) -> Result<Self> {
        let (columns, targets) = (design.problem.x.ncols(), design.problem.y.ncols());
        memory::check(columns, 4 * targets, "the coefficients")?;
        Ok(Self { coef: Array2::default((columns, targets)), centre: design.y_frame.shift.mapv(Wide::from) })
    }

    pub fn intercepts(&self, design: &Design) -> Array1<Wide> {
        Zip::from(&self.centre).and(self.coef.columns()).map_collect(|&centre, coef| {
            coef.iter().zip(&design.x_frame.shift).fold(centre, |sum, (&coef, &shift)| sum - coef * shift)
        })
    }
}

/// A block of rows, scaled but not shifted, so that nothing has been rounded.
pub struct ExactBlock {
    height: usize,
    /// The columns of `x`, then those of its low parts if it has any.
    x: Vec<f64>,
    y: Vec<f64>,
    ones: Vec<f64>,
    pub column: WideColumn,
}

impl ExactBlock {
    /// Runs `step` on every block, and returns the state of each thread's share.
    pub fn fold<S: Send>(
        design: &Design,
        start: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, &mut Self, Range<usize>) + Sync,
    ) -> Result<impl Iterator<Item = S>> {
        let ((rows, columns), targets) = (design.problem.x.dim(), design.problem.y.ncols());
        let height =
            ((1 << 17) / (columns + targets).max(1)).clamp(24, if columns < 4 { 1000 } else { 248 }) / LANES * LANES;
        let blocks = RowBlocks::new(rows, height, 16 * (columns + 4) * targets).keeping(2 * columns * targets);
        let height = blocks.height().next_multiple_of(LANES);
        let layers = || std::iter::once(design.problem.x).chain(design.problem.x_low);
        let start = || {
            let (x, y) = (vec![0.0; height * columns * layers().count()], vec![0.0; height * targets]);
            let (ones, column) = (vec![0.0; height], WideColumn::new(height));
            Ok((start(), Self { height, x, y, ones, column }))
        };
        let shares = blocks.fold(start, |(state, block), rows| {
            for (index, layer) in layers().enumerate() {
                design.x_frame.pack(layer, rows.clone(), false, &mut block.x[index * height * columns..], height);
            }
            design.y_frame.pack(design.problem.y, rows.clone(), false, &mut block.y, height);
            block.ones[..rows.len()].fill(1.0);
            block.ones[rows.len()..].fill(0.0);
            step(state, block, rows);
            Ok(())
        })?;
        Ok(shares.into_iter().map(|(state, _)| state))
    }

    /// Sets `column` to a target's residuals.
    pub fn find_residuals(&mut self, target: usize, coef: ArrayView1<Wide>, intercept: Wide) {
        self.column.high.copy_from_slice(&self.y[target * self.height..][..self.height]);
        self.column.low.fill(0.0);
        self.column.add_scaled(&self.ones, -intercept);
        for (x, &coef) in self.x.chunks_exact(self.height).zip(coef.iter().cycle()) {
            self.column.add_scaled(x, -coef);
        }
        self.column.normalise();
    }

    /// Adds `[1, x]ᵀ column` to `sums`.
    pub fn add_products(&self, sums: &mut [Wide]) {
        sums[0] += self.column.dot(&self.ones);
        for (x, index) in self.x.chunks_exact(self.height).zip((1..sums.len()).cycle()) {
            sums[index] += self.column.dot(x);
        }
    }

    fn weigh(&mut self, weights: ArrayView1<f64>) {
        for (row, &weight) in weights.iter().enumerate() {
            self.column.set(row, self.column.get(row) * weight);
        }
    }
}

/// `[1, x - shift]ᵀ v`, a row for each target, where `load` puts a target's `v` in the block's column.
pub fn shifted_products(
    design: &Design,
    load: impl Fn(&mut ExactBlock, Range<usize>, usize) + Sync,
) -> Result<Array2<Wide>> {
    let shape = (design.problem.y.ncols(), 1 + design.problem.x.ncols());
    let shares = ExactBlock::fold(
        design,
        || Array2::<Wide>::default(shape),
        |sums, block, rows| {
            for (target, sums) in sums.rows_mut().into_iter().enumerate() {
                load(block, rows.clone(), target);
                block.add_products(sums.into_slice().expect("contiguous"));
            }
        },
    )?;
    let mut sums = shares.reduce(|total, sums| total + sums).expect("a share");
    for mut sums in sums.rows_mut() {
        let total = sums[0];
        sums.slice_mut(s![1..]).zip_mut_with(&design.x_frame.shift, |sum, &shift| *sum = *sum - total * shift);
    }
    Ok(sums)
}

/// What `keep` makes of the residual of every row and target, which is in the scale of `y`.
pub fn residuals<T: Copy + Default + Send>(
    design: &Design,
    estimate: &Estimate,
    keep: impl Fn(Wide) -> T + Sync,
) -> Result<Array2<T>> {
    let (intercepts, shape) = (estimate.intercepts(design), design.problem.y.dim());
    memory::check_items::<T>(shape.0, 2 * shape.1, "the residuals")?;
    let shares = ExactBlock::fold(design, Vec::new, |all: &mut Vec<T>, block, rows| {
        let first = all.len();
        all.resize(first + rows.len() * shape.1, T::default());
        for (target, &intercept) in intercepts.iter().enumerate() {
            block.find_residuals(target, estimate.coef.column(target), intercept);
            let own = all[first + target..].iter_mut().step_by(shape.1);
            own.enumerate().for_each(|(row, residual)| *residual = keep(block.column.get(row)));
        }
    })?;
    let all = shares.collect::<Vec<_>>().concat();
    Ok(Array2::from_shape_vec(shape, all).expect("a residual for each target value"))
}

/// A correction to an estimate.
struct Step {
    /// Basis × targets.
    coef: Array2<f64>,
    centre: Array1<f64>,
    /// How far each target's predictions move.
    sizes: Array1<f64>,
}

impl Step {
    /// From the residuals' products with the centred basis columns, and their means.
    fn new(factor: &Factor, mut coef: Array2<f64>, means: Array1<f64>) -> Result<Self> {
        factor.to_orthonormal(coef.view_mut())?;
        let mut sizes = coef.map_axis(Axis(0), |coordinates| vector_norm(coordinates, 2.0));
        if factor.intercept_variance > 0.0 {
            sizes.zip_mut_with(&means, |size, mean| *size = size.hypot(mean / factor.intercept_variance.sqrt()));
        }
        factor.to_coefficients(coef.view_mut())?;
        let mut centre = means;
        for (coef, &column) in coef.rows().into_iter().zip(&factor.basis) {
            centre.scaled_add(-factor.mean[column], &coef);
        }
        Ok(Self { coef, centre, sizes })
    }

    fn from_residuals(design: &Design, factor: &Factor, estimate: &Estimate) -> Result<Self> {
        let intercepts = estimate.intercepts(design);
        let sums = shifted_products(design, |block, rows, target| {
            block.find_residuals(target, estimate.coef.column(target), intercepts[target]);
            if let Some(weights) = design.problem.weights {
                block.weigh(weights.slice(s![rows]));
            }
        })?;
        let products = Array2::from_shape_fn((factor.basis.len(), sums.nrows()), |(i, target)| {
            let column = factor.basis[i];
            let centred = sums[[target, 1 + column]] - sums[[target, 0]] * factor.mean[column];
            (centred - estimate.coef[[column, target]] * design.penalty(column)).high
        });
        Self::new(factor, products, sums.column(0).mapv(|total| total.high * factor.intercept_variance))
    }

    fn apply(&self, factor: &Factor, estimate: &mut Estimate, target: usize) {
        estimate.centre[target] += self.centre[target].into();
        for (&change, &column) in self.coef.column(target).iter().zip(&factor.basis) {
            estimate.coef[[column, target]] += change.into();
        }
    }
}

/// Solves for the basis columns, leaving the others at zero. Stops when every coefficient and the intercept are
/// right to the last bit of `precision`, or when steps no longer shrink.
pub fn solve(design: &Design, factor: &Factor, moments: Option<&Moments>, precision: f64) -> Result<Estimate> {
    let mut estimate = Estimate::zero(design)?;
    let targets = estimate.centre.len();
    if let Some(moments) = moments {
        let step = Step::new(factor, moments.cross.select(Axis(0), &factor.basis), moments.y_mean.clone())?;
        (0..targets).for_each(|target| step.apply(factor, &mut estimate, target));
    }
    // How far the intercept moves when the coefficients of unit-length columns move by one.
    let lever = (factor.basis.iter().zip(&factor.lengths))
        .fold(factor.intercept_variance.sqrt(), |sum, (&j, length)| sum + design.x_frame.shift[j].abs() / length);
    let mut previous = vec![Some(f64::INFINITY); targets];
    for _ in 0..MOST_STEPS {
        let step = Step::from_residuals(design, factor, &estimate)?;
        for (target, previous) in previous.iter_mut().enumerate() {
            let size = step.sizes[target];
            let Some(before) = previous.take().filter(|&before| size < before) else { continue };
            step.apply(factor, &mut estimate, target);
            let error = size * factor.contraction.min(1.0) / factor.least;
            let coef = estimate.coef.column(target);
            let sizes = (factor.basis.iter().zip(&factor.lengths)).map(|(&j, length)| coef[j].high.abs() * length);
            let (mut least, largest) = sizes.fold((f64::INFINITY, 0.0), |(lo, hi), size| (size.min(lo), size.max(hi)));
            if design.problem.intercept {
                let shifted = coef.iter().zip(&design.x_frame.shift).map(|(&coef, &shift)| coef * shift);
                least = least.min(shifted.fold(estimate.centre[target], |sum, term| sum - term).high.abs() / lever);
            }
            if error > precision * least && size < before / 2.0 && size > 1e-30 * largest {
                *previous = Some(size);
            } else if error > precision * least {
                zero_the_vanishing(factor, &step, &mut estimate, target, 1e-20 * largest);
            }
        }
        if previous.iter().all(Option::is_none) {
            break;
        }
    }
    Ok(estimate)
}

/// A coefficient that is negligible, and is no larger than its last correction, is on its way to zero.
fn zero_the_vanishing(factor: &Factor, step: &Step, estimate: &mut Estimate, target: usize, negligible: f64) {
    for ((&column, length), change) in factor.basis.iter().zip(&factor.lengths).zip(step.coef.column(target)) {
        let coef = &mut estimate.coef[[column, target]];
        if coef.high.abs() * length < negligible && coef.high.abs() <= 4.0 * change.abs() {
            *coef = Wide::default();
        }
    }
}
