use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::design::{Design, Targets, relative_weights};
use super::interior::approach;
use crate::linalg::{matvec, vector_norm, vector_norms};
use crate::models::{Abilities, Estimator, Fit, Linear, Sample, model};
use crate::rules::Rule;
use crate::{Result, monitor};

const INSIDE: Rule = Rule(|value| value > 0.0 && value < 1.0, "above 0 and below 1");

model! {
    /// The line with the share `quantile` of the data below it. It minimises the mean pinball loss plus alpha ‖w‖₁, exactly.
    /// The default alpha is strong: write `alpha = 0` for plain quantile regression. It learns `coef_`, `intercept_` and
    /// `n_iter_`.
    regressor QuantileRegressor() {
        quantile: f64 = 0.5 => INSIDE,
        alpha: f64 = 1.0 => NON_NEGATIVE,
        fit_intercept: bool = true,
    }
    example "QuantileRegressor(alpha = 0).fit([0, 1, 2, 3, 4], [1, 3, 50, 7, 9]).coef_"
    tested with { alpha: 0.01 }
}

impl Estimator for QuantileRegressor {
    type Function = Linear;

    fn abilities(&self) -> Abilities {
        Abilities::WEIGHTED
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Linear>> {
        let (x, y, weights) = (sample.x.view(), sample.single_target("QuantileRegressor")?, relative_weights(sample));
        let (count, targets) = (x.nrows(), Targets::new(y.view().column(0), self.fit_intercept)?);
        // The penalty is one more row for each coefficient: its target is 0, and its loss at the median is half its size.
        let design = Design::new(x, weights.view(), self.fit_intercept, (2.0 * count as f64 * self.alpha).min(1e300))?;
        let rows = design.rows.view();
        let (mut values, mut levels) = (Array1::zeros(rows.nrows()), vec![0.5; rows.nrows()]);
        values.slice_mut(s![..count]).assign(&(&targets.values * &weights));
        levels[..count].fill(self.quantile);

        let mut found = approach(rows, &values, &levels)?;
        if !found.has_converged {
            monitor::warn(format!(
                "QuantileRegressor did not converge in {} steps, so the fit may not be the best",
                found.steps
            ));
        }
        let is_met = settle(rows, &values, &levels, &mut found.coordinates)?;
        let zeros: Vec<usize> = (0..rows.nrows() - count).filter(|column| is_met[count + column]).collect();
        Ok(Linear::fit(design.map(&found.coordinates, &targets, &zeros)?, y).with("n_iter_", found.steps))
    }
}

/// Slides from near the solution to a corner, where the fit passes through as many rows as it has coordinates. No move
/// raises the loss. Returns whether the fit meets each row.
fn settle(rows: ArrayView2<f64>, y: &Array1<f64>, levels: &[f64], coordinates: &mut Array1<f64>) -> Result<Vec<bool>> {
    let (width, lengths) = (rows.ncols(), vector_norms(rows, Axis(1), 2.0)?);
    let mut residuals = y - &matvec(rows, coordinates.view())?;
    let pulls: Array1<f64> =
        residuals.iter().zip(levels).map(|(&residual, level)| level - f64::from(residual < 0.0)).collect();
    let downhill = matvec(rows.t(), pulls.view())?;
    let (mut basis, mut is_met) = (Array2::zeros((width, width)), vec![false; y.len()]);
    for fixed in 0..width {
        monitor::interrupt().check()?;
        let met = basis.slice(s![..fixed, ..]);
        let direction = match unit_part_outside(met, downhill.clone())? {
            Some(direction) => direction,
            None => level_direction(met)?,
        };
        let changes = matvec(rows, direction.view())?;
        let nearest = |sign: f64| {
            let is_ahead =
                |&row: &usize| !is_met[row] && sign * changes[row] * pulls[row].signum() > 1e-10 * lengths[row];
            let distances = (0..y.len()).filter(is_ahead).map(|row| (row, residuals[row] / changes[row]));
            distances.min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)))
        };
        let Some((row, distance)) = nearest(1.0).or_else(|| nearest(-1.0)) else { break };
        let Some(normal) = unit_part_outside(met, rows.row(row).to_owned())? else { break };
        coordinates.scaled_add(distance, &direction);
        residuals.scaled_add(-distance, &changes);
        basis.row_mut(fixed).assign(&normal);
        is_met[row] = true;
    }
    let rounding = 1e-14 * (1.0 + vector_norm(coordinates.view(), 2.0));
    Ok((0..y.len()).map(|row| is_met[row] || residuals[row].abs() <= rounding * lengths[row]).collect())
}

/// The part of `vector` that is orthogonal to the orthonormal rows of `basis`, at unit length, unless it is only rounding.
fn unit_part_outside(basis: ArrayView2<f64>, mut vector: Array1<f64>) -> Result<Option<Array1<f64>>> {
    let whole = vector_norm(vector.view(), 2.0);
    // The second pass removes what the first one's rounding left.
    for _ in 0..2 {
        vector -= &matvec(basis.t(), matvec(basis, vector.view())?.view())?;
    }
    let length = vector_norm(vector.view(), 2.0);
    Ok((length > 1e-13 * whole).then(|| vector / length))
}

/// Any direction that keeps the rows met so far, for where the loss is level.
fn level_direction(met: ArrayView2<f64>) -> Result<Array1<f64>> {
    let used = vector_norms(met, Axis(0), 2.0)?;
    let freest = (0..used.len()).min_by(|&a, &b| used[a].total_cmp(&used[b]));
    let axis = Array1::from_shape_fn(used.len(), |at| f64::from(Some(at) == freest));
    Ok(unit_part_outside(met, axis)?.expect("there are fewer rows than axes"))
}
