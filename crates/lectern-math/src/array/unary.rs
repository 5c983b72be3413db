//! Operators and functions of one operand, element by element.

use super::layout::{self, gather, is_column_major, transposed_if};
use super::operand::Values;
use super::{Function, Logic, Operand};
use crate::simd::{replace_each, vectorize};
use crate::{Result, bail, memory, scalar};

/// An operation on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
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
            (Self::Negate, x) => replace(x, 1, &|values| replace_each!(values, |_, x| -x)),
            (Self::Function(function), Operand::Number(x)) => Ok(function.of(x).into()),
            (Self::Function(function), x) => replace(x, function.cost(), &|values| function.replace(values)),
            (Self::Round(0), x) => replace(x, 1, &|values| replace_each!(values, |_, x| x.round_ties_even())),
            (Self::Round(digits), x) => {
                let scale = scalar::power_of_ten(digits);
                replace(x, 2, &|values| replace_each!(values, |_, x| scalar::round_scaled(x, scale, digits < 0)))
            }
            (Self::IsNan, x) => classify(x, f64::is_nan),
            (Self::IsInf, x) => classify(x, f64::is_infinite),
            (Self::IsFinite, x) => classify(x, f64::is_finite),
        }
    }
}

/// Runs `kernel` over the operand's own buffer if nothing shares it, or else over a copy, block by block.
pub(super) fn replace(operand: Operand, cost: usize, kernel: &(dyn Fn(&mut [f64]) + Sync)) -> Result<Operand> {
    let is_vector = operand.shape().len() == 1;
    let mut values = operand.into_numbers()?;
    match &mut values {
        Values::One(x) => kernel(std::slice::from_mut(x)),
        Values::Many(values) => match layout::writable(values) {
            Some((values, _)) => layout::update(values, cost, &|_, block| kernel(block)),
            None => {
                let by_columns = is_column_major(&values.view());
                let view = transposed_if(by_columns, values.view());
                let result = memory::build(view.dim(), "an array", cost, &|start, block| {
                    gather(&view, start, block);
                    kernel(block);
                })?;
                *values = transposed_if(by_columns, result).into_shared();
            }
        },
    }
    Ok(values.into_operand(is_vector))
}

fn classify(operand: Operand, test: impl Fn(f64) -> bool + Sync) -> Result<Operand> {
    let is_vector = operand.shape().len() == 1;
    let truths = match operand.into_numbers()? {
        Values::One(x) => Values::One(test(x)),
        Values::Many(values) => Values::Many(layout::map(values.view(), 1, &|values, truths| {
            vectorize(
                #[inline(always)]
                |_| truths.iter_mut().zip(values).for_each(|(truth, &x)| *truth = test(x)),
            );
        })?),
    };
    Ok(truths.into_operand(is_vector))
}
