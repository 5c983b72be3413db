//! Operators and functions of one operand, element by element.

use super::operand::Values;
use super::{Logic, Operand, layout};
use crate::{Result, bail};

/// An operation on one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
}

impl Unary {
    /// An operand that nothing else shares gives its buffer to the result.
    pub fn apply(self, operand: Operand) -> Result<Operand> {
        if self == Self::Not {
            if !operand.is_boolean() {
                bail!("! turns over a mask, not numbers"; "compare first, as in !(x > 0)");
            }
            return Logic::Xor.apply(operand, true.into());
        }
        let is_vector = operand.shape().len() == 1;
        let result = match operand.into_numbers()? {
            Values::One(x) => Values::One(-x),
            Values::Many(values) => Values::Many(layout::map(values.view(), 1, &|values: &[f64], out| {
                out.iter_mut().zip(values).for_each(|(out, x)| *out = -x);
            })?),
        };
        Ok(result.into_operand(is_vector))
    }
}
