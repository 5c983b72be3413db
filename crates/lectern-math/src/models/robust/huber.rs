//! Huber's loss with its scale, by Newton's method. The loss is convex in the coefficients and the scale together.
//!
//! It has kinks where the scale is zero, so the scale stays above a floor, which is lowered only from a solution.

use ndarray::{Array1, Array2, ArrayView2, Zip, s};

use super::design::{Design, Factored, Targets, gram_of, products, relative_weights, typical_size};
use crate::least_squares::LinearMap;
use crate::linalg::columns::{centring, column_means};
use crate::linalg::{gram, matmul, matvec, rank_cutoff, svd, vector_norm};
use crate::models::{Abilities, Estimator, Fit, Linear, Sample, Value, model};
use crate::rules::Rule;
use crate::{Result, monitor};

const ONE_OR_MORE: Rule = Rule(|value| value >= 1.0, "1 or more");

model! {
    /// Least squares for residuals within `epsilon` times a scale, and their size beyond it, so that outliers in `y` pull
    /// little. It minimises Σ σ (1 + H(r / σ)) + alpha ‖w‖² over w and σ, where H(z) is z² up to `epsilon` and straight
    /// beyond. It learns `coef_`, `intercept_`, `scale_` (σ), the mask `outliers_` and `n_iter_`.
    regressor HuberRegressor() {
        epsilon: f64 = 1.35 => ONE_OR_MORE,
        max_iter: usize = 1000 => POSITIVE,
        alpha: f64 = 1e-4 => NON_NEGATIVE,
        fit_intercept: bool = true,
        /// It stops after a step that moves the predictions by less than this share of the scale.
        tol: f64 = 1e-8 => NON_NEGATIVE,
    }
    example "let model = HuberRegressor().fit([0, 1, 2, 3, 4, 5], [1.1, 2.8, 5.1, 50, 9.2, 10.9]);\n[model.coef_, model.outliers_]"
}

impl Estimator for HuberRegressor {
    type Function = Linear;

