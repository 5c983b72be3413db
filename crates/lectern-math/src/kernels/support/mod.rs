//! The dual problem of support vector machines, by sequential minimal optimisation.
//!
//! Classification and regression are one problem here: minimise `½ cᵀKc − yᵀc + ε‖c‖₁` over coefficients that add up to
//! zero and keep within their bounds. Each step moves two of them. Those that seem settled at a bound are set aside for
//! a while, and every one is checked before the end.

mod passes;
mod rows;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2, ArrayView2};

use passes::{Extremes, Variables};
pub use rows::Gram;
use rows::Rows;

use crate::{Error, Result, memory, monitor};

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub gram: Gram<'a>,
    /// The rows of `gram` that take part, ascending.
    pub members: &'a [usize],
    /// For each member. In classification they are 1 and −1.
    pub targets: &'a [f64],
    /// The least and the most of each coefficient, with zero between them.
    pub bounds: &'a [[f64; 2]],
    pub epsilon: f64,
    /// How far, in the targets' units, the conditions of a minimum may be from holding.
    pub tolerance: f64,
    pub most_steps: usize,
    /// The memory that rows of the kernel matrix may take.
    pub cache_bytes: usize,
}

pub struct Solution {
    pub coef: Vec<f64>,
    pub intercept: f64,
    pub steps: usize,
    /// How far the conditions of a minimum are from holding, if the steps ran out.
    pub shortfall: Option<f64>,
}

/// Members that were set aside, and the coefficients of those that went on, as they were then.
struct Pause {
    resting: Vec<usize>,
    went_on: Vec<(usize, f64)>,
}

struct Solver<'a> {
    problem: Problem<'a>,
    coef: Vec<f64>,
    /// `y − Kc`, which for an active member is up to date only in `variables`.
    residuals: Vec<f64>,
    diagonal: Array1<f64>,
    /// The member behind each of `variables` and `rows`.
    active: Vec<usize>,
    variables: Variables,
    rows: Rows<'a>,
    pauses: Vec<Pause>,
    steps: usize,
    /// The count of steps when the active members last changed.
    changed_at: usize,
}

fn overflow() -> Error {
    Error::new("the kernel's values are too large, or are not numbers")
        .hint("scale the features with StandardScaler, and use a low, whole degree")
}

impl Problem<'_> {
    pub fn solve(self) -> Result<Solution> {
        let count = self.members.len();
        memory::check(count, 16, "a support vector machine's state")?;
        let mut solver = Solver {
            problem: self,
            coef: vec![0.0; count],
            residuals: self.targets.to_vec(),
            diagonal: self.gram.diagonal(self.members)?,
            active: (0..count).collect(),
            variables: Variables::default(),
            rows: Rows::new(self.gram, self.members.to_vec(), self.cache_bytes)?,
            pauses: Vec::new(),
            steps: 0,
            changed_at: 0,
        };
        if !solver.diagonal.iter().all(|value| value.is_finite()) {
            return Err(overflow());
        }
        solver.load();
        solver.run()
    }

    /// What a rise and a fall of a coefficient add to its residual, to give the intercept at which each breaks even.
    fn offsets(&self, member: usize, coef: f64) -> (f64, f64) {
        let ([least, most], epsilon) = (self.bounds[member], self.epsilon);
        let rise = if coef < 0.0 { epsilon } else { -epsilon };
        let fall = if coef > 0.0 { -epsilon } else { epsilon };
        (if coef < most { rise } else { f64::NEG_INFINITY }, if coef > least { fall } else { f64::INFINITY })
    }
}

