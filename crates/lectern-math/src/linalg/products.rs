use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

use super::blocks::RowBlocks;
use crate::{Error, Result, bail, lapack, memory, parallel};

/// From this many elements, a product with a vector runs on Lectern's threads. It mostly comes between element-wise
/// steps, and OpenBLAS's threads would then fight those for the processors.
const SHARED: usize = 250_000;
/// Memory bounds such a product, so each element counts for many operations.
const ELEMENT_COST: usize = 16;

/// The matrix product. `x.t()` times `x` is recognised, and is exactly symmetric.
pub fn matmul(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
    if a.ncols() != b.nrows() {
        return Err(mismatch(a.shape(), b.shape()));
    }
    if b.ncols() == 1 {
        return Ok(matvec(a, b.column(0))?.insert_axis(Axis(1)));
    }
    if a.nrows() == 1 {
        return Ok(matvec(b.t(), a.row(0))?.insert_axis(Axis(0)));
    }
    if a.as_ptr() == b.as_ptr() && a.nrows() == b.ncols() && a.t().strides() == b.strides() {
        return gram(b);
    }
    if is_tall(a.ncols(), a.nrows().max(b.ncols())) {
        return sum_over_rows(a.ncols(), (a.nrows(), b.ncols()), |rows, sum| {
            lapack::gemm(1.0, a.slice(s![.., rows.clone()]), b.slice(s![rows, ..]), 1.0, sum)
        });
    }
    let mut product = memory::zeros(a.nrows(), b.ncols(), "a matrix product")?;
    if b.ncols() <= 8 && a.ncols() >= 256 && a.stride_of(Axis(1)) == 1 {
        // Packing `a` would cost more than the product, so a few rows at a time meet each column while in cache.
        let columns = b.t().as_standard_layout().into_owned();
        RowBlocks::new(a.nrows(), ((1 << 15) / a.ncols()).max(4), 4 * b.len()).fill(
            product.view_mut(),
            |rows, mut out| {
                let mut pairs = columns.rows().into_iter().zip(out.columns_mut());
                pairs.try_for_each(|(column, out)| lapack::add_matvec(a.slice(s![rows.clone(), ..]), column, out))
            },
        )?;
    } else {
        lapack::gemm(1.0, a, b, 0.0, product.view_mut())?;
    }
    Ok(product)
}

/// A matrix times a vector. For a vector times a matrix, pass the transpose.
#[inline]
pub fn matvec(a: ArrayView2<f64>, x: ArrayView1<f64>) -> Result<Array1<f64>> {
    if a.ncols() != x.len() {
        return Err(mismatch(a.shape(), x.shape()));
    }
    if a.len() >= SHARED {
        return shared_matvec(a, x);
    }
    memory::check(a.nrows(), 1, "a matrix product")?;
    let mut product = vec![0.0; a.nrows()];
    lapack::add_matvec(a, x, (&mut product).into())?;
    Ok(product.into())
}

/// Each thread takes a stretch of memory: some rows, or some terms of every sum.
fn shared_matvec(a: ArrayView2<f64>, x: ArrayView1<f64>) -> Result<Array1<f64>> {
    let (rows, terms) = a.dim();
    let by_columns = a.strides()[0].abs() < a.strides()[1].abs();
    if terms >= if by_columns { 256 } else { 4096 * rows } {
        let blocks = RowBlocks::new(terms, (SHARED / 4 / rows).max(32), ELEMENT_COST * rows);
        let sum = sum_over_blocks(blocks, (1, rows), |terms, mut sum| {
            lapack::add_matvec(a.slice(s![.., terms.clone()]), x.slice(s![terms]), sum.row_mut(0))
        })?;
        return Ok(sum.remove_axis(Axis(0)));
    }
    let (mut product, x) = (memory::blank((rows, 1), "a matrix product")?, x.as_standard_layout());
    let height = (SHARED / 4 / terms).max(if by_columns { 2048 } else { 1 }).next_multiple_of(4);
    RowBlocks::new(rows, height, ELEMENT_COST * terms).fill(product.view_mut(), |rows, mut out| {
        lapack::add_matvec(a.slice(s![rows, ..]), x.view(), out.column_mut(0))
    })?;
    Ok(product.remove_axis(Axis(1)))
}

/// The inner product.
#[inline]
pub fn dot(a: ArrayView1<f64>, b: ArrayView1<f64>) -> Result<f64> {
    if a.len() != b.len() {
        bail!("cannot multiply vectors of lengths {} and {}", a.len(), b.len();
            "an inner product needs equal lengths; outer(a, b) multiplies every pair");
    }
    match (a.as_slice(), b.as_slice()) {
        (Some(a), Some(b)) if a.len() < SHARED => lapack::dot(a, b),
        (Some(a), Some(b)) => {
            let add =
                |sum: &mut f64, terms: Range<usize>| lapack::dot(&a[terms.clone()], &b[terms]).map(|dot| *sum += dot);
            Ok(RowBlocks::new(a.len(), SHARED / 4, ELEMENT_COST).fold(|| Ok(0.0), add)?.iter().sum())
        }
        _ => {
            // Four sums run side by side, where one would wait for each addition. A short one stays in order.
            let (grouped, mut sums) = (if a.len() < 32 { 0 } else { a.len() / 4 * 4 }, [0.0; 4]);
            for first in (0..grouped).step_by(4) {
                (0..4).for_each(|lane| sums[lane] += a[first + lane] * b[first + lane]);
            }
            Ok((grouped..a.len()).fold(sums.iter().fold(0.0, |sum, part| sum + part), |sum, at| sum + a[at] * b[at]))
        }
    }
}

