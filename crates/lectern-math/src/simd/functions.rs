//! Mathematical functions over slices: vector code for ordinary arguments, and the C library for the rest.

use std::ops::RangeInclusive;

use super::{Math, vectorize};
use crate::array::Block;
use crate::scalar;

/// A function from numbers to numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Negate,
    Abs,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Square,
    Sqrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Arcsin,
    Arccos,
    Arctan,
    Sinh,
    Cosh,
    Tanh,
    /// `1 / (1 + exp(-x))`.
    Expit,
}

/// Writes `$fast` of each value of `$from`, or if that is `None`, of `$out` itself, to `$out`.
/// The closure's first parameter is bound to [`Math`].
macro_rules! replace_each {
    ($from:expr, $out:expr, |$math:pat_param, $x:ident| $fast:expr) => {
        $crate::simd::vectorize(
            #[inline(always)]
            |$math| match $from {
                Some(from) => $out.write_each(
                    from,
                    #[inline(always)]
                    |&$x| $fast,
                ),
                None => {
                    for out in $out.values() {
                        let $x = *out;
                        *out = $fast;
                    }
                }
            },
        )
    };
}
pub(crate) use replace_each;

impl Function {
    /// The value at one number.
    #[inline]
    pub fn of(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Abs => x.abs(),
            Self::Sign => scalar::sign(x),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Trunc => x.trunc(),
            Self::Square => x * x,
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Expm1 => x.exp_m1(),
            Self::Log => x.ln(),
            Self::Log1p => x.ln_1p(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Arcsin => x.asin(),
            Self::Arccos => x.acos(),
            Self::Arctan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Expit => 1.0 / (1.0 + (-x).exp()),
        }
    }

    /// About how many additions one value costs.
    pub(crate) fn cost(self) -> usize {
        match self {
            Self::Negate | Self::Abs | Self::Sign | Self::Floor | Self::Ceil | Self::Trunc | Self::Square => 1,
            _ => 4,
        }
    }

    /// Writes the function of each of `from`, or else of `values` themselves, to `values`.
    pub(crate) fn replace(self, from: Option<&[f64]>, values: &mut Block<f64>) {
        macro_rules! within {
            ($low:expr, $high:expr, |$math:ident, $x:ident| $fast:expr) => {
                self.replace_within($low..=$high, from, values, |from, values| {
                    replace_each!(from, values, |$math, $x| $fast)
                })
            };
        }
        let (least, most) = (f64::MIN_POSITIVE, f64::MAX);
        match self {
            Self::Negate => replace_each!(from, values, |_, x| -x),
            Self::Abs => replace_each!(from, values, |_, x| Self::Abs.of(x)),
            Self::Sign => replace_each!(from, values, |_, x| scalar::sign(x)),
            Self::Floor => replace_each!(from, values, |_, x| x.floor()),
            Self::Ceil => replace_each!(from, values, |_, x| x.ceil()),
            Self::Trunc => replace_each!(from, values, |_, x| x.trunc()),
            Self::Square => replace_each!(from, values, |_, x| x * x),
            Self::Sqrt => replace_each!(from, values, |_, x| x.sqrt()),
            Self::Exp => replace_each!(from, values, |math, x| math.exp(x)),
            Self::Tanh => replace_each!(from, values, |math, x| math.tanh(x)),
            Self::Expit => replace_each!(from, values, |math, x| 1.0 / (1.0 + math.exp(-x))),
            Self::Expm1 => within!(-700.0, 700.0, |math, x| math.exp_m1(x)),
            Self::Sinh => within!(-700.0, 700.0, |math, x| math.sinh(x)),
            Self::Cosh => within!(-700.0, 700.0, |math, x| math.cosh(x)),
            Self::Log => within!(least, most, |math, x| math.ln(x)),
            Self::Log2 => within!(least, most, |math, x| math.log2(x)),
            Self::Log10 => within!(least, most, |math, x| math.log10(x)),
            Self::Log1p => within!((-1f64).next_up(), most, |math, x| math.ln_1p(x)),
            Self::Sin => within!(-1e9, 1e9, |math, x| math.sin_ahead(x, 0)),
            Self::Cos => within!(-1e9, 1e9, |math, x| math.sin_ahead(x, 1)),
            Self::Tan => within!(-1e9, 1e9, |math, x| math.tan(x)),
            Self::Arctan => within!(-most, most, |math, x| math.arctan2(x, 1.0)),
            Self::Arcsin => within!(-1.0, 1.0, |math, x| math.arcsin(x)),
            Self::Arccos => within!(-1.0, 1.0, |math, x| math.arccos(x)),
        }
    }