    fn abilities(&self) -> Abilities {
        Abilities { takes_zero_weights: true, ..Abilities::WEIGHTED }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Linear>> {
        let (y, counted) = (sample.single_target("HuberRegressor")?, sample.counted(false)?);
        let x = counted.x.view();
        let (map, scale, iterations) = if x.ncols() > x.nrows() {
            // The penalty is the same in every orthonormal basis, and the coefficients lie in that of the rows.
            let origin = column_means(x, None)? * f64::from(self.fit_intercept);
            let (u, values, vt) = svd(centring(origin.view()).of(x, "a centred copy")?.view())?;
            let rounding = rank_cutoff(x.dim()) * (values[0] + vector_norm(origin.view(), 2.0));
            let rank = values.iter().filter(|&&value| value > rounding).count().max(1);
            let (map, scale, iterations) = self.solve((u * values).slice(s![.., ..rank]), &counted)?;
            let coef = matmul(vt.slice(s![..rank, ..]).t(), map.coef.view())?;
            (LinearMap::through(origin, map.intercept, coef), scale, iterations)
        } else {
            self.solve(x, &counted)?
        };
        let predicted = map.apply(sample.x.view())?;
        let is_outlier =
            |y: &f64, predicted: &f64| (y - predicted).abs() > self.epsilon * scale + 4.0 * f64::EPSILON * y.abs();
        let outliers = Zip::from(y.view().column(0)).and(predicted.column(0)).map_collect(is_outlier);
        Ok(Linear::fit(map, y)
            .with("scale_", scale)
            .with("outliers_", Value::Array(outliers.into()))
            .with("n_iter_", iterations))
    }
}

/// A scale this small, beside the targets' spread, is their rounding.
const LEAST_SCALE: f64 = 1e-13;

impl HuberRegressor {
    /// The function, the scale and the number of steps.
    fn solve(&self, x: ArrayView2<f64>, sample: &Sample) -> Result<(LinearMap, f64, usize)> {
        let (count, roots) = (x.nrows(), relative_weights(sample).sqrt());
        let targets = Targets::new(sample.targets()?.view().column(0), self.fit_intercept)?;
        let penalty = (self.alpha * count as f64 / sample.total_weight()).sqrt() * targets.unit.sqrt();
        let design = Design::new(x, roots.view(), self.fit_intercept, penalty)?;
        let y = &targets.values * &roots;
        let mut state = State::new(&design, &y, roots * self.epsilon)?;

        let (mut floor, mut damping, mut iterations) = ((state.scale / 10.0).max(LEAST_SCALE), 1e-9_f64, 0);
        loop {
            if iterations == self.max_iter {
                monitor::warn(format!("HuberRegressor did not converge in {iterations} steps. Raise max_iter"));
                break;
            }
            monitor::interrupt().check()?;
            iterations += 1;
            let Some(step) = state.newton(floor, damping)? else {
                damping *= 100.0;
                continue;
            };
            let is_solved = step.promise <= self.tol.max(1e-10).powi(2) * state.scale * count as f64;
            let share = if is_solved { 1.0 } else { state.best_share(&step) };
            state.advance(&step, share, floor);
            damping = if share < 0.3 { (damping / share).clamp(1e-8, 1.0) } else { (damping / 30.0).max(1e-12) };
            if is_solved {
                if state.scale > 1.001 * floor || floor == LEAST_SCALE {
                    break;
                }
                floor = (floor / 10.0).max(LEAST_SCALE);
                // Rounding from when the residuals were far larger would now matter.
                if state.scale > 1e-3 {
                    state.residuals = &y - &matvec(state.rows, state.coordinates.view())?;
                }
            }
        }
        Ok((design.map(&state.coordinates, &targets, &[])?, state.scale * targets.unit, iterations))
    }
}

struct State<'a> {
    rows: ArrayView2<'a, f64>,
    /// The Gram matrices of all the rows, of those within their limits, and of the penalty's.
    whole: Array2<f64>,
    inner: Array2<f64>,
    penalty: Array2<f64>,
    is_inner: Vec<bool>,
    /// How many scales each residual can be before its loss turns straight.
    limits: Array1<f64>,
    coordinates: Array1<f64>,
    residuals: Array1<f64>,
    scale: f64,
}

struct Step {
    coordinates: Array1<f64>,
    predictions: Array1<f64>,
    scale: f64,
    /// How fast the loss falls at first.
    promise: f64,
    /// The slope of the penalty at first, and how much that grows.
    penalty: [f64; 2],
}

impl<'a> State<'a> {
    /// Starts from least squares, unless outliers have made that worse than a flat line.
    fn new(design: &'a Design, y: &Array1<f64>, limits: Array1<f64>) -> Result<Self> {
        let (rows, penalty) = design.rows.view().split_at(ndarray::Axis(0), y.len());
        let penalty = gram(penalty)?;
        let has_cancelled = Zip::from(penalty.diag()).and(design.gram.diag()).any(|part, all| *part > 0.5 * all);
        let whole = if has_cancelled { gram(rows)? } else { &design.gram - &penalty };
        let mut coordinates = match Factored::new(design.gram.clone())? {
            Some(factor) => factor.solve(&matvec(rows.t(), y.view())?)?,
            None => Array1::zeros(rows.ncols()),
        };
        let mut residuals = y - &matvec(rows, coordinates.view())?;
        let mut scale = typical_size(residuals.slice(s![..;y.len().div_ceil(5000)])).unwrap_or(0.0);
        if scale > 2.0 {
            coordinates.fill(0.0);
            (residuals, scale) = (y.clone(), 1.0);
        }
        let (inner, is_inner) = (whole.clone(), vec![true; y.len()]);
        Ok(Self {
            rows,
            whole,
            inner,
            penalty,
            is_inner,
            limits,
            coordinates,
            residuals,
            scale: scale.max(LEAST_SCALE),
        })
    }

