//! Element-wise functions that choose between values or compare them loosely.

use super::broadcast::{Shape, combine, each_pair};
use super::layout::{Source, is_column_major, transposed_if};
use super::operand::Values;
use super::{Arithmetic, Element, Operand, unary};
use crate::simd::{replace_each, vectorize};
use crate::{Result, memory, scalar};

/// NumPy's `where`: `yes` where `condition` holds, and `no` elsewhere.
pub fn choose(condition: Operand, yes: Operand, no: Operand) -> Result<Operand> {
    Shape::broadcast(condition.shape(), yes.shape())?;
    Shape::broadcast(condition.shape(), no.shape())?;
    let values = Shape::broadcast(yes.shape(), no.shape())?;
    let shape = values.joined(Shape::of(condition.shape())).expect("shapes that match in pairs match together");
    let condition = condition.into_truths()?;
    if yes.is_boolean() && no.is_boolean() {
        choose_among(&condition, &yes.into_truths()?, &no.into_truths()?, shape)
    } else {
        choose_among(&condition, &yes.into_numbers()?, &no.into_numbers()?, shape)
    }
}

fn choose_among<T: Element>(
    condition: &Values<bool>,
    yes: &Values<T>,
    no: &Values<T>,
    shape: Shape,
) -> Result<Operand> {
    memory::check_items::<T>(shape.dim.0, shape.dim.1, "an array")?;
    let by_columns = is_column_major(&condition.view());
    let dim = if by_columns { (shape.dim.1, shape.dim.0) } else { shape.dim };
    let condition = transposed_if(by_columns, condition.view());
    let (yes, no) = (transposed_if(by_columns, yes.view()), transposed_if(by_columns, no.view()));
    let (condition, yes, no) = (Source::new(&condition, dim), Source::new(&yes, dim), Source::new(&no, dim));
    let chosen = memory::build(dim, "an array", 2, &|start, out| {
        let mut scratch = (Vec::new(), Vec::new(), Vec::new());
        let condition = condition.slice(start, out.len(), &mut scratch.0);
        let (yes, no) = (yes.slice(start, out.len(), &mut scratch.1), no.slice(start, out.len(), &mut scratch.2));
        vectorize(
            #[inline(always)]
            |_| {
                out.write_each(condition.iter().zip(yes).zip(no), |((&holds, &yes), &no)| {
                    std::hint::select_unpredictable(holds, yes, no)
                });
            },
        );
    })?;
    Ok(match shape.rank {
        0 => chosen[[0, 0]].operand(),
        rank => T::array(transposed_if(by_columns, chosen).into_shared(), rank == 1).into(),
    })
}

/// Raises values to `low`, then lowers them to `high`.
pub fn clip(values: Operand, low: Operand, high: Operand) -> Result<Operand> {
    if let (&Operand::Number(low), &Operand::Number(high)) = (&low, &high) {
        return unary::transform(values, 1, &|from, out| {
            replace_each!(from, out, |_, x| scalar::minimum(scalar::maximum(x, low), high));
        });
    }
    Arithmetic::Minimum.apply(Arithmetic::Maximum.apply(values, low)?, high)
}

/// `a` is close to `b` when `|a − b| ≤ absolute + relative |b|`.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
    pub equal_nan: bool,
}

impl Tolerance {
    /// Where `a` is close to `b`.
    pub fn compare(self, a: Operand, b: Operand) -> Result<Operand> {
        let shape = Shape::broadcast(a.shape(), b.shape())?;
        let close = |a: f64, b: f64| {
            let near = ((a - b).abs() <= self.absolute + self.relative * b.abs()) & b.is_finite();
            near | (a == b) | (self.equal_nan & a.is_nan() & b.is_nan())
        };
        let (a, b) = (a.into_numbers()?, b.into_numbers()?);
        Ok(combine(a.view(), b.view(), shape, 4, &|a, b, out| each_pair(a, b, out, close))?
            .into_operand(shape.rank == 1))
    }
}