impl Solver<'_> {
    fn run(mut self) -> Result<Solution> {
        let Problem { tolerance, most_steps, .. } = self.problem;
        let largest = self.diagonal.fold(0.0, |most: f64, value| most.max(value.abs()));
        let (flattest, interrupt) = ((1e-14 * largest).max(1e-290), monitor::interrupt());
        let period = self.coef.len().clamp(64, 500);
        let (mut extremes, mut was_nearly_done) = (self.variables.extremes(), false);
        loop {
            interrupt.check()?;
            let gap = extremes.highest - extremes.lowest;
            let rounding = 8.0 * f64::EPSILON * extremes.highest.abs().min(extremes.lowest.abs());
            let is_done = gap.is_nan() || gap <= tolerance.max(rounding);
            let must_end = is_done || self.steps >= most_steps;
            if must_end && self.pauses.is_empty() {
                return self.finish(extremes, (!is_done).then_some(gap));
            }
            // Members may have been set aside too early, and the last digits are not worth finding without them.
            if must_end || (!was_nearly_done && gap <= 10.0 * tolerance) {
                was_nearly_done = true;
                if !self.pauses.is_empty() {
                    extremes = self.recall()?;
                    continue;
                }
            }
            extremes = self.step(extremes, flattest)?;
            self.steps += 1;
            if self.steps.is_multiple_of(period) {
                extremes = self.set_aside(extremes)?;
            }
        }
    }

    /// Raises the coefficient that most wants to rise, and lowers the one with which that gains most.
    fn step(&mut self, extremes: Extremes, flattest: f64) -> Result<Extremes> {
        let (variables, rows) = (&mut self.variables, &mut self.rows);
        let mut riser = extremes.riser;
        // Where a row is dear, a step that is nearly as good and needs no new one comes first.
        if rows.would_avoid(riser) {
            let enough = 0.5 * (extremes.highest + extremes.lowest);
            riser = best_of(rows.held(), |at| variables.rising(at), enough).unwrap_or(riser);
        }
        rows.fetch(riser, riser, |at| variables.urgency(at, extremes))?;
        let mut faller = variables.best_partner(riser, rows.get(riser), flattest).unwrap_or(riser);
        if rows.would_avoid(faller) {
            let gain = |at: usize| variables.gain(riser, at, rows.get(riser)[at], flattest);
            faller = best_of(rows.held(), gain, 0.1 * gain(faller)).unwrap_or(faller);
        }
        rows.fetch(faller, riser, |at| variables.urgency(at, extremes))?;
        let (slope, curvature) = variables.line(riser, faller, rows.get(riser)[faller]);
        if faller == riser || !(slope.is_finite() && curvature.is_finite()) {
            return Err(overflow());
        }
        let [up, down] = [riser, faller].map(|at| self.active[at]);
        // The loss has a corner at zero, so a step stops there.
        let ceiling = if self.coef[up] < 0.0 { 0.0 } else { self.problem.bounds[up][1] };
        let floor = if self.coef[down] > 0.0 { 0.0 } else { self.problem.bounds[down][0] };
        let (above, below) = (ceiling - self.coef[up], self.coef[down] - floor);
        let length = (slope / curvature.max(flattest)).min(above).min(below);
        let reaches = |room: f64| length >= room * (1.0 - 4.0 * f64::EPSILON);
        self.coef[up] = if reaches(above) { ceiling } else { self.coef[up] + length };
        self.coef[down] = if reaches(below) { floor } else { self.coef[down] - length };
        for (at, member) in [(riser, up), (faller, down)] {
            (variables.rise[at], variables.fall[at]) = self.problem.offsets(member, self.coef[member]);
            if self.coef[member] != 0.0 && self.problem.bounds[member].contains(&self.coef[member]) {
                rows.finish_with(at);
            }
        }
        Ok(variables.shift(length, rows.get(riser), rows.get(faller)))
    }

    fn load(&mut self) {
        self.variables = Variables::new(self.active.iter().map(|&member| {
            let (rise, fall) = self.problem.offsets(member, self.coef[member]);
            [self.residuals[member], rise, fall, self.diagonal[member]]
        }));
        self.changed_at = self.steps;
    }

    fn store(&mut self) {
        self.active.iter().zip(&self.variables.residuals).for_each(|(&member, &value)| self.residuals[member] = value);
    }

    /// Sets aside the members that no step would now move, once they have cost as much as doing so will.
    fn set_aside(&mut self, extremes: Extremes) -> Result<Extremes> {
        let (kept, resting): (Vec<usize>, Vec<usize>) =
            (0..self.active.len()).partition(|&at| self.variables.urgency(at, extremes) >= 0.0);
        let is_worth_it = 4 * resting.len() >= self.active.len()
            && self.rows.repay_narrowing(kept.len(), self.steps - self.changed_at);
        if !is_worth_it || kept.len() < 2 || self.active.len() <= 64 {
            return Ok(extremes);
        }
        self.store();
        self.rows.narrow(&kept)?;
        let resting = resting.iter().map(|&at| self.active[at]).collect();
        self.active = kept.iter().map(|&at| self.active[at]).collect();
        let went_on = self.active.iter().map(|&member| (member, self.coef[member])).collect();
        self.pauses.push(Pause { resting, went_on });
        self.load();
        Ok(self.variables.extremes())
    }

    /// Brings the residuals of the resting members up to date, and makes them active again.
    fn recall(&mut self) -> Result<Extremes> {
        self.store();
        let Problem { gram, members, .. } = self.problem;
        for Pause { resting, went_on } in self.pauses.drain(..) {
            let changes = went_on.iter().map(|&(member, then)| (members[member], self.coef[member] - then));
            let (moved, changes): (Vec<usize>, Vec<f64>) = changes.filter(|&(_, change)| change != 0.0).unzip();
            let rows: Vec<usize> = resting.iter().map(|&member| members[member]).collect();
            let shifts = gram.times(&rows, &moved, &changes)?;
            resting.iter().zip(shifts).for_each(|(&member, shift)| self.residuals[member] -= shift);
        }
        self.active = (0..members.len()).collect();
        self.rows.start_again(members.to_vec())?;
        self.load();
        Ok(self.variables.extremes())
    }

    fn finish(mut self, extremes: Extremes, shortfall: Option<f64>) -> Result<Solution> {
        self.store();
        let variables = &self.variables;
        let is_free = |&at: &usize| self.coef[at] != 0.0 && variables.rise[at] == variables.fall[at];
        let free = Array1::from_iter((0..self.coef.len()).filter(is_free).map(|at| variables.rising(at)));
        let intercept = free.mean().unwrap_or(0.5 * extremes.highest + 0.5 * extremes.lowest);
        if !intercept.is_finite() || !self.residuals.iter().all(|residual| residual.is_finite()) {
            return Err(overflow());
        }
        Ok(Solution { coef: self.coef, intercept, steps: self.steps, shortfall })
    }
}

/// The one of `candidates` with the highest score, if that is above `least`.
fn best_of(candidates: &[usize], score: impl Fn(usize) -> f64, least: f64) -> Option<usize> {
    let keep_higher = |best: (Option<usize>, f64), &at: &usize| match score(at) {
        score if score > best.1 => (Some(at), score),
        _ => best,
    };
    candidates.iter().fold((None, least), keep_higher).0
}

/// A copy of some rows of `x`, if it fits.
fn select(x: ArrayView2<f64>, rows: &[usize]) -> Result<Array2<f64>> {
    let mut chosen = memory::with_capacity(rows.len().saturating_mul(x.ncols()), "a working copy")?;
    for row in rows.iter().map(|&row| x.row(row)) {
        match row.as_slice() {
            Some(values) => chosen.extend_from_slice(values),
            None => chosen.extend(row),
        }
    }
    Ok(Array2::from_shape_vec((rows.len(), x.ncols()), chosen).expect("each row was copied"))
}
