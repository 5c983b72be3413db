//! Circular functions and their inverses. `functions` says where they hold.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, SQRT_2};

use super::{Math, ROUNDER, factorial_series, odd_series};

/// What `FRAC_PI_2` lacks of π/2, and what that in turn lacks.
const HALF_PI_LOW: f64 = 6.123_233_995_736_766e-17;
const HALF_PI_LOWEST: f64 = -1.497_384_904_859_169_8e-33;

/// (r − sin r) / r³, (cos r − 1 + r²/2) / r⁴ and (t − arctan t) / t³, in powers of the square.
const SIN_SERIES: [f64; 8] = factorial_series(3, 2, -1.0);
const COS_SERIES: [f64; 7] = factorial_series(4, 2, -1.0);
const ARCTAN_SERIES: [f64; 20] = odd_series(-1.0);

/// (arcsin s − s) / s³ in powers of s², interpolated at the Chebyshev points of 0 ≤ s² ≤ 1/4.
const ARCSIN_SERIES: [f64; 13] = [
    0.16666666666666669,
    0.07499999999998433,
    0.04464285714635543,
    0.030381944138531257,
    0.022372172942149614,
    0.017352392720874535,
    0.013971212973504728,
    0.011479177415510347,
    0.010322814348819485,
    0.0054575067218522585,
    0.017400879440063584,
    -0.014851887075384136,
    0.028757851375197662,
];

impl Math {
    /// Writes `x` as some quarter turns and a rest. Gives the turns, in the low bits, and the rest's sine and cosine.
    #[inline(always)]
    fn quarter_turns(self, x: f64) -> (u64, f64, f64) {
        let turns = self.mul_add(x, FRAC_2_PI, ROUNDER);
        let k = ROUNDER - turns;
        let rough = self.mul_add(k, FRAC_PI_2, x);
        let r = rough + k * HALF_PI_LOW;
        let lost = ((rough - r) + k * HALF_PI_LOW) + self.mul_add(k, HALF_PI_LOW, -k * HALF_PI_LOW);
        let low = self.mul_add(k, HALF_PI_LOWEST, lost);
        let square = r * r;
        let rough_cos = self.mul_add(-0.5, square, 1.0);
        let sin = r + self.mul_add(-r * square, self.polynomial(square, SIN_SERIES), low * rough_cos);
        let lost = self.mul_add(-r, self.mul_add(0.5, r, low), 1.0 - rough_cos);
        let cos = rough_cos + self.mul_add(square * square, self.polynomial(square, COS_SERIES), lost);
        (turns.to_bits(), if x == 0.0 { x } else { sin }, cos)
    }

    /// The sine of `x` and `more` quarter turns.
    #[inline(always)]
    pub(super) fn sin_ahead(self, x: f64, more: u64) -> f64 {
        let (turns, sin, cos) = self.quarter_turns(x);
        let turns = turns.wrapping_add(more);
        f64::from_bits(if turns & 1 == 0 { sin } else { cos }.to_bits() ^ (turns >> 1 << 63))
    }

    #[inline(always)]
    pub(super) fn tan(self, x: f64) -> f64 {
        let (turns, sin, cos) = self.quarter_turns(x);
        let (above, below) = if turns & 1 == 0 { (sin, cos) } else { (-cos, sin) };
        above / below
    }

    /// The angle is some eighth turns, plus or minus an arctangent small enough for the series.
    #[inline(always)]
    pub(super) fn arctan2(self, y: f64, x: f64) -> f64 {
        let steep = y.abs() > x.abs();
        let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
        let diagonal = small > (SQRT_2 - 1.0) * large;
        let (above, below, eighths) = if diagonal { (small - large, small + large, 1.0) } else { (small, large, 0.0) };
        let t = above / below;
        let (eighths, t) = if steep { (2.0 - eighths, -t) } else { (eighths, t) };
        let (eighths, t) = if x < 0.0 { (4.0 - eighths, -t) } else { (eighths, t) };
        let tail = self.mul_add(-t * (t * t), self.polynomial(t * t, ARCTAN_SERIES), eighths * (HALF_PI_LOW / 2.0));
        self.mul_add(eighths, FRAC_PI_4, t + tail).copysign(y)
    }

    /// The arcsine of `|x|` up to 1/2, and beyond that its arccosine, which is 2 arcsin √((1 − |x|) / 2).
    #[inline(always)]
    fn small_angle(self, x: f64) -> f64 {
        let is_far = x.abs() > 0.5;
        let square = if is_far { self.mul_add(-0.5, x.abs(), 0.5) } else { x * x };
        let side = if is_far { 2.0 * square.sqrt() } else { x.abs() };
        self.mul_add(side * square, self.polynomial(square, ARCSIN_SERIES), side)
    }

    #[inline(always)]
    pub(super) fn arcsin(self, x: f64) -> f64 {
        let angle = self.small_angle(x);
        if x.abs() > 0.5 { (FRAC_PI_2 - angle) + HALF_PI_LOW } else { angle }.copysign(x)
    }

    #[inline(always)]
    pub(super) fn arccos(self, x: f64) -> f64 {
        let angle = self.small_angle(x).copysign(x);
        let (quarters, angle) = if x.abs() > 0.5 { (if x < 0.0 { 2.0 } else { 0.0 }, angle) } else { (1.0, -angle) };
        self.mul_add(quarters, FRAC_PI_2, self.mul_add(quarters, HALF_PI_LOW, angle))
    }

    /// The larger square is not rounded by itself, so the order of the sides does not matter.
    #[inline(always)]
    pub(super) fn hypot(self, a: f64, b: f64) -> f64 {
        let (small, large) = if a.abs() < b.abs() { (a, b) } else { (b, a) };
        self.mul_add(large, large, small * small).sqrt()
    }
}
