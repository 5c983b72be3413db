//! Checked allocation of buffers, on huge pages when they are large.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use ndarray::Array2;

use super::{check_items, room};
use crate::array::Element;
use crate::{Result, parallel};

/// Loops work on this many values at a time, so that their operands stay in the nearest cache.
pub(crate) const BLOCK: usize = 2048;

const HUGE_PAGE: usize = 2 << 20;

/// The processor zeroes this many bytes while it goes on with other work. Longer blocks add a third to a large `a + b`.
const SHORT_BLOCK: usize = 2048;

/// An empty vector with room for `count` items, if they fit.
#[inline]
pub fn with_capacity<T>(count: usize, what: &str) -> Result<Vec<T>> {
    check_items::<T>(count, 1, what)?;
    Ok(on_huge_pages(Vec::with_capacity(count)))
}

/// Makes room for `more` items, if they fit, growing by a quarter at least so that many calls take linear time.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if items.capacity() - items.len() < more {
        let extra = more.max(items.len() / 4);
        check_items::<T>(extra, 1, what)?;
        items.reserve_exact(extra);
    }
    Ok(())
}

/// A row-major matrix that holds `value` everywhere, if it fits.
#[inline]
pub fn filled<T: Element>(rows: usize, columns: usize, value: T, what: &str) -> Result<Array2<T>> {
    // Untouched zeros are free, but do not show as memory in use; those large enough to matter are written.
    static LARGEST_UNTOUCHED: LazyLock<usize> = LazyLock::new(|| room().limit / 64);
    let bytes = rows.saturating_mul(columns).saturating_mul(size_of::<T>());
    if value.number().to_bits() != 0 || (bytes > HUGE_PAGE && bytes > *LARGEST_UNTOUCHED) {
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
/// A block is [`BLOCK`] zeros at most. Each value costs about `cost` additions.
#[inline]
pub(crate) fn build<T: Element>(
    (rows, columns): (usize, usize),
    what: &str,
    cost: usize,
    write: &(dyn Fn(usize, &mut [T]) + Sync),
) -> Result<Array2<T>> {
    check_items::<T>(rows, columns, what)?;
    let count = rows * columns;
    let mut values = on_huge_pages(Vec::with_capacity(count));
    let write_block = |start, block: &mut [MaybeUninit<T>]| write(start, zeroed(block));
    let unwritten = &mut values.spare_capacity_mut()[..count];
    if count > BLOCK {
        let is_beyond_cache = count * size_of::<T>() >= HUGE_PAGE;
        let (length, step) = (task_length(count), if is_beyond_cache { SHORT_BLOCK / size_of::<T>() } else { BLOCK });
        parallel::try_for_each(
            count.saturating_mul(cost),
            unwritten.chunks_mut(length).enumerate(),
            |(task, part)| {
                for (index, block) in part.chunks_mut(step).enumerate() {
                    write_block(task * length + index * step, block);
                }
            },
        )?;
    } else if count > 0 {
        write_block(0, unwritten);
    }
    // SAFETY: every block was written, since `try_for_each` succeeds only after running every task.
    unsafe { values.set_len(count) };
    Ok(shaped((rows, columns), values))
}

/// Room for `count` values in `buffer`, to be overwritten.
#[inline]
pub(crate) fn scratch<T: Element>(buffer: &mut Vec<T>, count: usize) -> &mut [T] {
    buffer.resize(count, T::default());
    buffer
}

/// One block at a time, so that the zeros are overwritten while they are in the nearest cache.
#[inline]
fn zeroed<T: Element>(block: &mut [MaybeUninit<T>]) -> &mut [T] {
    block.fill(MaybeUninit::new(T::default()));
    // SAFETY: the line above initialised the block.
    unsafe { block.assume_init_mut() }
}

/// How many of `count` values a thread takes at a time: whole blocks, and enough that threads seldom share a page.
pub(crate) fn task_length(count: usize) -> usize {
    (count / 24).clamp(BLOCK, 1 << 20).next_multiple_of(BLOCK)
}

#[inline]
fn shaped<T>(shape: (usize, usize), values: Vec<T>) -> Array2<T> {
    Array2::from_shape_vec(shape, values).expect("the buffer was sized from this shape")
}

/// One fault then maps 2 MiB in place of 4 KiB, which is most of the cost of a fresh buffer.
#[inline]
fn on_huge_pages<T>(values: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    if values.capacity() * size_of::<T>() >= 2 * HUGE_PAGE {
        let before = values.as_ptr().addr() % room::page_size();
        let page = values.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
        // SAFETY: the pages are mapped, and this advice never changes their contents.
        unsafe { libc::madvise(page, before + values.capacity() * size_of::<T>(), libc::MADV_HUGEPAGE) };
    }
    values
}
