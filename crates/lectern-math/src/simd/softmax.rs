//! Sums of exponentials that neither overflow nor underflow.

use crate::array::{self, Arithmetic, Comparison, Function, Reduction, Unary};
use crate::{Array, Operand, Result};

/// `exp(x)`, scaled to add up to 1 along `axis`.
pub fn softmax(x: Array, axis: Option<i64>) -> Result<Operand> {
    let x = x.into_numbers()?;
    let top = spread(x.reduce(Reduction::Max, axis)?, axis)?;
    let weights = apply(Function::Exp, Arithmetic::Subtract.apply(x.into(), top)?)?.into_array();
    let total = spread(weights.reduce(Reduction::Sum, axis)?, axis)?;
    Arithmetic::Divide.apply(weights.into(), total)
}

/// `log(sum(exp(x)))` along `axis`. The largest terms stay out of the sum, so that the small ones keep their digits.
pub fn logsumexp(x: Array, axis: Option<i64>, keep_axis: bool) -> Result<Operand> {
    let x = x.into_numbers()?;
    if keep_axis {
        let (is_vector, reduced) = (x.is_vector(), logsumexp(x, axis, false)?.into_array());
        return match axis {
            _ if is_vector => Ok(reduced.into()),
            Some(1 | -1) => spread(reduced.into(), axis),
            _ => Ok(reduced.reshape(&[1, reduced.len() as i64])?.into()),
        };
    }
    if x.is_empty() {
        return apply(Function::Log, x.reduce(Reduction::Sum, axis)?);
    }
    let top = x.reduce(Reduction::Max, axis)?;
    let is_top = Comparison::Equal.apply(x.clone().into(), spread(top.clone(), axis)?)?.into_array();
    let terms = apply(Function::Exp, Arithmetic::Subtract.apply(x.into(), spread(top.clone(), axis)?)?)?;
    let ties = Arithmetic::Subtract.apply(is_top.reduce(Reduction::Sum, axis)?, 1.0.into())?;
    let rest = array::choose(is_top.into(), 0.0.into(), terms)?.into_array().reduce(Reduction::Sum, axis)?;
    Arithmetic::Add.apply(apply(Function::Log1p, Arithmetic::Add.apply(rest, ties)?)?, top)
}

fn apply(function: Function, x: Operand) -> Result<Operand> {
    Unary::Function(function).apply(x)
}

/// A reduction along `axis`, shaped to broadcast against what it came from.
fn spread(reduced: Operand, axis: Option<i64>) -> Result<Operand> {
    match (reduced, axis) {
        (Operand::Array(by_row), Some(1 | -1)) => Ok(by_row.reshape(&[by_row.len() as i64, 1])?.into()),
        (reduced, _) => Ok(reduced),
    }
}
