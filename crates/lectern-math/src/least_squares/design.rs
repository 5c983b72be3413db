//! A problem in its frame, and the passes over its rows that factor it.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s};

use super::Problem;
use super::frame::Frame;
use crate::lapack::{self, ColumnMajor};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::checks;
use crate::linalg::products::{accumulator, mirror_upper};
use crate::{Result, bail, memory};

pub struct Design<'a> {
    pub problem: Problem<'a>,
    pub x_frame: Frame,
    pub y_frame: Frame,
}

/// Sums of products about the means, or about zero when there is no intercept. All are in the frame.
pub struct Moments {
    pub gram: Array2<f64>,
    /// A column for each target.
    pub cross: Array2<f64>,
    pub x_mean: Array1<f64>,
    pub y_mean: Array1<f64>,
}

impl<'a> Design<'a> {
    /// Judges the frame by every `step`th row.
    pub fn new(problem: Problem<'a>, step: usize) -> Self {
        let frame = |values, least| Frame::new(values, problem.weights, problem.intercept, step, least);
        Self { problem, x_frame: frame(problem.x, problem.alpha.sqrt()), y_frame: frame(problem.y, 0.0) }
    }

    /// The design and its moments. A sample of the rows nearly always gives a frame that will do,
    /// and a value that is not finite shows in the sums, so the data is read only once.
    pub fn with_moments(problem: Problem<'a>) -> Result<(Self, Moments)> {
        let sampled = if problem.weights.is_some() { 1 } else { problem.x.nrows().div_ceil(128) };
        for step in [sampled, 1] {
            let design = Self::new(problem, step);
            let moments = design.moments()?;
            if moments.gram.diag().iter().chain(&moments.cross).chain(&moments.y_mean).all(|sum| sum.abs() < 1e200) {
                return Ok((design, moments));
            }
            checks::finite(problem.x, "X")?;
            checks::finite(problem.y, "y")?;
        }
        bail!("the weights are too large to add up"; "divide them by the largest")
    }

    pub fn total_weight(&self) -> f64 {
        self.problem.weights.map_or(self.problem.x.nrows() as f64, |weights| weights.sum())
    }

    /// The ridge penalty on a coefficient in the frame.
    pub fn penalty(&self, column: usize) -> f64 {
        self.problem.alpha * self.x_frame.scale[column] * self.x_frame.scale[column]
    }

    /// Packs rows of `[1, x]`, shifted, into `out`. The ones are zeros when there is no intercept.
    fn pack(&self, rows: Range<usize>, out: &mut [f64], height: usize) {
        let (ones, rest) = out.split_at_mut(height);
        ones[..rows.len()].fill(f64::from(self.problem.intercept));
        ones[rows.len()..].fill(0.0);
        self.x_frame.pack(self.problem.x, rows, true, rest, height);
    }

    fn weigh(&self, rows: Range<usize>, mut block: ArrayViewMut2<f64>) {
        if let Some(weights) = self.problem.weights {
            let mut block = block.slice_mut(s![..rows.len(), ..]);
            block *= &weights.slice(s![rows]).sqrt().insert_axis(Axis(1));
        }
    }

