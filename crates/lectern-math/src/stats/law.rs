//! A distribution with one value for each parameter, before it is moved or stretched.

use std::f64::consts::LN_2;

use super::quantile;
use super::special::{
    LN_ROOT_TAU, Tails, beta_tails, gamma_tails, half_deviance, ln_beta_kernel, ln_poisson, normal_tails,
    stirling_error,
};
use crate::random::Random;

/// Beyond this many times `√df`, a tail of Student's distribution is a pure power, and squares would soon overflow.
const FAR: f64 = 1e100;

/// The parameters are taken on trust. [`Distribution`](super::Distribution) checks them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Normal,
    /// Student's, with its degrees of freedom.
    T(f64),
    /// The degrees of freedom above and below.
    F(f64, f64),
    ChiSquared(f64),
    /// The number of trials, and the chance in each.
    Binomial(f64, f64),
    Poisson(f64),
}

impl Law {
    /// The chance of `x` or less.
    pub fn cdf(self, x: f64) -> f64 {
        self.tails(x).lower
    }

    /// The chance of more than `x`.
    pub fn sf(self, x: f64) -> f64 {
        self.tails(x).upper
    }

    pub fn ppf(self, chance: f64) -> f64 {
        self.quantile(Tails::of_lower(chance))
    }

    pub fn isf(self, chance: f64) -> f64 {
        self.quantile(Tails::of_upper(chance))
    }

    fn tails(self, x: f64) -> Tails {
        match self {
            _ if x.is_nan() => Tails::of_lower(x),
            Self::Normal => normal_tails(x),
            Self::T(df) if x < 0.0 => Tails::of_lower(0.5 * size_of_t(df, -x).upper),
            Self::T(df) => Tails::of_upper(0.5 * size_of_t(df, x).upper),
            _ if x < 0.0 => Tails::of_lower(0.0),
            Self::F(above, below) => {
                let [share, rest] = shares(x * (above / below));
                beta_tails(above / 2.0, below / 2.0, share, rest)
            }
            Self::ChiSquared(df) => gamma_tails(df / 2.0, x / 2.0),
            Self::Binomial(n, _) if x >= n => Tails::of_lower(1.0),
            Self::Binomial(n, p) => beta_tails(x.floor() + 1.0, n - x.floor(), p, 1.0 - p).swapped(),
            Self::Poisson(_) if x == f64::INFINITY => Tails::of_lower(1.0),
            Self::Poisson(mean) => gamma_tails(x.floor() + 1.0, mean).swapped(),
        }
    }

    /// The logarithm of the density, or of a count's chance.
    pub fn ln_density(self, x: f64) -> f64 {
        let at_zero = |df: f64, for_two: f64| if df == 2.0 { for_two } else { (2.0 - df) * f64::INFINITY };
        match self {
            _ if x.is_nan() => x,
            Self::Normal => -0.5 * x * x - LN_ROOT_TAU,
            Self::T(df) => {
                let (half, ratio) = (df / 2.0, x.abs() / df.sqrt());
                let peak = stirling_error(half + 0.5) - stirling_error(half) - half_deviance(half, half + 0.5, -0.5);
                peak - LN_ROOT_TAU - (half + 0.5) * if ratio > FAR { 2.0 * ratio.ln() } else { ratio.powi(2).ln_1p() }
            }
            _ if x < 0.0 || x == f64::INFINITY => f64::NEG_INFINITY,
            Self::F(above, _) if x == 0.0 => at_zero(above, 0.0),
            Self::F(above, below) => {
                let [share, rest] = shares(x * (above / below));
                ln_beta_kernel(above / 2.0, below / 2.0, share, rest) - x.ln()
            }
            Self::ChiSquared(df) if x == 0.0 => at_zero(df, -LN_2),
            Self::ChiSquared(df) => ln_poisson(df / 2.0, x / 2.0) + (df / 2.0).ln() - x.ln(),
            _ if x.fract() != 0.0 => f64::NEG_INFINITY,
            Self::Binomial(n, _) if x > n => f64::NEG_INFINITY,
            Self::Binomial(0.0, _) => 0.0,
            Self::Binomial(n, p) if x == 0.0 => n * (-p).ln_1p(),
            Self::Binomial(n, p) if x == n => n * p.ln(),
            Self::Binomial(n, p) => ln_beta_kernel(x, n - x, p, 1.0 - p) + (n / x / (n - x)).ln(),
            Self::Poisson(mean) => ln_poisson(x, mean),
        }
    }

