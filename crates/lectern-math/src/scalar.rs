//! The rules for single numbers, which arrays apply to each element.

use crate::{Result, bail};

/// The remainder with the sign of the divisor: `-7 % 3` is 2.
#[inline]
pub fn modulo(a: f64, b: f64) -> f64 {
    let remainder = a % b;
    if remainder == 0.0 {
        0f64.copysign(b)
    } else if (remainder < 0.0) != (b < 0.0) {
        remainder + b
    } else {
        remainder
    }
}

/// The quotient that goes with [`modulo`]: `div(1, 0.1)` is 9, because 0.1 is slightly more than a tenth.
#[inline]
pub fn floor_divide(a: f64, b: f64) -> f64 {
    if b == 0.0 {
        return a / b;
    }
    let remainder = a % b;
    let borrow = remainder != 0.0 && (remainder < 0.0) != (b < 0.0);
    let quotient = (a - remainder) / b - f64::from(borrow);
    let floor = quotient.floor();
    if quotient == 0.0 { 0f64.copysign(a / b) } else { floor + f64::from(quotient - floor > 0.5) }
}

#[inline]
pub fn modulo_integers(a: i64, b: i64) -> Result<i64> {
    if b == 0 {
        bail!("division by zero in {a} % 0");
    }
    let remainder = a.wrapping_rem(b);
    Ok(if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder })
}

#[inline]
pub fn floor_divide_integers(a: i64, b: i64) -> Result<i64> {
    match a.checked_div(b) {
        Some(quotient) => Ok(quotient - i64::from(a % b != 0 && (a < 0) != (b < 0))),
        None if b == 0 => bail!("division by zero in div({a}, 0)"),
        None => bail!("div({a}, {b}) is too large for an integer"; "use a float, as in div({a}.0, {b})"),
    }
}

#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { base.powf(exponent) }
}

/// The power as an integer. `None` if the exponent is negative or the result too large; [`power`] then serves.
#[inline]
pub fn power_integers(base: i64, exponent: i64) -> Option<i64> {
    base.checked_pow(u32::try_from(exponent).ok()?)
}

/// Rounds to `digits` decimals, or to tens, hundreds and so on if that is negative. Halves go to even.
#[inline]
pub fn round(x: f64, digits: i64) -> f64 {
    round_scaled(x, power_of_ten(digits), digits < 0)
}

pub(crate) fn power_of_ten(digits: i64) -> f64 {
    10f64.powf(digits.unsigned_abs() as f64)
}

#[inline(always)]
pub(crate) fn round_scaled(x: f64, scale: f64, coarse: bool) -> f64 {
    let whole = if coarse { x / scale } else { x * scale }.round_ties_even();
    let rounded = if coarse { whole * scale } else { whole / scale };
    // A scale that overflows asks for more digits than `x` has, or for none of them.
    if whole == 0.0 {
        whole
    } else if whole.is_finite() {
        rounded
    } else {
        x
    }
}

/// -1, 0 or 1, and NaN for NaN.
#[inline(always)]
pub fn sign(x: f64) -> f64 {
    if x.is_nan() { x } else { f64::from(x > 0.0) - f64::from(x < 0.0) }
}

/// The larger number, or NaN if either is.
#[inline(always)]
pub fn maximum(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() { a } else { b }
}

/// The smaller number, or NaN if either is.
#[inline(always)]
pub fn minimum(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { a } else { b }
}

/// The integer that `x` equals, if there is one.
#[inline]
pub fn whole(x: f64) -> Option<i64> {
    let integer = x as i64;
    (integer as f64 == x && integer != i64::MAX).then_some(integer)
}

/// The shortest text that reads back as `x`: `2.0`, `1e-7`, `nan`.
pub fn float_text(x: f64) -> String {
    if x.is_nan() { "nan".to_owned() } else { format!("{x:?}") }
}
