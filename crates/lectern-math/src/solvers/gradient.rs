use ndarray::{Array1, Array2, ArrayView2, Zip};

use crate::data::{Data, Sample};
use crate::least_squares::Problem;
use crate::linalg::columns::column_moments;
use crate::linalg::{Norm, cholesky_in_place, gram, leading_eigenpairs, matmul, matrix_norm};
use crate::rules::{NON_NEGATIVE, POSITIVE};
use crate::text::brief;
use crate::{Result, bail, lapack, memory, monitor};

/// Repeats `w -= step (P w - q)`, with `P = XᵀX` and `q = Xᵀy`.
#[derive(Clone, Debug, Default)]
pub struct GradientDescent {
    /// By default the reciprocal of the largest eigenvalue of `P`: half the largest stable step.
    pub step: Option<f64>,
    /// Given without `tol`, exactly this many steps are taken.
    pub iterations: Option<usize>,
    /// It stops when `‖P w - q‖ ≤ tol ‖q‖`, and `w` is within `√tol ‖w‖` of a solution.
    pub tol: Option<f64>,
    /// By default, zeros.
    pub start: Option<Data>,
}

const USUAL_ITERATIONS: usize = 100_000;
pub(super) const USUAL_TOL: f64 = 1e-8;

/// Where a solver ended, and how it got there.
#[derive(Clone, Debug)]
pub struct History {
    /// In the form of `y`: a vector, or a column for each target.
    pub w: Data,
    /// `‖Xw - y‖²` after each step.
    pub loss: Array1<f64>,
    /// R² after each step; NaN if `y` is constant.
    pub score: Array1<f64>,
    pub converged: bool,
    pub step: f64,
}

/// The loss `‖Xw - y‖²` and its gradient, at a cost that does not depend on the rows once there are many.
pub(super) struct Objective<'a> {
    pub x: ArrayView2<'a, f64>,
    pub y: ArrayView2<'a, f64>,
    as_vector: bool,
    p: Option<Array2<f64>>,
    q: Array2<f64>,
    q_length: f64,
    /// The largest eigenvalue of `P`.
    pub curvature: f64,
    /// `P w - q` at the last point visited.
    pub gradient: Array2<f64>,
    /// A point, its gradient and its loss, found from the residuals. Near it, the loss follows without cancellation.
    anchor: Option<(Array2<f64>, Array2<f64>, f64)>,
    losses: Vec<f64>,
    /// What tells the distance to a solution. Each is found when first needed.
    least_curvature: Option<f64>,
    solution: Option<Array2<f64>>,
}

impl<'a> Objective<'a> {
    pub fn new(sample: &'a Sample, step: Option<f64>, tol: Option<f64>) -> Result<Self> {
        POSITIVE.check("step", &step)?;
        NON_NEGATIVE.check("tol", &tol)?;
        sample.check_shapes()?;
        sample.check_finite()?;
        let (x, y) = (sample.x.view(), sample.targets()?);
        let is_tall = x.nrows() >= x.ncols();
        let products = gram(if is_tall { x } else { x.t() })?;
        if !products.diag().sum().is_finite() {
            bail!("the data is so large that its squares overflow"; "change its units");
        }
        let (curvature, q) = (leading_eigenpairs(products.view(), 1)?.0[0], matmul(x.t(), y.view())?);
        let (q_length, gradient) = (matrix_norm(q.view(), Norm::Frobenius)?, Array2::zeros(q.dim()));
        let (p, as_vector) = (is_tall.then_some(products), y.is_vector());
        Ok(Self {
            x,
            y: y.view(),
            as_vector,
            p,
            q,
            q_length,
            curvature,
            gradient,
            anchor: None,
            losses: Vec::new(),
            least_curvature: None,
            solution: None,
        })
    }

    pub fn start(&self, start: Option<&Data>) -> Result<Array2<f64>> {
        let mut w = Array2::zeros(self.q.dim());
        if let Some(start) = start {
            if start.view().dim() != w.dim() {
                bail!("start is {} × {}, but w is {} × {}", start.rows(), start.columns(), w.nrows(), w.ncols();
                    "give a value for each column of X");
            }
            start.check_finite("start")?;
            w.assign(&start.view());
        }
        Ok(w)
    }

    /// Warns if gradient descent cannot converge with this step, and says whether it can.
    pub fn is_stable(&self, step: f64) -> bool {
        let stable = step * self.curvature < 2.0;
        if !stable {
            monitor::warn(format!(
                "a step of {} cannot converge: the largest stable step is just under {}, which is 2 over the largest \
                 eigenvalue of X.T @ X. Half of that is a good choice",
                brief(step),
                brief(2.0 / self.curvature)
            ));
        }
        stable
    }

