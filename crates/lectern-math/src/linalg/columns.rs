//! Arithmetic between a matrix and values for its columns, in long vector loops however narrow the matrix is.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, Zip, s};

use super::blocks::RowBlocks;
use crate::simd::vectorize;
use crate::{Result, bail, lapack, memory};

fn is_by_columns(x: ArrayView2<f64>) -> bool {
    x.ncols() == 1 || (x.nrows() > 1 && x.stride_of(Axis(0)).abs() < x.stride_of(Axis(1)).abs())
}

/// Two numbers for each column, and a function of an element and its column's numbers.
pub(crate) struct ColumnMap<F> {
    /// Repeated, so that they line up with several rows at once.
    first: Vec<f64>,
    second: Vec<f64>,
    change: F,
}

/// Subtracts `origin` from every row.
pub(crate) fn centring(origin: ArrayView1<f64>) -> ColumnMap<impl Fn(f64, f64, f64) -> f64 + Sync + use<>> {
    ColumnMap::new(origin, origin, |x, origin, _| x - origin)
}

impl<F: Fn(f64, f64, f64) -> f64 + Sync> ColumnMap<F> {
    pub fn new(first: ArrayView1<f64>, second: ArrayView1<f64>, change: F) -> Self {
        let rows = if first.len() < 128 { 8 * (32 / first.len().max(1)).max(1) } else { 1 };
        Self { first: first.to_vec().repeat(rows), second: second.to_vec().repeat(rows), change }
    }

    fn write(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        let (first, second, change) = (&self.first[..], &self.second[..], &self.change);
        if is_by_columns(x) {
            for (column, (mut out, x)) in out.columns_mut().into_iter().zip(x.columns()).enumerate() {
                let (first, second) = (first[column], second[column]);
                match (x.to_slice(), out.as_slice_mut()) {
                    (Some(x), Some(out)) => {
                        (0..out.len().min(x.len())).for_each(|row| out[row] = change(x[row], first, second))
                    }
                    _ => Zip::from(out).and(x).for_each(|out, &x| *out = change(x, first, second)),
                }
            }
        } else if let (Some(x), Some(out), false) = (x.to_slice(), out.as_slice_mut(), first.is_empty()) {
            vectorize(
                #[inline(always)]
                |_| {
                    for (out, x) in out.chunks_mut(first.len()).zip(x.chunks(first.len())) {
                        let (x, first, second) = (&x[..out.len()], &first[..out.len()], &second[..out.len()]);
                        for index in 0..out.len() {
                            out[index] = change(x[index], first[index], second[index]);
                        }
                    }
                },
            );
        } else {
            let (first, second) = (&first[..x.ncols()], &second[..x.ncols()]);
            for (out, x) in out.rows_mut().into_iter().zip(x.rows()) {
                Zip::from(out).and(x).and(first).and(second).for_each(|out, &x, &a, &b| *out = change(x, a, b));
            }
        }
    }

    /// The result for a block of rows that fits in cache.
    pub fn of_block(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut result = Array2::zeros(x.dim().set_f(is_by_columns(x)));
        self.write(x, result.view_mut());
        result
    }

    /// The result for a matrix of any size, laid out as `x` is.
    pub fn of(&self, x: ArrayView2<f64>, what: &str) -> Result<Array2<f64>> {
        let (rows, columns) = x.dim();
        let (mut result, height) = match is_by_columns(x) {
            true => (memory::zeros(columns, rows, what)?.reversed_axes(), 4096),
            false => (memory::zeros(rows, columns, what)?, (1 << 17) / columns.max(1)),
        };
        RowBlocks::new(rows, height, 16 * columns).fill(result.view_mut(), |rows, out| {
            self.write(x.slice(s![rows, ..]), out);
            Ok(())
        })?;
        Ok(result)
    }
}

/// A number of rows of `x` that stays in cache and is still read in long runs.
pub(crate) fn block_height(x: ArrayView2<f64>) -> usize {
    ((1 << 13) / x.ncols().max(1)).max(if is_by_columns(x) { 256 } else { 8 })
}

/// The weighted mean of `x - origin`, or of its square, in each column.
fn mean_about(
    x: ArrayView2<f64>,
    weights: Option<ArrayView1<f64>>,
    origin: ArrayView1<f64>,
    squared: bool,
) -> Result<Array1<f64>> {
    let blocks = RowBlocks::new(x.nrows(), block_height(x), 16 * x.ncols()).keeping(x.ncols());
    let ones = Array1::ones(blocks.height());
    let terms =
        ColumnMap::new(origin, origin, move |x, origin, _| (x - origin) * if squared { x - origin } else { 1.0 });
    let shares = blocks.fold(
        || Ok(Array1::zeros(x.ncols())),
        |sums, rows| {
            let terms = terms.of_block(x.slice(s![rows.clone(), ..]));
            let weights = weights.as_ref().map_or(ones.slice(s![..rows.len()]), |weights| weights.slice(s![rows]));
            lapack::add_matvec(terms.t(), weights, sums.view_mut())
        },
    )?;
    let sums = shares.into_iter().reduce(|sum, share| sum + share).expect("a share");
    if !sums.iter().all(|sum| sum.is_finite()) {
        bail!("the data is so large that its sums overflow"; "change its units");
    }
    Ok(sums / weights.map_or(x.nrows() as f64, |weights| weights.sum()))
}

/// The weighted mean of each column of a matrix that has rows. A constant column gives exactly its value.
pub(crate) fn column_means(x: ArrayView2<f64>, weights: Option<ArrayView1<f64>>) -> Result<Array1<f64>> {
    Ok(mean_about(x, weights, x.row(0), false)? + x.row(0))
}

/// The weighted mean and variance of each column.
pub(crate) fn column_moments(x: ArrayView2<f64>, weights: Option<ArrayView1<f64>>) -> Result<[Array1<f64>; 2]> {
    let mean = column_means(x, weights)?;
    let variance = mean_about(x, weights, mean.view(), true)?;
    Ok([mean, variance])
}
