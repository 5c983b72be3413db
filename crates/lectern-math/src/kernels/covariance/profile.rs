//! A single kernel as a function of one measure of two points, and its derivatives.

use std::f64::consts::PI;

use super::{Family, Parameter};
use crate::array::Block;
use crate::simd::Function;

/// Beyond this squared distance every kernel is zero, and no polynomial of it overflows.
const FARTHEST: f64 = 1e300;

pub(super) enum Profile {
    /// Of nothing.
    Constant(f64),
    /// Of one for a point with itself, and zero otherwise.
    White(f64),
    /// Of the inner product.
    Shifted {
        sigma: f64,
    },
    /// Of the squared distance, as are the rest. `rate` is one over the square of the length scale.
    Radial {
        rate: f64,
        shape: Shape,
    },
    Rational {
        rate: f64,
        alpha: f64,
    },
    Periodic {
        rate: f64,
        period: f64,
    },
}

/// RBF and Matérn kernels of length scale one.
pub(super) enum Shape {
    Gaussian,
    /// The Matérn kernels of 1/2, 3/2 and 5/2: `(1 + linear a + square a²) exp(-a)`, where `a = √(2ν) r`.
    HalfInteger {
        nu: f64,
        linear: f64,
        square: f64,
    },
    /// Any other, as a sum of `weight exp(-rate r²)`.
    Mixture(Vec<[f64; 2]>),
}

/// Writes `$value` of each pair of `$out`'s own number and `$from`'s to `$out`, in vector code.
macro_rules! update {
    ($out:expr, $from:expr, |$math:pat_param, $own:pat_param, $other:pat_param| $value:expr) => {
        $crate::simd::vectorize(
            #[inline(always)]
            |$math| {
                for (out, &$other) in $out.iter_mut().zip($from.iter()) {
                    let $own = *out;
                    *out = $value;
                }
            },
        )
    };
}
pub(super) use update;

fn apply(function: Function, values: &mut [f64]) {
    function.replace(None, &mut Block::holding(values));
}

impl Shape {
    fn matern(nu: f64) -> Self {
        match nu {
            0.5 => Self::HalfInteger { nu, linear: 0.0, square: 0.0 },
            1.5 => Self::HalfInteger { nu, linear: 1.0, square: 0.0 },
            2.5 => Self::HalfInteger { nu, linear: 1.0, square: 1.0 / 3.0 },
            1e15.. => Self::Gaussian,
            _ => Self::Mixture(gamma_mixture(nu)),
        }
    }

    fn values(&self, rate: f64, squares: &[f64], out: &mut [f64]) {
        match *self {
            Self::Gaussian => update!(out, squares, |math, _, square| math.exp(-0.5 * rate * square)),
            Self::HalfInteger { nu, linear, square } => update!(out, squares, |math, _, distance| {
                let a = (2.0 * nu * (rate * distance)).min(FARTHEST).sqrt();
                (1.0 + a * (linear + a * square)) * math.exp(-a)
            }),
            Self::Mixture(ref terms) => {
                out.fill(0.0);
                for &[weight, own] in terms {
                    update!(out, squares, |math, sum, square| sum + weight * math.exp(-own * (rate * square)));
                }
            }
        }
    }

    /// Writes minus twice the derivative by the scaled square. Times that square, it is the derivative by the
    /// logarithm of the length scale.
    pub fn slopes(&self, rate: f64, squares: &[f64], values: &[f64], out: &mut [f64]) {
        out.copy_from_slice(values);
        match *self {
            Self::Gaussian => {}
            Self::HalfInteger { nu: 0.5, .. } => update!(out, squares, |_, value, square| {
                if rate * square > 0.0 { value / (rate * square).sqrt() } else { 0.0 }
            }),
            Self::HalfInteger { nu, square, .. } => update!(out, squares, |_, value, distance| {
                let a = (2.0 * nu * (rate * distance)).min(FARTHEST).sqrt();
                value * (2.0 * nu * (1.0 + square * (a - 2.0))) / (1.0 + a * (1.0 + a * square))
            }),
            Self::Mixture(ref terms) => {
                out.fill(0.0);
                for &[weight, own] in terms {
                    let factor = 2.0 * weight * own;
                    update!(out, squares, |math, sum, square| sum + factor * math.exp(-own * (rate * square)));
                }
            }
        }
    }
}

