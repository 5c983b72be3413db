use ndarray::{Array2, Axis};

use super::gradient::{History, Objective, USUAL_TOL};
use crate::data::{Data, Sample};
use crate::randomness::Randomness;
use crate::rules::{NON_NEGATIVE, POSITIVE};
use crate::text::brief;
use crate::{Result, memory, monitor};

/// Minibatch gradient descent. A batch's gradient is scaled up to estimate that of all the rows, so a step means
/// what it does in [`GradientDescent`](super::GradientDescent). The history has an entry for each epoch.
#[derive(Clone, Debug)]
pub struct Sgd {
    /// By default it starts at a stable size and falls evenly to zero.
    pub step: Option<f64>,
    pub batch_size: usize,
    pub epochs: usize,
    /// The step of an epoch is divided by `1 + decay * epoch`.
    pub decay: f64,
    /// It stops after an epoch that meets [`GradientDescent::tol`](super::GradientDescent::tol).
    pub tol: Option<f64>,
    pub start: Option<Data>,
    /// `None` takes the rows in order.
    pub shuffle: Option<Randomness>,
}

impl Default for Sgd {
    fn default() -> Self {
        let shuffle = Some(Randomness::Entropy);
        Self { step: None, batch_size: 32, epochs: 100, decay: 0.0, tol: None, start: None, shuffle }
    }
}

impl Sgd {
    pub fn run(&self, sample: &Sample) -> Result<History> {
        POSITIVE.check("batch_size", &self.batch_size)?;
        NON_NEGATIVE.check("decay", &self.decay)?;
        let mut objective = Objective::new(sample, self.step, self.tol)?;
        memory::check(objective.x.nrows(), objective.x.ncols(), "a working copy")?;
        let (x, y) = (sample.x.view(), objective.y);
        let (x, rows) = (x.as_standard_layout(), x.nrows());
        let batch = self.batch_size.min(rows);

        // The curvature that a random batch can be expected to show lies between the whole's and the longest row's.
        let longest = x.map_axis(Axis(1), |row| row.dot(&row)).fold(0.0, |most, square| square.max(most));
        let chance = (rows - batch) as f64 / (batch * (rows - 1).max(1)) as f64;
        let curvature = (1.0 - chance) * objective.curvature + chance * rows as f64 * longest;
        let safe = if curvature > 0.0 { curvature.recip() } else { 1.0 };
        let step = self.step.unwrap_or(safe);

        let mut w = objective.start(self.start.as_ref())?;
        let (first_loss, interrupt) = (objective.visit(&w)?, monitor::interrupt());
        let shuffle = self.shuffle.as_ref().map(Randomness::continuing);
        let mut order: Vec<usize> = (0..rows).collect();
        let mut gradient = Array2::zeros((w.ncols(), w.nrows()));
        for epoch in 0..self.epochs {
            monitor::progress("sgd", epoch, self.epochs)?;
            if let Some(source) = &shuffle {
                source.with(|random| random.shuffle(&mut order));
            }
            let schedule = if self.step.is_some() { 1.0 } else { 1.0 - epoch as f64 / self.epochs as f64 };
            let factor = step * schedule / (1.0 + self.decay * epoch as f64) * rows as f64 / batch as f64;
            for batch in order.chunks(batch) {
                interrupt.check()?;
                for (target, mut gradient) in gradient.rows_mut().into_iter().enumerate() {
                    let mut w = w.column_mut(target);
                    gradient.fill(0.0);
                    for &row in batch {
                        gradient.scaled_add(x.row(row).dot(&w) - y[[row, target]], &x.row(row));
                    }
                    w.scaled_add(-factor, &gradient);
                }
            }
            if !objective.record(&w)? || self.tol.map_or(Ok(false), |tol| objective.has_converged(&w, tol))? {
                break;
            }
        }
        monitor::progress("sgd", self.epochs, self.epochs)?;
        let (last_loss, converged) =
            (objective.visit(&w)?, objective.has_converged(&w, self.tol.unwrap_or(USUAL_TOL))?);
        if step > safe && (last_loss.is_nan() || last_loss > 2.0 * first_loss) {
            monitor::warn(format!(
                "sgd diverged with a step of {}. With batches of {batch}, steps up to {} are stable",
                brief(step),
                brief(safe)
            ));
        } else if self.tol.is_some() && !converged {
            monitor::warn(format!("sgd did not converge in {} epochs. Raise epochs, batch_size or decay", self.epochs));
        }
        objective.finish(w, converged, step)
    }
}
