//! Many values to one: over the whole array, or along an axis.

use ndarray::{ArrayView2, Axis, aview1};

use super::fold::{Fold, SHARE};
use super::index::count_true;
use super::layout::{self, transposed_if};
use super::{Arithmetic, Array, Comparison, Data, Operand, order};
use crate::{Error, Result, bail, memory, monitor, simd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Product,
    Mean,
    /// Divides by the count less `ddof`.
    Variance {
        ddof: f64,
    },
    Deviation {
        ddof: f64,
    },
    Median,
    Min,
    Max,
    ArgMin,
    ArgMax,
    CountNonzero,
    All,
    Any,
}

impl Array {
    /// One value, or with an `axis` of a matrix, a vector. Any NaN makes its result NaN, or a position an error.
    pub fn reduce(&self, reduction: Reduction, axis: Option<i64>) -> Result<Operand> {
        use Reduction::*;
        let axis = self.reduced_axis(axis)?;
        let count = axis.map_or(self.size(), |axis| self.len_of(axis));
        reduction.check_count(count)?;
        match (reduction, &self.data, axis) {
            (CountNonzero, Data::Numbers(values), None)
                if let Some(values) = values.as_slice().filter(|values| values.len() <= SHARE) =>
            {
                let count = simd::vectorize(
                    #[inline(always)]
                    |_| simd::count(values.iter().map(|&x| x != 0.0)),
                );
                Ok((count as f64).into())
            }
            (CountNonzero | All | Any, Data::Numbers(_), _) => {
                let mask = Comparison::NotEqual.apply(self.clone().into(), 0.0.into())?.into_array();
                mask.reduce(reduction, axis.map(|axis| axis.index() as i64))
            }
            (Sum | CountNonzero | Mean | All | Any, Data::Mask(mask), None) => {
                let copy = if mask.as_slice_memory_order().is_some() { None } else { Some(layout::copy(mask.view())?) };
                let mask = copy.as_ref().map_or(mask.as_slice_memory_order(), |copy| copy.as_slice()).unwrap_or(&[]);
                let holds = |truth| mask.chunks(4096).any(|part| part.iter().fold(false, |any, &x| any | (x == truth)));
                Ok(match reduction {
                    All => (!holds(false)).into(),
                    Any => holds(true).into(),
                    Mean => (count_true(mask) as f64 / count as f64).into(),
                    _ => (count_true(mask) as f64).into(),
                })
            }
            _ => {
                let values = self.clone().into_grid()?;
                let result = match axis {
                    None => reduction.of_all(values.view())?.into(),
                    Some(axis) => Self::from(reduction.of_rows(transposed_if(axis == Axis(0), values.view()))?).into(),
                };
                let truths = matches!(reduction, All | Any) || (matches!(reduction, Min | Max) && self.is_mask());
                if truths { Comparison::Greater.apply(result, 0.0.into()) } else { Ok(result) }
            }
        }
    }

    /// Like [`Self::reduce`], leaving out every NaN. Where nothing else is left, a sum is 0, a position is an error,
    /// and the rest are NaN.
    pub fn reduce_present(&self, reduction: Reduction, axis: Option<i64>) -> Result<Operand> {
        let (lines, single) = self.lines(axis)?;
        if matches!(reduction, Reduction::ArgMin | Reduction::ArgMax) {
            reduction.check_count(lines.ncols())?;
        }
        let with_nan = match reduction {
            Reduction::Min => Fold::Least.rows(lines.view(), &[])?,
            Reduction::Max => Fold::Most.rows(lines.view(), &[])?,
            Reduction::ArgMin => positions_present(lines.view(), Fold::Least)?,
            Reduction::ArgMax => positions_present(lines.view(), Fold::Most)?,
            _ => reduction.of_rows(lines.view())?,
        };
        let finish = |results: Vec<f64>| if single { results[0].into() } else { Self::from(results).into() };
        if with_nan.iter().all(|result| result.is_finite()) {
            return Ok(finish(with_nan));
        }
        let results = layout::map_rows(lines.view(), 1, 4, &|row, values, out| {
            out[0] = with_nan[row];
            if out[0].is_finite() {
                return Ok(());
            }
            let (mut present, mut count) = (memory::with_capacity(values.len(), "a copy")?, 0);
            present.extend_from_slice(values);
            for &x in values {
                present[count] = x;
                count += usize::from(!x.is_nan());
            }
            present.truncate(count);
            let defined = !present.is_empty() || reduction == Reduction::Sum;
            out[0] = if defined { reduction.of_all(aview1(&present).insert_axis(Axis(0)))? } else { f64::NAN };
            Ok(())
        })?;
        Ok(finish(results.into_raw_vec_and_offset().0))
    }

