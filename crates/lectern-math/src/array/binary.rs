//! Operators and functions of two operands, element by element.

use super::broadcast::{
    Shape, combine, combine_into, combine_reusing, each_pair, each_pair_in_place, small_and_alike, written_at_once,
};
use super::layout::Lane;
use super::{Array, Block, Data, Operand};
use crate::simd::{self, vectorize};
use crate::{Result, bail, scalar};

/// Gives numbers. Booleans count as 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    FloorDivide,
    Power,
    Maximum,
    Minimum,
    Arctan2,
    Hypot,
}

/// Gives booleans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// Takes and gives booleans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
    Xor,
}

/// Any operation on two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Logic(Logic),
    /// The matrix product, `@`.
    Product,
}

impl Binary {
    /// An operand that nothing else shares gives its buffer to the result.
    #[inline]
    pub fn apply(self, a: Operand, b: Operand) -> Result<Operand> {
        match self {
            Self::Arithmetic(operation) => operation.apply(a, b),
            Self::Comparison(operation) => operation.apply(a, b),
            Self::Logic(operation) => operation.apply(a, b),
            Self::Product => super::product::product(a, b),
        }
    }

    /// `target = target ∘ other`, in place if it can be, and then gives `None`. Otherwise it gives the result.
    /// Unless it gives `None`, `target` is as it was, so an error never loses a variable.
    #[inline]
    pub fn update(self, target: &mut Array, other: Operand) -> Result<Option<Operand>> {
        let Self::Arithmetic(operation) = self else { return self.apply(target.clone().into(), other).map(Some) };
        let shape = Shape::broadcast(target.shape(), other.shape())?;
        let other = other.into_numbers()?;
        let kernel = |a: Lane<f64>, b: Lane<f64>, out: &mut Block<f64>| operation.run(a, b, out);
        if let Data::Numbers(values) = &mut target.data
            && combine_into(values, other.view(), false, shape, operation.cost(), &kernel)
        {
            target.is_vector = shape.rank == 1;
            return Ok(None);
        }
        let result = combine(target.clone().into_grid()?.view(), other.view(), shape, operation.cost(), &kernel)?;
        Ok(Some(result.into_operand(shape.rank == 1)))
    }
}

impl Arithmetic {
    /// The value at two numbers.
    #[inline]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => scalar::modulo(a, b),
            Self::FloorDivide => scalar::floor_divide(a, b),
            Self::Power => scalar::power(a, b),
            Self::Maximum => scalar::maximum(a, b),
            Self::Minimum => scalar::minimum(a, b),
            Self::Arctan2 => a.atan2(b),
            Self::Hypot => a.hypot(b),
        }
    }

    #[inline]
    pub fn apply(self, mut a: Operand, mut b: Operand) -> Result<Operand> {
        if let (&Operand::Number(a), &Operand::Number(b)) = (&a, &b) {
            return Ok(self.of(a, b).into());
        }
        // The common case in a loop over small arrays, which needs none of broadcasting's work.
        if small_and_alike(&a, &b, self.cost()).is_some() {
            if let (Some(out), Some(other)) = (temporary(&mut a), b.number_lane()) {
                self.run(Lane::Output, other, &mut Block::holding(out));
                return Ok(a);
            }
            if let (Some(out), Some(other)) = (temporary(&mut b), a.number_lane()) {
                self.run(other, Lane::Output, &mut Block::holding(out));
                return Ok(b);
            }
            if let (Operand::Array(model), _) | (_, Operand::Array(model)) = (&a, &b)
                && let (Some(a), Some(b)) = (a.number_lane(), b.number_lane())
            {
                return written_at_once(model, |out| self.run(a, b, out));
            }
        }
        self.broadcast(a, b)
    }

    fn broadcast(self, a: Operand, b: Operand) -> Result<Operand> {
        let shape = Shape::broadcast(a.shape(), b.shape())?;
        let (a, b) = (a.into_numbers()?, b.into_numbers()?);
        Ok(combine_reusing(a, b, shape, self.cost(), &|a, b, out| self.run(a, b, out))?.into_operand(shape.rank == 1))
    }

    pub(super) fn cost(self) -> usize {
        match self {
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Maximum | Self::Minimum => 1,
            Self::Power | Self::Hypot | Self::Modulo | Self::FloorDivide => 2,
            Self::Arctan2 => 16,
        }
    }

    pub(super) fn run(self, a: Lane<f64>, b: Lane<f64>, out: &mut Block<f64>) {
        macro_rules! vectorized {
            ($f:expr) => {
                vectorize(
                    #[inline(always)]
                    |_| each_pair_in_place(a, b, out, $f),
                )
            };
        }
        match self {
            Self::Add => vectorized!(|a, b| a + b),
            Self::Subtract => vectorized!(|a, b| a - b),
            Self::Multiply => vectorized!(|a, b| a * b),
            Self::Divide => vectorized!(|a, b| a / b),
            Self::Maximum => vectorized!(scalar::maximum),
            Self::Minimum => vectorized!(scalar::minimum),
            Self::Power if matches!(b, Lane::Same(2.0)) => vectorized!(|a, _| a * a),
            Self::Power if matches!(b, Lane::Same(0.5)) => vectorized!(|a, _| a.sqrt()),
            Self::Power if matches!(b, Lane::Same(-1.0)) => vectorized!(|a, _| 1.0 / a),
            Self::Power => simd::powers(&a.written_out(out), &b.written_out(out), out),
            Self::Arctan2 => simd::angles(&a.written_out(out), &b.written_out(out), out),
            Self::Hypot => simd::hypotenuses(&a.written_out(out), &b.written_out(out), out),
            Self::Modulo => simd::remainders(&a.written_out(out), &b.written_out(out), out),
            Self::FloorDivide => simd::quotients(&a.written_out(out), &b.written_out(out), out),
        }
    }
}