/// The product of every pair.
pub fn outer(a: ArrayView1<f64>, b: ArrayView1<f64>) -> Result<Array2<f64>> {
    let b = b.as_standard_layout();
    let b = b.as_slice().expect("the layout is standard");
    let band = (memory::BLOCK / b.len().max(1)).max(1) * b.len();
    memory::build_in_blocks((a.len(), b.len()), "an outer product", 1, band, &|start, block| {
        for (row, at) in block.values().chunks_mut(b.len()).zip(start / b.len()..) {
            let a = a[at];
            row.iter_mut().zip(b).for_each(|(out, b)| *out = a * b);
        }
    })
}

/// `xᵀx`.
pub fn gram(x: ArrayView2<f64>) -> Result<Array2<f64>> {
    let (rows, width) = x.dim();
    let mut product = if is_tall(rows, width) {
        sum_over_rows(rows, (width, width), |rows, sum| lapack::add_gram_upper(1.0, x.slice(s![rows, ..]), sum))?
    } else {
        let mut product = accumulator(width, width)?;
        lapack::add_gram_upper(1.0, x, product.view_mut())?;
        product
    };
    mirror_upper(product.view_mut());
    Ok(product)
}

/// Zeros to add to. They are written, because reading a fresh page and then writing it faults twice and stalls
/// every other thread.
pub(crate) fn accumulator(rows: usize, columns: usize) -> Result<Array2<f64>> {
    let mut zeros = memory::zeros(rows, columns, "a matrix product")?;
    zeros
        .as_slice_mut()
        .expect("contiguous")
        .iter_mut()
        .step_by(512)
        .for_each(|value| *value = std::hint::black_box(0.0));
    Ok(zeros)
}

/// Copies the upper triangle onto the lower.
pub(crate) fn mirror_upper(mut a: ArrayViewMut2<f64>) {
    const BAND: usize = 64;
    let (size, mut pairs) = (a.len(), Vec::new());
    while !a.is_empty() {
        let band = BAND.min(a.nrows());
        let (top, bottom) = a.split_at(Axis(0), band);
        let ((mut corner, right), (below, rest)) = (top.split_at(Axis(1), band), bottom.split_at(Axis(1), band));
        for row in 1..band {
            (0..row).for_each(|column| corner[[row, column]] = corner[[column, row]]);
        }
        pairs.push((right, below));
        a = rest;
    }
    parallel::for_each(size, pairs.into_iter(), |(right, below)| lapack::copy_tiled(right.t(), below));
}

/// OpenBLAS shares out the result among its threads, so it hardly threads a long sum into a small matrix.
fn is_tall(terms: usize, width: usize) -> bool {
    width <= 512 && terms >= 2048.max(8 * width)
}

fn sum_over_rows(
    rows: usize,
    shape: (usize, usize),
    add: impl Fn(Range<usize>, ArrayViewMut2<f64>) -> Result<()> + Sync,
) -> Result<Array2<f64>> {
    sum_over_blocks(RowBlocks::new(rows, 1024, 2 * shape.0 * shape.1), shape, add)
}

fn sum_over_blocks(
    blocks: RowBlocks,
    shape: (usize, usize),
    add: impl Fn(Range<usize>, ArrayViewMut2<f64>) -> Result<()> + Sync,
) -> Result<Array2<f64>> {
    let blocks = blocks.keeping(shape.0 * shape.1);
    blocks.sum(|| Ok((accumulator(shape.0, shape.1)?, ())), |(sum, ()), rows| add(rows, sum.view_mut()))
}

#[cold]
fn mismatch(a: &[usize], b: &[usize]) -> Error {
    let error = Error::new(format!(
        "cannot multiply {a:?} by {b:?}: the left has {} columns and the right has {} rows",
        a[1], b[0]
    ));
    error.hint(match (a[0] == b[0], b.get(1) == Some(&a[1]), b.get(1) == Some(&a[0])) {
        (true, true, _) => "transpose one side: A.T @ B and A @ B.T both fit",
        (true, ..) => "transpose the left side: A.T @ B fits",
        (_, true, _) => "transpose the right side: A @ B.T fits",
        (.., true) => "the other order fits, B @ A, as does its transpose A.T @ B.T",
        _ => "no transpose makes these shapes fit",
    })
}
