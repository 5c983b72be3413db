//! A fit with an L1 penalty. Each step solves the lasso of the loss's quadratic model, among the coefficients that are
//! not zero and those most eager to leave it.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::family::Start;
use super::objective::{Objective, Point, exponentiate};
use super::{Family, Glm};
use crate::linalg::checks::largest_magnitude;
use crate::linalg::{gram, matmul, matvec, pinv};
use crate::simd::vectorize;
use crate::solvers::coordinate::{Penalty, Quadratic};
use crate::{Result, bail, memory, monitor};

/// A linear predictor and a column.
type Place = (usize, usize);

struct Sparse<'a, 'x> {
    objective: &'a Objective<'a, 'x>,
    /// The penalty on each unit of a feature's standardised coefficient.
    prices: Array1<f64>,
    /// The intercepts that move. Moving every class's alike changes nothing, so the last stays.
    intercepts: Vec<Place>,
}

/// The best coefficients of the design's columns, and the number of steps. `l1` is beside the mean loss of the rows.
pub(super) fn minimise(objective: &Objective, start: &Start, glm: &Glm, l1: f64) -> Result<(Array2<f64>, usize)> {
    let (design, predictors) = (objective.design, objective.family.predictors());
    let (features, moving) = (design.factors.len(), if glm.intercept { (predictors - 1).max(1) } else { 0 });
    let intercepts = (0..moving).map(|predictor| (predictor, features)).collect();
    let sparse = Sparse { objective, prices: &design.factors * l1, intercepts };
    // Adding zero clears the sign of a zero.
    let mut point = objective.at(design.reaching(&start.predictors, objective.offset)? + 0.0)?;
    let mut steps = 0;
    loop {
        if !point.gradient.iter().all(|slope| slope.is_finite()) {
            bail!("the likelihood cannot be worked out"; "change the units of X");
        }
        monitor::interrupt().check()?;
        steps += 1;
        let target = sparse.target(&point, glm.tol)?;
        let size = largest_magnitude((&target - &point.theta).view());
        if size <= glm.tol.max(1e-13) * largest_magnitude(target.view()).max(start.unit) {
            point.theta = target;
            break;
        }
        let next = sparse.search(&point, &target)?;
        let goes_on = next.is_some() && steps < glm.max_iter;
        point = next.unwrap_or(point);
        if !goes_on {
            let repair = if steps < glm.max_iter { "Use a stronger penalty" } else { "Raise max_iter" };
            monitor::warn(format!("the fit did not converge in {steps} steps. {repair}"));
            break;
        }
    }
    if predictors > 1 && glm.intercept {
        let level = design.in_given_units(point.theta.view())?.intercept.sum() / predictors as f64;
        point.theta.column_mut(features).mapv_inplace(|intercept| intercept - level);
    }
    Ok((point.theta, steps))
}

impl Sparse<'_, '_> {
    /// How much more the L1 penalty is at `to` than at `from`.
    fn rise(&self, from: &Array2<f64>, to: &Array2<f64>) -> f64 {
        ((to.abs() - from.abs()).slice_move(s![.., ..self.prices.len()]) * &self.prices).sum()
    }

