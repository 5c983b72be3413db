//! Operators and functions of one operand, element by element.

use super::broadcast::{most_at_once, written_at_once};
use super::layout::{self, Lane};
use super::operand::Values;
use super::{Array, Block, Function, Logic, Operand};
use crate::simd::{replace_each, vectorize};
use crate::{Result, bail, scalar};

/// An operation on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Function(Function),
    /// To this many decimals.
    Round(i64),
    IsNan,
    IsInf,
    IsFinite,
}

impl Unary {
    /// An operand that nothing else shares gives its buffer to the result.
    pub fn apply(self, operand: Operand) -> Result<Operand> {
        match (self, operand) {
            (Self::Not, mask) if mask.is_boolean() => Logic::Xor.apply(mask, true.into()),
            (Self::Not, _) => bail!("! turns over a mask, not numbers"; "compare first, as in !(x > 0)"),
            (Self::Function(function), Operand::Number(x)) => Ok(function.of(x).into()),
            (Self::Function(function), x) => transform(x, function.cost(), &|from, out| function.replace(from, out)),
            (Self::Round(0), x) => transform(x, 1, &|from, out| replace_each!(from, out, |_, x| x.round_ties_even())),
            (Self::Round(digits), x) => {
                let scale = scalar::power_of_ten(digits);
                transform(x, 2, &|from, out| {
                    replace_each!(from, out, |_, x| scalar::round_scaled(x, scale, digits < 0))
                })
            }
            (Self::IsNan, x) => classify(x, f64::is_nan),
            (Self::IsInf, x) => classify(x, f64::is_infinite),
            (Self::IsFinite, x) => classify(x, f64::is_finite),
        }
    }
}

/// Writes its results to its second argument. The first holds the arguments, unless the second does.
type Kernel<'a> = &'a (dyn Fn(Option<&[f64]>, &mut Block<f64>) + Sync);

/// An array and its numbers, if one call of a kernel can take them all.
#[inline(always)]
fn small(operand: &Operand, cost: usize) -> Option<(&Array, &[f64])> {
    let (Operand::Array(array), Lane::Each(values)) = (operand, operand.number_lane()?) else { return None };
    (values.len() <= most_at_once(cost)).then_some((array, values))
}

/// Runs `kernel` over the operand's own buffer if nothing shares it, or else into a new one.
#[inline]
pub(super) fn transform(operand: Operand, cost: usize, kernel: Kernel) -> Result<Operand> {
    if let Some((model, values)) = small(&operand, cost).filter(|(model, _)| model.is_shared()) {
        return written_at_once(model, |out| kernel(Some(values), out));
    }
    let is_vector = operand.shape().len() == 1;
    let mut values = operand.into_numbers()?;
    match &mut values {
        Values::One(x) => kernel(None, &mut Block::holding(std::slice::from_mut(x))),
        Values::Many(values) => match layout::writable(values) {
            Some((values, _)) => layout::overwrite(values, cost, &|_, block| kernel(None, block))?,
            None => *values = layout::map(values.view(), cost, &|from, out| kernel(Some(from), out))?,
        },
    }
    Ok(values.into_operand(is_vector))
}

/// Like [`transform`], for a kernel that only works in place.
pub(super) fn replace(operand: Operand, cost: usize, kernel: &(dyn Fn(&mut [f64]) + Sync)) -> Result<Operand> {
    transform(operand, cost, &|from, out| {
        from.inspect(|from| out.copy_from(from));
        kernel(out.values());
    })
}

fn classify(operand: Operand, test: impl Fn(f64) -> bool + Sync) -> Result<Operand> {
    let kernel = |values: &[f64], truths: &mut Block<bool>| {
        vectorize(
            #[inline(always)]
            |_| truths.write_each(values, |&x| test(x)),
        );
    };
    if let Some((model, values)) = small(&operand, 1) {
        return written_at_once(model, |truths| kernel(values, truths));
    }
    let is_vector = operand.shape().len() == 1;
    let truths = match operand.into_numbers()? {
        Values::One(x) => Values::One(test(x)),
        Values::Many(values) => Values::Many(layout::map(values.view(), 1, &kernel)?),
    };
    Ok(truths.into_operand(is_vector))
}