    /// `fast` is right within `range`, given a fused multiply-add.
    fn replace_within(self, range: RangeInclusive<f64>, from: Option<&[f64]>, out: &mut Block<f64>, fast: Loop) {
        let (low, high) = range.into_inner();
        let ordinary = |x: f64| (x >= low) & (x <= high);
        let arguments = from.unwrap_or_else(|| out.values());
        let (fused, all_ordinary) = vectorize(
            #[inline(always)]
            |math| (math.fused, count(arguments.iter().map(|&x| ordinary(x))) == arguments.len()),
        );
        let arguments = if fused && all_ordinary { Vec::new() } else { arguments.to_vec() };
        if fused {
            fast(from, out);
        }
        out.values()
            .iter_mut()
            .zip(arguments)
            .filter(|(_, x)| !(fused && ordinary(*x)))
            .for_each(|(out, x)| *out = self.of(x));
    }
}

type Loop = fn(Option<&[f64]>, &mut Block<f64>);

#[inline(always)]
pub(crate) fn count(truths: impl Iterator<Item = bool>) -> usize {
    let mut count = 0;
    for truth in truths {
        count += usize::from(truth);
    }
    count
}

/// `out = bases ** exponents`
pub(crate) fn powers(bases: &[f64], exponents: &[f64], out: &mut Block<f64>) {
    // The exponent magnifies the logarithm's error; up to this size, exact powers stay exact.
    let ordinary = |base: f64, exponent: f64| {
        base.is_normal() & (exponent.abs() <= 24.0) & ((base > 0.0) | (exponent == exponent.trunc()))
    };
    each_pair(bases, exponents, out, ordinary, Math::power, scalar::power);
}

/// `out = arctan2(ys, xs)`
pub(crate) fn angles(ys: &[f64], xs: &[f64], out: &mut Block<f64>) {
    each_pair(ys, xs, out, |y, x| (y.abs() + x.abs()).is_normal(), Math::arctan2, f64::atan2);
}

/// `out = hypot(a, b)`
pub(crate) fn hypotenuses(a: &[f64], b: &[f64], out: &mut Block<f64>) {
    let ordinary = |a: f64, b: f64| (a.abs() + b.abs() > 1e-140) & (a.abs() + b.abs() < 1e140);
    each_pair(a, b, out, ordinary, Math::hypot, f64::hypot);
}

/// `out = a % b`, with the sign of `b`.
pub(crate) fn remainders(a: &[f64], b: &[f64], out: &mut Block<f64>) {
    each_pair(a, b, out, has_exact_quotient, Math::modulo, scalar::modulo);
}

/// `out = div(a, b)`
pub(crate) fn quotients(a: &[f64], b: &[f64], out: &mut Block<f64>) {
    each_pair(a, b, out, has_exact_quotient, Math::floor_divide, scalar::floor_divide);
}

#[inline(always)]
fn has_exact_quotient(a: f64, b: f64) -> bool {
    (a.abs() < 1e14 * b.abs()) & (b.abs() < 1e290)
}

impl Math {
    /// A quotient that was rounded up to a whole number shows in the sign of what remains.
    #[inline(always)]
    fn floor_divide(self, a: f64, b: f64) -> f64 {
        let rough = (a / b).floor();
        if self.mul_add(-rough, b, a) * 1f64.copysign(b) < 0.0 { rough - 1.0 } else { rough }
    }

    #[inline(always)]
    fn modulo(self, a: f64, b: f64) -> f64 {
        self.mul_add(-self.floor_divide(a, b), b, a).copysign(b)
    }
}

