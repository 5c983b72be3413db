//! Turns rows into columns in registers, four by four.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use ndarray::ArrayView2;
use pulp::cast;

/// How many numbers ahead memory is asked for. Reading down several rows at once defeats the processor's own guess.
const AHEAD: usize = 2048;

/// See [`super::to_columns`]. There are four columns at least, and they are adjacent.
#[target_feature(enable = "avx2")]
pub(super) fn to_columns(rows: ArrayView2<f64>, [scale, shift]: [&[f64]; 2], out: &mut [f64], height: usize) -> usize {
    let (count, width, down) = (rows.nrows() / 4 * 4, rows.ncols(), rows.strides()[0]);
    assert!(width >= 4 && rows.strides()[1] == 1 && [scale.len(), shift.len()] == [width; 2]);
    assert!(count <= height && out.len() >= width * height);
    let (start, ahead) = (rows.as_ptr(), (AHEAD / width).max(4));
    let at = |row: usize, column: usize| start.wrapping_offset(row as isize * down).wrapping_add(column);
    for top in (0..count).step_by(4) {
        // The last four columns may overlap those before them.
        for left in (0..width).step_by(4).map(|left| left.min(width - 4)) {
            // Two groups of columns share a line of cache, so each asks for two of the four rows.
            for row in [0, 1].map(|row| top + ahead + row + left / 2 % 4) {
                _mm_prefetch::<_MM_HINT_T1>(at(row, left).cast());
            }
            // SAFETY: by the assertions, four rows from `top` and four columns from `left` lie within every slice.
            unsafe {
                let [scale, shift] = [scale, shift].map(|terms| cast(*terms.as_ptr().add(left).cast::<[f64; 4]>()));
                let read = |row: usize| _mm256_loadu_pd(at(top + row, left));
                let row = |row: usize| _mm256_sub_pd(_mm256_mul_pd(read(row), scale), shift);
                let (a, b, c, d) = (row(0), row(1), row(2), row(3));
                let even = (_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d));
                let odd = (_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d));
                for (column, (upper, lower)) in [(left, even), (left + 1, odd)] {
                    let to = out.as_mut_ptr().add(column * height + top);
                    _mm256_storeu_pd(to, _mm256_permute2f128_pd::<0x20>(upper, lower));
                    _mm256_storeu_pd(to.add(2 * height), _mm256_permute2f128_pd::<0x31>(upper, lower));
                }
            }
        }
    }
    count
}
