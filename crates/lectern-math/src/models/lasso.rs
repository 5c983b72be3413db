use ndarray::{Array1, Array2, Axis, s};

use super::linear::Linear;
use super::value::settings;
use super::{Abilities, Estimator, Fit, Sample, Value};
use crate::scores::Score;
use crate::selection::{Splitter, warn_of_edge};
use crate::solvers::{Alphas, Descent, Limits};
use crate::{Result, bail, memory, monitor};

settings! {
    /// Minimises `‖y - Xw - b‖² / (2n) + alpha ‖w‖₁`.
    Lasso {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        /// Whether to keep every coefficient at zero or above.
        positive: bool = false,
    }
}

settings! {
    /// Minimises `‖y - Xw - b‖² / (2n) + alpha l1_ratio ‖w‖₁ + alpha (1 - l1_ratio) ‖w‖² / 2`.
    ElasticNet {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        l1_ratio: f64 = 0.5 => FRACTION,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        positive: bool = false,
    }
}

settings! {
    /// [`Lasso`] with the `alpha` that has the least squared error on held-out folds.
    LassoCV {
        /// The ratio of the least alpha to the largest, when `alphas` is a count.
        eps: f64 = 1e-3 => POSITIVE,
        alphas: Alphas = Alphas::Count(100) => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        cv: Splitter = Splitter::default(),
        positive: bool = false,
    }
}

const DESCENT: Abilities = Abilities { finds_non_finite: true, ..Abilities::WEIGHTED_REGRESSOR };

impl Estimator for Lasso {
    fn abilities(&self) -> Abilities {
        DESCENT
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let Self { alpha, fit_intercept, max_iter, tol, positive } = *self;
        ElasticNet { alpha, l1_ratio: 1.0, fit_intercept, max_iter, tol, positive }.learn(sample)
    }
}

impl Estimator for ElasticNet {
    fn abilities(&self) -> Abilities {
        DESCENT
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let y = sample.targets()?;
        if self.alpha * self.l1_ratio == 0.0 && !self.positive {
            let ridge = super::Ridge { alpha: self.alpha * sample.total_weight(), fit_intercept: self.fit_intercept };
            return Ok(ridge.learn(sample)?.with("n_iter_", 0));
        }
        let limits = Limits { max_iter: self.max_iter, tol: self.tol, positive: self.positive };
        let descent = Descent::new(sample, self.fit_intercept, limits)?;
        let (mut coef, mut sweeps) = (Array2::zeros((sample.x.columns(), y.columns())), 0);
        monitor::as_one_job("coordinate descent", |report| -> Result<()> {
            for (target, mut coef) in coef.columns_mut().into_iter().enumerate() {
                let mut w = Array1::zeros(coef.len());
                sweeps = descent.solve(target, self.alpha, self.l1_ratio, &mut w)?.max(sweeps);
                coef.assign(&w);
                report(target + 1, y.columns())?;
            }
            Ok(())
        })?;
        Ok(Linear::fit(descent.map(coef), y).with("n_iter_", sweeps))
    }
}

impl Estimator for LassoCV {
    fn abilities(&self) -> Abilities {
        Abilities::REGRESSOR
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let y = sample.targets()?;
        if y.columns() != 1 {
            bail!("LassoCV fits one target, but y has {} columns", y.columns(); "fit each on its own: y[:, 0]");
        }
        let limits = Limits { max_iter: self.max_iter, tol: self.tol, positive: self.positive };
        let whole = Descent::new(sample, self.fit_intercept, limits)?;
        let (alphas, folds) = (whole.alphas(&self.alphas, self.eps)?, self.cv.folds(y.rows())?);
        let mut errors = memory::zeros(alphas.len(), folds.len(), "the table of errors")?;
        monitor::as_one_job("LassoCV", |report| {
            for (index, mut errors) in errors.columns_mut().into_iter().enumerate() {
                let (train, test) = folds.split(sample, index, false)?;
                let descent = Descent::new(&train, self.fit_intercept, limits)?;
                let predicted = descent.map(descent.path(alphas.view())?).apply(test.x.view())?;
                let truth = test.targets()?.view();
                errors.assign(&Score::MeanSquaredError.per_target(
                    truth.broadcast(predicted.dim()).expect("one column"),
                    predicted.view(),
                    None,
                )?);
                report(index + 1, folds.len())?;
            }
            let means = errors.sum_axis(Axis(1)) / folds.len() as f64;
            let best = (0..alphas.len()).min_by(|&a, &b| means[a].total_cmp(&means[b])).expect("there are alphas");
            // A made grid starts where every coefficient is zero, so nothing lies beyond its top.
            if best > 0 || matches!(self.alphas, Alphas::Given(_)) {
                warn_of_edge("alpha", &alphas.iter().copied().zip(means).collect::<Vec<_>>(), alphas[best]);
            }
            let coef = whole.path(alphas.slice(s![..=best]))?.slice_move(s![.., best..]);
            let fit = Linear::fit(whole.map(coef), y).with("alpha_", alphas[best]);
            Ok(fit.with("alphas_", alphas.clone()).with("mse_path_", Value::from(errors.clone())))
        })
    }
}
