//! What the noise in `y` means for an ordinary least-squares fit: standard errors, intervals and leverage.

use ndarray::{Array1, Array2, Axis, Zip};
use statrs::function::{beta::beta_reg, erf::erfc_inv};

use super::linear::Ordinary;
use super::model::Learned;
use super::{Data, Fitted, Model, Sample, Summary};
use crate::exact::reciprocal_power_of_two;
use crate::least_squares::{Analysis, Problem};
use crate::linalg::checks::largest_magnitude;
use crate::linalg::columns::column_moments;
use crate::linalg::vector_norm;
use crate::{Result, bail};

/// What an interval is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interval {
    /// The true mean of `y` at a point.
    Mean,
    /// A new observation there.
    Observation,
}

/// The values behind the usual plots of a fit, one for each row.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub fitted: Array1<f64>,
    pub residuals: Array1<f64>,
    /// Residuals over their standard deviations.
    pub standardised: Array1<f64>,
    /// Where the sorted `standardised` would lie if the noise were normal.
    pub normal_quantiles: Array1<f64>,
    /// Only for a `LinearRegression`.
    pub leverage: Option<Array1<f64>>,
}

/// The chance that an F variable with these degrees of freedom exceeds `f`.
fn f_tail(f: f64, above: f64, below: f64) -> f64 {
    if f.is_nan() || above <= 0.0 {
        return f64::NAN;
    }
    beta_reg(below / 2.0, above / 2.0, below / (below + above * f.max(0.0)))
}

/// The `t` such that Student's variable lies between `-t` and `t` with chance `level`.
fn t_quantile(level: f64, freedom: f64) -> f64 {
    let (mut low, mut high) = (1e-20_f64, 1e20_f64);
    for _ in 0..64 {
        let middle = (low * high).sqrt();
        *(if f_tail(middle * middle, 1.0, freedom) > 1.0 - level { &mut low } else { &mut high }) = middle;
    }
    high
}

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
    fn analysis(&self) -> Result<&Analysis> {
        if let Some(analysis) = self.analysis.get() {
            return Ok(analysis);
        }
        let analysis = self.sample.problem(self.has_intercept)?.analyse()?;
        Ok(self.analysis.get_or_init(|| analysis))
    }

    /// The degrees of freedom of the residuals, and the standard deviation of each target's noise.
    fn noise(&self) -> Result<(usize, Array1<f64>)> {
        let (analysis, rows) = (self.analysis()?, self.sample.x.rows());
        let used = analysis.solution.rank + usize::from(self.has_intercept);
        if rows <= used {
            bail!("{used} coefficients fit {rows} rows exactly, so nothing is left to estimate the noise from";
                "use more rows or fewer columns");
        }
        let roots = self.sample.weights().map_or_else(|| Array1::ones(rows), |weights| weights.sqrt());
        let lengths = analysis.residuals.map_axis(Axis(0), |residuals| vector_norm((&residuals * &roots).view(), 2.0));
        Ok((rows - used, lengths / ((rows - used) as f64).sqrt()))
    }

    /// Whether the fit can add a constant, through its intercept or through its columns.
    fn spans_constant(&self) -> Result<bool> {
        if self.has_intercept {
            return Ok(true);
        }
        let (x, ones) = (self.sample.x.view(), Array2::ones((self.sample.x.rows(), 1)));
        Ok(Problem::new(x, ones.view()).solve()?.map.apply(x)?.iter().all(|value| (value - 1.0).abs() < 1e-10))
    }

    fn summary(&self) -> Result<Summary> {
        let y = self.sample.targets()?;
        if y.columns() != 1 {
            bail!("a summary is of one target, but y has {} columns", y.columns(); "fit each on its own: y[:, 0]");
        }
        let (analysis, (freedom, noise)) = (self.analysis()?, self.noise()?);
        let (mut names, mut coef) = (self.sample.x.labels(), self.linear.map.coef.column(0).to_vec());
        let mut errors = analysis.factor.unit_errors()?.to_vec();
        analysis.solution.dependent.iter().flatten().for_each(|&column| errors[column] = f64::NAN);
        if self.has_intercept {
            let at_zero = analysis.factor.prediction_variance(Array2::zeros((1, coef.len())).view())?[0].sqrt();
            names.insert(0, "intercept".to_owned());
            coef.insert(0, self.linear.map.intercept[0]);
            errors.insert(0, if analysis.intercept_is_determined { at_zero } else { f64::NAN });
        }
        let (coef, se, dof) = (Array1::from(coef), Array1::from(errors) * noise[0], freedom as f64);
        let t = &coef / &se;
        let reach = &se * t_quantile(0.95, dof);

        let (rows, constant) = (y.rows(), usize::from(self.spans_constant()?));
        let scale = reciprocal_power_of_two(largest_magnitude(y.view()));
        let [mean, variance] = column_moments((&y.view() * scale).view(), self.sample.weights())?;
        let total = self.sample.total_weight() * (variance[0] + if constant == 1 { 0.0 } else { mean[0] * mean[0] });
        let unexplained = if total == 0.0 { f64::NAN } else { (noise[0] * scale).powi(2) * dof / total };
        let model_freedom = rows - freedom - constant;
        let f = (1.0 - unexplained) / model_freedom as f64 / (unexplained / dof);
        Ok(Summary {
            p: t.mapv(|t| f_tail(t * t, 1.0, dof)),
            low: &coef - &reach,
            high: &coef + &reach,
            names,
            coef,
            se,
            t,
            r2: 1.0 - unexplained,
            adj_r2: 1.0 - unexplained * (rows - constant) as f64 / dof,
            residual_sd: noise[0],
            f,
            f_p: f_tail(f, model_freedom as f64, dof),
            n: rows,
            df_model: model_freedom,
            df_resid: freedom,
        })
    }
}

