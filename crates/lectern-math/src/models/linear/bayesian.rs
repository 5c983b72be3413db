use ndarray::{Array1, Array2, Axis};

use crate::least_squares::LinearMap;
use crate::linalg::columns::column_moments;
use crate::linalg::{gram, matmul, matvec};
use crate::models::Linear;
use crate::models::spectrum::Spectrum;
use crate::models::{Data, Estimator, Fit, Fitted, Sample, model};
use crate::{Result, bail, memory, monitor};

model! {
    /// Ridge regression whose penalty, `lambda_ / alpha_`, maximises the evidence. `alpha_` is the precision of the
    /// noise, `lambda_` that of the coefficients, and `sigma_` their covariance. `predict` takes `return_std`.
    regressor BayesianRidge() {
        max_iter: usize = 300 => POSITIVE,
        /// It stops when the coefficients change by less than this in all.
        tol: f64 = 1e-3 => NON_NEGATIVE,
        alpha_1: f64 = 1e-6 => NON_NEGATIVE,
        alpha_2: f64 = 1e-6 => NON_NEGATIVE,
        lambda_1: f64 = 1e-6 => NON_NEGATIVE,
        lambda_2: f64 = 1e-6 => NON_NEGATIVE,
        alpha_init: Option<f64> = None => POSITIVE,
        lambda_init: Option<f64> = None => POSITIVE,
        fit_intercept: bool = true,
    }
    example "BayesianRidge().fit([0, 1, 2, 3], [1, 3.2, 4.9, 7]).predict([4], return_std = true)"
}

/// `sigma_` has the square of this many numbers at most; wider fits go without it.
const WIDEST_COVARIANCE: usize = 2000;

/// A linear prediction, with the uncertainty of its coefficients.
pub struct BayesianLinear {
    linear: Linear,
    spectrum: Spectrum,
    /// Of the coefficients along each axis, and along any other direction.
    variances: Array1<f64>,
    prior_variance: f64,
    noise_variance: f64,
}

impl AsRef<Linear> for BayesianLinear {
    fn as_ref(&self) -> &Linear {
        &self.linear
    }
}

impl Estimator for BayesianRidge {
    type Function = BayesianLinear;

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (x, y) = (sample.x.view(), sample.single_target("BayesianRidge")?);
        let [mean, variance] = column_moments(y.view(), None)?;
        let level = mean * f64::from(self.fit_intercept);
        let (spectrum, centred) = (Spectrum::nonzero(x, self.fit_intercept)?, &y.view().column(0) - level[0]);
        let (left, squares) = (spectrum.left_vectors(x)?, spectrum.values.pow2());
        let along = matvec(left.t(), centred.view())?;
        let beyond = (centred - matvec(left.view(), along.view())?).pow2().sum();
        let coordinates = |penalty: f64| &along * &spectrum.values / (&squares + penalty);

        let (mut alpha, mut lambda) =
            (self.alpha_init.unwrap_or(1.0 / (variance[0] + f64::EPSILON)), self.lambda_init.unwrap_or(1.0));
        let (mut previous, mut steps, mut change) = (None, 0, f64::INFINITY);
        while steps < self.max_iter && change >= self.tol && change > 0.0 {
            monitor::progress("BayesianRidge", steps, self.max_iter)?;
            let (penalty, coef) = (lambda / alpha, coordinates(lambda / alpha));
            let loss = beyond + (&along * penalty / (&squares + penalty)).pow2().sum();
            let effective = (&squares / (&squares + penalty)).sum();
            lambda = (effective + 2.0 * self.lambda_1) / (coef.dot(&coef) + 2.0 * self.lambda_2);
            alpha = (y.rows() as f64 - effective + 2.0 * self.alpha_1) / (loss + 2.0 * self.alpha_2);
            if let Some(previous) = previous.replace(coef.clone()) {
                change = matvec(spectrum.axes.view(), (coef - previous).view())?.abs().sum();
            }
            steps += 1;
        }
        monitor::progress("BayesianRidge", self.max_iter, self.max_iter)?;
        if !(lambda / alpha).is_normal() {
            bail!("the precisions ran off to {alpha} and {lambda}"; "keep alpha_2 and lambda_2 above zero, and scale the data");
        }
        if change >= self.tol && change > 0.0 {
            monitor::warn(format!(
                "BayesianRidge did not converge in {steps} steps. Raise max_iter, or scale the features"
            ));
        }

        let coef = matvec(spectrum.axes.view(), coordinates(lambda / alpha).view())?.insert_axis(Axis(1));
        let map = LinearMap::through(spectrum.mean.clone(), level, coef);
        let variances = (squares * alpha + lambda).recip();
        let sigma =
            (x.ncols() <= WIDEST_COVARIANCE).then(|| covariance(&spectrum, &variances, lambda.recip())).transpose()?;
        let posterior = |linear| BayesianLinear {
            linear,
            spectrum,
            variances,
            prior_variance: lambda.recip(),
            noise_variance: alpha.recip(),
        };
        let mut fit =
            Linear::fit_with(map, y, posterior).with("alpha_", alpha).with("lambda_", lambda).with("n_iter_", steps);
        fit.attributes.extend(sigma.map(|sigma| ("sigma_", sigma.into())));
        Ok(fit)
    }
}

fn covariance(spectrum: &Spectrum, variances: &Array1<f64>, prior_variance: f64) -> Result<Array2<f64>> {
    let seen = gram((&spectrum.axes * &variances.sqrt()).t())?;
    if spectrum.axes.is_square() {
        return Ok(seen);
    }
    Ok(seen + (Array2::<f64>::eye(spectrum.mean.len()) - gram(spectrum.axes.t())?) * prior_variance)
}

impl Fitted for BayesianLinear {
    fn apply(&self, x: &Data) -> Result<Data> {
        self.linear.apply(x)
    }

    fn std(&self, x: &Data) -> Result<Array2<f64>> {
        memory::check(x.rows(), 3 * x.columns(), "a centred copy")?;
        let (axes, centred) = (&self.spectrum.axes, &x.view() - &self.spectrum.mean);
        let along = matmul(centred.view(), axes.view())?;
        let mut variance = matvec(along.pow2().view(), self.variances.view())? + self.noise_variance;
        if !axes.is_square() {
            let unseen = centred - matmul(along.view(), axes.t())?;
            variance.scaled_add(self.prior_variance, &unseen.pow2().sum_axis(Axis(1)));
        }
        Ok(variance.sqrt().insert_axis(Axis(1)))
    }
}
