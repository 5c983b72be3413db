//! The steps, and the choice of when a new Hessian is worth its cost.

use std::collections::VecDeque;

use lectern_host::ErrorKind;
use ndarray::Array2;

use super::curvature::{Curvature, Detail};
use super::family::Start;
use super::objective::{Objective, Point};
use super::{Family, Glm};
use crate::linalg::checks::largest_magnitude;
use crate::text::brief;
use crate::{Error, Result, bail, lapack, monitor};

/// How many past steps correct the Hessian.
const MEMORY: usize = 12;

/// A fit that takes more steps than this is not an easy one, and its Hessians get more rows.
const PATIENCE: usize = 12;

/// Without a penalty, Newton's method converges in far fewer steps than this, or never.
const HOPELESS: usize = 200;

fn inner(a: &Array2<f64>, b: &Array2<f64>) -> Result<f64> {
    lapack::dot(a.as_slice().expect("contiguous"), b.as_slice().expect("contiguous"))
}

struct Steering<'a, 'x> {
    objective: &'a Objective<'a, 'x>,
    /// That of the next Hessian.
    detail: Detail,
    curvature: Option<Curvature>,
    /// In place of a Hessian, while there is none.
    level: f64,
    /// The gradients taken since the last Hessian, and in all.
    age: f64,
    spent: f64,
    /// The length of the steps since the last Hessian, which is about how far the linear predictors have moved.
    moved: f64,
    /// Steps, the changes of the gradient along them, and the products of the two.
    history: VecDeque<(Array2<f64>, Array2<f64>, f64)>,
    must_be_exact: bool,
}

impl Steering<'_, '_> {
    /// Takes a new Hessian once the gradients since the last have cost as much as it would.
    fn refresh(&mut self, point: &Point, iteration: usize) -> Result<()> {
        let objective = self.objective;
        let coupled = Detail { is_shared: false, ..self.detail };
        if self.must_be_exact {
            self.detail = Detail::EXACT;
        } else if coupled.cost(objective) <= self.spent.max(2.0) && coupled.check_memory(objective).is_ok() {
            self.detail = coupled;
        }
        let is_first = self.curvature.is_none() && !objective.design.is_wide;
        // A shared block hardly changes its shape, so a new one seldom helps.
        let price = self.detail.cost(objective) * if self.detail.is_shared { 4.0 } else { 0.6 };
        let is_dear = self.detail.step > 1 || price > 1.0;
        let is_due =
            price <= self.age && (!is_dear || self.moved > 0.3 || iteration >= PATIENCE || self.curvature.is_none());
        if self.must_be_exact || is_first || (is_due && self.detail.check_memory(objective).is_ok()) {
            self.curvature = Some(Curvature::at(objective, point.theta.view(), self.detail)?);
            (self.age, self.moved) = (0.0, 0.0);
            if self.detail == Detail::EXACT {
                self.history.clear();
            }
            if iteration >= PATIENCE {
                self.detail.step = self.detail.step.div_ceil(3);
            }
        }
        Ok(())
    }

    fn solve(&self, gradient: &Array2<f64>) -> Result<Array2<f64>> {
        self.curvature.as_ref().map_or_else(|| Ok(gradient / self.level), |curvature| curvature.solve(gradient))
    }

    /// L-BFGS's two loops, round the Hessian.
    fn direction(&self, point: &Point) -> Result<Array2<f64>> {
        let (mut rest, mut shares) = (-&point.gradient, Vec::new());
        for (step, change, product) in self.history.iter().rev() {
            shares.push(inner(step, &rest)? / product);
            rest.scaled_add(-shares[shares.len() - 1], change);
        }
        let mut direction = self.solve(&rest)?;
        if let Some((_, change, product)) = self.history.back().filter(|_| self.age > 0.0 || self.detail.is_shared) {
            direction *= product / inner(change, &self.solve(change)?)?;
        }
        for ((step, change, product), share) in self.history.iter().zip(shares.iter().rev()) {
            let correction = share - inner(change, &direction)? / product;
            direction.scaled_add(correction, step);
        }
        Ok(direction)
    }