#[inline(always)]
fn each_pair(
    a: &[f64],
    b: &[f64],
    out: &mut Block<f64>,
    ordinary: impl Fn(f64, f64) -> bool,
    fast: impl Fn(Math, f64, f64) -> f64,
    general: fn(f64, f64) -> f64,
) {
    vectorize(
        #[inline(always)]
        |math| {
            if math.fused {
                out.write_each(
                    a.iter().zip(b),
                    #[inline(always)]
                    |(&a, &b)| fast(math, a, b),
                );
            }
            if !math.fused || count(a.iter().zip(b).map(|(&a, &b)| ordinary(a, b))) < out.len() {
                for ((out, &a), &b) in out.values().iter_mut().zip(a).zip(b) {
                    if !(math.fused && ordinary(a, b)) {
                        *out = general(a, b);
                    }
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::Function::*;
    use super::*;
    use crate::random::Random;

    /// Numbers of every size and both signs, the edges of each function's range, and multiples of π/2.
    fn arguments() -> Vec<f64> {
        let mut random = Random::new(1);
        let mut values = vec![0.0, 5e-324, 1e-310, 1.0, 709.7, 709.8, 745.0, 746.0, f64::MAX, f64::INFINITY, f64::NAN];
        for _ in 0..20_000 {
            values.extend([random.uniform(), 1.0 + 1e-6 * random.normal(), 10.0 * random.normal()]);
            values.extend([750.0 * random.uniform(), f64::from_bits(random.up_to(u64::MAX))]);
            values.extend([(20.0 * random.normal()).exp(), random.below(1 << 29) as f64 * std::f64::consts::FRAC_PI_2]);
        }
        values.iter().flat_map(|&x| [x, -x]).collect()
    }

    fn units_apart(a: f64, b: f64) -> u64 {
        if a.is_nan() && b.is_nan() { 0 } else { a.to_bits().abs_diff(b.to_bits()) }
    }

    #[test]
    fn vector_functions_agree_with_the_c_library() {
        let arguments = arguments();
        let allowed = [
            (1, &[Exp, Log, Log2, Sin, Cos][..]),
            (2, &[Expm1, Log1p, Log10, Cosh, Tan, Arctan, Arcsin, Arccos]),
            (4, &[Sinh, Tanh, Expit]),
        ];
        for (units, &function) in allowed.iter().flat_map(|(units, all)| all.iter().map(move |one| (*units, one))) {
            let mut values = arguments.clone();
            function.replace(None, &mut Block::holding(&mut values));
            for (&x, &value) in arguments.iter().zip(&values) {
                assert!(units_apart(value, function.of(x)) <= units, "{function:?}({x:e}) gave {value:e}");
            }
        }
        let portable = Math { fused: false };
        assert!(arguments.iter().all(|&x| units_apart(portable.exp(x), x.exp()) <= 1));
    }

    #[test]
    fn functions_of_two_numbers_agree_with_the_c_library() {
        let (first, mut second) = (arguments(), arguments());
        Random::new(2).shuffle(&mut second);
        second.iter_mut().step_by(3).for_each(|x| *x = x.round());
        let (mut power, mut angle, mut side) = (first.clone(), first.clone(), first.clone());
        powers(&first, &second, &mut Block::holding(&mut power));
        angles(&first, &second, &mut Block::holding(&mut angle));
        hypotenuses(&first, &second, &mut Block::holding(&mut side));
        for (index, (&a, &b)) in first.iter().zip(&second).enumerate() {
            assert!(units_apart(power[index], a.powf(b)) <= 1, "{a:e} ** {b:e} gave {:e}", power[index]);
            assert!(units_apart(angle[index], a.atan2(b)) <= 2, "arctan2({a:e}, {b:e}) gave {:e}", angle[index]);
            assert!(units_apart(side[index], a.hypot(b)) <= 1, "hypot({a:e}, {b:e}) gave {:e}", side[index]);
        }
    }

    #[test]
    fn remainders_and_quotients_have_the_bits_of_single_ones() {
        let (mut first, mut second) = (arguments(), arguments());
        Random::new(3).shuffle(&mut second);
        // Every third is a multiple of its divisor, but for rounding.
        first.iter_mut().zip(&second).step_by(3).for_each(|(a, b)| *a = a.round() * b);
        let (mut remainder, mut quotient) = (first.clone(), first.clone());
        remainders(&first, &second, &mut Block::holding(&mut remainder));
        quotients(&first, &second, &mut Block::holding(&mut quotient));
        for (index, (&a, &b)) in first.iter().zip(&second).enumerate() {
            assert_eq!(units_apart(remainder[index], scalar::modulo(a, b)), 0, "{a:e} % {b:e}");
            assert_eq!(units_apart(quotient[index], scalar::floor_divide(a, b)), 0, "div({a:e}, {b:e})");
        }
    }

    #[test]
    fn exact_powers_and_their_logarithms_are_exact() {
        for base in -3000..=3000i64 {
            for (exponent, exact) in (0..53).map_while(|n| Some((n, base.checked_pow(n)?))) {
                let mut power = [0.0];
                powers(&[base as f64], &[f64::from(exponent)], &mut Block::holding(&mut power));
                assert!(exact.unsigned_abs() > 1 << 53 || power[0] == exact as f64, "{base} ** {exponent}");
            }
        }
        for (function, base) in [(Log10, 10f64), (Log2, 2.0)] {
            let mut values: Vec<_> = (-22..=22).map(|n| base.powf(f64::from(n))).collect();
            function.replace(None, &mut Block::holding(&mut values));
            assert_eq!(values, (-22..=22).map(f64::from).collect::<Vec<_>>());
        }
    }
}
