//! A matrix that is standardised as it is read, so that most data needs no copy.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, CowArray, Ix2, s};

use crate::linalg::blocks::RowBlocks;
use crate::linalg::columns::block_height;
use crate::simd::vectorize;
use crate::{Result, lapack, memory};

/// Up to so many spreads from zero, a column may be centred after a product rather than before it.
const NEAR_ZERO: f64 = 30.0;

/// Stands for `(values - origin) * factors`, and perhaps a last column of ones.
pub(super) struct Columns<'a> {
    values: CowArray<'a, f64, Ix2>,
    origin: Array1<f64>,
    factors: Array1<f64>,
    ones: bool,
}

impl From<Array2<f64>> for Columns<'_> {
    fn from(values: Array2<f64>) -> Self {
        let (origin, factors) = (Array1::zeros(values.ncols()), Array1::ones(values.ncols()));
        Self { values: values.into(), origin, factors, ones: false }
    }
}

impl<'a> Columns<'a> {
    pub fn new(values: ArrayView2<'a, f64>, origin: Array1<f64>, factors: Array1<f64>, ones: bool) -> Result<Self> {
        let keeps_digits = origin.iter().zip(&factors).all(|(origin, factor)| (origin * factor).abs() <= NEAR_ZERO);
        let in_range = factors.iter().all(|factor| (1e-100..1e100).contains(&factor.abs()));
        let lazy = Self { values: values.into(), origin, factors, ones };
        let is_quick_to_read = values.strides().contains(&1) && values.strides().iter().all(|&stride| stride > 0);
        if keeps_digits && in_range && is_quick_to_read { Ok(lazy) } else { lazy.every(1).map(Self::from) }
    }

    pub fn dim(&self) -> (usize, usize) {
        (self.values.nrows(), self.values.ncols() + usize::from(self.ones))
    }

    /// Whether a block of rows lies in one piece.
    pub fn is_by_rows(&self) -> bool {
        self.values.stride_of(Axis(1)) == 1
    }

    /// Writes every `step`th of some rows, each times its `weight`.
    pub fn write(&self, rows: Range<usize>, step: usize, weight: impl Fn(usize) -> f64, out: &mut [f64]) {
        let ((_, width), block) = (self.dim(), self.values.slice(s![rows;step, ..]));
        let block = if self.is_by_rows() { block.into() } else { block.as_standard_layout() };
        let [origin, factors] = [&self.origin, &self.factors].map(|values| values.as_slice().expect("contiguous"));
        vectorize(
            #[inline(always)]
            |_| {
                for (row, out) in out.chunks_exact_mut(width).enumerate() {
                    let (values, weight) = (block.row(row).to_slice().expect("contiguous"), weight(row));
                    let (out, one) = out.split_at_mut(values.len());
                    for (((out, value), origin), factor) in out.iter_mut().zip(values).zip(origin).zip(factors) {
                        *out = (value - origin) * factor * weight;
                    }
                    one.fill(weight);
                }
            },
        );
    }

    /// A copy of every `step`th row.
    pub fn every(&self, step: usize) -> Result<Array2<f64>> {
        let (rows, width) = self.dim();
        let mut copy = memory::zeros(rows.div_ceil(step), width, "a standardised copy of X")?;
        RowBlocks::new(copy.nrows(), block_height(self.values.view()), 16 * width).fill(
            copy.view_mut(),
            |part, mut out| {
                self.write(
                    part.start * step..rows.min(part.end * step),
                    step,
                    |_| 1.0,
                    out.as_slice_mut().expect("contiguous"),
                );
                Ok(())
            },
        )?;
        Ok(copy)
    }

    /// The linear functions that the rows of `theta` are, ready for [`Self::apply`].
    pub fn functions(&self, theta: ArrayView2<f64>) -> Functions {
        let (slopes, constants) = theta.split_at(Axis(1), self.factors.len());
        let slopes = &slopes * &self.factors;
        Functions { constants: constants.sum_axis(Axis(1)) - (&slopes * &self.origin).sum_axis(Axis(1)), slopes }
    }

    /// A row for each function, and a column for every `step`th of some rows.
    pub fn apply(&self, functions: &Functions, rows: Range<usize>, step: usize) -> Result<Array2<f64>> {
        let (Functions { slopes, constants }, block) = (functions, self.values.slice(s![rows;step, ..]));
        let mut values = memory::zeros(slopes.nrows(), block.nrows(), "the linear predictors")?;
        values.rows_mut().into_iter().zip(constants).for_each(|(mut row, &constant)| row.fill(constant));
        match slopes.nrows() {
            1 => lapack::add_matvec(block, slopes.row(0), values.row_mut(0)),
            _ => lapack::gemm(1.0, slopes.view(), block.t(), 1.0, values.view_mut()),
        }?;
        Ok(values)
    }

    /// Room for [`Self::add_products`].
    pub fn no_products(&self, count: usize) -> Array2<f64> {
        Array2::zeros((count, self.values.ncols() + 1))
    }

    /// Adds the products of `weights` with some rows as they are stored, and with ones.
    pub fn add_products(&self, weights: ArrayView2<f64>, rows: Range<usize>, sums: ArrayViewMut2<f64>) -> Result<()> {
        let (block, (mut sums, totals)) =
            (self.values.slice(s![rows, ..]), sums.split_at(Axis(1), self.values.ncols()));
        totals.into_iter().zip(weights.rows()).for_each(|(total, weights)| *total += weights.sum());
        match weights.nrows() {
            1 => lapack::add_matvec(block.t(), weights.row(0), sums.row_mut(0)),
            _ => lapack::gemm(1.0, weights, block, 1.0, sums),
        }
    }

    /// Turns those sums into products with the columns that this stands for.
    pub fn standardised(&self, sums: &Array2<f64>) -> Array2<f64> {
        let last = self.values.ncols();
        Array2::from_shape_fn((sums.nrows(), self.dim().1), |(row, j)| match sums[[row, last]] {
            total if j == last => total,
            total => (sums[[row, j]] - total * self.origin[j]) * self.factors[j],
        })
    }
}

pub(super) struct Functions {
    slopes: Array2<f64>,
    constants: Array1<f64>,
}