    /// Finds the gradient at `w`, and returns the loss.
    pub fn visit(&mut self, w: &Array2<f64>) -> Result<f64> {
        if let Some(p) = &self.p {
            Zip::from(&mut self.gradient).and(&self.q).for_each(|gradient, q| *gradient = -q);
            lapack::gemm(1.0, p.view(), w.view(), 1.0, self.gradient.view_mut())?;
            if let Some((point, gradient, known)) = &self.anchor {
                let terms = Zip::from(w).and(point).and(&self.gradient).and(gradient);
                let loss = terms.fold(*known, |loss, w, point, now, then| loss + (w - point) * (now + then));
                let noise = (64.0 * f64::EPSILON * self.q_length).powi(2) / self.curvature;
                if loss >= 1e-4 * known || *known <= noise {
                    return Ok(loss.max(0.0));
                }
            }
        }
        let residuals = matmul(self.x, w.view())? - self.y;
        let loss = matrix_norm(residuals.view(), Norm::Frobenius)?.powi(2);
        match self.p {
            Some(_) => self.anchor = Some((w.clone(), self.gradient.clone(), loss)),
            None => self.gradient = matmul(self.x.t(), residuals.view())?,
        }
        Ok(loss)
    }

    /// Visits `w` and adds its loss to the history. False once the loss has overflowed.
    pub fn record(&mut self, w: &Array2<f64>) -> Result<bool> {
        if self.losses.len() == self.losses.capacity() {
            memory::check(self.losses.len(), 4, "the history")?;
        }
        let loss = self.visit(w)?;
        self.losses.push(if loss.is_nan() { f64::INFINITY } else { loss });
        Ok(loss.is_finite())
    }

    /// Whether `w`, the last point visited, has converged. A small gradient alone does not say so: along a column in
    /// small units, or the difference of two that are alike, it is small however far there is to go.
    pub fn has_converged(&mut self, w: &Array2<f64>, tol: f64) -> Result<bool> {
        let length = |values: &Array2<f64>| matrix_norm(values.view(), Norm::Frobenius);
        let slope = length(&self.gradient)?;
        if slope.is_nan() || slope > tol * self.q_length {
            return Ok(false);
        }
        let near = tol.max(f64::EPSILON).sqrt() * length(w)?;
        if slope + f64::EPSILON * self.q_length <= near * self.least_curvature()? {
            return Ok(true);
        }
        let solution = match &self.solution {
            Some(solution) => solution,
            None => {
                let residuals = &self.y - matmul(self.x, w.view())?;
                &*self.solution.insert(Problem::new(self.x, residuals.view()).solve()?.map.coef + w)
            }
        };
        Ok(length(&(w - solution))? <= near)
    }

    /// At most the least eigenvalue of `P`.
    fn least_curvature(&mut self) -> Result<f64> {
        if let (None, Some(p)) = (self.least_curvature, &self.p) {
            let mut r = p.clone();
            let least = if cholesky_in_place(r.view_mut())? { lapack::least_eigenvalue(r.view())? } else { 0.0 };
            self.least_curvature = Some(least);
        }
        Ok(self.least_curvature.unwrap_or(0.0))
    }

    pub fn finish(self, w: Array2<f64>, converged: bool, step: f64) -> Result<History> {
        let total = column_moments(self.y, None)?[1].sum() * self.y.nrows() as f64;
        let loss = Array1::from(self.losses);
        let score = loss.mapv(|loss| if total > 0.0 { 1.0 - loss / total } else { f64::NAN });
        Ok(History { w: Data::shaped(w, self.as_vector), loss, score, converged, step })
    }
}

impl GradientDescent {
    pub fn run(&self, sample: &Sample) -> Result<History> {
        let mut objective = Objective::new(sample, self.step, self.tol)?;
        let mut w = objective.start(self.start.as_ref())?;
        let step = self.step.unwrap_or(if objective.curvature > 0.0 { objective.curvature.recip() } else { 1.0 });
        let (iterations, tol) = (self.iterations.unwrap_or(USUAL_ITERATIONS), self.tol.unwrap_or(USUAL_TOL));
        let (stable, stops_early) = (objective.is_stable(step), self.tol.is_some() || self.iterations.is_none());
        let between_reports = ((1 << 20) / (w.len() * w.nrows().min(objective.x.nrows()) + 100)).max(1);
        objective.visit(&w)?;
        for done in 0..iterations {
            if done % between_reports == between_reports - 1 {
                monitor::progress("gradient descent", done, iterations)?;
            }
            w.scaled_add(-step, &objective.gradient);
            if !objective.record(&w)? || (stops_early && objective.has_converged(&w, tol)?) {
                break;
            }
        }
        monitor::progress("gradient descent", iterations, iterations)?;
        let converged = objective.has_converged(&w, tol)?;
        if stable && stops_early && !converged {
            monitor::warn(format!(
                "gradient descent did not converge in {iterations} steps. Raise iterations, or centre and scale the \
                 columns, which makes it much faster; lstsq(X, y) gives the answer directly"
            ));
        }
        objective.finish(w, converged, step)
    }
}
