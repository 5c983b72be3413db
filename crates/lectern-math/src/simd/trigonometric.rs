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

    /// The other side of a right triangle whose hypotenuse is 1.
    #[inline(always)]
    pub(super) fn other_side(self, x: f64) -> f64 {
        self.mul_add(-x, x, 1.0).sqrt()
    }
}
