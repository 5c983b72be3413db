//! The Hessian, or something cheaper that is like it, factored.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::family::{self, Family};
use super::objective::{Objective, exponentiate, with_terms};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::cholesky_in_place;
use crate::linalg::products::mirror_upper;
use crate::simd::vectorize;
use crate::{Result, bail, lapack, memory};

/// How much of the Hessian is worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Detail {
    /// It is taken from every so many rows.
    pub step: usize,
    /// Whether the classes share one block, and do not affect each other.
    pub is_shared: bool,
}

pub(super) struct Curvature {
    /// The Cholesky factor of the matrix once `scales` have given it a diagonal of ones.
    root: Array2<f64>,
    scales: Array1<f64>,
    /// Whether it is the true Hessian, and has no direction that rounding alone decides.
    pub is_exact: bool,
}

impl Detail {
    pub const EXACT: Self = Self { step: 1, is_shared: false };

    /// The order of the matrix, and the number of weighted sums of the rows that make it.
    fn sizes(self, objective: &Objective) -> (usize, usize) {
        let classes = if self.is_shared { 1 } else { objective.family.predictors() };
        (classes * objective.design.z.dim().1, (classes * (classes - 1) / 2).max(1))
    }

    /// About how many gradients take as long.
    pub fn cost(self, objective: &Objective) -> f64 {
        let (rows, columns) = (objective.y.len() as f64, objective.design.z.dim().1 as f64);
        let ((order, sums), predictors) = (self.sizes(objective), objective.family.predictors() as f64);
        let gradient = 20_000.0 + rows * (100.0 * predictors + (16.0 + 4.0 * predictors) * columns);
        let sums = rows / self.step as f64 * sums as f64 * columns * (columns + 16.0);
        (sums + (order as f64).powi(3) / 2.0) / gradient
    }

    pub fn check_memory(self, objective: &Objective) -> Result<()> {
        let order = self.sizes(objective).0;
        memory::check(order, 4 * order, "the Hessian")
    }
}

impl Curvature {
    pub fn at(objective: &Objective, theta: ArrayView2<f64>, detail: Detail) -> Result<Self> {
        detail.check_memory(objective)?;
        let mut matrix = hessian(objective, theta, detail)?;
        let scales = matrix.diag().mapv(|value| if value.is_normal() { value.sqrt().recip() } else { 1.0 });
        matrix *= &scales;
        matrix *= &scales.view().insert_axis(Axis(1));
        for jitter in [0.0, 1e-13, 1e-10, 1e-6, 1.0] {
            let mut root = matrix.clone();
            root.diag_mut().mapv_inplace(|value| value + jitter);
            if cholesky_in_place(root.view_mut())? {
                let is_clear = jitter == 0.0 && root.diag().iter().all(|&pivot| pivot > 1e-7);
                return Ok(Self { root, scales, is_exact: is_clear && detail == Detail::EXACT });
            }
        }
        bail!("the loss curves beyond what a float can hold"; "change the units of X and y")
    }

    pub fn solve(&self, gradient: &Array2<f64>) -> Result<Array2<f64>> {
        let order = self.scales.len();
        let mut values = &gradient.to_shape((gradient.len() / order, order)).expect("whole blocks") * &self.scales;
        lapack::solve_upper_transposed(self.root.view(), values.view_mut().reversed_axes())?;
        lapack::solve_upper(self.root.view(), values.view_mut().reversed_axes())?;
        Ok((values * &self.scales).into_shape_clone(gradient.dim()).expect("the same size"))
    }
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |a| (a + 1..classes).map(move |b| (a, b)))
}