    /// The first point on the way back from `target` that is clearly no worse than `from`.
    fn search(&self, from: &Point, target: &Array2<f64>) -> Result<Option<Point>> {
        let direction = target - &from.theta;
        let slope = (&from.gradient * &direction).sum() + self.rise(&from.theta, target);
        for length in (0..40).map(|halvings| 0.5_f64.powi(halvings)) {
            let point = self.objective.at(&from.theta + &direction * length)?;
            if point.loss - from.loss + self.rise(&from.theta, &point.theta) <= 1e-4 * length * slope + from.noise {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    /// The coefficients that may move, in the order of their predictors.
    fn working(&self, point: &Point) -> Vec<Place> {
        let all = (0..point.theta.nrows()).flat_map(|predictor| (0..self.prices.len()).map(move |j| (predictor, j)));
        let (mut working, mut waiting): (Vec<Place>, Vec<Place>) = all.partition(|&place| point.theta[place] != 0.0);
        let pull = |place: &Place| point.gradient[*place].abs() - self.prices[place.1];
        waiting.retain(|place| pull(place) > 0.0);
        waiting.sort_by(|a, b| pull(b).total_cmp(&pull(a)));
        working.extend(waiting.iter().take(working.len().max(32)).chain(&self.intercepts));
        working.sort_unstable();
        working
    }

    /// The minimum of the quadratic model at `point`, with the penalty.
    fn target(&self, point: &Point, tol: f64) -> Result<Array2<f64>> {
        let places = self.working(point);
        let hessian = self.hessian(point.theta.view(), &places)?;
        let (priced, free): (Vec<usize>, Vec<usize>) =
            (0..places.len()).partition(|&at| places[at].1 < self.prices.len());
        let block = |rows: &[usize], columns: &[usize]| hessian.select(Axis(0), rows).select(Axis(1), columns);
        let picked = |all: &Array2<f64>, some: &[usize]| Array1::from_iter(some.iter().map(|&at| all[places[at]]));

        // The intercepts follow the others, so they are solved for first.
        let (inverse, coupling) = (pinv(block(&free, &free).view(), None)?, block(&priced, &free));
        let (follow, free_slopes) = (matmul(coupling.view(), inverse.view())?, picked(&point.gradient, &free));
        let curvature = block(&priced, &priced) - matmul(follow.view(), coupling.t())?;
        let slopes = picked(&point.gradient, &priced) - matvec(follow.view(), free_slopes.view())?;

        // In these units every coefficient has a penalty of one.
        let prices = Array1::from_iter(priced.iter().map(|&at| self.prices[places[at].1]));
        let gram = Array2::from_shape_fn(curvature.dim(), |(i, j)| curvature[[i, j]] / prices[i] / prices[j]);
        if !gram.iter().all(|value| value.is_finite()) {
            bail!("the L1 penalty is too slight beside the size of X"; "lower C, or put StandardScaler first");
        }
        let before = picked(&point.theta, &priced) * &prices;
        let cross = matvec(gram.view(), before.view())? - slopes / &prices;
        let (penalty, mut after) = (Penalty { l1: 1.0, l2: 0.0, positive: false }, before.clone());
        let tolerance = (1e-3 * tol).clamp(1e-14, 1e-9) * point.loss.abs().sqrt();
        Quadratic { gram: gram.view(), cross: cross.view(), penalty, tolerance }.minimise(&mut after, &mut 0, 1000)?;

        let change = (&after - &before) / &prices;
        let shifts = matvec(inverse.view(), free_slopes.view())? + matvec(follow.t(), change.view())?;
        let mut target = point.theta.clone();
        priced.iter().zip(after / prices).for_each(|(&at, value)| target[places[at]] = value);
        free.iter().zip(shifts).for_each(|(&at, shift)| target[places[at]] -= shift);
        Ok(target)
    }

    /// The second derivatives of the smooth part of the loss, among `places`.
    fn hessian(&self, theta: ArrayView2<f64>, places: &[Place]) -> Result<Array2<f64>> {
        let (&Objective { design, family, shares, .. }, count) = (self.objective, places.len());
        let ((rows, width), functions) = (design.z.dim(), design.z.functions(theta));
        let height = ((1 << 18) / width.max(count)).clamp(64, 2048).min(rows);
        memory::check(count.max(height), 6 * count + width, "the Hessian")?;
        let (mut hessian, mut block) = (Array2::zeros((count, count)), vec![0.0; height * width]);
        for first in (0..rows).step_by(height) {
            monitor::interrupt().check()?;
            let part = first..rows.min(first + height);
            let block = &mut block[..part.len() * width];
            design.z.write(part.clone(), 1, |row| shares[first + row].sqrt(), block);
            let weighted = |places: &[Place], weights: &Array2<f64>| {
                let value =
                    |(row, at): (usize, usize)| block[row * width + places[at].1] * weights[[places[at].0, row]];
                gram(Array2::from_shape_fn((part.len(), places.len()), value).view())
            };
            let mut eta = self.objective.predictors(&functions, part.clone(), 1)?;
            if !matches!(family, Family::Multinomial(_)) {
                hessian += &weighted(places, &eta.mapv_into(|eta| family.working_weight(eta).sqrt()))?;
                continue;
            }
            vectorize(|math| exponentiate(math, eta.as_slice_mut().expect("contiguous"), part.len()));
            let chances = &eta / &eta.sum_axis(Axis(0));
            let (mut sum, roots, mut at) = (-weighted(places, &chances)?, chances.mapv(|p| (p * (1.0 - p)).sqrt()), 0);
            for own in places.chunk_by(|a, b| a.0 == b.0) {
                sum.slice_mut(s![at..at + own.len(), at..at + own.len()]).assign(&weighted(own, &roots)?);
                at += own.len();
            }
            hessian += &sum;
        }
        hessian.diag_mut().iter_mut().zip(places).for_each(|(own, place)| *own += design.penalties[place.1]);
        Ok(hessian)
    }
}
