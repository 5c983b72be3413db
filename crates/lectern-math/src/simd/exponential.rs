//! Exponentials and logarithms. Only `exp` takes every number; `functions` says where the others hold.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_E};

use super::{Math, ROUNDER, factorial_series, odd_series};

/// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// (eʳ − 1 − r) / r², in powers of r.
const EXP_SERIES: [f64; 12] = factorial_series(2, 1, 1.0);
/// (artanh s − s) / s³, in powers of s².
const ARTANH_SERIES: [f64; 11] = odd_series(1.0);

impl Math {
    /// eˣ, within one unit in the last place for every `x`.
    #[inline(always)]
    pub fn exp(self, x: f64) -> f64 {
        self.exp_of_sum(x, 0.0)
    }

    #[inline(always)]
    fn exp_of_sum(self, x: f64, correction: f64) -> f64 {
        let (k, high, low) = self.split_exp(x.clamp(-746.0, 710.0), correction);
        let sum = 1.0 + high;
        let near_one = sum + ((1.0 - sum) + high + low);
        // 2ᵏ itself may overflow or be subnormal, so it is applied in halves.
        let half = self.mul_add(k, 0.5, ROUNDER) - ROUNDER;
        near_one * power_of_two(half) * power_of_two(k - half)
    }

    /// `(k, high, low)` such that the exponential of `x + correction` is 2ᵏ (1 + high + low).
    #[inline(always)]
    fn split_exp(self, x: f64, correction: f64) -> (f64, f64, f64) {
        let k = self.mul_add(x, LOG2_E, ROUNDER) - ROUNDER;
        let (high, low) = (self.mul_add(k, -LN_2_HIGH, x), self.mul_add(k, -LN_2_LOW, correction));
        let r = high + low;
        (k, high, self.mul_add(r * r, self.polynomial(r, EXP_SERIES), low))
    }

    #[inline(always)]
    pub(super) fn exp_m1(self, x: f64) -> f64 {
        let (k, high, low) = self.split_exp(x, 0.0);
        let scale = power_of_two(k);
        self.mul_add(scale, low, self.mul_add(scale, high, scale - 1.0)).copysign(x)
    }

    #[inline(always)]
    pub(super) fn sinh(self, x: f64) -> f64 {
        let e = self.exp_m1(x.abs());
        (0.5 * (e + e / (e + 1.0))).copysign(x)
    }

    #[inline(always)]
    pub(super) fn cosh(self, x: f64) -> f64 {
        let e = self.exp(x.abs());
        0.5 * e + 0.5 / e
    }

    #[inline(always)]
    pub(super) fn tanh(self, x: f64) -> f64 {
        let e = self.exp_m1(2.0 * x.abs().clamp(0.0, 20.0));
        (e / (e + 2.0)).copysign(x)
    }

    /// ln x as the sum of two numbers, from x = 2ᵏ m and ln m = 2 artanh((m − 1) / (m + 1)).
    #[inline(always)]
    fn ln_parts(self, x: f64) -> (f64, f64) {
        let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
        let k = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
        let f = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
        let inverse = 1.0 / (2.0 + f);
        let s = f * inverse;
        let s_low = self.mul_add(-s, f, self.mul_add(-2.0, s, f)) * inverse;
        let square = s * s;
        let tail = self.mul_add(square, self.mul_add(s, self.polynomial(square, ARTANH_SERIES), s_low), s_low);
        let high = self.mul_add(k, LN_2_HIGH, s + s);
        let lost = self.mul_add(k, LN_2_HIGH, -high) + (s + s);
        (high, self.mul_add(2.0, tail, self.mul_add(k, LN_2_LOW, lost)))
    }

    #[inline(always)]
    pub(super) fn ln(self, x: f64) -> f64 {
        let (high, low) = self.ln_parts(x);
        high + low
    }

    #[inline(always)]
    pub(super) fn ln_1p(self, x: f64) -> f64 {
        let sum = 1.0 + x;
        let (high, low) = self.ln_parts(sum);
        (high + (low + (x - (sum - 1.0)) / sum)).copysign(x)
    }

    #[inline(always)]
    pub(super) fn log2(self, x: f64) -> f64 {
        self.scaled_ln(x, LOG2_E, 2.035_527_374_093_103_3e-17)
    }

    #[inline(always)]
    pub(super) fn log10(self, x: f64) -> f64 {
        self.scaled_ln(x, LOG10_E, 1.098_319_650_216_765e-17)
    }

    /// The extra digits make the logarithm of an exact power exact.
    #[inline(always)]
    fn scaled_ln(self, x: f64, scale: f64, scale_low: f64) -> f64 {
        let (high, low) = self.ln_parts(x);
        self.mul_add(high, scale, self.mul_add(low, scale, high * scale_low))
    }

    #[inline(always)]
    pub(super) fn power(self, base: f64, exponent: f64) -> f64 {
        let (high, low) = self.ln_parts(base.abs());
        let ln = high + low;
        let product = exponent * ln;
        let lost = self.mul_add(exponent, (high - ln) + low, self.mul_add(exponent, ln, -product));
        let odd = (exponent + ROUNDER).to_bits() << 63;
        f64::from_bits(self.exp_of_sum(product, lost).to_bits() | (odd & base.to_bits()))
    }
}

#[inline(always)]
fn power_of_two(whole: f64) -> f64 {
    f64::from_bits((whole + (ROUNDER + 1023.0)).to_bits() << 52)
}