    /// The first point along `direction` that is clearly no worse.
    fn search(&mut self, from: &Point, direction: &Array2<f64>) -> Result<Option<Point>> {
        let (slope, mut length) = (inner(&from.gradient, direction)?, 1.0);
        for _ in 0..if slope < 0.0 { 60 } else { 0 } {
            let point = self.objective.at(&from.theta + direction * length)?;
            (self.age, self.spent) = (self.age + 1.0, self.spent + 1.0);
            let rise = point.loss - from.loss;
            if rise <= 1e-4 * length * slope + from.noise && point.gradient.iter().all(|value| value.is_finite()) {
                self.remember(from, &point)?;
                return Ok(Some(point));
            }
            self.detail.step = self.detail.step.div_ceil(2);
            let least_of_parabola = -slope * length / (2.0 * (rise - slope * length));
            length *= if least_of_parabola > 0.1 { least_of_parabola.min(0.5) } else { 0.1 };
        }
        Ok(None)
    }

    fn remember(&mut self, from: &Point, to: &Point) -> Result<()> {
        let (step, change) = (&to.theta - &from.theta, &to.gradient - &from.gradient);
        let product = inner(&step, &change)?;
        self.moved += inner(&step, &step)?.sqrt();
        if product > f64::MIN_POSITIVE {
            self.history.drain(..(self.history.len() + 1).saturating_sub(MEMORY));
            self.history.push_back((step, change, product));
        }
        Ok(())
    }

    fn is_newton(&self) -> bool {
        self.age == 0.0 && self.curvature.as_ref().is_some_and(|curvature| curvature.is_exact)
    }
}

/// Where some steps ended.
struct Descent {
    point: Point,
    steps: usize,
    has_converged: bool,
}

/// The best coefficients of the design's columns, and the number of steps.
pub(super) fn minimise(objective: &Objective, start: &Start, glm: &Glm) -> Result<(Array2<f64>, usize)> {
    let theta = objective.design.reaching(&start.predictors, objective.offset)?;
    let first = head_start(objective, &theta, start, glm)?.map_or_else(|| objective.at(theta), Ok)?;
    if !first.loss.is_finite() || first.gradient.iter().any(|slope| !slope.is_finite()) {
        bail!("the likelihood cannot be worked out even at the start";
            "change the units of the data or the offset, add an intercept, or use the log link");
    }
    let Descent { point, steps, has_converged } = descend(objective, first, start, glm)?;
    if has_converged {
        return Ok((point.theta, steps));
    }
    if !objective.design.is_penalised {
        refuse_separation(objective, [&point.theta])?;
        if steps < glm.max_iter {
            bail!("the fit does not converge: its coefficients grow without end, as when a feature separates some rows \
                from the rest"; "leave out that feature or those rows, or add a penalty");
        }
    }
    let repair = if steps < glm.max_iter { "Use a stronger penalty" } else { "Raise max_iter" };
    let gradient = brief(largest_magnitude(point.gradient.view()));
    monitor::warn(format!("the fit did not converge in {steps} steps: its gradient is still {gradient}. {repair}"));
    Ok((point.theta, steps))
}

/// The first steps are rough, so a few of the rows can take them. `None` if that does not pay, or does not work.
fn head_start(objective: &Objective, theta: &Array2<f64>, start: &Start, glm: &Glm) -> Result<Option<Point>> {
    let (rows, columns) = objective.design.z.dim();
    let step = (rows / (50 * columns).max(4000)).clamp(1, 31).saturating_sub(1) | 1;
    if !objective.design.can_be_sampled || (step as f64) < 3.0 * (1.0 + Detail::EXACT.cost(objective)) {
        return Ok(None);
    }
    let thinned =
        |values: &[f64], factor: f64| values.iter().step_by(step).map(|value| value * factor).collect::<Vec<_>>();
    let (design, y, shares) =
        (objective.design.sample(step)?, thinned(objective.y, 1.0), thinned(objective.shares, step as f64));
    let offset = objective.offset.map(|offset| thinned(offset, 1.0));
    let few =
        Objective { design: &design, y: &y, shares: &shares, offset: offset.as_deref(), family: objective.family };
    let first = few.at(theta.clone())?;
    let bound = first.loss + 0.1 * first.loss.abs();
    match descend(&few, first, start, &Glm { max_iter: PATIENCE - 1, tol: 1e-3, ..*glm }) {
        Ok(rough) if rough.has_converged => {
            Ok(Some(objective.at(rough.point.theta)?).filter(|point| point.loss <= bound))
        }
        Err(error) if error.kind() != ErrorKind::Invalid => Err(error),
        _ => Ok(None),
    }
}

