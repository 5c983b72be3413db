//! Applies a loop to two operands of different shapes, in a buffer of theirs where it can.

use ndarray::{ArcArray2, ArrayView2};
use smallvec::SmallVec;

use super::layout::{self, Lane, Source, is_column_major, transposed_if};
use super::operand::Values;
use super::{Array, Block, Data, Element, Operand};
use crate::memory::BLOCK;
use crate::{Error, Result, memory};

/// A size for each axis, with no allocation for a shape that an array can have.
pub(super) type Sizes = SmallVec<[usize; 2]>;

/// The shape of a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shape {
    /// Rows and columns as stored.
    pub dim: (usize, usize),
    /// 0 for a single value, 1 for a vector, 2 for a matrix.
    pub rank: usize,
}

impl Shape {
    #[inline]
    pub fn of(shape: &[usize]) -> Self {
        let from_end = |back| shape.len().checked_sub(back).map_or(1, |axis| shape[axis]);
        Self { dim: (from_end(2), from_end(1)), rank: shape.len() }
    }

    /// NumPy's rule.
    #[inline]
    pub fn joined(self, other: Self) -> Option<Self> {
        let join = |a, b| if a == b || b == 1 { Some(a) } else { (a == 1).then_some(b) };
        let dim = (join(self.dim.0, other.dim.0)?, join(self.dim.1, other.dim.1)?);
        Some(Self { dim, rank: self.rank.max(other.rank) })
    }

    /// NumPy's rule, except that a vector does not meet a column: that is nearly always a slip.
    #[inline]
    pub fn broadcast(a: &[usize], b: &[usize]) -> Result<Self> {
        match (a, b) {
            (&[n], &[m, 1]) | (&[m, 1], &[n]) if n > 1 && m > 1 => Err(vector_against_column(a, b)),
            _ => Self::of(a).joined(Self::of(b)).ok_or_else(|| mismatch(a, b)),
        }
    }

    /// The rows and columns of a buffer of this shape, if they can be addressed.
    #[inline]
    pub fn stored(self, by_columns: bool) -> Result<(usize, usize)> {
        let (rows, columns) = self.dim;
        if rows.checked_mul(columns).is_none_or(|size| size > isize::MAX as usize) {
            memory::check(rows, columns, "an array")?;
        }
        Ok(if by_columns { (columns, rows) } else { self.dim })
    }

    pub fn sizes(self) -> Sizes {
        Sizes::from_slice(&[self.dim.0, self.dim.1][2 - self.rank..])
    }
}

#[cold]
fn vector_against_column(a: &[usize], b: &[usize]) -> Error {
    Error::new(format!("shapes {a:?} and {b:?} are a vector and a column, which would combine every pair of values"))
        .hint("to go element by element, call ravel() on the column; for every pair, call reshape(1, -1) on the vector")
}

#[cold]
fn mismatch(a: &[usize], b: &[usize]) -> Error {
    Error::new(format!("shapes {a:?} and {b:?} do not match element by element")).hint(match (a, b) {
        ([n], [rows, _]) | ([rows, _], [n]) if n == rows => {
            "to use one value for each row, make the vector a column: v[:, newaxis]"
        }
        ([r, c], [rows, columns]) if (r, c) == (columns, rows) => "transpose one side with .T, or multiply with @",
        ([_, inner], [rows, _]) if inner == rows => "the matrix product is written A @ B",
        _ => "sizes must be equal, or 1, along each axis",
    })
}

/// A loop over one block of each operand.
pub(super) type Kernel<'a, T, U> = &'a (dyn Fn(Lane<T>, Lane<T>, &mut Block<U>) + Sync);

/// The most values that an operation of this cost takes in one go, where it needs none of broadcasting's work.
#[inline(always)]
pub(super) fn most_at_once(cost: usize) -> usize {
    if cost == 1 { 8 * BLOCK } else { BLOCK }
}

impl Operand {
    /// A number, or an array of numbers that lie row by row.
    #[inline(always)]
    pub(super) fn number_lane(&self) -> Option<Lane<'_, f64>> {
        match self {
            Self::Number(number) => Some(Lane::Same(*number)),
            Self::Array(Array { data: Data::Numbers(values), .. }) => values.as_slice().map(Lane::Each),
            _ => None,
        }
    }

    /// A boolean, or a mask that lies row by row.
    #[inline(always)]
    pub(super) fn truth_lane(&self) -> Option<Lane<'_, bool>> {
        match self {
            Self::Bool(truth) => Some(Lane::Same(*truth)),
            Self::Array(Array { data: Data::Mask(values), .. }) => values.as_slice().map(Lane::Each),
            _ => None,
        }
    }
}

/// The array whose shape the result has, if it is small and the other operand is a single value or of that shape too.
#[inline(always)]
pub(super) fn small_and_alike<'a>(a: &'a Operand, b: &'a Operand, cost: usize) -> Option<&'a Array> {
    let model = match (a, b) {
        (Operand::Array(a), Operand::Array(b)) => (a.is_vector == b.is_vector && a.dim() == b.dim()).then_some(a)?,
        (Operand::Array(array), _) | (_, Operand::Array(array)) => array,
        _ => return None,
    };
    (model.size() <= most_at_once(cost)).then_some(model)
}

