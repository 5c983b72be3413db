//! What the steps so far say of the Hessian, and the next step that follows from it.

use std::collections::VecDeque;

use ndarray::{Array1, Array2, Axis, aview1, s};

use super::{Bounds, add_scaled, dot};
use crate::lapack::{ColumnMajor, Lu};
use crate::linalg::{gram, matvec};
use crate::{Result, memory};

pub(super) trait Curvature {
    /// From `x` to the minimum of the quadratic model.
    fn step(&self, x: &[f64], gradient: &[f64], bounds: &Bounds) -> Result<Vec<f64>>;
    /// Takes a step and the change of gradient over it, scaled so that their product is 1.
    fn learn(&mut self, step: Vec<f64>, change: Vec<f64>) -> Result<()>;
    fn forget(&mut self);
    /// Whether a whole step has about the right length, once it has learnt anything.
    fn knows_scale(&self) -> bool;
}

/// BFGS's estimate of the inverse Hessian. It takes no bounds.
pub(super) struct Dense(Array2<f64>);

impl Dense {
    pub fn new(count: usize) -> Result<Self> {
        let mut dense = Self(memory::zeros(count, count, "BFGS's matrix")?);
        dense.forget();
        Ok(dense)
    }
}

impl Curvature for Dense {
    fn step(&self, _: &[f64], gradient: &[f64], _: &Bounds) -> Result<Vec<f64>> {
        Ok(matvec(self.0.view(), aview1(gradient))?.iter().map(|value| -value).collect())
    }

    fn learn(&mut self, step: Vec<f64>, change: Vec<f64>) -> Result<()> {
        let mut mixed = matvec(self.0.view(), aview1(&change))?.to_vec();
        let half = 0.5 * (1.0 + dot(&mixed, &change));
        add_scaled(&mut mixed, -half, &step);
        for (at, mut row) in self.0.rows_mut().into_iter().enumerate() {
            let row = row.as_slice_mut().expect("it is row-major");
            add_scaled(row, -step[at], &mixed);
            add_scaled(row, -mixed[at], &step);
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.0.fill(0.0);
        self.0.diag_mut().fill(1.0);
    }

    fn knows_scale(&self) -> bool {
        false
    }
}

/// The last few steps, as in Byrd, Lu, Nocedal and Zhu's L-BFGS-B (1995).
pub(super) struct Limited {
    /// Each step with its change of gradient, oldest first.
    pairs: VecDeque<[Vec<f64>; 2]>,
}

impl Limited {
    const PAIRS: usize = 10;

    pub fn new(count: usize) -> Result<Self> {
        memory::check(count, 6 * Self::PAIRS + 30, "L-BFGS-B's last steps")?;
        Ok(Self { pairs: VecDeque::new() })
    }

    /// The curvature assumed in directions that no step has taken.
    fn theta(&self) -> f64 {
        self.pairs.back().map_or(1.0, |[_, change]| dot(change, change))
    }

    fn free_step(&self, gradient: &[f64]) -> Vec<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::new();
        for [step, change] in self.pairs.iter().rev() {
            let share = dot(step, &direction);
            add_scaled(&mut direction, -share, change);
            shares.push(share);
        }
        let theta = self.theta();
        direction.iter_mut().for_each(|value| *value /= theta);
        for ([step, change], share) in self.pairs.iter().zip(shares.into_iter().rev()) {
            let factor = share - dot(change, &direction);
            add_scaled(&mut direction, factor, step);
        }
        direction
    }
}

impl Curvature for Limited {
    fn step(&self, x: &[f64], gradient: &[f64], bounds: &Bounds) -> Result<Vec<f64>> {
        if !bounds.any_finite() {
            return Ok(self.free_step(gradient));
        }
        let target = if self.pairs.is_empty() {
            (0..x.len()).map(|at| bounds.clip(at, x[at] - gradient[at])).collect()
        } else {
            let model = Compact::new(self, x.len())?;
            model.improved(x, gradient, model.cauchy_point(x, gradient, bounds)?, bounds)?
        };
        Ok(target.iter().zip(x).map(|(target, x)| target - x).collect())
    }

    fn learn(&mut self, step: Vec<f64>, change: Vec<f64>) -> Result<()> {
        if self.pairs.len() == Self::PAIRS {
            self.pairs.pop_front();
        }
        self.pairs.push_back([step, change]);
        Ok(())
    }

    fn forget(&mut self) {
        self.pairs.clear();
    }

    fn knows_scale(&self) -> bool {
        true
    }
}

/// The Hessian as `theta (I - w k⁻¹ wᵀ)`.
struct Compact {
    theta: f64,
    w: Array2<f64>,
    k: Array2<f64>,
    k_inverse: Array2<f64>,
}