/// If it converges, only the coefficients of the last point are up to date.
fn descend(objective: &Objective, mut point: Point, start: &Start, glm: &Glm) -> Result<Descent> {
    let (design, (rows, columns)) = (objective.design, objective.design.z.dim());
    let step = if design.can_be_sampled { (3 + columns / 10).min(rows / (40 * columns).max(5000)).max(1) } else { 1 };
    let mut steering = Steering {
        objective,
        detail: Detail { step, is_shared: objective.family.predictors() > 1 },
        curvature: None,
        level: start.curvature,
        age: 0.0,
        spent: 0.0,
        moved: 0.0,
        history: VecDeque::new(),
        must_be_exact: false,
    };
    let (mut last_size, mut was_newton, mut steps) = (0.0, false, 0);
    while steps < if design.is_penalised { glm.max_iter } else { glm.max_iter.min(HOPELESS) } {
        // Only true Newton steps show whether a fit without a penalty exists.
        steering.must_be_exact |= !design.is_penalised && steps >= 2 * PATIENCE;
        steering.refresh(&point, steps)?;
        steps += 1;
        let direction = steering.direction(&point)?;
        let size = largest_magnitude(direction.view()) / largest_magnitude(point.theta.view()).max(start.unit);
        // With no Hessian, a step falls short in the directions that are nearly flat. With one, steps that shrink
        // fast leave an error that is smaller than the last of them.
        let error = size * if steering.curvature.is_none() { 10.0 } else { (2.0 * size / last_size).clamp(0.05, 1.0) };
        let is_rounding = steering.is_newton() && was_newton && size < 1e-6 && size > last_size / 2.0;
        (last_size, was_newton) = (size, steering.is_newton());
        let mut is_small = error <= glm.tol.max(1e-13) || size == 0.0 || is_rounding;
        if is_small && design.can_be_sampled {
            // The scales came from a few rows. For one far outside them, even a tiny step may be a long one.
            let change = objective.largest_change(point.theta.view(), direction.view(), start.unit)?;
            is_small = change <= (1e3 * size).max(1e-6);
            steering.must_be_exact |= !is_small;
        }
        if is_small {
            if design.is_penalised || steering.is_newton() {
                point.theta += &direction;
                return Ok(Descent { point, steps, has_converged: true });
            }
            if std::mem::replace(&mut steering.must_be_exact, true) {
                break;
            }
            continue;
        }
        if !design.is_penalised && steps >= PATIENCE && size > 1e-3 {
            refuse_separation(objective, [&point.theta, &direction])?;
        }
        match steering.search(&point, &direction)? {
            Some(next) => point = next,
            None if std::mem::replace(&mut steering.must_be_exact, true) => break,
            None => {}
        }
    }
    Ok(Descent { point, steps, has_converged: false })
}

fn refuse_separation<const N: usize>(objective: &Objective, directions: [&Array2<f64>; N]) -> Result<()> {
    for direction in directions {
        let (count, rows) = (objective.separated_rows(direction.view())?, objective.y.len());
        let cause = match objective.family {
            _ if count == 0 => continue,
            Family::Poisson => format!("the features separate {count} of the rows in which y is 0 from all the others"),
            Family::Binomial if count == rows => "the classes are perfectly separated by the features".to_owned(),
            _ => format!("the features separate {count} of the {rows} rows perfectly from another class"),
        };
        return Err(Error::new(format!("{cause}, so larger coefficients always fit better, and none is best")).hint(
            "add a penalty (a finite C, or an alpha above 0), or leave out the feature or category that separates them",
        ));
    }
    Ok(())
}
