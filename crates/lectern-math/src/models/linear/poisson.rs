use ndarray::{Array1, ArrayView1};

use super::Linear;
use crate::data::check_weights;
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, Sample, model};
use crate::solvers::glm::{Family, Glm};
use crate::{Result, bail};

model! {
    /// A model of counts, whose mean is exp(Xw + b). It minimises half the mean Poisson deviance, plus alpha ‖w‖² / 2,
    /// and learns `coef_`, `intercept_` and `n_iter_`. Its `score` is D², the share of the deviance that it explains.
    regressor PoissonRegressor() {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Glm::USUAL.max_iter => POSITIVE,
        tol: f64 = Glm::USUAL.tol => NON_NEGATIVE,
    }
    example "PoissonRegressor(alpha = 0).fit([0, 1, 2, 3], [1, 2, 4, 8]).predict([4])"
    tested with { alpha: 0.01 }
}

/// The exponential of a linear function.
pub struct LogLinear(Linear);

impl AsRef<Linear> for LogLinear {
    fn as_ref(&self) -> &Linear {
        &self.0
    }
}

impl Estimator for PoissonRegressor {
    type Function = LogLinear;

    fn abilities(&self) -> Abilities {
        Abilities { finds_non_finite: true, has_own_score: true, ..Abilities::WEIGHTED }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<LogLinear>> {
        let Self { fit_intercept: intercept, max_iter, tol, .. } = *self;
        let y = sample.single_target("PoissonRegressor")?;
        let glm = Glm {
            family: Family::Poisson,
            intercept,
            penalty: self.alpha * sample.total_weight(),
            l1: 0.0,
            max_iter,
            tol,
        };
        let fit = glm.fit(sample.x.view(), y.view().column(0), sample.weights(), None)?;
        fit.dependence.iter().for_each(|dependence| dependence.warn_of_dependence(sample.x.names()));
        Ok(Linear::fit_with(fit.map, y, LogLinear).with("n_iter_", fit.iterations))
    }
}

impl Fitted for LogLinear {
    fn apply(&self, x: &Data) -> Result<Data> {
        Ok(Data::shaped(self.0.map.apply(x.view())?.mapv_into(f64::exp), self.0.as_vector))
    }

    fn own_score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        let sample = Sample::new(x.clone(), y.clone());
        let y = sample.single_target("PoissonRegressor")?.view().index_axis_move(ndarray::Axis(1), 0);
        weights.map(|weights| check_weights(weights, y.len())).transpose()?;
        Family::Poisson.check_targets(y)?;
        let mean = weights.map_or(y.sum() / y.len() as f64, |weights| (&y * &weights).sum() / weights.sum());
        let mut counted =
            (0..y.len()).filter(|&row| weights.is_none_or(|weights| weights[row] > 0.0)).map(|row| y[row]);
        if counted.next().is_none_or(|first| counted.all(|count| count == first)) {
            bail!("D² is undefined unless the true values differ"; "use scoring = \"neg_mean_squared_error\" in validation");
        }
        let deviance = |eta: ArrayView1<f64>| Family::Poisson.deviance(y, eta, weights);
        Ok(1.0
            - deviance(self.0.map.apply(x.view())?.column(0)) / deviance(Array1::from_elem(y.len(), mean.ln()).view()))
    }
}
