//! What the commonest built-ins give for one or two plain numbers. Calls and compiled loops both come here.

use lectern_math::array::{Arithmetic, Function};
use lectern_math::scalar;

use crate::value::Number::{self, Float, Int};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnNumbers {
    Each(Function),
    Pair(Arithmetic),
    Round,
    Int,
    Float,
}

impl OnNumbers {
    pub fn arguments(self) -> usize {
        if let Self::Pair(_) = self { 2 } else { 1 }
    }

    /// Integers stay integers where the result is one. `None` leaves the call, and any error, to the built-in's body.
    #[inline]
    pub fn apply(self, a: Number, b: Option<Number>) -> Option<Number> {
        Some(match (self, a, b) {
            (Self::Each(Function::Abs), Int(a), None) => Int(a.checked_abs()?),
            (Self::Each(Function::Sign), Int(a), None) => Int(a.signum()),
            (Self::Each(Function::Square), Int(a), None) => Int(a.checked_mul(a)?),
            (
                Self::Each(Function::Floor | Function::Ceil | Function::Trunc) | Self::Round | Self::Int,
                Int(_),
                None,
            ) => a,
            (Self::Each(function), _, None) => Float(function.of(a.float())),
            (Self::Round, Float(a), None) => Float(a.round_ties_even()),
            (Self::Int, Float(a), None) => Int(scalar::whole(a.trunc())?),
            (Self::Float, _, None) => Float(a.float()),
            (Self::Pair(Arithmetic::Maximum), Int(a), Some(Int(b))) => Int(a.max(b)),
            (Self::Pair(Arithmetic::Minimum), Int(a), Some(Int(b))) => Int(a.min(b)),
            (Self::Pair(Arithmetic::FloorDivide), Int(a), Some(Int(b))) => {
                Int(scalar::floor_divide_integers(a, b).ok()?)
            }
            (Self::Pair(operation), _, Some(b)) => Float(operation.of(a.float(), b.float())),
            _ => return None,
        })
    }
}
