//! Functions of neighbouring values: running totals, differences and interpolation.

use ndarray::Axis;

use super::layout::{self, is_column_major, transposed_if};
use super::{Arithmetic, Array, Element, Operand, unary};
use crate::{Result, bail, monitor};

impl Array {
    pub fn cumulative_sum(&self, axis: Option<i64>) -> Result<Self> {
        self.accumulate(axis, |total, x| total + x)
    }

    pub fn cumulative_product(&self, axis: Option<i64>) -> Result<Self> {
        self.accumulate(axis, |total, x| total * x)
    }

    fn accumulate(&self, axis: Option<i64>, step: impl Fn(f64, f64) -> f64 + Sync) -> Result<Self> {
        let (lines, is_vector) = self.lines(axis)?;
        let totals = if is_column_major(&lines.view()) {
            let mut totals = layout::copy(lines.t())?;
            let rows = totals.as_slice_mut().expect("a copy is row-major").chunks_mut(lines.nrows());
            rows.reduce(|above, row| {
                row.iter_mut().zip(above).for_each(|(x, total)| *x = step(*total, *x));
                row
            });
            totals.reversed_axes()
        } else {
            layout::map_rows(lines.view(), lines.ncols(), 2, &|_, values, out| {
                let mut total = values[0];
                out[0] = total;
                for (out, &x) in out[1..].iter_mut().zip(&values[1..]) {
                    total = step(total, x);
                    *out = total;
                }
                Ok(())
            })?
        };
        Ok(f64::array(transposed_if(!is_vector && matches!(axis, Some(0 | -2)), totals).into(), is_vector))
    }

    /// Each value less the one before it along `axis`, `times` over.
    pub fn differences(&self, times: usize, axis: i64) -> Result<Self> {
        let (mut result, axis): (_, Axis) = self.along(Some(axis))?;
        for _ in 0..times.min(self.len_of(axis)) {
            monitor::interrupt().check()?;
            let (later, earlier) = (result.part(axis, Some(1), None)?, result.part(axis, None, Some(-1))?);
            result = Arithmetic::Subtract.apply(later.into(), earlier.into())?.into_array();
        }
        Ok(result)
    }
}

/// The broken line through the points `(xs, ys)`, at `x`. Outside them it is `left` and `right`, or stays level.
pub fn interp(x: Operand, xs: &[f64], ys: &[f64], left: Option<f64>, right: Option<f64>) -> Result<Operand> {
    if xs.len() != ys.len() || xs.is_empty() {
        bail!("xp and fp must have one length, of 1 or more, but have {} and {}", xs.len(), ys.len());
    }
    if !xs.is_sorted() {
        bail!("xp must be in ascending order, with no nan"; "sort both by it: let i = argsort(xp); xp[i], fp[i]");
    }
    let last = xs.len() - 1;
    unary::replace(x, 16, &|values| {
        let mut above = 0;
        for x in values.iter_mut().filter(|x| !x.is_nan()) {
            // Arguments usually ascend, so the last interval is tried first.
            if !(above > 0 && above <= last && xs[above - 1] <= *x && *x < xs[above]) {
                above = xs.partition_point(|known| known <= x);
            }
            *x = match above.checked_sub(1) {
                None => left.unwrap_or(ys[0]),
                Some(below) if xs[below] == *x => ys[below],
                Some(below) if below == last => right.unwrap_or(ys[last]),
                Some(below) => (ys[above] - ys[below]) / (xs[above] - xs[below]) * (*x - xs[below]) + ys[below],
            };
        }
    })
}