/// A new array in the shape of `model`, written by one call of `write`.
#[inline(always)]
pub(super) fn written_at_once<T: Element>(model: &Array, write: impl Fn(&mut Block<T>) + Sync) -> Result<Operand> {
    let values = memory::build_in_blocks(model.dim(), "an array", 1, model.size(), &|_, out| write(out))?;
    Ok(T::array(values.into_shared(), model.is_vector).into())
}

/// Writes the result to a new buffer, laid out as the operands are.
#[inline]
pub(super) fn combine<T: Element, U: Element>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    shape: Shape,
    cost: usize,
    kernel: Kernel<T, U>,
) -> Result<Values<U>> {
    if shape.rank == 0 {
        let mut out = [U::default()];
        kernel(Lane::Same(a[[0, 0]]), Lane::Same(b[[0, 0]]), &mut Block::holding(&mut out));
        return Ok(Values::One(out[0]));
    }
    let by_columns = is_column_major(if a.dim() == shape.dim { &a } else { &b });
    let (a, b, dim) = (transposed_if(by_columns, a), transposed_if(by_columns, b), shape.stored(by_columns)?);
    let (a, b) = (Source::new(&a, dim), Source::new(&b, dim));
    let result = memory::build(dim, "an array", cost, &|start, out| {
        kernel(a.lane(start, out.len(), &mut Vec::new()), b.lane(start, out.len(), &mut Vec::new()), out);
    })?;
    Ok(Values::Many(transposed_if(by_columns, result).into_shared()))
}

/// Writes the result over `target`, the left operand unless `swapped`. Returns false if its buffer cannot take it.
#[inline]
pub(super) fn combine_into<T: Element>(
    target: &mut ArcArray2<T>,
    other: ArrayView2<T>,
    swapped: bool,
    shape: Shape,
    cost: usize,
    kernel: Kernel<T, T>,
) -> bool {
    let fits = target.dim() == shape.dim;
    let Some((values, by_columns)) = layout::writable(target).filter(|_| fits) else { return false };
    let other = transposed_if(by_columns, other);
    let other = Source::new(&other, if by_columns { (shape.dim.1, shape.dim.0) } else { shape.dim });
    layout::update(values, cost, &|start, out| {
        let mut scratch = Vec::new();
        let other = other.lane(start, out.len(), &mut scratch);
        if swapped { kernel(other, Lane::Output, out) } else { kernel(Lane::Output, other, out) }
    });
    true
}

/// Writes the result over an operand that nothing else shares, or else to a new buffer.
#[inline]
pub(super) fn combine_reusing<T: Element>(
    mut a: Values<T>,
    mut b: Values<T>,
    shape: Shape,
    cost: usize,
    kernel: Kernel<T, T>,
) -> Result<Values<T>> {
    if let Values::Many(target) = &mut a
        && combine_into(target, b.view(), false, shape, cost, kernel)
    {
        return Ok(a);
    }
    if let Values::Many(target) = &mut b
        && combine_into(target, a.view(), true, shape, cost, kernel)
    {
        return Ok(b);
    }
    combine(a.view(), b.view(), shape, cost, kernel)
}

/// `out = f(a, b)`, where neither lane is the output.
#[inline(always)]
pub(super) fn each_pair<T: Copy, U: Element>(a: Lane<T>, b: Lane<T>, out: &mut Block<U>, f: impl Fn(T, T) -> U) {
    match (a, b) {
        (Lane::Each(a), Lane::Each(b)) => out.write_each(a.iter().zip(b), |(&a, &b)| f(a, b)),
        (Lane::Each(a), Lane::Same(b)) => out.write_each(a, |&a| f(a, b)),
        (Lane::Same(a), Lane::Each(b)) => out.write_each(b, |&b| f(a, b)),
        (Lane::Same(a), Lane::Same(b)) => out.fill(f(a, b)),
        _ => unreachable!("only `each_pair_in_place` is given the output as an operand"),
    }
}

/// `out = f(a, b)`, where one lane may be the output.
#[inline(always)]
pub(super) fn each_pair_in_place<T: Element>(a: Lane<T>, b: Lane<T>, out: &mut Block<T>, f: impl Fn(T, T) -> T) {
    match (a, b) {
        (Lane::Output, Lane::Each(b)) => {
            for (out, &b) in out.values().iter_mut().zip(b) {
                *out = f(*out, b);
            }
        }
        (Lane::Each(a), Lane::Output) => {
            for (out, &a) in out.values().iter_mut().zip(a) {
                *out = f(a, *out);
            }
        }
        (Lane::Output, Lane::Same(b)) => {
            for out in out.values() {
                *out = f(*out, b);
            }
        }
        (Lane::Same(a), Lane::Output) => {
            for out in out.values() {
                *out = f(a, *out);
            }
        }
        _ => each_pair(a, b, out, f),
    }
}
