//! A fitted model's standard errors, intervals and diagnostics.

use ndarray::{Array1, Zip};

use super::linear::Ordinary;
use super::model::Learned;
use super::{Data, Fitted, Model, Sample};
use crate::linalg::vector_norm;
use crate::stats::inference::Inference;
use crate::stats::{Diagnostics, Interval, Summary};
use crate::{Result, bail};

fn as_ordinary(learned: &Learned) -> Option<&Ordinary> {
    learned.function()
}

fn ordinary<'a>(learned: &'a Learned, method: &str) -> Result<&'a Ordinary> {
    match as_ordinary(learned) {
        Some(fit) => Ok(fit),
        None => bail!("only a LinearRegression has {method}";
            "for the uncertainty of other fits, use BayesianRidge or GaussianProcessRegressor with return_std = true"),
    }
}

impl Ordinary {
    fn inference(&self) -> Result<Inference<'_>> {
        let (sample, has_intercept) = (&self.sample, self.has_intercept);
        let analysis = match self.analysis.get() {
            Some(analysis) => analysis,
            None => sample.problem(has_intercept)?.analyse().map(|found| self.analysis.get_or_init(|| found))?,
        };
        let (x, y) = (sample.x.view(), sample.targets()?.view());
        Ok(Inference { x, y, weights: sample.weights(), has_intercept, analysis })
    }

    fn summary(&self) -> Result<Summary> {
        let names = self.has_intercept.then(|| "intercept".to_owned()).into_iter().chain(self.sample.x.labels());
        let inference = self.inference()?;
        inference.summary(&inference.noise()?, &self.linear.map, names.collect())
    }
}

impl Model {
    /// The table of a `LinearRegression`, which may be the last step of a pipeline.
    pub fn summary(&self) -> Result<Summary> {
        ordinary(&self.last_stage(None)?.0, "a summary")?.summary()
    }

    /// The diagonal of the hat matrix: how much each training row pulls the fit towards itself.
    pub fn leverage(&self) -> Result<Array1<f64>> {
        ordinary(&self.last_stage(None)?.0, "leverage")?.inference()?.leverage()
    }

    /// The lower and upper ends of an interval that holds the truth with chance `level`.
    pub fn predict_interval(&self, x: impl Into<Data>, level: f64, kind: Interval) -> Result<(Data, Data)> {
        let (learned, x) = self.predicting_stage(&x.into())?;
        let fit = ordinary(&learned, "predict_interval")?;
        let (inference, mean) = (fit.inference()?, fit.apply(&x)?);
        let noise = inference.noise()?;
        let reach = noise.reach(level)? * inference.prediction_errors(&noise, x.view(), kind)?;
        let end = |values| Data::shaped(values, mean.is_vector());
        Ok((end(&mean.view() - &reach), end(&mean.view() + &reach)))
    }

    pub fn diagnostics(&self, x: impl Into<Data>, y: impl Into<Data>) -> Result<Diagnostics> {
        let sample = Sample::new(x, y);
        sample.check_shapes()?;
        let (y, (learned, x)) = (sample.targets()?, self.predicting_stage(&sample.x)?);
        y.check_finite("y")?;
        let fitted = learned.fit.function.apply(&x)?;
        if y.columns() != 1 || fitted.columns() != 1 {
            bail!("diagnostics are of one target"; "fit each column of y on its own: y[:, 0]");
        }
        let fitted = fitted.view().column(0).to_owned();
        let (residuals, rows) = (&y.view().column(0) - &fitted, fitted.len());
        let mut spread = Array1::from_elem(rows, vector_norm(residuals.view(), 2.0) / (rows as f64).sqrt());
        let mut leverage = None;
        if let Some(fit) = as_ordinary(&learned) {
            let inference = fit.inference()?;
            let (noise, mut variance) =
                (inference.noise()?.size[0], inference.analysis.factor.prediction_variance(x.view())?);
            // A fit is drawn towards its own rows, and misses new ones by its error as well as theirs.
            let own_rows = fit.sample.x.view() == x.view();
            let weights = fit.sample.weights.clone().filter(|_| own_rows).unwrap_or_else(|| Array1::ones(rows));
            variance *= &weights;
            let sign = if own_rows { -1.0 } else { 1.0 };
            spread =
                Zip::from(&variance).and(&weights).map_collect(|h, w| noise * ((1.0 + sign * h) / w).max(0.0).sqrt());
            leverage = Some(variance);
        }
        Ok(Diagnostics::new(fitted, residuals, &spread, leverage))
    }
}
