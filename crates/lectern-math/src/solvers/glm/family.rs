//! The distributions of `y`, each with its link.

use ndarray::ArrayView1;

use crate::simd::{Function, Math};
use crate::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `y` is from 0 to 1, and the link is the logit.
    Binomial,
    /// `y` is one of so many classes, counted from 0. Each has a linear predictor.
    Multinomial(usize),
    /// `y` is zero or more, and the link is the logarithm.
    Poisson,
    /// `y` is more than zero, and the link is the logarithm.
    Gamma,
    /// Gamma, with the reciprocal as its link.
    GammaInverse,
}

/// The best fit that has no features.
pub(super) struct Start {
    pub predictors: Vec<f64>,
    /// Of a row's loss there.
    pub curvature: f64,
    /// A change in the linear predictor that matters.
    pub unit: f64,
}

/// A row's loss, and its derivatives by the linear predictor.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The loss is this plus `ln(1 + excess)`, whose logarithms are taken many at a time.
    pub loss: f64,
    pub excess: f64,
    pub slope: f64,
    pub curvature: f64,
}

#[inline(always)]
pub(super) fn binomial(math: Math, eta: f64, y: f64) -> Terms {
    let odds = math.exp(-eta.abs());
    let likelier = 1.0 / (1.0 + odds);
    let (yes, no) = if eta >= 0.0 { (likelier, odds * likelier) } else { (odds * likelier, likelier) };
    let loss = eta * if eta >= 0.0 { 1.0 - y } else { -y };
    Terms { loss, excess: odds, slope: (1.0 - y) * yes - y * no, curvature: yes * no }
}

#[inline(always)]
pub(super) fn poisson(math: Math, eta: f64, y: f64) -> Terms {
    let mean = math.exp(eta);
    Terms { loss: mean - y * eta, excess: 0.0, slope: mean - y, curvature: mean }
}

#[inline(always)]
pub(super) fn gamma(math: Math, eta: f64, y: f64) -> Terms {
    let ratio = y * math.exp(-eta);
    Terms { loss: ratio + eta, excess: 0.0, slope: 1.0 - ratio, curvature: ratio }
}

/// The loss is NaN where the mean would be negative.
#[inline(always)]
pub(super) fn gamma_inverse(_: Math, eta: f64, y: f64) -> Terms {
    Terms { loss: y * eta - (y * eta).ln(), excess: 0.0, slope: y - eta.recip(), curvature: eta.powi(-2) }
}

impl Family {
    /// How many linear predictors a row has.
    pub(super) fn predictors(self) -> usize {
        if let Self::Multinomial(classes) = self { classes } else { 1 }
    }

    /// The mean of `y` for a linear predictor. Of [`Self::Multinomial`], that of a class against one whose predictor is 0.
    pub fn mean(self, eta: f64) -> f64 {
        match self {
            Self::Binomial | Self::Multinomial(_) => Function::Expit.of(eta),
            Self::Poisson | Self::Gamma => eta.exp(),
            Self::GammaInverse => eta.recip(),
        }
    }

    /// The variance of `y`, over the dispersion.
    pub fn variance(self, mean: f64) -> f64 {
        match self {
            Self::Binomial | Self::Multinomial(_) => mean * (1.0 - mean),
            Self::Poisson => mean,
            Self::Gamma | Self::GammaInverse => mean * mean,
        }
    }

    /// A row's weight in Fisher's information.
    pub fn working_weight(self, eta: f64) -> f64 {
        match self {
            Self::Binomial | Self::Multinomial(_) => self.mean(eta) * self.mean(-eta),
            Self::Gamma => 1.0,
            Self::Poisson | Self::GammaInverse => self.variance(self.mean(eta)),
        }
    }

    /// Twice the log-likelihood that one row loses beside a perfect fit. It is NaN for [`Self::Multinomial`].
    pub fn unit_deviance(self, y: f64, eta: f64) -> f64 {
        let surprise = |y: f64, log_mean: f64| if y == 0.0 { 0.0 } else { y * (y.ln() - log_mean) };
        let log_chance = |eta: f64| eta.min(0.0) - (-eta.abs()).exp().ln_1p();
        2.0 * match self {
            Self::Binomial => surprise(y, log_chance(eta)) + surprise(1.0 - y, log_chance(-eta)),
            Self::Multinomial(_) => f64::NAN,
            Self::Poisson => surprise(y, eta) - (y - eta.exp()),
            Self::Gamma | Self::GammaInverse => {
                let ratio = y / self.mean(eta);
                ratio - 1.0 - ratio.ln()
            }
        }
    }

    pub fn deviance(self, y: ArrayView1<f64>, eta: ArrayView1<f64>, weights: Option<ArrayView1<f64>>) -> f64 {
        let weighted = |row: usize| weights.map_or(1.0, |weights| weights[row]) * self.unit_deviance(y[row], eta[row]);
        (0..y.len()).map(weighted).sum()
    }

    pub(crate) fn check_targets(self, y: ArrayView1<f64>) -> Result<()> {
        let (is_possible, wanted): (&dyn Fn(f64) -> bool, _) = match self {
            Self::Binomial => (&|y| (0.0..=1.0).contains(&y), "a binomial model needs values from 0 to 1"),
            Self::Multinomial(classes) => {
                (&move |y| (y as usize) < classes && y == y as usize as f64, "classes are counted from 0")
            }
            Self::Poisson => (&|y| y >= 0.0, "a Poisson model needs counts or rates, which are zero or more"),
            Self::Gamma | Self::GammaInverse => (&|y| y > 0.0, "a gamma model needs values above zero"),
        };
        match y.iter().position(|&y| !(y.is_finite() && is_possible(y))) {
            Some(row) => bail!("y has {:?} in row {row}", y[row]; "{wanted}"),
            None => Ok(()),
        }
    }

    /// `shares` are weights that add up to one. If the fit `is_free` to reach any constant, that must be finite.
    pub(super) fn start(self, y: &[f64], shares: &[f64], is_free: bool) -> Result<Start> {
        let mean_of =
            |value: &dyn Fn(f64) -> f64| y.iter().zip(shares).map(|(&y, share)| value(y) * share).sum::<f64>();
        let mean = mean_of(&|y| y);
        let (mut predictors, curvature) = match self {
            Self::Binomial => (vec![mean.ln() - mean_of(&|y| 1.0 - y).ln()], mean * (1.0 - mean)),
            Self::Multinomial(classes) => {
                let mut sizes = vec![0.0; classes];
                y.iter().zip(shares).for_each(|(&class, share)| sizes[class as usize] += share);
                let centre = sizes.iter().map(|size: &f64| size.ln()).sum::<f64>() / classes as f64;
                (sizes.iter().map(|size| size.ln() - centre).collect(), (classes as f64).recip())
            }
            Self::Poisson => (vec![mean.ln()], mean),
            Self::Gamma => (vec![mean.ln()], 1.0),
            Self::GammaInverse => (vec![mean.recip()], mean * mean),
        };
        if !predictors.iter().all(|predictor| predictor.is_finite()) {
            match (is_free, self) {
                (false, _) => predictors.fill(0.0),
                (true, Self::Multinomial(_)) => bail!("a class has no rows, so no finite intercept fits it"),
                (true, _) => {
                    bail!("y is {:?} in every row, so no finite intercept fits it", y[0]; "there is nothing to predict")
                }
            }
        }
        let unit = if self == Self::GammaInverse { mean.recip() } else { 1.0 };
        Ok(Start { predictors, curvature: if curvature.is_normal() { curvature } else { 1.0 }, unit })
    }
}
