//! The one least-squares solver behind `lstsq`, `polyfit`, `LinearRegression` and `Ridge`.
//!
//! It returns the exact solution of the numbers it is given, rounded once. Columns are scaled and centred, factored
//! by Cholesky or, when that is too coarse, by QR, and the answer is refined with double-double residuals.

mod design;
mod dual;
mod factor;
mod frame;
mod minimum_norm;
mod polynomial;
mod refine;
pub(crate) mod rounding;
mod solution;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use design::Design;
use factor::Dependence;
pub(crate) use factor::Factor;
pub use polynomial::{legvander, polyfit, polyval};
use refine::Estimate;
pub use solution::{LinearMap, Solution};

use crate::exact::Wide;
use crate::linalg::checks;
use crate::{Result, bail};

/// Minimise `Σ weight (y - x w - b)² + alpha ‖w‖²` for each column of `y`.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    x: ArrayView2<'a, f64>,
    /// What rounding took from `x`, if that is known.
    x_low: Option<ArrayView2<'a, f64>>,
    /// The size of the numbers that each column was computed from, if that is known.
    source_sizes: Option<&'a [f64]>,
    y: ArrayView2<'a, f64>,
    weights: Option<ArrayView1<'a, f64>>,
    intercept: bool,
    alpha: f64,
}

/// How much is wanted beyond coefficients that are right to the last bit.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Coefficients,
    /// Coefficients to 32 digits.
    WideCoefficients,
    /// A factor good enough for standard errors and leverage.
    Inference,
}

/// A solution, with what it was found from.
struct Solved<'a> {
    design: Design<'a>,
    estimate: Estimate,
    factor: Option<Factor>,
    rank: usize,
    dependence: Option<Dependence>,
}

/// A solution with its residuals, and a factor that gives variances.
pub(crate) struct Analysis {
    pub solution: Solution,
    pub residuals: Array2<f64>,
    pub factor: Factor,
    /// False if dependent columns add up to a constant, and so can stand in for the intercept.
    pub intercept_is_determined: bool,
}

/// `XᵀX` and `Xᵀy` about the means, or about zero when there is no intercept.
pub(crate) struct Products {
    pub gram: Array2<f64>,
    pub cross: Array2<f64>,
    pub x_mean: Array1<f64>,
}

impl<'a> Problem<'a> {
    pub fn new<'x: 'a, 'y: 'a>(x: ArrayView2<'x, f64>, y: ArrayView2<'y, f64>) -> Self {
        Self {
            x: x.reborrow(),
            x_low: None,
            source_sizes: None,
            y: y.reborrow(),
            weights: None,
            intercept: false,
            alpha: 0.0,
        }
    }

    /// Whether to fit `b`, which is never penalised.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    pub fn ridge(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// A positive weight for each row.
    pub fn weights<'w: 'a>(self, weights: Option<ArrayView1<'w, f64>>) -> Self {
        Self { weights: weights.map(ArrayView1::reborrow), ..self }
    }

    pub(crate) fn source_sizes(self, source_sizes: Option<&'a [f64]>) -> Self {
        Self { source_sizes, ..self }
    }

    pub fn solve(self) -> Result<Solution> {
        self.solve_for(Goal::Coefficients)?.solution()
    }

    pub(crate) fn analyse(self) -> Result<Analysis> {
        let solved = self.solve_for(Goal::Inference)?;
        // Beside a target of size one, less than that is what the refinement of an exact fit leaves.
        let rounded = |residual: Wide| if residual.high.abs() < 1e-28 { 0.0 } else { residual.high };
        let mut residuals = refine::residuals(&solved.design, &solved.estimate, rounded)?;
        for (mut column, &scale) in residuals.columns_mut().into_iter().zip(&solved.design.y_frame.scale) {
            column /= scale;
        }
        let (solution, factor) = (solved.solution()?, solved.factor.expect("inference factors"));
        let intercept_is_determined = solved.dependence.is_some_and(|dependence| {
            let offsets = dependence.columns.iter().zip(dependence.offsets(&factor));
            offsets.into_iter().all(|(&column, offset)| !offset || solution.is_bias_column(column))
        });
        Ok(Analysis { solution, residuals, factor, intercept_is_determined })
    }

