use ndarray::{Array1, ArrayView, ArrayView1, ArrayView2, Axis, Dimension, Zip, s};

use super::blocks::RowBlocks;
use super::{checks, singular_values};
use crate::exact::reciprocal_power_of_two;
use crate::lapack::{self, ColumnMajor, Lu};
use crate::{Result, bail, memory};

/// Which norm, as in NumPy's `ord`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Norm {
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// Any power for a vector; ±1, ±2 or ±∞ for a matrix.
    Power(f64),
}

/// The largest (for a positive `side`) or least of some magnitudes, keeping NaN.
fn extreme(magnitudes: impl IntoIterator<Item = f64>, side: f64) -> f64 {
    let pick = |best: f64, value: f64| if value.is_nan() || side * value > side * best { value } else { best };
    magnitudes.into_iter().reduce(pick).unwrap_or(0.0)
}

/// Sums of squares in which nothing that matters has overflowed or underflowed.
const SAFE_SUMS: std::ops::Range<f64> = 1e-280..f64::MAX;

/// The square root of the sum of squares, without overflow or underflow on the way.
fn euclidean<D: Dimension>(a: ArrayView<f64, D>) -> f64 {
    let contiguous = a.as_slice_memory_order().and_then(|values| lapack::dot(values, values).ok());
    let sum = contiguous.unwrap_or_else(|| a.fold(0.0, |sum, value| sum + value * value));
    if sum.is_nan() || SAFE_SUMS.contains(&sum) {
        return sum.sqrt();
    }
    let scale = reciprocal_power_of_two(a.fold(0.0, |largest, value| value.abs().max(largest)));
    a.fold(0.0, |sum, value| sum + (value * scale).powi(2)).sqrt() / scale
}

fn absolute_sum(v: ArrayView1<f64>) -> f64 {
    match v.as_slice() {
        Some(values) => {
            let (groups, rest) = values.as_chunks::<8>();
            let lanes = groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|i| sums[i] + group[i].abs()));
            lanes.iter().chain(rest).fold(0.0, |sum, value| sum + value.abs())
        }
        None => v.fold(0.0, |sum, value| sum + value.abs()),
    }
}

/// `(Σ |v|^power)^(1/power)`, with its limits for 0 and ±∞.
pub fn vector_norm(v: ArrayView1<f64>, power: f64) -> f64 {
    let magnitudes = || v.iter().map(|value| value.abs());
    match power {
        2.0 => euclidean(v),
        1.0 => absolute_sum(v),
        0.0 => magnitudes().filter(|&value| value != 0.0).count() as f64,
        _ => {
            let unit = extreme(magnitudes(), power.signum());
            if power.is_infinite() || unit == 0.0 || !unit.is_finite() {
                return unit;
            }
            unit * magnitudes().map(|value| (value / unit).powf(power)).sum::<f64>().powf(power.recip())
        }
    }
}

/// The [`vector_norm`] of each lane along `axis`.
pub fn vector_norms(a: ArrayView2<f64>, axis: Axis, power: f64) -> Result<Array1<f64>> {
    let lanes = if axis == Axis(0) { a.t() } else { a };
    let mut norms = memory::zeros(lanes.nrows(), 1, "the norms")?;
    RowBlocks::new(lanes.nrows(), 256, 8 * (lanes.ncols() + 16)).fill(norms.view_mut(), |rows, mut out| {
        let block = lanes.slice(s![rows, ..]);
        // Lanes that lie across memory are summed side by side.
        let across = power == 2.0 && block.nrows() > 1 && block.stride_of(Axis(0)) == 1;
        let mut sums = Array1::zeros(block.nrows());
        if across {
            block
                .columns()
                .into_iter()
                .for_each(|values| sums.zip_mut_with(&values, |sum, value| *sum += value * value));
        }
        if let Some(values) = block.as_slice().filter(|_| power == 2.0 && (1..64).contains(&block.ncols())) {
            sums =
                values.chunks_exact(block.ncols()).map(|lane| lane.iter().map(|value| value * value).sum()).collect();
        }
        Zip::from(out.column_mut(0)).and(block.rows()).and(&sums).for_each(|norm, lane, sum: &f64| {
            *norm = if SAFE_SUMS.contains(sum) { sum.sqrt() } else { vector_norm(lane, power) };
        });
        Ok(())
    })?;
    Ok(norms.remove_axis(Axis(1)))
}

pub fn matrix_norm(a: ArrayView2<f64>, norm: Norm) -> Result<f64> {
    let sums_along = |axis| a.lanes(Axis(axis)).into_iter().map(absolute_sum);
    Ok(match norm {
        Norm::Frobenius => euclidean(a),
        Norm::Nuclear => singular_values(a)?.sum(),
        Norm::Power(power) => match power.abs() {
            1.0 => extreme(sums_along(0), power.signum()),
            2.0 => extreme(singular_values(a)?, power.signum()),
            f64::INFINITY => extreme(sums_along(1), power.signum()),
            _ => bail!("a matrix has no norm of order {power}"; "use 1, 2, inf, their negatives, \"fro\" or \"nuc\""),
        },
    })
}

/// The condition number: the norm of a matrix times that of its inverse. Infinite for a singular matrix.
pub fn cond(a: ArrayView2<f64>, norm: Norm) -> Result<f64> {
    if a.is_empty() {
        bail!("an empty matrix has no condition number");
    }
    if let Norm::Power(power @ (2.0 | -2.0)) = norm {
        let values = singular_values(a)?;
        let (largest, least) = (values[0], values[values.len() - 1]);
        let ratio = if least == 0.0 { f64::INFINITY } else { largest / least };
        return Ok(if power > 0.0 { ratio } else { ratio.recip() });
    }
    checks::square(a, "cond in this norm", "the default, p = 2, takes any matrix")?;
    let (size, lu) = (matrix_norm(a, norm)?, Lu::new(ColumnMajor::copy_of(a)?)?);
    if lu.signed_pivots().any(|pivot| pivot == 0.0) {
        return Ok(f64::INFINITY);
    }
    Ok(size * matrix_norm(lu.inverse()?.view(), norm)?)
}

/// The sum of the diagonal.
pub fn trace(a: ArrayView2<f64>) -> f64 {
    a.diag().sum()
}
