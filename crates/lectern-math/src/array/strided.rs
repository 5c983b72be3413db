//! Copies between layouts. These loops are several times quicker than general ones when rows are short.

use ndarray::{ArrayView2, ArrayViewMut2};

/// Copies into `out` the values of `view` from `start` on, counting row by row.
pub(super) fn gather<T: Copy>(view: &ArrayView2<T>, start: usize, out: &mut [T]) {
    assert!(start + out.len() <= view.len());
    if let Some(values) = view.as_slice() {
        return out.copy_from_slice(&values[start..][..out.len()]);
    }
    let (width, strides) = (view.ncols(), [view.strides()[0], view.strides()[1]]);
    let mut done = 0;
    // The end of one row, then whole rows, then the start of another.
    while done < out.len() {
        let (row, column, left) = ((start + done) / width, (start + done) % width, out.len() - done);
        let dim = if column == 0 && left >= width { (left / width, width) } else { (1, left.min(width - column)) };
        // SAFETY: `dim` lies within the view, by the assertion, and within what is left of `out`.
        unsafe {
            let from = view.as_ptr().offset(row as isize * strides[0] + column as isize * strides[1]);
            copy_grid(from, strides, out.as_mut_ptr().add(done), [width as isize, 1], dim);
        }
        done += dim.0 * dim.1;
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
            (0, 1) => std::slice::from_raw_parts_mut(to, count).fill(*from),
            (step, 1) => (0..count as isize).for_each(|at| *to.offset(at) = *from.offset(at * step)),
            (from_step, to_step) => {
                (0..count as isize).for_each(|at| *to.offset(at * to_step) = *from.offset(at * from_step))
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
