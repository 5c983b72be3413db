//! The least pinball loss, by Portnoy and Koenker's interior-point method (1997) with Mehrotra's corrector.
//!
//! Each residual is `above - below`, both positive. Each row has a rank from 0 to 1, which tends to 1 where the row is
//! above the fit, and to 0 where it is below. At the solution `rank - (1 - level)` is orthogonal to every column.

use ndarray::{Array1, ArrayView2};

use super::design::{Factored, gram_of, typical_size};
use crate::linalg::matvec;
use crate::{Result, monitor};

const MOST_STEPS: usize = 2000;

/// A row's variables, or their changes. `spare` is `1 - rank`, kept apart for its digits.
#[derive(Clone, Copy, Default)]
struct Row {
    above: f64,
    below: f64,
    rank: f64,
    spare: f64,
}

impl Row {
    fn gap(&self) -> f64 {
        self.above * self.spare + self.below * self.rank
    }

    fn weight(&self) -> f64 {
        self.spare * self.rank / (self.above * self.rank + self.below * self.spare)
    }

    fn moved(&self, change: &Self, [primal, dual]: [f64; 2]) -> Self {
        Self {
            above: self.above + primal * change.above,
            below: self.below + primal * change.below,
            rank: self.rank + dual * change.rank,
            spare: self.spare + dual * change.spare,
        }
    }

    /// The changes in `above` and `below` that bring their products to `goal` if the rank stays. `last` is the
    /// predictor's change, whose square a linear model leaves out.
    fn closing(&self, goal: f64, last: &Self) -> [f64; 2] {
        [
            (goal - last.above * last.spare) / self.spare - self.above,
            (goal - last.below * last.rank) / self.rank - self.below,
        ]
    }
}

pub(super) struct Approach {
    pub coordinates: Array1<f64>,
    pub steps: usize,
    pub has_converged: bool,
}

/// `y` has a typical size of 1, and `levels` has each row's quantile.
pub(super) fn approach(design: ArrayView2<f64>, y: &Array1<f64>, levels: &[f64]) -> Result<Approach> {
    let (count, slack) = (y.len(), y.abs().mean().unwrap_or(0.0).max(1e-3));
    let start = |(y, &level): (&f64, &f64)| Row {
        above: y.max(0.0) + slack,
        below: slack - y.min(0.0),
        rank: 1.0 - level,
        spare: level,
    };
    let mut rows: Vec<Row> = y.iter().zip(levels).map(start).collect();
    let mut changes = vec![Row::default(); count];
    let mut found = Approach { coordinates: Array1::zeros(design.ncols()), steps: 0, has_converged: false };
    let tail = levels.iter().fold(0.5_f64, |least, level| least.min(*level).min(1.0 - level));
    while found.steps < MOST_STEPS {
        monitor::interrupt().check()?;
        let residuals = y - &matvec(design, found.coordinates.view())?;
        let gap = rows.iter().map(Row::gap).sum::<f64>() / count as f64;
        let typical = typical_size(residuals.slice(ndarray::s![..;count.div_ceil(1000)])).unwrap_or(0.0);
        let excess = gap / (tail * (1e-13 * typical + 1e-17));
        found.has_converged = excess <= 1e5;
        let weights: Vec<f64> = rows.iter().map(Row::weight).collect();
        if excess <= 1.0 {
            break;
        }
        let Some(factor) = Factored::new(gram_of(design, count, |row| (row, weights[row].sqrt()))?)? else { break };

        let solve = |goal: f64, changes: &mut [Row]| -> Result<(Array1<f64>, [f64; 2])> {
            let wanted =
                |at: usize, [up, down]: [f64; 2]| residuals[at] - (rows[at].above - rows[at].below) - (up - down);
            let pull = |at: usize| {
                weights[at] * wanted(at, rows[at].closing(goal, &changes[at])) + (levels[at] - rows[at].spare)
            };
            let step = factor.solve(&matvec(design.t(), Array1::from_shape_fn(count, pull).view())?)?;
            let (predictions, mut fastest) = (matvec(design, step.view())?, [1.0_f64; 2]);
            for (at, (row, change)) in rows.iter().zip(changes).enumerate() {
                let [up, down] = row.closing(goal, change);
                let rank = weights[at] * (wanted(at, [up, down]) - predictions[at]);
                *change = Row {
                    above: up + rank * row.above / row.spare,
                    below: down - rank * row.below / row.rank,
                    rank,
                    spare: -rank,
                };
                fastest[0] = fastest[0].max(-change.above / row.above).max(-change.below / row.below);
                fastest[1] = fastest[1].max(-rank / row.rank).max(rank / row.spare);
            }
            // A step that is cut short stays well clear of the boundary, or the next would be shorter still.
            Ok((step, fastest.map(|fastest| (0.6995 + 0.3 / fastest) / fastest)))
        };
        changes.fill(Row::default());
        let shares = solve(0.0, &mut changes)?.1;
        let predicted =
            rows.iter().zip(&changes).map(|(row, change)| row.moved(change, shares).gap()).sum::<f64>() / count as f64;
        let (step, shares) = solve(0.5 * gap * (predicted / gap).powi(3).min(1.0), &mut changes)?;
        if !step.iter().all(|value| value.is_finite()) {
            break;
        }
        found.coordinates.scaled_add(shares[0], &step);
        rows.iter_mut().zip(&changes).for_each(|(row, change)| *row = row.moved(change, shares));
        found.steps += 1;
    }
    Ok(found)
}