/// The numbers of an array that nothing else shares, if they lie row by row.
#[inline(always)]
fn temporary(operand: &mut Operand) -> Option<&mut [f64]> {
    let Operand::Array(Array { data: Data::Numbers(values), .. }) = operand else { return None };
    if values.is_unique() { values.as_slice_mut() } else { None }
}

impl Comparison {
    pub fn apply(self, a: Operand, b: Operand) -> Result<Operand> {
        if a.is_boolean() && b.is_boolean() && self == Self::NotEqual {
            return Logic::Xor.apply(a, b);
        }
        if let (Some(model), Some(a), Some(b)) = (small_and_alike(&a, &b, 1), a.number_lane(), b.number_lane()) {
            return written_at_once(model, |out| self.run(a, b, out));
        }
        let shape = Shape::broadcast(a.shape(), b.shape())?;
        let (a, b) = (a.into_numbers()?, b.into_numbers()?);
        Ok(combine(a.view(), b.view(), shape, 1, &|a, b, out| self.run(a, b, out))?.into_operand(shape.rank == 1))
    }

    /// Whether `a` and `b` compare this way.
    #[inline]
    pub fn holds<T: PartialOrd + ?Sized>(self, a: &T, b: &T) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::LessEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterEqual => a >= b,
        }
    }

    fn run(self, a: Lane<f64>, b: Lane<f64>, out: &mut Block<bool>) {
        let (a, b) = if matches!(self, Self::Greater | Self::GreaterEqual) { (b, a) } else { (a, b) };
        vectorize(
            #[inline(always)]
            |_| match self {
                Self::Equal => each_pair(a, b, out, |a, b| a == b),
                Self::NotEqual => each_pair(a, b, out, |a, b| a != b),
                Self::Less | Self::Greater => each_pair(a, b, out, |a, b| a < b),
                Self::LessEqual | Self::GreaterEqual => each_pair(a, b, out, |a, b| a <= b),
            },
        );
    }
}

impl Logic {
    pub fn apply(self, a: Operand, b: Operand) -> Result<Operand> {
        if !(a.is_boolean() && b.is_boolean()) {
            match self {
                Self::Xor => bail!("^ is exclusive or, and needs masks"; "a power is written **"),
                _ => bail!("& and | combine masks, not numbers"; "compare first, as in (x > 0) & (x < 1)"),
            }
        }
        if let (Some(model), Some(a), Some(b)) = (small_and_alike(&a, &b, 1), a.truth_lane(), b.truth_lane()) {
            return written_at_once(model, |out| self.run(a, b, out));
        }
        let shape = Shape::broadcast(a.shape(), b.shape())?;
        let result = combine_reusing(a.into_truths()?, b.into_truths()?, shape, 1, &|a, b, out| self.run(a, b, out))?;
        Ok(result.into_operand(shape.rank == 1))
    }

    fn run(self, a: Lane<bool>, b: Lane<bool>, out: &mut Block<bool>) {
        vectorize(
            #[inline(always)]
            |_| match self {
                Self::And => each_pair_in_place(a, b, out, |a, b| a & b),
                Self::Or => each_pair_in_place(a, b, out, |a, b| a | b),
                Self::Xor => each_pair_in_place(a, b, out, |a, b| a ^ b),
            },
        );
    }
}
