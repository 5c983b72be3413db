//! Arithmetic that does not round, or rounds at 32 digits: a number as the unevaluated sum of two `f64`.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use pulp::{Arch, Simd, WithSimd};

/// The power of two that brings `value` into [1, 2), as nearly as `f64` can; one for zero.
pub fn reciprocal_power_of_two(value: f64) -> f64 {
    if value == 0.0 {
        return 1.0;
    }
    let exponent = (value.to_bits() >> 52 & 0x7ff).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// A double-double. `high` is the nearest `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

impl Wide {
    /// The exact sum.
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        let top = Self::sum(self.high, other.high);
        Self::sum(top.high, top.low + (self.low + other.low))
    }
}

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Wide {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let high = self.high * other.high;
        Self::sum(high, self.high.mul_add(other.high, -high) + (self.high * other.low + self.low * other.high))
    }
}

/// Every slice given to [`WideColumn`] has a multiple of this length, so that it is whole vectors.
pub const LANES: usize = 8;

/// A column of double-doubles, with the parts kept apart for vector instructions.
pub struct WideColumn {
    pub high: Vec<f64>,
    pub low: Vec<f64>,
    arch: Arch,
}

/// `sum + x (high + low)`, with the rounding errors gathered in the sum's low part.
#[inline(always)]
fn add_product<S: Simd>(simd: S, sum: [S::f64s; 2], x: S::f64s, [high, low]: [S::f64s; 2]) -> [S::f64s; 2] {
    let product = simd.mul_f64s(x, high);
    let product_error = simd.mul_add_f64s(x, high, simd.neg_f64s(product));
    let total = simd.add_f64s(sum[0], product);
    let from_product = simd.sub_f64s(total, sum[0]);
    let sum_error =
        simd.add_f64s(simd.sub_f64s(sum[0], simd.sub_f64s(total, from_product)), simd.sub_f64s(product, from_product));
    [total, simd.add_f64s(sum[1], simd.add_f64s(sum_error, simd.mul_add_e_f64s(x, low, product_error)))]
}

impl WideColumn {
    pub fn new(length: usize) -> Self {
        Self::on(*crate::simd::ARCH, length)
    }

    fn on(arch: Arch, length: usize) -> Self {
        assert!(length.is_multiple_of(LANES));
        Self { high: vec![0.0; length], low: vec![0.0; length], arch }
    }

    pub fn get(&self, row: usize) -> Wide {
        Wide::sum(self.high[row], self.low[row])
    }

    pub fn set(&mut self, row: usize, value: Wide) {
        (self.high[row], self.low[row]) = (value.high, value.low);
    }

    /// Moves what has gathered in the low parts into the high ones.
    pub fn normalise(&mut self) {
        let (high, low) = (&mut self.high[..], &mut self.low[..]);
        crate::simd::vectorize(
            #[inline(always)]
            |_| {
                for row in 0..high.len().min(low.len()) {
                    Wide { high: high[row], low: low[row] } = Wide::sum(high[row], low[row]);
                }
            },
        );
    }

    /// Adds `factor` times `x`.
    pub fn add_scaled(&mut self, x: &[f64], factor: Wide) {
        struct Pass<'a>(&'a mut WideColumn, &'a [f64], Wide);
        impl WithSimd for Pass<'_> {
            type Output = ();
            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                let factor = [simd.splat_f64s(self.2.high), simd.splat_f64s(self.2.low)];
                let (high, low) = (S::as_mut_simd_f64s(&mut self.0.high).0, S::as_mut_simd_f64s(&mut self.0.low).0);
                for ((high, low), &x) in high.iter_mut().zip(low).zip(S::as_simd_f64s(self.1).0) {
                    [*high, *low] = add_product(simd, [*high, *low], x, factor);
                }
            }
        }
        self.arch.dispatch(Pass(self, x, factor));
    }

    /// The inner product with `x`.
    pub fn dot(&self, x: &[f64]) -> Wide {
        struct Pass<'a>(&'a WideColumn, &'a [f64]);
        impl WithSimd for Pass<'_> {
            type Output = Wide;
            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> Wide {
                let mut sum = [simd.splat_f64s(0.0); 2];
                let (high, low) = (S::as_simd_f64s(&self.0.high).0, S::as_simd_f64s(&self.0.low).0);
                for ((&high, &low), &x) in high.iter().zip(low).zip(S::as_simd_f64s(self.1).0) {
                    sum = add_product(simd, sum, x, [high, low]);
                }
                let mut total = Wide { high: 0.0, low: simd.reduce_sum_f64s(sum[1]) };
                for &lane in pulp::bytemuck::cast_slice::<_, f64>(&sum[..1]) {
                    let next = Wide::sum(total.high, lane);
                    total = Wide { high: next.high, low: total.low + next.low };
                }
                Wide::sum(total.high, total.low)
            }
        }
        self.arch.dispatch(Pass(self, x))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_integers_are_exact_on_every_instruction_set() {
        let integers: Vec<i64> = (1..=24).map(|i| (1 << 40) + 7919 * i * i * if i % 2 == 0 { 1 } else { -1 }).collect();
        let x: Vec<f64> = integers.iter().map(|&value| value as f64).collect();
        let expected: i128 = integers.iter().map(|&value| 12_345 * i128::from(value).pow(2)).sum();
        for arch in [Arch::new(), Arch::Scalar] {
            let mut column = WideColumn::on(arch, x.len());
            column.add_scaled(&x, Wide::from(12_345.0));
            let product = column.dot(&x);
            assert_eq!(product.high as i128 + product.low as i128, expected);
        }
    }

    #[test]
    fn scaling_brings_any_magnitude_near_one() {
        for value in [1.0, -3.0, 1e300, 1e-300, 0.999] {
            assert!((1.0..2.0).contains(&(value * reciprocal_power_of_two(value)).abs()));
        }
        assert!([5e-324, f64::MAX].iter().all(|&value| (value * reciprocal_power_of_two(value)).is_normal()));
    }
}