    /// The mean with `weights`, which have this array's shape, or else one value for each place along `axis`.
    pub fn average(&self, weights: &Self, axis: Option<i64>) -> Result<Operand> {
        let weights = match self.reduced_axis(axis)? {
            _ if weights.shape() == self.shape() => weights.clone(),
            Some(along) if weights.shape() == [self.len_of(along)] => {
                weights.reshape(if along == Axis(0) { &[-1, 1] } else { &[1, -1] })?
            }
            _ => bail!("weights of shape {:?} do not fit shape {:?}", weights.shape(), self.shape();
                "give one weight for each value, or for each place along the axis"),
        };
        let total = weights.reduce(Reduction::Sum, axis)?;
        if total.clone().into_array().reduce(Reduction::All, None)? == false.into() {
            bail!("the weights add up to 0");
        }
        let weighted = Arithmetic::Multiply.apply(self.clone().into(), weights.into())?.into_array();
        Arithmetic::Divide.apply(weighted.reduce(Reduction::Sum, axis)?, total)
    }

    /// `None` if the reduction gives one value.
    fn reduced_axis(&self, axis: Option<i64>) -> Result<Option<Axis>> {
        Ok(axis.map(|axis| self.stored_axis(axis)).transpose()?.filter(|_| !self.is_vector))
    }

    /// The numbers with each line along `axis` as a row, and whether that is the whole array as one line.
    pub(super) fn lines(&self, axis: Option<i64>) -> Result<(ndarray::ArcArray2<f64>, bool)> {
        let (array, axis) = self.along(axis)?;
        let single = array.is_vector;
        Ok((transposed_if(axis == Axis(0), array.into_grid()?), single))
    }
}

/// Where each row first has the value that `extreme`, which skips NaN, finds in it.
fn positions_present(view: ArrayView2<f64>, extreme: Fold) -> Result<Vec<f64>> {
    let extremes = extreme.rows(view, &[])?;
    let positions = layout::map_rows(view, 1, 2, &|row, values, out| {
        let Some(at) = values.iter().position(|&x| x == extremes[row]) else {
            bail!("there is no value but NaN, and so no smallest or largest");
        };
        out[0] = at as f64;
        Ok(())
    })?;
    Ok(positions.into_raw_vec_and_offset().0)
}

impl Reduction {
    fn check_count(self, count: usize) -> Result<()> {
        match self {
            Self::Min | Self::Max | Self::ArgMin | Self::ArgMax if count == 0 => {
                bail!("an empty array has no smallest or largest value");
            }
            Self::Mean | Self::Median if count == 0 => monitor::warn("the average of no values is nan"),
            Self::Variance { ddof } | Self::Deviation { ddof } if count as f64 <= ddof => {
                monitor::warn(format!("{count} values are too few for a variance with ddof = {ddof}"));
            }
            _ => {}
        }
        Ok(())
    }

    /// NumPy's answer would pass a run that has diverged, or a missing cell, for the best.
    #[cold]
    fn found_nan(self, place: String) -> Error {
        let name = if self == Self::ArgMin { "argmin" } else { "argmax" };
        Error::new(format!("the value at {place} is NaN, which NumPy would pick and pandas would skip"))
            .hint(format!("write `nan{name}(a)` to skip it, or `argmax(isnan(a))` to find it"))
    }

    fn fold(self) -> Fold {
        match self {
            Self::Product => Fold::Product,
            Self::Min | Self::ArgMin | Self::All => Fold::Min,
            Self::Max | Self::ArgMax | Self::Any => Fold::Max,
            _ => Fold::Sum,
        }
    }

    /// From the fold of `count` values, which for a variance is their sum of squares, to the result.
    fn finish(self, folded: f64, count: usize) -> f64 {
        match self {
            Self::Mean => folded / count as f64,
            Self::Variance { ddof } => folded / (count as f64 - ddof).max(0.0),
            Self::Deviation { ddof } => Self::Variance { ddof }.finish(folded, count).sqrt(),
            _ => folded,
        }
    }

    fn of_all(self, view: ArrayView2<f64>) -> Result<f64> {
        let folded = match self {
            Self::Variance { .. } | Self::Deviation { .. } => Fold::Squares.all(view, Self::Mean.of_all(view)?)?,
            Self::Median | Self::ArgMin | Self::ArgMax => match view.as_slice() {
                Some(values) if self == Self::Median => order::median(values)?,
                Some(values) => match self.fold().position(values)? {
                    at if values[at].is_nan() => return Err(self.found_nan(format!("position {at}"))),
                    at => at as f64,
                },
                None => self.of_all(layout::copy(view)?.view())?,
            },
            _ => self.fold().all(view, 0.0)?,
        };
        Ok(self.finish(folded, view.len()))
    }

    fn of_rows(self, view: ArrayView2<f64>) -> Result<Vec<f64>> {
        let mut folded = match self {
            Self::Variance { .. } | Self::Deviation { .. } => Fold::Squares.rows(view, &Self::Mean.of_rows(view)?)?,
            Self::ArgMin | Self::ArgMax => {
                let positions = self.fold().positions(view)?;
                match (0..positions.len()).find(|&line| view[[line, positions[line] as usize]].is_nan()) {
                    Some(line) => return Err(self.found_nan(format!("position {} of line {line}", positions[line]))),
                    None => positions,
                }
            }
            Self::Median => {
                let lines = layout::map_rows(view, 1, 8, &|_, values, out| order::median(values).map(|x| out[0] = x));
                lines?.into_raw_vec_and_offset().0
            }
            _ => self.fold().rows(view, &[])?,
        };
        folded.iter_mut().for_each(|x| *x = self.finish(*x, view.ncols()));
        Ok(folded)
    }
}