    pub(crate) fn products(self) -> Result<Products> {
        self.check()?;
        let (Design { x_frame, y_frame, .. }, moments) = Design::with_moments(self)?;
        let by_row = x_frame.scale.view().insert_axis(Axis(1));
        let products = Products {
            gram: moments.gram / by_row / &x_frame.scale,
            cross: moments.cross / by_row / &y_frame.scale,
            x_mean: (moments.x_mean + &x_frame.shift) / &x_frame.scale,
        };
        if !products.gram.diag().iter().chain(&products.cross).all(|sum| sum.is_finite()) {
            bail!("the data is so large that its squares overflow"; "change its units");
        }
        Ok(products)
    }

    /// A triangle with the singular values and right singular vectors of the centred `x`.
    pub(crate) fn triangle(self) -> Result<Array2<f64>> {
        let design = Design::new(self, 1);
        Ok(design.triangle()?.0 / &design.x_frame.scale)
    }

    fn reborrow<'b>(self) -> Problem<'b>
    where
        'a: 'b,
    {
        let problem = Problem::new(self.x, self.y).intercept(self.intercept).ridge(self.alpha).weights(self.weights);
        Problem { x_low: self.x_low.map(ArrayView2::reborrow), source_sizes: self.source_sizes, ..problem }
    }

    fn check(&self) -> Result<()> {
        check_rows(self.x.dim(), self.y.nrows())?;
        if self.x.nrows() == 0 {
            bail!("there are no rows to fit");
        }
        if !(0.0..f64::INFINITY).contains(&self.alpha) {
            bail!("alpha must be zero or more, not {}", self.alpha);
        }
        if self.weights.is_some_and(|w| w.len() != self.x.nrows() || !w.iter().all(|w| *w > 0.0 && w.is_finite())) {
            bail!("there must be a positive weight for each of the {} rows", self.x.nrows());
        }
        Ok(())
    }

    fn solve_for(self, goal: Goal) -> Result<Solved<'a>> {
        self.check()?;
        let (freedom, columns) = (self.x.nrows() - usize::from(self.intercept), self.x.ncols());
        let (design, moments) = if columns > freedom {
            checks::finite(self.x, "X")?;
            checks::finite(self.y, "y")?;
            if goal == Goal::Coefficients
                && let Some((design, estimate)) = dual::solve(self)?
            {
                return Ok(Solved { design, estimate, factor: None, rank: freedom, dependence: None });
            }
            (Design::new(self, 1), None)
        } else {
            let (design, moments) = Design::with_moments(self)?;
            (design, Some(moments))
        };
        let least_eigenvalue = if goal == Goal::Inference { 1e-3 } else { 1e-11 };
        let (factor, mut dependence) = Factor::new(&design, moments.as_ref(), least_eigenvalue)?;
        let precision = if goal == Goal::WideCoefficients { 1e-30 } else { f64::EPSILON / 8.0 };
        let start = moments.as_ref().filter(|_| factor.least > 1e-6);
        let mut estimate = refine::solve(&design, &factor, start, precision)?;
        dependence.sharpen(&design, &factor)?;
        dependence.spread(&design, &factor, &mut estimate)?;
        let dependence = (columns <= freedom).then_some(dependence);
        Ok(Solved { design, estimate, rank: factor.basis.len(), factor: Some(factor), dependence })
    }
}

/// Fails unless `X` and `y` have as many rows, and says so if `X` looks transposed.
pub(crate) fn check_rows((rows, columns): (usize, usize), values: usize) -> Result<()> {
    if rows != values && columns == values {
        bail!("X has {rows} rows but y has {values}, as many as X has columns: X looks transposed";
            "each row must be one data point, so pass X.T");
    }
    if rows != values {
        bail!("X has {rows} rows but y has {values}"; "give one value of y, or one row of y, for each row of X");
    }
    Ok(())
}

/// The coefficients that minimise `‖x w - y‖`; the shortest, with a warning, if columns depend on each other.
pub fn lstsq(x: ArrayView2<f64>, y: ArrayView2<f64>) -> Result<Array2<f64>> {
    lstsq_named(x, y, None)
}

/// [`lstsq`], whose warning calls the columns by these names.
pub fn lstsq_named(x: ArrayView2<f64>, y: ArrayView2<f64>, names: Option<&[String]>) -> Result<Array2<f64>> {
    if x.nrows() == 0 && y.nrows() == 0 {
        return crate::memory::zeros(x.ncols(), y.ncols(), "the coefficients");
    }
    let solution = Problem::new(x, y).solve()?;
    solution.warn_of_dependence(names);
    Ok(solution.map.coef)
}