impl Compact {
    fn new(history: &Limited, count: usize) -> Result<Self> {
        let (theta, pairs) = (history.theta(), history.pairs.len());
        let root = theta.sqrt();
        let w = Array2::from_shape_fn((count, 2 * pairs), |(row, column)| match column.checked_sub(pairs) {
            None => history.pairs[column][1][row] / root,
            Some(column) => history.pairs[column][0][row] * root,
        });
        let mut k = gram(w.view())?;
        k.slice_mut(s![..pairs, ..pairs]).assign(&-Array2::<f64>::eye(pairs));
        for (step, change) in (0..pairs).flat_map(|step| (step..pairs).map(move |change| (pairs + step, change))) {
            (k[[step, change]], k[[change, step]]) = (0.0, 0.0);
        }
        Ok(Self { theta, w, k_inverse: solved(&k, &Array2::eye(2 * pairs))?, k })
    }

    /// The model's first minimum along the path of steepest descent, which bends at each bound.
    fn cauchy_point(&self, x: &[f64], gradient: &[f64], bounds: &Bounds) -> Result<Vec<f64>> {
        let room: Vec<f64> = (0..x.len()).map(|at| bounds.room(at, x[at], -gradient[at])).collect();
        let direction: Vec<f64> = (0..x.len()).map(|at| if room[at] > 0.0 { -gradient[at] } else { 0.0 }).collect();
        let mut bends: Vec<usize> = (0..x.len()).filter(|&at| room[at] > 0.0 && room[at].is_finite()).collect();
        bends.sort_by(|&a, &b| room[a].total_cmp(&room[b]));

        let mut heading = matvec(self.w.t(), aview1(&direction))?;
        let mut travelled = Array1::zeros(heading.len());
        let (mut time, mut speed) = (0.0, dot(&direction, &direction));
        for bend in bends.into_iter().map(Some).chain([None]) {
            let bent = matvec(self.k_inverse.view(), heading.view())?;
            let slope = -speed + self.theta * (time * speed - bent.dot(&travelled));
            let curvature = self.theta * (speed - bent.dot(&heading)).max(f64::EPSILON * speed);
            let further = if speed > 0.0 { (-slope / curvature).max(0.0) } else { 0.0 };
            let Some(at) = bend.filter(|&at| time + further >= room[at]) else {
                time += further;
                break;
            };
            travelled.scaled_add(room[at] - time, &heading);
            heading.scaled_add(-direction[at], &self.w.row(at));
            (time, speed) = (room[at], speed - direction[at] * direction[at]);
        }
        Ok((0..x.len()).map(|at| bounds.moved(at, x[at], time, direction[at])).collect())
    }

    /// The model's minimum over the parameters that are not at a bound at `corner`, brought within the bounds.
    fn improved(&self, x: &[f64], gradient: &[f64], corner: Vec<f64>, bounds: &Bounds) -> Result<Vec<f64>> {
        let free: Vec<usize> =
            (0..x.len()).filter(|&at| bounds.lower[at] < corner[at] && corner[at] < bounds.upper[at]).collect();
        if free.is_empty() {
            return Ok(corner);
        }
        let moved = &aview1(&corner) - &aview1(x);
        let w = self.w.select(Axis(0), &free);
        let bent = matvec(self.k_inverse.view(), matvec(self.w.t(), moved.view())?.view())?;
        let pull = matvec(w.view(), bent.view())? - (&aview1(gradient) / self.theta + moved).select(Axis(0), &free);
        let inner = solved(&(&self.k - gram(w.view())?), &matvec(w.t(), pull.view())?.insert_axis(Axis(1)))?;
        let step = matvec(w.view(), inner.column(0))? + pull;

        let mut target = corner.clone();
        free.iter().zip(&step).for_each(|(&at, step)| target[at] = bounds.clip(at, corner[at] + step));
        if (0..x.len()).map(|at| (target[at] - x[at]) * gradient[at]).sum::<f64>() >= 0.0 {
            let share =
                free.iter().zip(&step).map(|(&at, &step)| bounds.room(at, corner[at], step)).fold(1.0, f64::min);
            free.iter().zip(&step).for_each(|(&at, &step)| target[at] = bounds.moved(at, corner[at], share, step));
        }
        Ok(target)
    }
}

/// `a⁻¹ b`. A singular `a` gives a step that does not descend, and the search then starts afresh.
fn solved(a: &Array2<f64>, b: &Array2<f64>) -> Result<Array2<f64>> {
    let mut solution = ColumnMajor::copy_of(b.view())?;
    if a.iter().chain(b).all(|value| value.is_finite()) {
        Lu::new(ColumnMajor::copy_of(a.view())?)?.solve(&mut solution)?;
    }
    Ok(solution.into_array())
}
