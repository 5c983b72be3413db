//! Hands out values of any layout as plain slices, a block at a time, so that each loop is written once.

use std::borrow::Cow;
use std::sync::OnceLock;

use ndarray::{ArcArray2, Array2, ArrayView2};

use super::strided::gather;
use super::{Block, Element};
use crate::memory::{self, BLOCK};
use crate::{Result, parallel};

/// A row-major copy.
pub(super) fn copy<T: Element>(view: ArrayView2<T>) -> Result<Array2<T>> {
    memory::build(view.dim(), "a copy", 1, &|start, block| gather(&view, start, block))
}

/// Whether walking down the columns follows memory more closely than walking along the rows.
#[inline]
pub(super) fn is_column_major<T>(view: &ArrayView2<T>) -> bool {
    view.nrows() > 1 && view.ncols() > 1 && view.strides()[0].unsigned_abs() < view.strides()[1].unsigned_abs()
}

#[inline]
pub(super) fn transposed_if<S: ndarray::RawData>(
    transpose: bool,
    values: ndarray::ArrayBase<S, ndarray::Ix2>,
) -> ndarray::ArrayBase<S, ndarray::Ix2> {
    if transpose { values.reversed_axes() } else { values }
}

/// One operand's part of a block.
#[derive(Clone, Copy)]
pub(super) enum Lane<'a, T> {
    Each(&'a [T]),
    Same(T),
    /// The values that the output holds now.
    Output,
}

impl<'a, T: Element> Lane<'a, T> {
    /// The values as a slice apart from `output`.
    pub fn written_out(self, output: &mut Block<T>) -> Cow<'a, [T]> {
        match self {
            Self::Each(values) => values.into(),
            Self::Same(value) => vec![value; output.len()].into(),
            Self::Output => output.values().to_vec().into(),
        }
    }
}