/// A row of weights for each sum: the second derivatives, or the products of the chances of each pair of classes.
fn row_weights(family: Family, mut eta: Array2<f64>, y: ArrayView1<f64>, is_shared: bool) -> Array2<f64> {
    let ((classes, rows), y) = (eta.dim(), y.to_vec());
    let values = eta.as_slice_mut().expect("contiguous");
    with_terms!(family, terms => {
        vectorize(#[inline(always)] |math| {
            for (eta, &y) in values.iter_mut().zip(&y) {
                *eta = terms(math, *eta, y).curvature;
            }
        });
        return eta;
    }, vectorize(#[inline(always)] |math| drop(exponentiate(math, values, rows))));
    eta /= &eta.sum_axis(Axis(0));
    if is_shared {
        let spread = (1.0 - eta.pow2().sum_axis(Axis(0))).mapv(|spread| spread.max(f64::EPSILON));
        return (spread / (classes - 1) as f64).insert_axis(Axis(0));
    }
    let mut products = Array2::zeros((classes * (classes - 1) / 2, rows));
    pairs(classes).zip(products.rows_mut()).for_each(|((a, b), mut out)| out.assign(&(&eta.row(a) * &eta.row(b))));
    products
}

/// The sums of the rows' weighted outer products, one below another. Only their upper triangles count.
fn weighted_sums(objective: &Objective, theta: ArrayView2<f64>, detail: Detail) -> Result<Array2<f64>> {
    let (z, step, count) = (&objective.design.z, detail.step, detail.sizes(objective).1);
    let (columns, sampled) = (z.dim().1, z.dim().0.div_ceil(step));
    let functions = z.functions(theta);
    let kept = count * columns * columns;
    let blocks = RowBlocks::new(sampled, 248, kept + 16 * columns * count).keeping(kept);
    let start = || Ok((memory::zeros(count * columns, columns, "the Hessian")?, vec![0.0; blocks.height() * columns]));
    blocks.sum(start, |(sums, room), part| {
        let rows = part.start * step..z.dim().0.min(part.end * step);
        let sample = |values| ArrayView1::from(values).slice_move(s![rows.clone();step]);
        let eta = objective.predictors(&functions, rows.clone(), step)?;
        let mut weights = row_weights(objective.family, eta, sample(objective.y), detail.is_shared);
        weights *= &(&sample(objective.shares) * step as f64);
        let room = &mut room[..part.len() * columns];
        weights.mapv_inplace(f64::sqrt);
        for (roots, sum) in weights.rows().into_iter().zip(sums.axis_chunks_iter_mut(Axis(0), columns)) {
            z.write(rows.clone(), step, |row| roots[row], room);
            lapack::add_gram_upper(1.0, ArrayView2::from_shape((part.len(), columns), room).expect("its shape"), sum)?;
        }
        Ok(())
    })
}

fn hessian(objective: &Objective, theta: ArrayView2<f64>, detail: Detail) -> Result<Array2<f64>> {
    let (mut sums, (classes, columns)) = (weighted_sums(objective, theta, detail)?, theta.dim());
    sums.axis_chunks_iter_mut(Axis(0), columns).for_each(mirror_upper);
    if classes == 1 || detail.is_shared {
        return objective.design.add_penalty(sums.view_mut()).map(|()| sums);
    }
    let block = |a: usize, b: usize| s![a * columns..(a + 1) * columns, b * columns..(b + 1) * columns];
    let (mut whole, mut level) = (Array2::zeros((theta.len(), theta.len())), Array2::zeros((columns, columns)));
    for ((a, b), sum) in pairs(classes).zip(sums.axis_chunks_iter(Axis(0), columns)) {
        for (a, b, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            whole.slice_mut(block(a, b)).scaled_add(sign, &sum);
        }
        level.scaled_add(2.0 / (classes * classes) as f64, &sum);
    }
    for a in 0..classes {
        objective.design.add_penalty(whole.slice_mut(block(a, a)))?;
        // Moving every class alike changes no chance. No step goes that way, so any curvature will do there.
        (0..classes).for_each(|b| whole.slice_mut(block(a, b)).scaled_add(1.0, &level));
    }
    Ok(whole)
}
