//! Sums, products and extremes over memory in the order it lies. The order depends on sizes alone, never on threads.

use ndarray::{ArrayView2, Axis, aview1};

use super::layout::{self, Source, is_column_major, transposed_if};
use crate::memory::{self, BLOCK};
use crate::simd::vectorize;
use crate::{Result, parallel, scalar};

/// How many values one task folds.
pub(super) const SHARE: usize = 16 * BLOCK;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fold {
    Sum,
    Product,
    Min,
    Max,
    /// Like `Min` and `Max`, but passing over NaN.
    Least,
    Most,
    /// The sum of squared distances from a centre. The other folds ignore their centre.
    Squares,
}

/// Runs `$body` as vector code, once compiled for each fold, with `$constant` as that fold.
macro_rules! specialized {
    ($fold:expr, $constant:ident => $body:expr) => {
        specialized!($fold, $constant => $body, Sum Product Min Max Least Most Squares)
    };
    ($fold:expr, $constant:ident => $body:expr, $($name:ident)+) => {
        match $fold {
            $(Fold::$name => vectorize(#[inline(always)] |_| {
                let $constant = Fold::$name;
                $body
            }),)+
        }
    };
}

impl Fold {
    #[inline(always)]
    fn identity(self) -> f64 {
        match self {
            Self::Sum | Self::Squares => 0.0,
            Self::Product => 1.0,
            Self::Min | Self::Least => f64::INFINITY,
            Self::Max | Self::Most => f64::NEG_INFINITY,
        }
    }

    #[inline(always)]
    fn step(self, so_far: f64, x: f64, centre: f64) -> f64 {
        match self {
            Self::Sum => so_far + x,
            Self::Product => so_far * x,
            Self::Min => scalar::minimum(x, so_far),
            Self::Max => scalar::maximum(x, so_far),
            Self::Least if x < so_far => x,
            Self::Most if x > so_far => x,
            Self::Least | Self::Most => so_far,
            Self::Squares => so_far + (x - centre) * (x - centre),
        }
    }

    /// The fold that joins partial results.
    #[inline(always)]
    fn merger(self) -> Self {
        if self == Self::Squares { Self::Sum } else { self }
    }

    /// Halving keeps the rounding error of a sum near log n.
    pub fn slice(self, values: &[f64], centre: f64) -> f64 {
        if values.len() > 2 * BLOCK && self != Self::Product {
            let (left, right) = values.split_at((values.len() / 2).next_multiple_of(64));
            return self.merger().step(self.slice(left, centre), self.slice(right, centre), 0.0);
        }
        match values.len() {
            // In separate lanes, one product could overflow while another reaches 0.
            _ if self == Self::Product => values.iter().product(),
            ..=128 => specialized!(self, fold => fold.in_lanes::<8>(values, centre)),
            _ => specialized!(self, fold => fold.in_lanes::<32>(values, centre)),
        }
    }

    /// With 8 lanes this is the order of NumPy's sum, so short sums agree with it to the last digit.
    #[inline(always)]
    fn in_lanes<const LANES: usize>(self, values: &[f64], centre: f64) -> f64 {
        let (groups, rest) = values.as_chunks::<LANES>();
        let mut total = self.identity();
        if !groups.is_empty() {
            let mut lanes = [self.identity(); LANES];
            for group in groups {
                for lane in 0..LANES {
                    lanes[lane] = self.step(lanes[lane], group[lane], centre);
                }
            }
            // Otherwise the compiler shuffles every group into the order of the merge below.
            let mut lanes = std::hint::black_box(lanes);
            for level in 1..=LANES.ilog2() {
                for pair in 0..LANES >> level {
                    lanes[pair] = self.merger().step(lanes[2 * pair], lanes[2 * pair + 1], 0.0);
                }
            }
            total = lanes[0];
        }
        for &x in rest {
            total = self.step(total, x, centre);
        }
        total
    }

    /// The fold of each [`SHARE`] of the values, counting row by row.
    pub fn shares(self, view: ArrayView2<f64>, centre: f64) -> Result<Vec<f64>> {
        let source = Source::new(&view, view.dim());
        parallel::map(view.len(), view.len().div_ceil(SHARE), |share| {
            let start = share * SHARE;
            self.slice(source.slice(start, SHARE.min(view.len() - start), &mut Vec::new()), centre)
        })
    }

    pub fn all(self, view: ArrayView2<f64>, centre: f64) -> Result<f64> {
        let view = transposed_if(is_column_major(&view), view);
        match view.as_slice() {
            Some(values) if values.len() <= SHARE => Ok(self.slice(values, centre)),
            _ => Ok(self.merger().slice(&self.shares(view, centre)?, 0.0)),
        }
    }

