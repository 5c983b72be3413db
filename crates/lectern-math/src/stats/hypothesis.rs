//! The t-tests, and the test of a correlation.

use ndarray::{Array1, ArrayView1, Axis};

use super::{Law, check_level};
use crate::exact::{Wide, reciprocal_power_of_two};
use crate::linalg::checks::largest_magnitude;
use crate::linalg::columns::column_means;
use crate::linalg::{dot, vector_norm};
use crate::{Result, bail};

/// What is suspected, in place of no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    TwoSided,
    Less,
    Greater,
}

impl Alternative {
    /// The chance of a statistic as extreme as this, under a symmetric law.
    pub(super) fn p_value(self, law: Law, statistic: f64) -> f64 {
        match self {
            Self::TwoSided => 2.0 * law.sf(statistic.abs()),
            Self::Less => law.cdf(statistic),
            Self::Greater => law.sf(statistic),
        }
    }

    /// The chances below and above a confidence interval.
    pub(super) fn outside(self, level: f64) -> Result<[f64; 2]> {
        check_level(level)?;
        Ok(match self {
            Self::TwoSided => [(1.0 - level) / 2.0; 2],
            Self::Less => [0.0, 1.0 - level],
            Self::Greater => [1.0 - level, 0.0],
        })
    }

    fn interval(self, law: Law, centre: f64, error: f64, level: f64) -> Result<[f64; 2]> {
        let [below, above] = self.outside(level)?;
        Ok([centre + error * law.ppf(below), centre + error * law.isf(above)])
    }
}

/// A sample about its mean, in units that keep its squares in range.
struct Centred {
    mean: Wide,
    deviations: Array1<f64>,
    scale: f64,
}

impl Centred {
    fn of(values: ArrayView1<f64>) -> Result<Self> {
        if values.is_empty() {
            bail!("a sample is empty");
        }
        if values.iter().any(|value| !value.is_finite()) {
            bail!("a sample has a value that is not finite");
        }
        let scale = reciprocal_power_of_two(largest_magnitude(values.insert_axis(Axis(0))));
        let mut deviations = &values * scale;
        let mut centre = || -> Result<f64> {
            let mean = column_means(deviations.view().insert_axis(Axis(1)), None)?[0];
            deviations -= mean;
            Ok(mean / scale)
        };
        // The second round finds what rounding took from the mean, which counts when the spread is small beside it.
        Ok(Self { mean: Wide::sum(centre()?, centre()?), deviations, scale })
    }

    fn count(&self) -> f64 {
        self.deviations.len() as f64
    }

    /// The root of the sum of squared deviations.
    fn length(&self) -> f64 {
        vector_norm(self.deviations.view(), 2.0) / self.scale
    }

    fn error_of_mean(&self) -> Result<f64> {
        if self.deviations.len() < 2 {
            bail!("a sample of one value has no spread to test against"; "give two values at least");
        }
        Ok(self.length() / (self.count() * (self.count() - 1.0)).sqrt())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TTest {
    pub statistic: f64,
    pub pvalue: f64,
    pub df: f64,
    /// The mean, or the difference of the means.
    estimate: f64,
    error: f64,
    alternative: Alternative,
}

impl TTest {
    pub fn one_sample(values: ArrayView1<f64>, mean: f64, alternative: Alternative) -> Result<Self> {
        let sample = Centred::of(values)?;
        Self::new(sample.mean, mean, sample.error_of_mean()?, sample.count() - 1.0, alternative)
    }

    pub fn paired(a: ArrayView1<f64>, b: ArrayView1<f64>, alternative: Alternative) -> Result<Self> {
        check_pairs(a, b)?;
        Self::one_sample((&a - &b).view(), 0.0, alternative)
    }

    /// Student's test, or Welch's if the variances may differ.
    pub fn independent(
        a: ArrayView1<f64>,
        b: ArrayView1<f64>,
        equal_variances: bool,
        alternative: Alternative,
    ) -> Result<Self> {
        let (a, b) = (Centred::of(a)?, Centred::of(b)?);
        let (error, df) = if equal_variances && a.count() + b.count() > 2.0 {
            let df = a.count() + b.count() - 2.0;
            (a.length().hypot(b.length()) * ((1.0 / a.count() + 1.0 / b.count()) / df).sqrt(), df)
        } else {
            let (of_a, of_b) = (a.error_of_mean()?, b.error_of_mean()?);
            let error = of_a.hypot(of_b);
            (error, 1.0 / ((of_a / error).powi(4) / (a.count() - 1.0) + (of_b / error).powi(4) / (b.count() - 1.0)))
        };
        Self::new(a.mean - b.mean, 0.0, error, df, alternative)
    }

    fn new(estimate: Wide, null: f64, error: f64, df: f64, alternative: Alternative) -> Result<Self> {
        if error == 0.0 {
            bail!("the values do not vary, so there is no spread to test against");
        }
        if !null.is_finite() || !error.is_finite() {
            bail!("the mean or the spread is not finite");
        }
        let statistic = (estimate - null.into()).high / error;
        let pvalue = alternative.p_value(Law::T(df), statistic);
        Ok(Self { statistic, pvalue, df, estimate: estimate.high, error, alternative })
    }

    pub fn confidence_interval(&self, level: f64) -> Result<[f64; 2]> {
        self.alternative.interval(Law::T(self.df), self.estimate, self.error, level)
    }
}

/// Pearson's coefficient, and its test against zero.
#[derive(Clone, Copy, Debug)]
pub struct Correlation {
    pub statistic: f64,
    pub pvalue: f64,
    pairs: f64,
    alternative: Alternative,
}

impl Correlation {
    pub fn pearson(x: ArrayView1<f64>, y: ArrayView1<f64>, alternative: Alternative) -> Result<Self> {
        check_pairs(x, y)?;
        let direction = |values, name: &str| {
            let deviations = Centred::of(values)?.deviations;
            match vector_norm(deviations.view(), 2.0) {
                0.0 => bail!("{name} does not vary, so it has no correlation"),
                length => Ok::<_, crate::Error>(deviations / length),
            }
        };
        let (pairs, x, mut y) = (x.len() as f64, direction(x, "x")?, direction(y, "y")?);
        let statistic = dot(x.view(), y.view())?.clamp(-1.0, 1.0);
        if pairs == 2.0 {
            return Ok(Self { statistic: statistic.signum(), pvalue: 1.0, pairs, alternative });
        }
        // What is left of y gives √(1 - r²) without the cancellation.
        y.scaled_add(-statistic, &x);
        let t = statistic * (pairs - 2.0).sqrt() / vector_norm(y.view(), 2.0);
        Ok(Self { statistic, pvalue: alternative.p_value(Law::T(pairs - 2.0), t), pairs, alternative })
    }

    /// By Fisher's transformation.
    pub fn confidence_interval(&self, level: f64) -> Result<[f64; 2]> {
        if self.pairs <= 3.0 {
            return check_level(level).map(|()| [-1.0, 1.0]);
        }
        let centre = self.statistic.atanh().clamp(-f64::MAX, f64::MAX);
        Ok(self.alternative.interval(Law::Normal, centre, (self.pairs - 3.0).powf(-0.5), level)?.map(f64::tanh))
    }
}

fn check_pairs(a: ArrayView1<f64>, b: ArrayView1<f64>) -> Result<()> {
    if a.len() != b.len() {
        bail!("the samples have {} and {} values, so they are not pairs", a.len(), b.len();
            "give them one value each for every subject; ttest_ind compares two separate groups");
    }
    Ok(())
}
