use ndarray::{Array1, Array2, Axis, s};

use crate::models::Linear;
use crate::models::{Abilities, Estimator, Fit, Sample, Value, model, setting, warn_of_edge};
use crate::scores::Score;
use crate::solvers::{Alphas, Descent, Limits};
use crate::splits::Splitter;
use crate::{Result, memory, monitor};

model! {
    /// Minimises ‖y − Xw − b‖² / (2n) + alpha ‖w‖₁, which sets some coefficients to exactly zero. It learns `coef_`,
    /// `intercept_` and `n_iter_`.
    regressor Lasso(alpha) {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        /// Whether to keep every coefficient at zero or above.
        positive: bool = false,
    }
    example "Lasso(alpha = 0.5).fit([[0, 1], [1, 0], [2, 1]], [1, 3, 5]).coef_"
    tested with { alpha: 0.01 }
}

model! {
    /// Minimises ‖y − Xw − b‖² / (2n) + alpha · l1_ratio · ‖w‖₁ + alpha (1 − l1_ratio) ‖w‖² / 2. It learns what
    /// `Lasso` does.
    regressor ElasticNet(alpha) {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        l1_ratio: f64 = 0.5 => FRACTION,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        positive: bool = false,
    }
    example "ElasticNet(alpha = 0.5).fit([[0, 1], [1, 0], [2, 1]], [1, 3, 5]).coef_"
    tested with { alpha: 0.01 }
}

model! {
    /// `Lasso` with the alpha that has the least squared error on the folds of `cv`. `alphas` is a list, or a count
    /// as in `lasso_path`. It also learns `alpha_`, `alphas_` and `mse_path_`.
    regressor LassoCV() {
        /// The ratio of the least alpha to the largest, when `alphas` is a count.
        eps: f64 = 1e-3 => POSITIVE,
        alphas: Alphas = Alphas::Count(100) => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        cv: Splitter = Splitter::default(),
        positive: bool = false,
    }
    example "seed(0);\nlet X = randn(30, 10);\nLassoCV().fit(X, X[:, 0] + randn(30)).alpha_"
}

setting!(Alphas, "a count, or a list of numbers", {
    value @ (Value::Integer(_) | Value::Number(_)) => Self::Count(usize::from_value(value).filter(|&count| count > 0)?),
    value => Self::Given(Vec::from_value(value)?),
}, |alphas| match alphas {
    Self::Count(count) => count.to_value(),
    Self::Given(alphas) => alphas.to_value(),
});

const DESCENT: Abilities = Abilities { finds_non_finite: true, ..Abilities::WEIGHTED };

impl Estimator for Lasso {
    type Function = Linear;

    fn abilities(&self) -> Abilities {
        DESCENT
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let Self { alpha, fit_intercept, max_iter, tol, positive } = *self;
        ElasticNet { alpha, l1_ratio: 1.0, fit_intercept, max_iter, tol, positive }.learn(sample)
    }
}

impl Estimator for ElasticNet {
    type Function = Linear;

    fn abilities(&self) -> Abilities {
        DESCENT
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let y = sample.targets()?;
        if self.alpha * self.l1_ratio == 0.0 && !self.positive {
            let ridge =
                crate::models::Ridge { alpha: self.alpha * sample.total_weight(), fit_intercept: self.fit_intercept };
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
    type Function = Linear;

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let y = sample.single_target("LassoCV")?;
        let limits = Limits { max_iter: self.max_iter, tol: self.tol, positive: self.positive };
        let whole = Descent::new(sample, self.fit_intercept, limits)?;
        let (alphas, folds) = (whole.alphas(&self.alphas, self.eps)?, self.cv.folds(sample, false)?);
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
