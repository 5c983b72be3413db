use ndarray::{Array1, Array2};

use crate::models::{Abilities, Estimator, Fit, Linear, Sample, model};
use crate::solvers::{Descent, Limits};
use crate::{Result, monitor};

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