    fn quantile(self, wanted: Tails) -> f64 {
        if wanted.lower.is_nan() {
            return f64::NAN;
        }
        let z = quantile::of_normal(wanted);
        let ln_slope = |x: f64| self.ln_density(x) + x.ln();
        let positive = |guess: f64, bend: &dyn Fn(f64) -> f64| {
            quantile::of_positive(wanted, guess, |x| (self.tails(x), ln_slope(x), bend(x)))
        };
        let count = |most: f64| {
            quantile::of_count(wanted, self.mean() + z * self.variance().sqrt(), most, |count| self.tails(count))
        };
        match self {
            Self::Normal => z,
            Self::T(df) => {
                let (outside, guess) = (2.0 * wanted.lower.min(wanted.upper), near_t(df, z));
                let at = |x: f64| (size_of_t(df, x), ln_slope(x) + LN_2, 1.0 - (df + 1.0) / (1.0 + df / (x * x)));
                quantile::of_positive(Tails::of_upper(outside), guess.abs(), at).copysign(z)
            }
            Self::F(above, below) => positive((z * (2.0 / above + 2.0 / below).sqrt()).exp(), &|x| {
                let [share, rest] = shares(x * (above / below));
                0.5 * (above * rest - below * share)
            }),
            // Wilson and Hilferty's cube.
            Self::ChiSquared(df) => {
                positive(df * (1.0 - 2.0 / (9.0 * df) + z * (2.0 / (9.0 * df)).sqrt()).powi(3), &|x| 0.5 * (df - x))
            }
            Self::Binomial(n, _) => count(n),
            Self::Poisson(_) => count(f64::INFINITY),
        }
    }

    /// Infinite or NaN where SciPy's is.
    pub fn mean(self) -> f64 {
        match self {
            Self::T(..=1.0) | Self::F(_, ..=2.0) => f64::INFINITY,
            Self::Normal | Self::T(_) => 0.0,
            Self::F(_, below) => below / (below - 2.0),
            Self::ChiSquared(mean) | Self::Poisson(mean) => mean,
            Self::Binomial(n, p) => n * p,
        }
    }

    pub fn variance(self) -> f64 {
        match self {
            Self::T(..=1.0) => f64::NAN,
            Self::T(..=2.0) | Self::F(_, ..=4.0) => f64::INFINITY,
            Self::Normal => 1.0,
            Self::T(df) => df / (df - 2.0),
            Self::F(above, below) => 2.0 * self.mean().powi(2) * (above + below - 2.0) / above / (below - 4.0),
            Self::ChiSquared(df) => 2.0 * df,
            Self::Binomial(n, p) => n * p * (1.0 - p),
            Self::Poisson(mean) => mean,
        }
    }

    pub(super) fn draw(self, random: &mut Random) -> f64 {
        match self {
            Self::Normal => random.normal(),
            Self::T(df) => random.standard_t(df),
            Self::F(above, below) => random.f(above, below),
            Self::ChiSquared(df) => random.chisquare(df),
            Self::Binomial(n, p) => random.binomial(n as u64, p) as f64,
            Self::Poisson(mean) => random.poisson(mean) as f64,
        }
    }
}

/// Cornish and Fisher's series for the value of Student's variable that has the tails of the normal `z`.
fn near_t(df: f64, z: f64) -> f64 {
    let s = z * z;
    let terms = [
        ((((79.0 * s + 776.0) * s + 1482.0) * s - 1920.0) * s - 945.0) / 92160.0,
        (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0,
        ((5.0 * s + 16.0) * s + 3.0) / 96.0,
        (s + 1.0) / 4.0,
    ];
    z * (1.0 + terms.iter().fold(0.0, |sum, term| (sum + term) / df))
}

/// The two parts of one that are in the ratio `odds`.
fn shares(odds: f64) -> [f64; 2] {
    if odds == f64::INFINITY { [1.0, 0.0] } else { [odds / (1.0 + odds), 1.0 / (1.0 + odds)] }
}

/// The tails of the absolute value of Student's variable.
fn size_of_t(df: f64, size: f64) -> Tails {
    let ratio = size / df.sqrt();
    let [share, rest] = shares(ratio.min(FAR).powi(2));
    let tails = beta_tails(0.5, df / 2.0, share, rest);
    if ratio > FAR { Tails::of_upper(tails.upper * (FAR / ratio).powf(df)) } else { tails }
}