    /// The fold of each row. `centres` has one for each, or none.
    pub fn rows(self, view: ArrayView2<f64>, centres: &[f64]) -> Result<Vec<f64>> {
        let centre = |row: usize| centres.get(row).copied().unwrap_or(0.0);
        if view.nrows() == 1 {
            return Ok(vec![self.all(view, centre(0))?]);
        }
        if is_column_major(&view) {
            return self.columns(view.t(), centres);
        }
        let folds = layout::map_rows(view, 1, 1, &|row, values, out| {
            out[0] = self.slice(values, centre(row));
            Ok(())
        })?;
        Ok(folds.into_raw_vec_and_offset().0)
    }

    /// Narrow rows are taken several at a time, as one long row, so that vectors are full.
    fn columns(self, view: ArrayView2<f64>, centres: &[f64]) -> Result<Vec<f64>> {
        let (rows, width) = view.dim();
        let together = if self == Self::Product { 1 } else { (256 / width).min(rows / 64).max(1) };
        let span = together * width;
        let share = span * (rows.div_ceil(together).div_ceil(32)).max(SHARE / span).max(64);
        memory::check(view.len().div_ceil(share) + 1, span, "an array")?;
        let centres = if centres.is_empty() { vec![0.0; span] } else { centres.repeat(together) };
        let source = Source::new(&view, view.dim());
        let partials = parallel::map(view.len(), view.len().div_ceil(share), |task| {
            let (mut totals, mut scratch) = (vec![self.identity(); span], Vec::new());
            let end = view.len().min((task + 1) * share);
            for start in (task * share..end).step_by(span) {
                self.absorb(&mut totals, source.slice(start, span.min(end - start), &mut scratch), &centres);
            }
            totals
        })?;
        let mut totals = vec![self.identity(); width];
        for partial in partials.iter().flat_map(|partial| partial.chunks(width)) {
            self.merger().absorb(&mut totals, partial, &centres);
        }
        Ok(totals)
    }

    fn absorb(self, totals: &mut [f64], values: &[f64], centres: &[f64]) {
        specialized!(self, fold => for ((total, &x), &centre) in totals.iter_mut().zip(values).zip(centres) {
            *total = fold.step(*total, x, centre);
        });
    }

    /// The [`Self::position`] in each row.
    pub fn positions(self, view: ArrayView2<f64>) -> Result<Vec<f64>> {
        if view.ncols() > 16 && !is_column_major(&view) || view.nrows() < 16 {
            let each = |_, values: &[f64], out: &mut [f64]| self.position(values).map(|at| out[0] = at as f64);
            return Ok(layout::map_rows(view, 1, 2, &each)?.into_raw_vec_and_offset().0);
        }
        // Rows that are short, or lie across memory, are searched side by side.
        let (mut positions, sign) =
            (memory::zeros(view.nrows(), 1, "an array")?, if self == Self::Max { 1.0 } else { -1.0 });
        let band = (view.nrows() / 4).clamp(128, 1024);
        let bands =
            positions.as_slice_mut().expect("it is new").chunks_mut(band).zip(view.axis_chunks_iter(Axis(0), band));
        parallel::try_for_each(2 * view.len(), bands, |(positions, rows)| {
            let (mut best, mut scratch) = (vec![f64::NEG_INFINITY; positions.len()], Vec::new());
            let (columns, count) = (rows.t(), rows.nrows());
            let source = Source::new(&columns, columns.dim());
            for at in 0..columns.nrows() {
                let values = source.slice(at * count, count, &mut scratch);
                vectorize(
                    #[inline(always)]
                    |_| keep_largest(&mut best, positions, values, sign, at as f64),
                );
            }
        })?;
        Ok(positions.into_raw_vec_and_offset().0)
    }

    /// Where the first extreme value, or the first NaN, lies among some values.
    pub fn position(self, values: &[f64]) -> Result<usize> {
        let first = |values: &[f64]| {
            let extreme = self.slice(values, 0.0);
            let found = |x: &f64| (*x == extreme) | x.is_nan();
            let group = values.chunks(32).position(|group| group.iter().fold(false, |any, x| any | found(x)));
            let start = 32 * group.unwrap_or(0);
            start + values[start..].iter().position(found).unwrap_or(0)
        };
        if values.len() <= SHARE {
            return Ok(first(values));
        }
        let start = SHARE * first(&self.shares(aview1(values).insert_axis(Axis(0)), 0.0)?);
        Ok(start + first(&values[start..values.len().min(start + SHARE)]))
    }
}

/// Where `sign × value` beats the `best` so far, or is the first NaN, makes it the best, with the position `at`.
/// Both are worked out, since merely keeping an old value compiles to a masked store, which is slow on AMD.
#[inline(always)]
fn keep_largest(best: &mut [f64], positions: &mut [f64], values: &[f64], sign: f64, at: f64) {
    for ((best, position), &x) in best.iter_mut().zip(positions).zip(values) {
        let is_better = ((sign * x > *best) | x.is_nan()) & !best.is_nan();
        let larger = if sign * x > *best { sign * x } else { *best };
        *best = f64::from_bits(larger.to_bits() | u64::from(x.is_nan()).wrapping_neg());
        *position += if is_better { at - *position } else { 0.0 };
    }
}
