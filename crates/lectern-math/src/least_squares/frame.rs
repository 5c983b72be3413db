//! The units and origin in which a problem is solved, and blocks of its rows in those terms.

use std::ops::Range;

use ndarray::{Array1, ArrayView1, ArrayView2, Axis, Zip, s};

use crate::exact::reciprocal_power_of_two;
use crate::simd;

/// Column `j` is taken as `x * scale[j] - shift[j]`. Scales are powers of two, so they round nothing.
#[derive(Clone, Debug)]
pub struct Frame {
    pub scale: Array1<f64>,
    /// Near the mean, or zero when there is no intercept. A constant column becomes exactly zero.
    pub shift: Array1<f64>,
}

impl Frame {
    /// Judges each column by every `step`th row. No scale is more than the reciprocal of `least_size`.
    pub fn new(
        x: ArrayView2<f64>,
        weights: Option<ArrayView1<f64>>,
        centre: bool,
        step: usize,
        least_size: f64,
    ) -> Self {
        let (mut scale, mut shift) = (Array1::ones(x.ncols()), Array1::zeros(x.ncols()));
        Zip::from(x.columns()).and(&mut scale).and(&mut shift).for_each(|column, scale, shift| {
            let sample = column.slice(s![..;step]);
            let mut size = sample.fold(0.0, |size: f64, value| size.max(value.abs()));
            if size == 0.0 {
                size = column.iter().find(|&&value| value != 0.0).map_or(0.0, |value| value.abs());
            }
            *scale = reciprocal_power_of_two(size.max(least_size));
            if centre {
                *shift = round_centre(sample, weights.map(|weights| weights.slice_move(s![..;step])), *scale);
            }
        });
        Self { scale, shift }
    }

    /// Writes rows of `x` as the columns of `out`, which are `height` apart, less their shifts if `shifted`.
    pub fn pack(&self, x: ArrayView2<f64>, rows: Range<usize>, shifted: bool, out: &mut [f64], height: usize) {
        let block = x.slice(s![rows, ..]);
        let zeros = vec![0.0; if shifted { 0 } else { self.shift.len() }];
        let scale = self.scale.as_slice().expect("contiguous");
        let shift = if shifted { self.shift.as_slice().expect("contiguous") } else { &zeros };
        let grouped = simd::to_columns(block, [scale, shift], out, height);
        for (column, out) in out.chunks_exact_mut(height).take(scale.len()).enumerate() {
            let (out, padding) = out[grouped..].split_at_mut(block.nrows() - grouped);
            if !out.is_empty() {
                let (scale, shift) = (scale[column], shift[column]);
                let values = block.column(column).split_at(Axis(0), grouped).1;
                match values.as_slice() {
                    Some(values) => {
                        (0..out.len().min(values.len())).for_each(|row| out[row] = values[row] * scale - shift)
                    }
                    None => Zip::from(out).and(values).for_each(|out, x| *out = x * scale - shift),
                }
            }
            padding.fill(0.0);
        }
    }
}

/// The scaled mean, cut to a few bits of the spread, so that subtracting it from round numbers is exact.
fn round_centre(values: ArrayView1<f64>, weights: Option<ArrayView1<f64>>, scale: f64) -> f64 {
    let first = values[0] * scale;
    let weighted_mean = |term: &dyn Fn(f64) -> f64| match weights {
        None => values.fold(0.0, |sum, value| sum + term(value * scale)) / values.len() as f64,
        Some(weights) => {
            Zip::from(values).and(weights).fold(0.0, |sum, x, w| sum + w * term(x * scale)) / weights.sum()
        }
    };
    let mean = first + weighted_mean(&|value| value - first);
    let spread = weighted_mean(&|value| (value - mean).abs());
    if spread < 1e-250 {
        return mean;
    }
    let steps = 64.0 * reciprocal_power_of_two(spread);
    (mean * steps).round() / steps
}
