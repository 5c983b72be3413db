//! What support vector regression and classification share: their `gamma`, their limit on steps, and their solver.

use ndarray::{Array1, Array2, Axis};

use super::calibration::Member;
use super::function::Basis;
use crate::kernels::support::{Gram, Problem, Solution};
use crate::linalg::columns::column_moments;
use crate::models::{Data, KernelFunction, Value, setting};
use crate::{Result, bail, memory, monitor, parallel, text};

/// The most memory that one solver keeps rows of the kernel matrix in.
const LARGEST_CACHE: usize = 1 << 30;

/// The `gamma` of a kernel that is given by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gamma {
    /// One over the number of features times the variance of all their values.
    Scale,
    /// One over the number of features.
    Auto,
    Given(f64),
}

setting!(Gamma, r#""scale", "auto" or a number"#, {
    Value::Text(text) if text == "scale" => Self::Scale,
    Value::Text(text) if text == "auto" => Self::Auto,
    value => Self::Given(f64::from_value(value)?),
}, |gamma| match *gamma {
    Self::Scale => "scale".into(),
    Self::Auto => "auto".into(),
    Self::Given(gamma) => gamma.into(),
});

/// How many steps a fit may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepLimit {
    /// Ten million, or a hundred for each row if that is more.
    Usual,
    Given(usize),
}

setting!(StepLimit, "a whole number above zero, or -1 for the usual limit", {
    value if value.number() == Some(-1.0) => Self::Usual,
    value => Self::Given(usize::from_value(value).filter(|&steps| steps > 0)?),
}, |limit| match *limit {
    Self::Usual => Value::Integer(-1),
    Self::Given(steps) => steps.into(),
});

impl Gamma {
    fn of(self, kernel: &KernelFunction, x: &Data) -> Result<Option<f64>> {
        match self {
            Self::Given(gamma) => Ok(Some(gamma)),
            Self::Scale if kernel.has_gamma() => {
                let [means, variances] = column_moments(x.view(), None)?;
                let variance = variances.sum() / x.columns() as f64 + means.var(0.0);
                let is_constant = variance == 0.0 && x.view().iter().all(|&value| value == x.view()[[0, 0]]);
                match 1.0 / (x.columns() as f64 * variance) {
                    _ if is_constant => Ok(Some(1.0)),
                    gamma if gamma.is_normal() => Ok(Some(gamma)),
                    _ => bail!("the variance of X is beyond what a float can hold"; "change its units"),
                }
            }
            _ => Ok(None),
        }
    }
}

/// A kernel on the training points, ready for any number of problems among them.
pub(super) struct Machine {
    pub basis: Basis,
    /// For a kernel that is a function, which only its own thread may call.
    matrix: Option<Array2<f64>>,
    tolerance: f64,
    limit: StepLimit,
}

impl Machine {
    pub fn new(
        kernel: &KernelFunction,
        x: &Data,
        gamma: Gamma,
        [degree, coef0, tolerance]: [f64; 3],
        limit: StepLimit,
    ) -> Result<Self> {
        let basis = kernel.on(x, gamma.of(kernel, x)?, degree, coef0);
        let matrix = match kernel {
            KernelFunction::Custom(_) => Some(basis.matrix(true)?),
            KernelFunction::Precomputed => basis.check_precomputed(x.rows().div_ceil(256)).map(|()| None)?,
            _ => None,
        };
        Ok(Self { basis, matrix, tolerance, limit })
    }

    fn gram(&self) -> Gram<'_> {
        let points = self.basis.points.view();
        match self.basis.formula() {
            Some(kernel) => Gram::Points(kernel, points),
            None => Gram::Matrix(self.matrix.as_ref().map_or(points, |matrix| matrix.view())),
        }
    }

    /// The boundary between two classes, which is positive on the side of the earlier.
    pub fn separate(&self, members: &[Member], costs: &Array1<f64>) -> Result<Solution> {
        let describe = |&(row, is_earlier): &Member| match is_earlier {
            true => (row, 1.0, [0.0, costs[row]]),
            false => (row, -1.0, [-costs[row], 0.0]),
        };
        let (rows, targets, bounds): (Vec<_>, Vec<_>, Vec<_>) = members.iter().map(describe).collect();
        self.solve(&rows, &targets, &bounds, 0.0)
    }

    /// The values at some training rows of a function that was fitted on the rows `members`.
    pub fn values(&self, rows: &[usize], members: &[usize], solution: &Solution) -> Result<Array1<f64>> {
        let (support, coef): (Vec<usize>, Vec<f64>) =
            members.iter().zip(&solution.coef).filter(|(_, coef)| **coef != 0.0).unzip();
        let sums: Array1<f64> = match self.gram() {
            Gram::Points(..) => {
                let (x, coef) = (self.basis.points.take_rows(rows)?, Array1::from(coef).insert_axis(Axis(1)));
                self.basis.subset(&support)?.times(x.view(), coef.view())?.remove_axis(Axis(1))
            }
            Gram::Matrix(matrix) => {
                let sum =
                    |&row: &usize| support.iter().zip(&coef).map(|(&at, coef)| coef * matrix[[row, at]]).sum::<f64>();
                rows.iter().map(sum).collect()
            }
        };
        Ok(sums + solution.intercept)
    }

    /// The coefficients of the rows `members`. It warns if they have not converged.
    pub fn solve(&self, members: &[usize], targets: &[f64], bounds: &[[f64; 2]], epsilon: f64) -> Result<Solution> {
        let gram = self.gram();
        if !bounds.as_flattened().iter().all(|bound| bound.is_finite()) {
            bail!("C times a row's weight is beyond what a float can hold"; "lower C");
        }
        let most_steps = match self.limit {
            StepLimit::Usual => members.len().saturating_mul(100).max(10_000_000),
            StepLimit::Given(steps) => steps,
        };
        let cache_bytes = match members.len() {
            ..2000 => LARGEST_CACHE,
            _ => LARGEST_CACHE.min(memory::room().free / (2 + 2 * parallel::threads())),
        };
        // Targets in small units would otherwise be within the tolerance before the first step.
        let (least, most) = targets.iter().fold((f64::MAX, f64::MIN), |(a, b), &y| (a.min(y), b.max(y)));
        let tolerance = self.tolerance * (most - least).min(1.0);
        let solution =
            Problem { gram, members, targets, bounds, epsilon, tolerance, most_steps, cache_bytes }.solve()?;
        if let Some(shortfall) = solution.shortfall {
            monitor::warn(format!(
                "the support vectors did not converge in {most_steps} steps: margins are out by {}, and tol is {}. \
                 Scale the features with StandardScaler, lower C, or raise max_iter",
                text::brief(shortfall),
                text::brief(self.tolerance)
            ));
        }
        Ok(solution)
    }
}
