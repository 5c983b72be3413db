//! The incomplete gamma and beta functions, with both tails to full relative accuracy.
//!
//! Densities are in Loader's saddle-point form, in which no large terms cancel, whatever the size of the parameters.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::simd::{Math, odd_series};

pub const LN_ROOT_TAU: f64 = 0.918_938_533_204_672_8;
/// Beyond this size of parameter, the saddle-point tail is right to rounding, and the series are slow.
const ASYMPTOTIC: f64 = 1e8;
/// Far more than any parameter below [`ASYMPTOTIC`] needs.
const MOST_TERMS: u32 = 1_000_000;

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

/// With `t = z / (z + 5)`, the normal tail beyond `z` is `exp(-z² / 2) (1/2 + t P(2t - 1)) / (1 + z)`. This `P`
/// interpolates at Chebyshev's points of `t` from 0 to 0.95, and leaves a relative error of 4e-16.
const NORMAL_TAIL: [f64; 22] = [
    -0.07696834029992448,
    -0.10613622336809123,
    0.16819696022003114,
    -0.14819225544977485,
    0.09539016951646252,
    -0.04631624302401898,
    0.01597541223370863,
    -0.0029314109558605424,
    -0.00042073389004691135,
    0.0004363174361752503,
    -7.164818443631141e-5,
    -3.556820774119025e-5,
    1.577237321950016e-5,
    2.349739750520411e-6,
    -2.481656403544982e-6,
    -1.356538484503567e-7,
    3.778974324326406e-7,
    1.45706586210039e-8,
    -5.4288238765005277e-8,
    -4.9036576221419885e-9,
    5.27599310783695e-9,
    1.0213691233419341e-9,
];

pub fn normal_tails(z: f64) -> Tails {
    let beyond = normal_cdf(Math::PLAIN, -z.abs(), f64::exp);
    if z < 0.0 { Tails::of_lower(beyond) } else { Tails::of_upper(beyond) }
}

/// It has no branch, so a loop over it becomes vector code if `exp` does.
#[inline(always)]
pub fn normal_cdf(math: Math, z: f64, exp: impl Fn(f64) -> f64) -> f64 {
    let size = z.abs().clamp(0.0, 40.0);
    let t = size / (size + 5.0);
    let ratio = (0.5 + t * math.polynomial(2.0 * t - 1.0, NORMAL_TAIL)) / (1.0 + size);
    // The square of the leading half of the digits is exact, and what it lacks is small.
    let leading = f64::from_bits(size.to_bits() & u64::MAX << 27);
    let lack = 0.5 * (size - leading) * (size + leading);
    let beyond = ratio * math.polynomial(lack, [1.0, -1.0, 0.5, -1.0 / 6.0]) * exp(-0.5 * leading * leading);
    if z < 0.0 { beyond } else { 1.0 - beyond }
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
    let (terms, inverse) =
        ([1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360_360.0], n.recip());
    Math::PLAIN.polynomial(inverse * inverse, terms) * inverse
}

/// `count ln(count / mean) - gap`, where `gap` is `count - mean` as exactly as the caller knows it.
pub fn half_deviance(count: f64, mean: f64, gap: f64) -> f64 {
    let ratio = 0.5 * gap / count.midpoint(mean);
    if ratio.abs() < 0.2 {
        let series = ratio * ratio * Math::PLAIN.polynomial(ratio * ratio, const { odd_series::<12>(1.0) });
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
    let spread = 0.5 * (a.min(b) * (a.max(b) / (a + b))).ln();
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
    if front < -800.0 {
        return Tails::of_lower(f64::from(x > a));
    }
    if x < a + 1.0 {
        let (mut term, mut sum, mut below) = (1.0, 1.0, a);
        while term > 1e-20 * sum {
            below += 1.0;
            term *= x / below;
            sum += term;
        }
        return Tails::of_lower(exp_times(front, sum));
    }
    let fraction = continued_fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
    Tails::of_upper(exp_times(front, a / fraction))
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
        let mut after = (a + 1.0).recip();
        let fraction = continued_fraction(a * after * (gap + 1.0), |m| {
            let before = std::mem::replace(&mut after, (a + (2.0 * m + 1.0)).recip());
            let step = m * ((b - m) * x);
            let numerator = (a + (m - 1.0)) * before * ((a + b + (m - 1.0)) * x * before) * step;
            (numerator, m + step * before + (a + m) * after * (gap + 1.0 + m * (1.0 + y)))
        });
        Tails::of_lower(exp_times(ln_beta_kernel(a, b, x, y), fraction.recip()))
    };
    if gap > x - y { lower(a, b, x, y, gap) } else { lower(b, a, y, x, -gap).swapped() }
}

/// `exp(power) * factor`, even where the first alone would be too small to hold.
fn exp_times(power: f64, factor: f64) -> f64 {
    if power > -700.0 { power.exp() * factor } else { (power + factor.ln()).exp() }
}

/// `first + a₁ / (b₁ + a₂ / (b₂ + …))`, where `terms(m)` is `(aₘ, bₘ)`. Wallis's recurrence never waits for a division.
fn continued_fraction(first: f64, mut terms: impl FnMut(f64) -> (f64, f64)) -> f64 {
    // The last two convergents, each as its top and bottom, and the cross product that measures their difference.
    let (mut older, mut newer, mut cross) = ([1.0, 0.0], [first, 1.0], 1.0);
    for m in 1..MOST_TERMS {
        let (numerator, denominator) = terms(f64::from(m));
        (older, newer) = (newer, [0, 1].map(|at| denominator * newer[at] + numerator * older[at]));
        cross *= numerator.abs();
        if cross <= 0.25 * f64::EPSILON * (newer[0] * older[1]).abs() || cross.is_nan() {
            break;
        }
        let size = newer[0].abs() + newer[1].abs();
        if !(1e-30..1e30).contains(&size) {
            let scale = size.recip();
            (older, newer, cross) = (older.map(|x| x * scale), newer.map(|x| x * scale), cross * scale * scale);
        }
    }
    newer[0] / newer[1]
}

/// Lugannani and Rice's tails, from a point's `distance` in standard deviations. `lean` is half the skewness.
fn saddle_point(half_deviance: f64, distance: f64, lean: f64) -> Tails {
    let root = (2.0 * half_deviance).sqrt().copysign(distance);
    // At the centre the two reciprocals cancel.
    let correction = if root.abs() < 1e-3 { lean / 3.0 } else { 1.0 / root - 1.0 / distance };
    let (normal, shift) = (normal_tails(root), (-half_deviance).exp() / TAU.sqrt() * correction);
    if root < 0.0 { Tails::of_lower(normal.lower + shift) } else { Tails::of_upper(normal.upper - shift) }
}
