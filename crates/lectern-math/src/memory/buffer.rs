//! Checked allocation of buffers, on huge pages when they are large.

#![allow(unsafe_code)]

use std::sync::LazyLock;

use ndarray::Array2;

use super::{HUGE_PAGE, check_items, on_huge_pages, room};
use crate::array::{Block, Element};
use crate::{Result, parallel};

/// Loops work on this many values at a time, so that their operands stay in the nearest cache.
pub(crate) const BLOCK: usize = 2048;

/// Threads share a large result in about this many parts.
const TASKS: usize = 24;

/// The most additions in one part, since an interrupt waits for it.
const LONGEST_TASK: usize = 1 << 24;

/// A row-major matrix that holds `value` everywhere, if it fits.
#[inline]
pub fn filled<T: Element>(rows: usize, columns: usize, value: T, what: &str) -> Result<Array2<T>> {
    // Untouched zeros are free, but do not show as memory in use; those large enough to matter are written.
    static LARGEST_UNTOUCHED: LazyLock<usize> = LazyLock::new(|| room().limit / 64);
    let bytes = rows.saturating_mul(columns).saturating_mul(size_of::<T>());
    // The allocator has no quick way to a few zeros.
    if value.number().to_bits() != 0 || bytes <= BLOCK || (bytes > HUGE_PAGE && bytes > *LARGEST_UNTOUCHED) {
        return build((rows, columns), what, 1, &|_, block| block.fill(value));
    }
    check_items::<T>(rows, columns, what)?;
    Ok(shaped((rows, columns), on_huge_pages(vec![T::default(); rows * columns])))
}

/// A row-major matrix of zeros, in a recycled buffer if there is one.
pub(crate) fn blank<T: Element>(shape: (usize, usize), what: &str) -> Result<Array2<T>> {
    build(shape, what, 1, &|_, _| {})
}

/// A row-major matrix written by `write(start, block)`, where `start` counts values from the first.
/// A block is [`BLOCK`] values at most. Each value costs about `cost` additions.
#[inline]
pub(crate) fn build<T: Element>(
    shape: (usize, usize),
    what: &str,
    cost: usize,
    write: &(dyn Fn(usize, &mut Block<T>) + Sync),
) -> Result<Array2<T>> {
    build_in_blocks(shape, what, cost, BLOCK, write)
}

/// Like [`build`], where every block but the last has `step` values.
#[inline]
pub(crate) fn build_in_blocks<T: Element>(
    (rows, columns): (usize, usize),
    what: &str,
    cost: usize,
    step: usize,
    write: &(dyn Fn(usize, &mut Block<T>) + Sync),
) -> Result<Array2<T>> {
    check_items::<T>(rows, columns, what)?;
    let count = rows * columns;
    let mut values = on_huge_pages(Vec::with_capacity(count));
    let unwritten = &mut values.spare_capacity_mut()[..count];
    if count > step {
        let length = (count / TASKS).clamp(1, LONGEST_TASK / cost.clamp(1, LONGEST_TASK)).next_multiple_of(step);
        parallel::try_for_each(
            count.saturating_mul(cost),
            unwritten.chunks_mut(length).enumerate(),
            |(task, part)| {
                for (index, places) in part.chunks_mut(step).enumerate() {
                    Block::initialise(places, |block| write(task * length + index * step, block));
                }
            },
        )?;
    } else if count > 0 {
        Block::initialise(unwritten, |block| write(0, block));
    }
    // SAFETY: every block was initialised, since `try_for_each` succeeds only after running every task.
    unsafe { values.set_len(count) };
    Ok(shaped((rows, columns), values))
}

/// `count` values, written by `write` in the spare room of `buffer`.
#[inline]
pub(crate) fn scratch<T: Element>(buffer: &mut Vec<T>, count: usize, write: impl FnOnce(&mut Block<T>)) -> &mut [T] {
    buffer.reserve(count);
    Block::initialise(&mut buffer.spare_capacity_mut()[..count], write)
}

/// How many of `count` values a thread takes at a time: whole blocks, and enough that threads seldom share a page.
pub(crate) fn task_length(count: usize) -> usize {
    (count / TASKS).clamp(BLOCK, 1 << 20).next_multiple_of(BLOCK)
}

#[inline]
fn shaped<T>(shape: (usize, usize), values: Vec<T>) -> Array2<T> {
    Array2::from_shape_vec(shape, values).expect("the buffer was sized from this shape")
}
