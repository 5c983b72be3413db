use std::f64::consts::LOG2_E;

use super::Math;

/// Adding this rounds a small number to a whole one, which then sits in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// 1/2!, 1/3!, …, 1/13!
const EXP_SERIES: [f64; 12] = {
    let (mut terms, mut factorial, mut index) = ([0.0; 12], 1.0, 0);
    while index < terms.len() {
        factorial *= (index + 2) as f64;
        terms[index] = 1.0 / factorial;
        index += 1;
    }
    terms
};

impl Math {
    /// eˣ, within one unit in the last place for every `x`.
    #[inline(always)]
    pub fn exp(self, x: f64) -> f64 {
        let x = x.clamp(-746.0, 710.0);
        let k = self.mul_add(x, LOG2_E, ROUNDER) - ROUNDER;
        let (high, low) = (self.mul_add(k, -LN_2_HIGH, x), k * -LN_2_LOW);
        let r = high + low;
        let near_one = 1.0 + (high + self.mul_add(r * r, self.polynomial(r, EXP_SERIES), low));
        // 2ᵏ itself may overflow or be subnormal, so it is applied in halves.
        let half = self.mul_add(k, 0.5, ROUNDER) - ROUNDER;
        near_one * power_of_two(half) * power_of_two(k - half)
    }
}

#[inline(always)]
fn power_of_two(whole: f64) -> f64 {
    f64::from_bits((whole + (ROUNDER + 1023.0)).to_bits() << 52)
}
