//! More features than rows: the coefficients are a combination of the rows, `w = Xᵀa`, so the system to
//! solve is only rows × rows.

use ndarray::{Array1, Array2, Axis, Zip, s};

use super::Problem;
use super::design::Design;
use super::frame::Frame;
use super::refine::{self, Estimate, MOST_STEPS};
use crate::Result;
use crate::exact::{Wide, reciprocal_power_of_two};
use crate::lapack;
use crate::linalg::columns::{ColumnMap, column_means};
use crate::linalg::{checks, cholesky_in_place, gram, vector_norm};

/// The minimum-norm or ridge solution, or `None` if the rows are too nearly dependent for this method.
pub fn solve(problem: Problem<'_>) -> Result<Option<(Design<'_>, Estimate)>> {
    let ((rows, columns), targets) = (problem.x.dim(), problem.y.ncols());
    // The norm to minimise is in the user's units, so all columns share one scale.
    let scale = reciprocal_power_of_two(checks::largest_magnitude(problem.x).max(problem.alpha.sqrt()));
    let mut shift = Array1::zeros(columns);
    if problem.intercept {
        shift = column_means(problem.x, None)? * scale;
    }
    let centred =
        ColumnMap::new(shift.view(), shift.view(), |x, shift, _| x * scale - shift).of(problem.x, "a centred copy")?;
    let mut r = gram(centred.t())?;
    drop(centred);
    let size = r.diag().sum() / rows as f64;
    // Centring may have left nothing but the rounding of the columns' offsets.
    let noise = 64.0 * f64::EPSILON * vector_norm(shift.view(), 2.0);
    if problem.intercept {
        // Centred rows add up to zero. This restores that direction, which the constraint below then excludes.
        r += size / rows as f64;
    }
    let ridge = Array1::from_shape_fn(rows, |i| problem.alpha * scale * scale / problem.weights.map_or(1.0, |w| w[i]));
    r.diag_mut().zip_mut_with(&ridge, |square, ridge| *square += ridge);
    let largest = r.diag().fold(0.0, |largest, square| square.max(largest));
    if !cholesky_in_place(r.view_mut())? || lapack::least_eigenvalue(r.view())? <= (1e-11 * largest).max(noise * noise)
    {
        return Ok(None);
    }
    let divide = |mut values: Array2<f64>| -> Result<_> {
        lapack::solve_upper_transposed(r.view(), values.view_mut())?;
        lapack::solve_upper(r.view(), values.view_mut())?;
        Ok(values)
    };
    let from_ones = divide(Array2::ones((rows, 1)))?.remove_axis(Axis(1));

    let x_frame = Frame { scale: Array1::from_elem(columns, scale), shift };
    let y_frame = Frame::new(problem.y, problem.weights, problem.intercept, 1, 0.0);
    let design = Design { problem, x_frame, y_frame };
    let (mut estimate, mut weights) = (Estimate::zero(&design)?, Array2::<Wide>::default((rows, targets)));
    for _ in 0..MOST_STEPS {
        let residuals = refine::residuals(&design, &estimate, |residual| residual)?;
        let mut step =
            divide(Array2::from_shape_fn((rows, targets), |at| (residuals[at] - weights[at] * ridge[at.0]).high))?;
        if problem.intercept {
            for (mut step, centre) in step.columns_mut().into_iter().zip(&mut estimate.centre) {
                let change = step.sum() / from_ones.sum();
                step.scaled_add(-change, &from_ones);
                *centre += change.into();
            }
        }
        weights.zip_mut_with(&step, |weight, &change| *weight += change.into());
        let sums = refine::shifted_products(&design, |block, rows, target| {
            block.column.high.fill(0.0);
            block.column.low.fill(0.0);
            weights.slice(s![rows, target]).iter().enumerate().for_each(|(row, &weight)| block.column.set(row, weight));
        })?;
        estimate.coef.assign(&sums.slice(s![.., 1..]).t());
        let settled = Zip::from(step.columns()).and(weights.columns()).all(|step, weights| {
            vector_norm(step, 2.0) <= 1e-12 * vector_norm(weights.mapv(|weight| weight.high).view(), 2.0)
        });
        if settled {
            break;
        }
    }
    Ok(Some((design, estimate)))
}