    fn moments(&self) -> Result<Moments> {
        let (width, targets) = (1 + self.problem.x.ncols(), self.problem.y.ncols());
        let kept = width * (width + targets);
        // A height that is not a power of two keeps the columns out of each other's cache sets.
        let height = 248 * (8 / (width + targets)).max(1);
        let blocks = RowBlocks::new(self.problem.x.nrows(), height, kept + 16 * width).keeping(kept);
        let height = blocks.height();
        // OpenBLAS is slow on the columns past its last four, so the first targets, or zeros, make up four more.
        let squared = if width > lapack::NARROW { width.next_multiple_of(4) } else { width };
        let all = squared.max(width + targets);
        let start = || Ok((accumulator(squared, all)?, ColumnMajor::zeros(height, all)?));
        let sums = blocks.sum(start, |(sums, block), rows| {
            let (x, y) = block.as_mut_slice().split_at_mut(height * width);
            self.pack(rows.clone(), x, height);
            self.y_frame.pack(self.problem.y, rows.clone(), true, y, height);
            self.weigh(rows.clone(), block.view_mut());
            let (left, right) = block.view().slice_move(s![..rows.len(), ..]).split_at(Axis(1), squared);
            let (gram, cross) = sums.view_mut().split_at(Axis(1), squared);
            lapack::add_gram_upper(1.0, left, gram)?;
            lapack::gemm(1.0, left.t(), right, 1.0, cross)
        })?;
        let mut sums = sums.slice_move(s![..width, ..width + targets]);
        let means = &sums.slice(s![0, 1..]) / self.total_weight();
        let (totals, mut products) = sums.slice_mut(s![.., 1..]).split_at(Axis(0), 1);
        for (mut row, &total) in products.rows_mut().into_iter().zip(&totals) {
            row.scaled_add(-total, &means);
        }
        let (mut gram, cross) = products.split_at(Axis(1), width - 1);
        mirror_upper(gram.view_mut());
        let (x_mean, y_mean) = means.view().split_at(Axis(0), width - 1);
        Ok(Moments {
            gram: gram.to_owned(),
            cross: cross.to_owned(),
            x_mean: x_mean.to_owned(),
            y_mean: y_mean.to_owned(),
        })
    }

    /// The `r` of the centred columns, with the penalty's rows below them, and the columns' means.
    /// It has as many rows as the problem if that is fewer. Blocks are folded in one by one, so `x` is never copied.
    pub fn triangle(&self) -> Result<(Array2<f64>, Array1<f64>)> {
        let (rows, width) = (self.problem.x.nrows(), 1 + self.problem.x.ncols());
        let blocks = RowBlocks::new(rows, (4 * width).max(1000), 2 * width * width).keeping(6 * width * width);
        let shares = blocks.fold(
            || Ok(Array2::zeros((0, width))),
            |r, rows| {
                let mut block = ColumnMajor::zeros(rows.len(), width)?;
                self.pack(rows.clone(), block.as_mut_slice(), rows.len());
                self.weigh(rows, block.view_mut());
                *r = self.merge(r.view(), block.view())?;
                Ok(())
            },
        )?;
        let mut shares = shares.into_iter();
        let mut r = shares.next().expect("a share");
        for share in shares {
            r = self.merge(r.view(), share.view())?;
        }
        if self.problem.alpha > 0.0 {
            let mut roots = memory::zeros(width - 1, width, "the penalty")?;
            (0..width - 1).for_each(|column| roots[[column, column + 1]] = self.penalty(column).sqrt());
            r = self.merge(r.view(), roots.view())?;
        }
        let mean = if self.problem.intercept { &r.slice(s![0, 1..]) / r[[0, 0]] } else { Array1::zeros(width - 1) };
        Ok((r.slice_move(s![usize::from(self.problem.intercept).., 1..]), mean))
    }

    /// The triangle of two blocks of `[1, x]`, one above the other.
    fn merge(&self, top: ArrayView2<f64>, bottom: ArrayView2<f64>) -> Result<Array2<f64>> {
        let used = s![.., usize::from(!self.problem.intercept)..];
        let (rows, width) = (top.nrows() + bottom.nrows(), top.slice(used).ncols());
        let mut stack = ColumnMajor::zeros(rows, width)?;
        let (mut upper, mut lower) = stack.view_mut().split_at(Axis(0), top.nrows());
        upper.assign(&top.slice(used));
        lower.assign(&bottom.slice(used));
        lapack::triangularise(&mut stack);
        let mut r = Array2::zeros((rows.min(width), top.ncols()).f());
        r.slice_mut(used).assign(&stack.view().slice(s![..rows.min(width), ..]));
        Ok(r)
    }
}
