//! Arrays made from a rule.

use ndarray::{ArcArray2, Array2, Axis, s};

use super::{Array, Element, either, layout};
use crate::scalar::float_text;
use crate::simd::vectorize;
use crate::{Result, bail, memory};

/// `start`, `start + step` and so on, short of `stop`.
pub fn arange(start: f64, stop: f64, step: f64) -> Result<Array> {
    if step == 0.0 {
        bail!("a range cannot have a step of 0"; "for a number of points, use linspace(start, stop, count)");
    }
    if let Some(bad) = [start, stop, step].into_iter().find(|x| !x.is_finite()) {
        bail!("a range needs finite numbers, not {}", float_text(bad));
    }
    // NumPy steps by the rounded difference of the first two values.
    ramp(((stop - start) / step).ceil() as usize, start, (start + step) - start).map(|row| f64::array(row.into(), true))
}

/// `count` evenly spaced numbers from `start` to `stop`, which is the last of them if `endpoint`.
pub fn linspace(start: f64, stop: f64, count: usize, endpoint: bool) -> Result<Array> {
    let gaps = count.saturating_sub(usize::from(endpoint)).max(1);
    let mut row = ramp(count, start, (stop - start) / gaps as f64)?;
    if endpoint && count > 1 {
        row[[0, count - 1]] = stop;
    }
    Ok(f64::array(row.into(), true))
}

fn ramp(count: usize, start: f64, step: f64) -> Result<Array2<f64>> {
    memory::build((1, count), "a range", 1, &|first, block| {
        // The offset is 32 bits, which vectors can convert.
        vectorize(
            #[inline(always)]
            |_| block.write_each(0..block.len() as i32, |offset| (first as f64 + f64::from(offset)) * step + start),
        );
    })
}

/// Ones on the diagonal that lies `offset` above the main one, and zeros elsewhere.
pub fn eye(rows: usize, columns: usize, offset: i64) -> Result<Array> {
    let mut matrix = memory::zeros(rows, columns, "a matrix")?;
    let (top, left) = diagonal_corner(matrix.dim(), offset);
    matrix.slice_mut(s![top.., left..]).diag_mut().fill(1.0);
    Ok(matrix.into())
}

fn diagonal_corner((rows, columns): (usize, usize), offset: i64) -> (usize, usize) {
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    if offset < 0 { (distance.min(rows), 0) } else { (0, distance.min(columns)) }
}

/// The two coordinates of every point of a grid, with `x` changing along each row.
pub fn meshgrid(x: &Array, y: &Array) -> Result<[Array; 2]> {
    let (x, y) = (x.ravel()?.into_grid()?, y.ravel()?.into_grid()?.reversed_axes());
    memory::check(y.len(), x.len(), "a grid")?;
    let spread = |line: &ArcArray2<f64>| layout::copy(line.broadcast((y.len(), x.len())).expect("a line fills a grid"));
    Ok([spread(&x)?.into(), spread(&y)?.into()])
}

impl Array {
    /// A matrix's diagonal as a vector, or a vector as the diagonal of a matrix; `offset` above the main one.
    pub fn diag(&self, offset: i64) -> Result<Self> {
        Ok(either!(&self.data, values => if self.is_vector {
            let side = self.len().saturating_add(usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX));
            let mut matrix = memory::filled(side, side, Default::default(), "a diagonal matrix")?;
            let (top, left) = diagonal_corner((side, side), offset);
            matrix.slice_mut(s![top.., left..]).diag_mut().assign(&values.index_axis(Axis(0), 0));
            matrix.into()
        } else {
            let (top, left) = diagonal_corner(values.dim(), offset);
            values.slice(s![top.., left..]).diag().to_vec().into()
        }))
    }

    /// The part of a matrix on and above (or below) the diagonal that lies `offset` above the main one.
    pub fn triangle(&self, upper: bool, offset: i64) -> Result<Self> {
        if self.is_vector {
            bail!("a triangle is taken from a matrix, not a vector");
        }
        Ok(either!(&self.data, values => {
            let mut matrix = layout::copy(values.view())?;
            let width = matrix.ncols() as i64;
            for (mut row, index) in matrix.rows_mut().into_iter().zip(i64::from(!upper)..) {
                let edge = index.saturating_add(offset).clamp(0, width) as usize;
                row.slice_mut(if upper { s![..edge] } else { s![edge..] }).fill(Default::default());
            }
            matrix.into()
        }))
    }
}
