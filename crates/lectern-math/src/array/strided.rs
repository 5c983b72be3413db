//! Copies between layouts. These loops are several times quicker than general ones when rows are short.

#![allow(unsafe_code)]

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use super::{Block, Element};

/// Copies into `out` the values of `view` from `start` on, counting row by row.
pub(super) fn gather<T: Element>(view: &ArrayView2<T>, start: usize, out: &mut Block<T>) {
    let count = out.len();
    assert!(start + count <= view.len());
    if let Some(values) = view.as_slice() {
        return out.copy_from(&values[start..][..count]);
    }
    let (width, strides) = (view.ncols(), [view.strides()[0], view.strides()[1]]);
    let mut done = 0;
    // SAFETY: each `dim` lies within the view, by the assertion, and together they cover `out` exactly.
    unsafe {
        out.write_through(|to| {
            // The end of one row, then whole rows, then the start of another.
            while done < count {
                let (row, column, left) = ((start + done) / width, (start + done) % width, count - done);
                let dim =
                    if column == 0 && left >= width { (left / width, width) } else { (1, left.min(width - column)) };
                let from = view.as_ptr().offset(row as isize * strides[0] + column as isize * strides[1]);
                copy_grid(from, strides, to.add(done), [width as isize, 1], dim);
                done += dim.0 * dim.1;
            }
        });
    }
}

/// Writes to `out` some whole `rows` of the matrix in which `parts` stand side by side.
pub(super) fn interleave<T: Element>(parts: &[ArrayView2<T>], rows: Range<usize>, out: &mut Block<T>) {
    let width: usize = parts.iter().map(ArrayView2::ncols).sum();
    assert!(rows.len() * width == out.len());
    // SAFETY: each pointer comes with its own view's strides and shape, and by the assertion the parts cover `out`.
    unsafe {
        out.write_through(|mut to| {
            for part in parts {
                let part = part.slice_axis(Axis(0), rows.clone().into());
                copy_grid(part.as_ptr(), [part.strides()[0], part.strides()[1]], to, [width as isize, 1], part.dim());
                to = to.wrapping_add(part.ncols());
            }
        });
    }
}

/// Copies `from` onto `to`, which has the same shape.
pub(super) fn assign<T: Copy>(to: ArrayViewMut2<T>, from: ArrayView2<T>) {
    assert_eq!(to.dim(), from.dim());
    let by_columns = super::layout::is_column_major(&to.view());
    let (mut to, from) = if by_columns { (to.reversed_axes(), from.reversed_axes()) } else { (to, from) };
    let strides = |strides: &[isize]| [strides[0], strides[1]];
    // SAFETY: each pointer comes with its own view's strides and shape, and `to` is borrowed alone.
    unsafe { copy_grid(from.as_ptr(), strides(from.strides()), to.as_mut_ptr(), strides(to.strides()), from.dim()) }
}

/// # Safety
/// Each pointer must be valid for `rows × columns` values at its strides, and the two grids must not overlap.
#[inline]
unsafe fn copy_grid<T: Copy>(
    from: *const T,
    from_by: [isize; 2],
    to: *mut T,
    to_by: [isize; 2],
    (rows, columns): (usize, usize),
) {
    const BAND: usize = 256;
    let corner = |row: usize, column: usize, by: [isize; 2]| row as isize * by[0] + column as isize * by[1];
    let line = |row, column, axis: usize, count| unsafe {
        let (from, to) = (from.offset(corner(row, column, from_by)), to.offset(corner(row, column, to_by)));
        match (from_by[axis], to_by[axis]) {
            (1, 1) => std::ptr::copy_nonoverlapping(from, to, count),
            (0, 1) => {
                let value = *from;
                (0..count).for_each(|at| to.add(at).write(value));
            }
            (-1, 1) => (0..count).for_each(|at| to.add(at).write(*from.sub(at))),
            (2, 1) => (0..count).for_each(|at| to.add(at).write(*from.add(2 * at))),
            (step, 1) => (0..count as isize).for_each(|at| to.offset(at).write(*from.offset(at * step))),
            (from_step, to_step) => {
                (0..count as isize).for_each(|at| to.offset(at * to_step).write(*from.offset(at * from_step)))
            }
        }
    };
    if columns < 8 && rows > columns {
        for top in (0..rows).step_by(BAND) {
            (0..columns).for_each(|column| line(top, column, 0, BAND.min(rows - top)));
        }
    } else if columns > 0 {
        (0..rows).for_each(|row| line(row, 0, 1, columns));
    }
}