/// An operand, broadcast to the shape of a result.
pub(super) enum Source<'a, T> {
    Same(T),
    Contiguous(&'a [T]),
    /// A short row, repeated until any block can be cut from it.
    Cycle(Vec<T>, usize),
    Strided(ArrayView2<'a, T>),
}

impl<'a, T: Element> Source<'a, T> {
    /// `view` must broadcast to `shape`.
    #[inline]
    pub fn new(view: &'a ArrayView2<T>, shape: (usize, usize)) -> Self {
        match view.as_slice() {
            Some(values) if view.dim() == shape => Self::Contiguous(values),
            Some(&[value]) => Self::Same(value),
            _ => Self::spread(view, shape),
        }
    }

    fn spread(view: &'a ArrayView2<T>, shape: (usize, usize)) -> Self {
        let spread = view.broadcast(shape).expect("the shapes were checked");
        if view.nrows() > 1 || shape.1 > BLOCK || spread.len() < 4 * BLOCK {
            return Self::Strided(spread);
        }
        let mut rows = vec![T::default(); BLOCK + shape.1];
        gather(&spread, 0, &mut Block::holding(&mut rows));
        Self::Cycle(rows, shape.1)
    }

    /// The `count` values from `start` on, at most a block of them.
    #[inline]
    pub fn lane<'s>(&'s self, start: usize, count: usize, scratch: &'s mut Vec<T>) -> Lane<'s, T> {
        if let Self::Same(value) = self { Lane::Same(*value) } else { Lane::Each(self.slice(start, count, scratch)) }
    }

    /// Like [`Self::lane`], with a single value written out.
    #[inline]
    pub fn slice<'s>(&'s self, start: usize, count: usize, scratch: &'s mut Vec<T>) -> &'s [T] {
        match self {
            Self::Contiguous(values) => &values[start..][..count],
            Self::Cycle(rows, width) => &rows[start % width..][..count],
            Self::Same(value) => memory::scratch(scratch, count, |block| block.fill(*value)),
            Self::Strided(view) => memory::scratch(scratch, count, |block| gather(view, start, block)),
        }
    }
}

/// A new array of the same shape, written by `kernel(values, out)`.
#[inline]
pub(super) fn map<T: Element, U: Element>(
    view: ArrayView2<T>,
    cost: usize,
    kernel: &(dyn Fn(&[T], &mut Block<U>) + Sync),
) -> Result<ArcArray2<U>> {
    let by_columns = is_column_major(&view);
    let view = transposed_if(by_columns, view);
    let source = Source::new(&view, view.dim());
    let result = memory::build(view.dim(), "an array", cost, &|start, out| {
        kernel(source.slice(start, out.len(), &mut Vec::new()), out);
    })?;
    Ok(transposed_if(by_columns, result).into_shared())
}

/// The buffer of `values`, if nothing shares it and it has no gaps, and whether it runs down the columns.
#[inline]
pub(super) fn writable<T: Element>(values: &mut ArcArray2<T>) -> Option<(&mut [T], bool)> {
    if !values.is_unique() {
        return None;
    }
    let by_columns = !values.is_standard_layout();
    Some((transposed_if(by_columns, values.view_mut()).into_slice()?, by_columns))
}

/// Calls `change(start, block)` on every block. It is never interrupted, so no variable is left half changed.
#[inline]
pub(super) fn update<T: Element>(values: &mut [T], cost: usize, change: &(dyn Fn(usize, &mut Block<T>) + Sync)) {
    if values.len() <= BLOCK {
        return change(0, &mut Block::holding(values));
    }
    parallel::for_each(values.len().saturating_mul(cost), tasks(values), |task| each_block(task, change));
}

/// Like [`update`], for a buffer that no variable holds, which an interrupt may leave half changed.
#[inline]
pub(super) fn overwrite<T: Element>(
    values: &mut [T],
    cost: usize,
    change: &(dyn Fn(usize, &mut Block<T>) + Sync),
) -> Result<()> {
    parallel::try_for_each(values.len().saturating_mul(cost), tasks(values), |task| each_block(task, change))
}

#[inline]
fn tasks<T: Element>(values: &mut [T]) -> impl Iterator<Item = (usize, &mut [T])> + Send {
    let length = memory::task_length(values.len());
    (0..).step_by(length).zip(values.chunks_mut(length))
}

#[inline]
fn each_block<T: Element>((first, part): (usize, &mut [T]), change: &(dyn Fn(usize, &mut Block<T>) + Sync)) {
    for (index, values) in part.chunks_mut(BLOCK).enumerate() {
        change(first + index * BLOCK, &mut Block::holding(values));
    }
}

pub(super) type RowKernel<'a> = &'a (dyn Fn(usize, &[f64], &mut [f64]) -> Result<()> + Sync);

/// A matrix whose row `i`, of `width` values, is written by `kernel(i, row i of view, out)`.
pub(super) fn map_rows(view: ArrayView2<f64>, width: usize, cost: usize, kernel: RowKernel) -> Result<Array2<f64>> {
    let (source, length, failure) = (Source::new(&view, view.dim()), view.ncols(), OnceLock::new());
    memory::check(length, 1, "a copy")?;
    let rows_each = (BLOCK / length.max(width).max(1)).max(1);
    let run = |start: usize, block: &mut Block<f64>| {
        let (first, mut scratch) = (start / width, Vec::new());
        let values = source.slice(first * length, block.len() / width * length, &mut scratch);
        let mut rows = block.values().chunks_mut(width).enumerate();
        rows.try_for_each(|(row, out)| kernel(first + row, &values[row * length..][..length], out))
    };
    // A single row stays on this thread, where its kernel can start threads and hear an interrupt.
    if view.nrows() == 1 && width > 0 {
        let mut result = memory::blank((1, width), "an array")?;
        return run(0, &mut Block::holding(result.as_slice_mut().expect("it is new"))).map(|()| result);
    }
    let cost = length.saturating_mul(cost).div_ceil(width.max(1));
    let result =
        memory::build_in_blocks((view.nrows(), width), "an array", cost, rows_each * width, &|start, block| {
            if let Err(error) = run(start, block) {
                failure.get_or_init(|| error);
            }
        })?;
    failure.into_inner().map_or(Ok(result), Err)
}
