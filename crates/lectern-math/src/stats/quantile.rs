//! Finds the point that has given tails. The smaller tail is matched, since only it has all its digits.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc_inv;

use super::special::Tails;

pub fn of_normal(wanted: Tails) -> f64 {
    let distance = SQRT_2 * erfc_inv(2.0 * wanted.lower.min(wanted.upper));
    if wanted.lower < wanted.upper { -distance } else { distance }
}

/// For a positive variable: Halley's method on logarithms, in a bracket. `at(x)` gives the tails, `ln(x density)`, and
/// the slope of that against `ln x`.
pub fn of_positive(wanted: Tails, guess: f64, at: impl Fn(f64) -> (Tails, f64, f64)) -> f64 {
    let is_lower = wanted.lower < wanted.upper;
    let (target, sign) = if is_lower { (wanted.lower, 1.0) } else { (wanted.upper, -1.0) };
    if target == 0.0 {
        return if is_lower { 0.0 } else { f64::INFINITY };
    }
    let (mut low, mut high) = (0.0_f64, f64::INFINITY);
    let mut x = if guess > low && guess < high { guess } else { 1.0 };
    for round in 0.. {
        let (tails, ln_slope, bend) = at(x);
        let tail = if is_lower { tails.lower } else { tails.upper };
        let excess = sign * (tail / target).ln();
        *(if excess < 0.0 { &mut low } else { &mut high }) = x;
        let slope = (ln_slope - tail.ln()).exp();
        let newton = -excess / slope;
        let correction = 0.5 * newton * (bend - sign * slope);
        let next = x * (if correction.abs() < 0.5 { newton / (1.0 + correction) } else { newton }).exp();
        // What is left is about the cube of this.
        if newton.abs() * (1.0 + bend.abs() + slope) < 1e-5 {
            return next;
        }
        if high.to_bits() - low.to_bits() <= 1 {
            break;
        }
        let halfway = f64::from_bits(low.to_bits().midpoint(high.to_bits()));
        x = if round < 60 && next > low && next < high { next } else { halfway };
    }
    if low == 0.0 { 0.0 } else { high }
}

/// The least count up to `most` whose lower tail reaches the wanted one.
pub fn of_count(wanted: Tails, guess: f64, most: f64, tails: impl Fn(f64) -> Tails) -> f64 {
    /// So that a tail of exactly 1/4 reaches 0.25, though it was computed with rounding.
    const SLACK: f64 = 2e-14;
    let reaches = |count: f64| {
        let Tails { lower, upper } = tails(count);
        match wanted {
            Tails { lower: 1.0, .. } => upper <= wanted.upper,
            _ if wanted.lower <= wanted.upper => lower >= wanted.lower * (1.0 - SLACK),
            _ => lower >= wanted.lower || upper <= wanted.upper * (1.0 + SLACK),
        }
    };
    if wanted.lower == 0.0 || wanted.upper == 0.0 {
        return if wanted.lower == 0.0 { -1.0 } else { most };
    }
    let (mut low, mut high, mut count) = (-1.0, most, guess.round().max(0.0).min(most));
    let mut stride = (count * f64::EPSILON).max(1.0);
    loop {
        let is_enough = reaches(count);
        *(if is_enough { &mut high } else { &mut low }) = count;
        let onward = if is_enough { count - stride } else { count + stride };
        stride *= 2.0;
        count = if onward > low && onward < high { onward } else { low.midpoint(high).floor() };
        if !(count > low && count < high) {
            return high;
        }
    }
}
