//! The matrix product on AVX-512, for when OpenBLAS has chosen routines that use half that width.
//! Older releases do so on processors they do not know, and have to be told to on some that they get wrong.

use std::arch::x86_64::_MM_HINT_T1;
use std::cell::Cell;
use std::sync::LazyLock;

use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};
use pulp::x86::V4;
use pulp::{Arch, Simd, cast, f64x8};

use super::threads;
use crate::{Result, parallel};

/// A tile of the result, 8 rows by 3 vectors, fills the registers.
const TILE_ROWS: usize = 8;
const PANEL: usize = 24;
/// The terms of the sum that are packed at once. A tile's left operand then stays in the first cache.
const DEPTH: usize = 256;
/// The rows and columns of one task, whose right operand stays in the second cache.
const TASK: usize = 10 * PANEL;
/// The rows and columns that are packed at once.
const BLOCK: usize = 10 * TASK;

/// One term of a panel of rows of the left operand, or of columns of the right.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f64; PANEL]);

thread_local! {
    static PACKED: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

/// The instruction set, if this product would beat OpenBLAS's for these sizes.
#[inline]
pub(super) fn better(rows: usize, columns: usize, terms: usize) -> Option<V4> {
    static WIDER: LazyLock<Option<V4>> = LazyLock::new(|| {
        let is_wide =
            ["skylakex", "cooperlake", "sapphirerapids"].contains(&&*threads::blas_info().core.to_lowercase());
        if let Arch::V4(simd) = *crate::simd::ARCH { Some(simd).filter(|_| !is_wide) } else { None }
    });
    if rows.min(columns) < 12 || terms < 16 || rows * columns * terms < 50_000 { None } else { *WIDER }
}

/// Adds `alpha aᵀb` to `c`, which has contiguous rows. Without `b`, adds `alpha aᵀa` to the upper triangle,
/// and leaves the entries just below the diagonal undefined. With `overwrite`, `c` starts from zero.
pub(super) fn add_product(
    simd: V4,
    alpha: f64,
    a: ArrayView2<f64>,
    b: Option<ArrayView2<f64>>,
    mut c: ArrayViewMut2<f64>,
    overwrite: bool,
) -> Result<()> {
    let ((rows, columns), symmetric) = (c.dim(), b.is_none());
    let b = b.map_or(a.view(), ArrayView2::reborrow);
    let (mut packed, shares_work) = (PACKED.take(), usize::from(threads::may_use_threads()));
    let blocks = (0..rows).step_by(BLOCK).flat_map(|top| (0..columns).step_by(BLOCK).map(move |left| (top, left)));
    for (top, left) in blocks.filter(|(top, left)| !symmetric || left >= top) {
        let (bottom, right) = (rows.min(top + BLOCK), columns.min(left + BLOCK));
        let on_diagonal = symmetric && top == left;
        for first in (0..a.nrows()).step_by(DEPTH) {
            let terms = first..a.nrows().min(first + DEPTH);
            let (a, b) = (a.slice(s![terms.clone(), top..bottom]), b.slice(s![terms.clone(), left..right]));
            let (depth, lines) = (terms.len(), |width: usize| width.div_ceil(PANEL) * terms.len());
            let b_start = if on_diagonal { 0 } else { lines(a.ncols()) };
            let needed = b_start + lines(b.ncols());
            packed.resize(packed.len().max(needed), Line::default());
            let sources = a.axis_chunks_iter(Axis(1), PANEL).chain(b.axis_chunks_iter(Axis(1), PANEL));
            let panels = sources.zip(packed[..needed].chunks_mut(depth));
            parallel::for_each(shares_work * needed * PANEL, panels, |(source, out)| pack(source, out));

            let mut tasks = Vec::new();
            let mut rest = c.slice_mut(s![top..bottom, left..right]);
            for column in (0..b.ncols()).step_by(TASK) {
                let mut strip;
                (strip, rest) = rest.split_at(Axis(1), TASK.min(b.ncols() - column));
                let height = if on_diagonal { a.ncols().min(column + TASK) } else { a.ncols() };
                for row in (0..height).step_by(TASK / 2) {
                    let part;
                    (part, strip) = strip.split_at(Axis(0), (TASK / 2).min(height - row));
                    tasks.push((row, column, part));
                }
            }
            let work = shares_work * a.ncols() * b.ncols() * depth / 16;
            parallel::try_for_each(work, tasks.into_iter(), |(row, column, mut part)| {
                if overwrite && first == 0 {
                    part.fill(0.0);
                }
                let (a, b) = (&packed[row / PANEL * depth..], &packed[b_start + column / PANEL * depth..]);
                multiply(
                    simd,
                    alpha,
                    a,
                    b,
                    depth,
                    part,
                    if on_diagonal { row as isize - column as isize } else { isize::MIN },
                );
            })?;
        }
    }
    PACKED.set(packed);
    Ok(())
}

/// The `FnOnce` bound matters: any other closure is called through a shim, which is compiled without AVX-512.
#[inline(always)]
fn vectorize(simd: V4, work: impl FnOnce()) {
    simd.vectorize(work);
}

/// Copies terms × at most a panel of values. The lanes beyond them are computed with, but never stored.
/// Compiled for AVX-512, this would use gathers, which are slower.
fn pack(source: ArrayView2<f64>, out: &mut [Line]) {
    assert!(source.nrows() == out.len() && (1..=PANEL).contains(&source.ncols()));
    let (width, start, down, across) = (source.ncols(), source.as_ptr(), source.strides()[0], source.strides()[1]);
    if across == 1 && width == PANEL {
        for (term, line) in out.iter_mut().enumerate() {
            // SAFETY: this row of `source` is a whole panel of adjacent numbers.
            line.0 = unsafe { *start.offset(term as isize * down).cast() };
        }
        return;
    }
    for group in 0..width.div_ceil(8) {
        let mut columns = [start; 8];
        for (lane, column) in columns.iter_mut().enumerate() {
            *column = start.wrapping_offset((8 * group + lane).min(width - 1) as isize * across);
        }
        for (term, line) in out.iter_mut().enumerate() {
            for (lane, column) in columns.iter().enumerate() {
                // SAFETY: every term is a row of `source`, and every lane was cut back to one of its columns.
                line.0[8 * group + lane] = unsafe { *column.offset(term as isize * down) };
            }
        }
    }
}

/// One task. Tiles that lie wholly left of column `row + diagonal` are passed over.
fn multiply(simd: V4, alpha: f64, a: &[Line], b: &[Line], depth: usize, mut c: ArrayViewMut2<f64>, diagonal: isize) {
    let width = c.ncols();
    let mut rows: Vec<&mut [f64]> = c.rows_mut().into_iter().map(|row| row.into_slice().expect("contiguous")).collect();
    vectorize(
        simd,
        #[inline(always)]
        || {
            let alpha = simd.splat_f64s(alpha);
            for (index, rows) in rows.chunks_mut(TILE_ROWS).enumerate() {
                let (a, group) = (&a[index / 3 * depth..][..depth], index % 3);
                let first = ((index * TILE_ROWS) as isize + diagonal).max(0) as usize / PANEL;
                for panel in first..width.div_ceil(PANEL) {
                    for row in rows.iter() {
                        for offset in [0, 8, 16, PANEL - 1] {
                            simd.sse
                                ._mm_prefetch::<_MM_HINT_T1>(row.as_ptr().wrapping_add(panel * PANEL + offset).cast());
                        }
                    }
                    let sums = tile(simd, alpha, a, group, &b[panel * depth..][..depth]);
                    for (index, row) in rows.iter_mut().enumerate() {
                        for (vector, out) in
                            row[panel * PANEL..width.min((panel + 1) * PANEL)].chunks_mut(8).enumerate()
                        {
                            let sum = sums[index][vector];
                            match out.first_chunk_mut::<8>() {
                                Some(whole) => *whole = cast(simd.add_f64s(sum, cast(*whole))),
                                None => simd.partial_store_f64s(out, simd.add_f64s(sum, simd.partial_load_f64s(out))),
                            }
                        }
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn tile(simd: V4, alpha: f64x8, a: &[Line], group: usize, b: &[Line]) -> [[f64x8; 3]; TILE_ROWS] {
    let mut sums = [[simd.splat_f64s(0.0); 3]; TILE_ROWS];
    for term in 0..a.len().min(b.len()) {
        let (left, right) = (&a[term].0.as_chunks::<TILE_ROWS>().0[group], cast::<_, [f64x8; 3]>(b[term].0));
        for row in 0..TILE_ROWS {
            let value = simd.splat_f64s(left[row]);
            for vector in 0..3 {
                sums[row][vector] = simd.mul_add_f64s(value, right[vector], sums[row][vector]);
            }
        }
    }
    // A copy, so that the sums themselves need no place in memory.
    let mut scaled = [[alpha; 3]; TILE_ROWS];
    for row in 0..TILE_ROWS {
        for vector in 0..3 {
            scaled[row][vector] = simd.mul_f64s(alpha, sums[row][vector]);
        }
    }
    scaled
}
