//! Generalised linear models by maximum likelihood, with or without a penalty.
//!
//! The columns are standardised first, so their units do not matter. Where the Hessian is cheap this is Newton's
//! method; where it is not, an older or a sampled one is corrected by L-BFGS.

mod columns;
mod curvature;
mod design;
mod family;
mod newton;
mod objective;
mod sparse;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

pub use family::Family;

use crate::data::check_weights;
use crate::least_squares::{LinearMap, Problem, Solution, check_rows};
use crate::linalg::checks;
use crate::{Result, bail};
use design::Design;
use objective::Objective;

#[derive(Clone, Copy, Debug)]
pub struct Glm {
    pub family: Family,
    pub intercept: bool,
    /// `penalty ‖w‖² / 2` is added to the weighted sum of the rows' negative log-likelihoods.
    pub penalty: f64,
    /// So is `l1 ‖w‖₁`.
    pub l1: f64,
    pub max_iter: usize,
    /// The error that may be left in a standardised coefficient, as a share of the largest, or of one.
    pub tol: f64,
}

impl Glm {
    pub const USUAL: Self =
        Self { family: Family::Binomial, intercept: true, penalty: 0.0, l1: 0.0, max_iter: 1000, tol: 1e-8 };
}

impl Default for Glm {
    fn default() -> Self {
        Self::USUAL
    }
}

#[derive(Clone, Debug)]
pub struct GlmFit {
    /// Features × 1, or × classes for [`Family::Multinomial`], where each row adds up to zero unless there is an L1 penalty.
    pub coef: Array2<f64>,
    pub intercept: Array1<f64>,
    pub iterations: usize,
    /// Of the columns and the intercept. With a penalty it is their count.
    pub rank: usize,
    /// If the rank is short, the coefficients are the smallest that fit, and this names the dependent columns.
    pub dependence: Option<Solution>,
    pub map: LinearMap,
}

impl GlmFit {
    pub fn linear_predictor(&self, x: ArrayView2<f64>, offset: Option<ArrayView1<f64>>) -> Result<Array2<f64>> {
        let mut values = self.map.apply(x)?;
        if let Some(offset) = offset {
            check_rows(x.dim(), offset.len())?;
            values += &offset.insert_axis(Axis(1));
        }
        Ok(values)
    }
}

impl Glm {
    /// `offset` is added to each row's linear predictor.
    pub fn fit(
        &self,
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        weights: Option<ArrayView1<f64>>,
        offset: Option<ArrayView1<f64>>,
    ) -> Result<GlmFit> {
        self.check(x, y, weights, offset)?;
        if let Some(weights) = weights.filter(|weights| weights.iter().any(|&weight| weight == 0.0)) {
            let rows: Vec<usize> = (0..y.len()).filter(|&row| weights[row] > 0.0).collect();
            let (x, part) =
                (crate::data::Data::from(x).take_rows(&rows)?, |all: ArrayView1<f64>| all.select(Axis(0), &rows));
            return self.fit(
                x.view(),
                part(y).view(),
                Some(part(weights).view()),
                offset.map(part).as_ref().map(|o| o.view()),
            );
        }
        let total = weights.map_or(y.len() as f64, |weights| weights.sum());
        let shares = weights.map_or_else(|| Array1::from_elem(y.len(), total.recip()), |weights| &weights / total);
        let (y, offset) = (y.to_vec(), offset.map(|offset| offset.to_vec()));
        let shares = shares.as_slice().expect("contiguous");
        let start = self.family.start(&y, shares, self.intercept || !self.is_penalised())?;
        let blame_x = |error| checks::finite(x, "X").and(Err(error));
        let design = Design::new(x, weights, self, total, start.curvature).or_else(blame_x)?;
        let objective = Objective { design: &design, family: self.family, y: &y, shares, offset: offset.as_deref() };
        let best = match self.l1 > 0.0 {
            true => sparse::minimise(&objective, &start, self, self.l1 / total),
            false => newton::minimise(&objective, &start, self),
        };
        let (theta, iterations) = best.or_else(|error| checks::finite(x, "X").and(Err(error)))?;

        let (mut map, rank, mut dependence) = (design.in_given_units(theta.view())?, design.z.dim().1, None);
        if !self.is_penalised() && rank < x.ncols() + usize::from(self.intercept) {
            let fitted = map.apply(x)?;
            let smallest = Problem::new(x, fitted.view()).intercept(self.intercept).solve()?;
            map = smallest.map.clone();
            dependence = Some(smallest);
        }
        if !map.coef.iter().chain(&map.intercept).all(|value| value.is_finite()) {
            bail!("the coefficients are beyond what a float can hold"; "change the units of X");
        }
        Ok(GlmFit { coef: map.coef.clone(), intercept: map.intercept.clone(), iterations, rank, dependence, map })
    }

    fn is_penalised(&self) -> bool {
        self.penalty > 0.0 || self.l1 > 0.0
    }

    fn check(
        &self,
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        weights: Option<ArrayView1<f64>>,
        offset: Option<ArrayView1<f64>>,
    ) -> Result<()> {
        check_rows(x.dim(), y.len())?;
        if y.is_empty() || x.ncols() + usize::from(self.intercept) == 0 {
            bail!("X is {} × {}: there is nothing to fit", x.nrows(), x.ncols());
        }
        if let Some(penalty) = [self.penalty, self.l1].iter().find(|size| !(0.0..f64::INFINITY).contains(*size)) {
            bail!("the penalty is {penalty}"; "it must be finite, and zero or more");
        }
        weights.map(|weights| check_weights(weights, y.len())).transpose()?;
        if let Some(offset) = offset {
            check_rows(x.dim(), offset.len())?;
            checks::finite(offset.insert_axis(Axis(1)), "the offset")?;
        }
        self.family.check_targets(y)
    }
}
