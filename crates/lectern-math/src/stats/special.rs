//! The incomplete gamma and beta functions, with both tails to full relative accuracy.
//!
//! Densities are in Loader's saddle-point form, in which no large terms cancel, whatever the size of the parameters.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

pub const LN_ROOT_TAU: f64 = 0.918_938_533_204_672_8;
/// Beyond this size of parameter, the saddle-point tail is right to rounding, and the series are slow.
const ASYMPTOTIC: f64 = 1e8;
/// Far more than any parameter below [`ASYMPTOTIC`] needs.
const MOST_TERMS: usize = 1_000_000;

/// The chances of lying at or below a point, and above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    pub lower: f64,
    pub upper: f64,
}

impl Tails {
    pub fn of_lower(lower: f64) -> Self {
        let lower = lower.clamp(0.0, 1.0);
        Self { lower, upper: 1.0 - lower }
    }

    pub fn of_upper(upper: f64) -> Self {
        Self::of_lower(upper).swapped()
    }

    pub fn swapped(self) -> Self {
        Self { lower: self.upper, upper: self.lower }
    }
}

pub fn normal_tails(z: f64) -> Tails {
    let beyond = 0.5 * libm::erfc(z.abs() * FRAC_1_SQRT_2);
    if z < 0.0 { Tails::of_lower(beyond) } else { Tails::of_upper(beyond) }
}

/// `ln n!` less Stirling's approximation of it.
pub fn stirling_error(n: f64) -> f64 {
    fn directly(n: f64) -> f64 {
        libm::lgamma(n + 1.0) - (n + 0.5) * n.ln() + n - LN_ROOT_TAU
    }
    /// Counts and degrees of freedom nearly always give one of these.
    static OF_HALVES: LazyLock<[f64; 31]> = LazyLock::new(|| std::array::from_fn(|twice| directly(twice as f64 / 2.0)));
    if n <= 15.0 {
        let twice = (2.0 * n) as usize;
        return if twice as f64 == 2.0 * n { OF_HALVES[twice] } else { directly(n) };
    }
    let terms = [-691.0 / 360_360.0, 1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
    terms.iter().fold(0.0, |sum, term| sum / (n * n) + term) / n
}

/// `count ln(count / mean) - gap`, where `gap` is `count - mean` as exactly as the caller knows it.
pub fn half_deviance(count: f64, mean: f64, gap: f64) -> f64 {
    let ratio = 0.5 * gap / count.midpoint(mean);
    if ratio.abs() < 0.2 {
        let series = (1..=12).rev().fold(0.0, |sum, j| (sum + 1.0 / f64::from(2 * j + 1)) * ratio * ratio);
        return gap * ratio + count * (2.0 * ratio * series);
    }
    let quotient = count / mean;
    count * if quotient.is_normal() { quotient.ln() } else { count.ln() - mean.ln() } - gap
}

/// The logarithm of `mean^count exp(-mean) / count!`, for a count that need not be whole.
pub fn ln_poisson(count: f64, mean: f64) -> f64 {
    match (count, mean) {
        (0.0, _) => -mean,
        (_, 0.0 | f64::INFINITY) => f64::NEG_INFINITY,
        _ => -stirling_error(count) - half_deviance(count, mean, count - mean) - LN_ROOT_TAU - 0.5 * count.ln(),
    }
}

/// The logarithm of `x^a y^b / B(a, b)`, where `y` is `1 - x`.
pub fn ln_beta_kernel(a: f64, b: f64, x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 {
        return f64::NEG_INFINITY;
    }
    let spread = 0.5 * (a.min(b).ln() + (a.max(b) / (a + b)).ln());
    spread - LN_ROOT_TAU + stirling_error(a + b) - stirling_error(a) - stirling_error(b) - beta_deviance(a, b, x, y)
}

fn beta_deviance(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let gap = a * y - b * x;
    half_deviance(a, (a + b) * x, gap) + half_deviance(b, (a + b) * y, -gap)
}

/// The tails of a gamma variable of shape `a`.
pub fn gamma_tails(a: f64, x: f64) -> Tails {
    if x <= 0.0 || x == f64::INFINITY {
        return Tails::of_lower(f64::from(x > 0.0));
    }
    if a > ASYMPTOTIC {
        return saddle_point(half_deviance(a, x, a - x), (x - a) / a.sqrt(), 1.0 / a.sqrt());
    }
    let front = ln_poisson(a, x);
    if x < a + 1.0 {
        let (mut term, mut sum, mut below) = (1.0, 1.0, a);
        while term > 1e-20 * sum {
            below += 1.0;
            term *= x / below;
            sum += term;
        }
        return Tails::of_lower((front + sum.ln()).exp());
    }
    let fraction = continued_fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
    Tails::of_upper((front + a.ln() - fraction.ln()).exp())
}

/// The tails of a beta variable at `x`, where `y` is `1 - x`.
pub fn beta_tails(a: f64, b: f64, x: f64, y: f64) -> Tails {
    if x <= 0.0 || y <= 0.0 {
        return Tails::of_lower(f64::from(x > 0.0));
    }
    let gap = a * y - b * x;
    if a.min(b) > ASYMPTOTIC {
        let spread = (a * (b / (a + b))).sqrt();
        return saddle_point(beta_deviance(a, b, x, y), -gap / spread, (b - a) / (a + b) / spread);
    }
    let lower = |a: f64, b: f64, x: f64, y: f64, gap: f64| {
        // DiDonato and Morris's form, whose terms do not cancel when one parameter is huge.
        let fraction = continued_fraction(a / (a + 1.0) * (gap + 1.0), |m| {
            let (before, step) = (a + (2.0 * m - 1.0), m * ((b - m) * x));
            let numerator = (a + (m - 1.0)) / before * ((a + b + (m - 1.0)) * x / before) * step;
            (numerator, m + step / before + (a + m) / (before + 2.0) * (gap + 1.0 + m * (1.0 + y)))
        });
        Tails::of_lower((ln_beta_kernel(a, b, x, y) - fraction.ln()).exp())
    };
    if gap > x - y { lower(a, b, x, y, gap) } else { lower(b, a, y, x, -gap).swapped() }
}

/// `first + a₁ / (b₁ + a₂ / (b₂ + …))` by Lentz's method, where `terms(m)` is `(aₘ, bₘ)`.
fn continued_fraction(first: f64, terms: impl Fn(f64) -> (f64, f64)) -> f64 {
    let off_zero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut above, mut below) = (off_zero(first), off_zero(first), 0.0);
    for m in 1..MOST_TERMS {
        let (numerator, denominator) = terms(m as f64);
        below = off_zero(denominator + numerator * below).recip();
        above = off_zero(denominator + numerator / above);
        value *= above * below;
        if (above * below - 1.0).abs() <= f64::EPSILON || value.is_nan() {
            break;
        }
    }
    value
}

/// Lugannani and Rice's tails, from a point's `distance` in standard deviations. `lean` is half the skewness.
fn saddle_point(half_deviance: f64, distance: f64, lean: f64) -> Tails {
    let root = (2.0 * half_deviance).sqrt().copysign(distance);
    // At the centre the two reciprocals cancel.
    let correction = if root.abs() < 1e-3 { lean / 3.0 } else { 1.0 / root - 1.0 / distance };
    let (normal, shift) = (normal_tails(root), (-half_deviance).exp() / TAU.sqrt() * correction);
    if root < 0.0 { Tails::of_lower(normal.lower + shift) } else { Tails::of_upper(normal.upper - shift) }
}
