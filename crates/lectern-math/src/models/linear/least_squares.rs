use std::sync::OnceLock;

use crate::Result;
use crate::least_squares::{Analysis, LinearMap};
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, Sample, Value, model};

model! {
    /// Ordinary least squares: minimises ‖y − Xw − b‖², exact to rounding. It learns `coef_`, `intercept_` and
    /// `rank_`, and has `summary`, `predict_interval` and `leverage`.
    regressor LinearRegression() {
        fit_intercept: bool = true,
    }
    example "let model = LinearRegression().fit([0, 1, 2], [1, 3, 5]);\n[model.coef_, model.intercept_]"
}

model! {
    /// Minimises ‖y − Xw − b‖² + alpha ‖w‖². It learns `coef_` and `intercept_`.
    regressor Ridge(alpha) {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
    }
    example "Ridge(alpha = 2).fit([0, 1, 2], [1, 3, 5]).coef_"
}

const LEAST_SQUARES: Abilities = Abilities { finds_non_finite: true, ..Abilities::WEIGHTED };

/// The prediction of every linear model.
pub struct Linear {
    pub(crate) map: LinearMap,
    pub(crate) as_vector: bool,
}

impl Linear {
    /// A fit with `coef_` and `intercept_`, whose function `wrap` may extend.
    pub(crate) fn fit_with<F: Fitted>(map: LinearMap, y: &Data, wrap: impl FnOnce(Self) -> F) -> Fit<F> {
        let coef: Value =
            if y.is_vector() { map.coef.column(0).to_owned().into() } else { map.coef.t().to_owned().into() };
        let intercept = Value::per_target(map.intercept.clone(), y);
        Fit::new(wrap(Self { map, as_vector: y.is_vector() })).with("coef_", coef).with("intercept_", intercept)
    }

    pub(crate) fn fit(map: LinearMap, y: &Data) -> Fit<Self> {
        Self::fit_with(map, y, |linear| linear)
    }
}

impl AsRef<Self> for Linear {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Fitted for Linear {
    fn apply(&self, x: &Data) -> Result<Data> {
        Ok(Data::shaped(self.map.apply(x.view())?, self.as_vector))
    }

    fn shows_non_finite(&self) -> bool {
        true
    }
}

/// An ordinary least-squares fit. It keeps its data, so that inference costs nothing until it is asked for.
pub struct Ordinary {
    pub(crate) linear: Linear,
    pub(crate) sample: Sample,
    pub(crate) has_intercept: bool,
    pub(crate) analysis: OnceLock<Analysis>,
}

impl AsRef<Linear> for Ordinary {
    fn as_ref(&self) -> &Linear {
        &self.linear
    }
}

impl Fitted for Ordinary {
    fn apply(&self, x: &Data) -> Result<Data> {
        self.linear.apply(x)
    }

    fn shows_non_finite(&self) -> bool {
        true
    }
}

impl Estimator for LinearRegression {
    type Function = Ordinary;

    fn abilities(&self) -> Abilities {
        LEAST_SQUARES
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let solution = sample.problem(self.fit_intercept)?.solve()?;
        solution.warn_of_dependence(sample.x.names());
        let (has_intercept, analysis) = (self.fit_intercept, OnceLock::new());
        let keep_data = |linear| Ordinary { linear, sample: sample.clone(), has_intercept, analysis };
        Ok(Linear::fit_with(solution.map, sample.targets()?, keep_data).with("rank_", solution.rank))
    }
}

impl Estimator for Ridge {
    type Function = Linear;

    fn abilities(&self) -> Abilities {
        LEAST_SQUARES
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let solution = sample.problem(self.fit_intercept)?.ridge(self.alpha).solve()?;
        if self.alpha == 0.0 {
            solution.warn_of_dependence(sample.x.names());
        }
        Ok(Linear::fit(solution.map, sample.targets()?))
    }
}
