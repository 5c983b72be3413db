use std::cell::OnceCell;

use super::value::settings;
use super::{Abilities, Data, Estimator, Fit, Fitted, Sample, Value};
use crate::Result;
use crate::least_squares::{Analysis, LinearMap};

settings! {
    /// Ordinary least squares: minimises `‖y - Xw - b‖²`.
    LinearRegression {
        fit_intercept: bool = true,
    }
}

settings! {
    /// Minimises `‖y - Xw - b‖² + alpha ‖w‖²`.
    Ridge {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
    }
}

const LEAST_SQUARES: Abilities = Abilities { finds_non_finite: true, ..Abilities::WEIGHTED_REGRESSOR };

/// The prediction of every linear model.
pub(super) struct Linear {
    pub map: LinearMap,
    pub as_vector: bool,
}

impl Linear {
    /// A fit with `coef_` and `intercept_`, whose function `wrap` may extend.
    pub fn fit_with<F: Fitted>(map: LinearMap, y: &Data, wrap: impl FnOnce(Self) -> F) -> Fit {
        let coef: Value =
            if y.is_vector() { map.coef.column(0).to_owned().into() } else { map.coef.t().to_owned().into() };
        let intercept = Value::per_target(map.intercept.clone(), y);
        Fit::new(wrap(Self { map, as_vector: y.is_vector() })).with("coef_", coef).with("intercept_", intercept)
    }

    pub fn fit(map: LinearMap, y: &Data) -> Fit {
        Self::fit_with(map, y, |linear| linear)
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
pub(super) struct Ordinary {
    pub linear: Linear,
    pub sample: Sample,
    pub has_intercept: bool,
    pub analysis: OnceCell<Analysis>,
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
    fn abilities(&self) -> Abilities {
        LEAST_SQUARES
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let solution = sample.problem(self.fit_intercept)?.solve()?;
        solution.warn_of_dependence(sample.x.names());
        let (has_intercept, analysis) = (self.fit_intercept, OnceCell::new());
        let keep_data = |linear| Ordinary { linear, sample: sample.clone(), has_intercept, analysis };
        Ok(Linear::fit_with(solution.map, sample.targets()?, keep_data).with("rank_", solution.rank))
    }
}

impl Estimator for Ridge {
    fn abilities(&self) -> Abilities {
        LEAST_SQUARES
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let solution = sample.problem(self.fit_intercept)?.ridge(self.alpha).solve()?;
        if self.alpha == 0.0 {
            solution.warn_of_dependence(sample.x.names());
        }
        Ok(Linear::fit(solution.map, sample.targets()?))
    }
}