/// A Matérn kernel is the average of RBF kernels whose squared length scale has a gamma distribution of shape `nu`
/// and mean one. The trapezoid rule in its logarithm takes that average to full precision, with no Bessel function.
fn gamma_mixture(nu: f64) -> Vec<[f64; 2]> {
    const NARROWEST: f64 = -80.0;
    let step = (16.0 + 3.0 * nu).sqrt().recip();
    let nu = nu.max(1e-100);
    let term = |log: f64| [(nu * (log - log.exp_m1())).exp(), 0.5 * (-log).exp()];
    let logs = |sign: f64| (1..).map(move |index| sign * step * f64::from(index));
    let counts = |term: &[f64; 2]| term[0] > 1e-17;
    let mut terms = vec![term(0.0)];
    terms.extend(logs(1.0).map(term).take_while(counts));
    terms.extend(logs(-1.0).take_while(|&log| log > NARROWEST).map(term).take_while(counts));
    // All narrower ones are one at distance zero and zero elsewhere, and their weights fall geometrically.
    terms.last_mut().expect("there is a term")[0] /= -(-nu * step).exp_m1();
    let total: f64 = terms.iter().map(|term| term[0]).sum();
    terms.iter().map(|&[weight, rate]| [weight / total, rate]).collect()
}

impl Profile {
    /// With a length scale for each feature, it is of the distance between points that were divided by them.
    pub fn new(family: Family, parameters: &[Parameter]) -> Self {
        let value = |index: usize| parameters[index].values[0];
        let rate = |index: usize| match parameters[index].values[..] {
            [length] => length.powi(-2).clamp(f64::MIN_POSITIVE, FARTHEST),
            _ => 1.0,
        };
        match family {
            Family::Constant => Self::Constant(value(0)),
            Family::White => Self::White(value(0)),
            Family::DotProduct => Self::Shifted { sigma: value(0) },
            Family::Rbf => Self::Radial { rate: rate(0), shape: Shape::Gaussian },
            Family::Matern { nu } => Self::Radial { rate: rate(0), shape: Shape::matern(nu) },
            Family::RationalQuadratic => Self::Rational { alpha: value(0), rate: rate(1) },
            Family::ExpSineSquared => Self::Periodic { rate: rate(0), period: value(1) },
        }
    }

    pub fn values(&self, measures: &[f64], out: &mut [f64]) {
        match *self {
            Self::Constant(value) => out.fill(value),
            Self::White(level) => update!(out, measures, |_, _, is_same| level * is_same),
            Self::Shifted { sigma } => update!(out, measures, |_, _, product| product + sigma * sigma),
            Self::Radial { rate, ref shape } => shape.values(rate, measures, out),
            Self::Rational { rate, alpha } => {
                update!(out, measures, |_, _, square| rate * square / (2.0 * alpha));
                apply(Function::Log1p, out);
                update!(out, measures, |math, log, _| math.exp(-alpha * log));
            }
            Self::Periodic { rate, period } => {
                update!(out, measures, |_, _, square| square.sqrt() * (PI / period));
                apply(Function::Sin, out);
                update!(out, measures, |math, sine, _| math.exp(-2.0 * rate * sine * sine));
            }
        }
    }

    /// The derivatives of `values` by the logarithm of one parameter. `out` is room for them.
    pub fn derivatives<'a>(
        &self,
        parameter: usize,
        measures: &[f64],
        values: &'a [f64],
        out: &'a mut [f64],
    ) -> &'a [f64] {
        match (self, parameter) {
            (Self::Constant(_) | Self::White(_), _) => return values,
            (Self::Shifted { sigma }, _) => {
                out.fill(2.0 * sigma * sigma);
                return out;
            }
            (&Self::Radial { rate, shape: Shape::Gaussian }, _) => {
                update!(out, measures, |_, _, square| (rate * square).min(FARTHEST));
            }
            (&Self::Radial { rate, ref shape }, _) => {
                shape.slopes(rate, measures, values, out);
                update!(out, measures, |_, slope, square| slope * (rate * square).min(FARTHEST));
                return out;
            }
            (&Self::Rational { rate, alpha }, 0) => {
                update!(out, measures, |_, _, square| rate * square / (2.0 * alpha));
                apply(Function::Log1p, out);
                update!(out, measures, |_, log, square| alpha * (rate * square / (2.0 * alpha + rate * square) - log));
            }
            (&Self::Rational { rate, alpha }, _) => {
                update!(out, measures, |_, _, square| 2.0 * alpha * rate * square / (2.0 * alpha + rate * square));
            }
            (&Self::Periodic { rate, period }, 0) => {
                update!(out, measures, |_, _, square| square.sqrt() * (PI / period));
                apply(Function::Sin, out);
                update!(out, measures, |_, sine, _| 4.0 * rate * sine * sine);
            }
            (&Self::Periodic { rate, period }, _) => {
                update!(out, measures, |_, _, square| square.sqrt() * (2.0 * PI / period));
                apply(Function::Sin, out);
                update!(out, measures, |_, sine, square| rate * sine * square.sqrt() * (2.0 * PI / period));
            }
        }
        update!(out, values, |_, relative, value| relative * value);
        out
    }
}