impl Model {
    /// The table of a `LinearRegression`, which may be the last step of a pipeline.
    pub fn summary(&self) -> Result<Summary> {
        ordinary(&self.last_stage(None)?.0, "a summary")?.summary()
    }

    /// The diagonal of the hat matrix: how much each training row pulls the fit towards itself.
    pub fn leverage(&self) -> Result<Array1<f64>> {
        let learned = self.last_stage(None)?.0;
        let fit = ordinary(&learned, "leverage")?;
        let variance = fit.analysis()?.factor.prediction_variance(fit.sample.x.view())?;
        Ok(fit.sample.weights().map_or_else(|| variance.clone(), |weights| &variance * &weights))
    }

    /// The lower and upper ends of an interval that holds the truth with chance `level`.
    pub fn predict_interval(&self, x: impl Into<Data>, level: f64, kind: Interval) -> Result<(Data, Data)> {
        if !(level > 0.0 && level < 1.0) {
            bail!("level must be between 0 and 1, not {level}"; "for 95%, write level = 0.95");
        }
        let (learned, x) = self.predicting_stage(&x.into())?;
        let fit = ordinary(&learned, "predict_interval")?;
        let ((freedom, noise), mean) = (fit.noise()?, fit.apply(&x)?);
        let variance = fit.analysis()?.factor.prediction_variance(x.view())? + f64::from(kind == Interval::Observation);
        let reach = variance.sqrt().insert_axis(Axis(1)) * (noise * t_quantile(level, freedom as f64));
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
            let (noise, mut variance) = (fit.noise()?.1[0], fit.analysis()?.factor.prediction_variance(x.view())?);
            // A fit is drawn towards its own rows, and misses new ones by its error as well as theirs.
            let own_rows = fit.sample.x.view() == x.view();
            let weights = fit.sample.weights.clone().filter(|_| own_rows).unwrap_or_else(|| Array1::ones(rows));
            variance *= &weights;
            let sign = if own_rows { -1.0 } else { 1.0 };
            spread =
                Zip::from(&variance).and(&weights).map_collect(|h, w| noise * ((1.0 + sign * h) / w).max(0.0).sqrt());
            leverage = Some(variance);
        }
        let standardised = Zip::from(&residuals).and(&spread).map_collect(|r, s| if *s > 0.0 { r / s } else { 0.0 });
        let normal_quantiles =
            Array1::from_shape_fn(rows, |i| -std::f64::consts::SQRT_2 * erfc_inv((2 * i + 1) as f64 / rows as f64));
        Ok(Diagnostics { fitted, residuals, standardised, normal_quantiles, leverage })
    }
}
