//! Operators and functions of two operands, element by element.

use super::broadcast::{Shape, combine, combine_into, combine_reusing, each_pair, each_pair_in_place};
use super::layout::Lane;
use super::{Array, Block, Data, Operand};
use crate::memory::BLOCK;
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
        if let Some((out, other)) = small_in_place(&mut a, &b) {
            self.run(Lane::Output, other, &mut Block::holding(out));
            return Ok(a);
        }
        if let Some((out, other)) = small_in_place(&mut b, &a) {
            self.run(other, Lane::Output, &mut Block::holding(out));
            return Ok(b);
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

/// The common case in a loop over small arrays, which needs none of broadcasting's work: a temporary that can take the
/// result, and a number or an array of its shape.
#[inline(always)]
fn small_in_place<'a>(target: &'a mut Operand, other: &'a Operand) -> Option<(&'a mut [f64], Lane<'a, f64>)> {
    let Operand::Array(Array { data: Data::Numbers(values), is_vector }) = target else { return None };
    let other = match other {
        Operand::Number(number) => Lane::Same(*number),
        Operand::Array(Array { data: Data::Numbers(other), is_vector: also })
            if also == is_vector && other.dim() == values.dim() =>
        {
            Lane::Each(other.as_slice()?)
        }
        _ => return None,
    };
    if values.len() > BLOCK || !values.is_unique() { None } else { Some((values.as_slice_mut()?, other)) }
}

impl Comparison {
    pub fn apply(self, a: Operand, b: Operand) -> Result<Operand> {
        if a.is_boolean() && b.is_boolean() && self == Self::NotEqual {
            return Logic::Xor.apply(a, b);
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
        let shape = Shape::broadcast(a.shape(), b.shape())?;
        let result = combine_reusing(a.into_truths()?, b.into_truths()?, shape, 1, &|a, b, out| {
            vectorize(
                #[inline(always)]
                |_| match self {
                    Self::And => each_pair_in_place(a, b, out, |a, b| a & b),
                    Self::Or => each_pair_in_place(a, b, out, |a, b| a | b),
                    Self::Xor => each_pair_in_place(a, b, out, |a, b| a ^ b),
                },
            );
        })?;
        Ok(result.into_operand(shape.rank == 1))
    }
}