    /// Brings `inner` up to date by the rows that have crossed their limits, which are soon few.
    fn sort_rows(&mut self) -> Result<()> {
        let mut crossed = [Vec::new(), Vec::new()];
        for (row, (is_inner, (residual, limit))) in
            self.is_inner.iter_mut().zip(self.residuals.iter().zip(&self.limits)).enumerate()
        {
            if *is_inner != (residual.abs() <= limit * self.scale) {
                *is_inner = !*is_inner;
                crossed[usize::from(*is_inner)].push(row);
            }
        }
        for (rows, sign) in crossed.iter().zip([-1.0, 1.0]).filter(|(rows, _)| !rows.is_empty()) {
            self.inner.scaled_add(sign, &gram_of(self.rows, rows.len(), |at| (rows[at], 1.0))?);
        }
        Ok(())
    }

    /// The step to the minimum of the quadratic model, in which the outer rows have `damping` of an inner one's curvature.
    fn newton(&mut self, floor: f64, damping: f64) -> Result<Option<Step>> {
        self.sort_rows()?;
        let scale = self.scale;
        let pulls =
            Zip::from(&self.residuals).and(&self.limits).map_collect(|r, limit| (r / scale).max(-limit).min(*limit));
        let inner_pulls: Array1<f64> =
            pulls.iter().zip(&self.is_inner).map(|(pull, &is_inner)| pull * f64::from(is_inner)).collect();
        let Some(factor) = Factored::new(&self.inner + &self.whole * damping + &self.penalty * scale)? else {
            return Ok(None);
        };

        // Gradients are halved and negated, and the Hessian is in units of 2 / scale.
        let held = matvec(self.penalty.view(), self.coordinates.view())?;
        let sums = products(self.rows, [&pulls, &inner_pulls])?;
        let (downhill, coupling) = (&sums.row(0) - &held, sums.row(1).to_owned());
        let upward = (pulls.dot(&pulls) - pulls.len() as f64) / 2.0;
        let (alone, along) = (factor.solve(&downhill)?, factor.solve(&coupling)?);
        let stiffness = (inner_pulls.dot(&inner_pulls) - coupling.dot(&along)).max(0.0) + damping * pulls.len() as f64;
        let growth = ((upward - coupling.dot(&alone)) / stiffness).max(floor / scale - 1.0).min(10.0);

        let coordinates = (alone - along * growth) * scale;
        let bent = coordinates.dot(&matvec(self.penalty.view(), coordinates.view())?);
        Ok(Some(Step {
            promise: 2.0 * (downhill.dot(&coordinates) + upward * growth * scale),
            penalty: [2.0 * held.dot(&coordinates), 2.0 * bent],
            predictions: matvec(self.rows, coordinates.view())?,
            scale: growth * scale,
            coordinates,
        }))
    }

    /// The slope of the loss after a share of the step.
    fn slope(&self, step: &Step, share: f64) -> f64 {
        let inverse = (self.scale + share * step.scale).recip();
        let start = step.penalty[0] + share * step.penalty[1];
        Zip::from(&self.residuals).and(&step.predictions).and(&self.limits).fold(
            start,
            |slope, residual, change, &limit| {
                let pull = ((residual - share * change) * inverse).max(-limit).min(limit);
                slope + (step.scale * (1.0 - pull * pull) - 2.0 * pull * change)
            },
        )
    }

    /// The share of the step at which the loss is about least. It looks at slopes, which a vast outlier cannot swamp.
    fn best_share(&self, step: &Step) -> f64 {
        let at_end = self.slope(step, 1.0);
        if at_end <= 0.0 || at_end <= 0.2 * step.promise && at_end + self.slope(step, 0.5) < -0.1 * step.promise {
            return 1.0;
        }
        let (mut low, mut high) = (0.0, 1.0_f64);
        for _ in 0..80 {
            let share = high.midpoint(low);
            match self.slope(step, share) / step.promise {
                -0.05..=0.0 => return share,
                ..0.0 => low = share,
                _ => high = share,
            }
        }
        high
    }

    fn advance(&mut self, step: &Step, share: f64, floor: f64) {
        self.coordinates.scaled_add(share, &step.coordinates);
        self.residuals.scaled_add(-share, &step.predictions);
        self.scale = (self.scale + share * step.scale).max(floor);
    }
}
