//! Quasi-Newton descent: step, search along it, learn from it, until nothing more is gained.

use std::fmt;

use ndarray::Array2;

use super::curvature::{Curvature, Limited};
use super::line_search::{Objective, Point, search};
use super::{Bounds, all_finite, dot, norm};
use crate::scalar::float_text;
use crate::{Result, bail};

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gradient is within `gtol`.
    Gradient,
    /// The function falls by no more than `ftol`, or than its rounding.
    Settled,
    Iterations,
    /// No lower point was found, although the gradient promises one.
    Stalled,
    /// The gradient that was given is not that of the function.
    WrongGradient,
    Unbounded,
    /// The function does not rise beyond the point.
    Flat,
}

impl Stop {
    pub fn converged(self) -> bool {
        matches!(self, Self::Gradient | Self::Settled)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Gradient => "the gradient is within its tolerance",
            Self::Settled => "the function falls no further",
            Self::Iterations => "the function was still falling when the iterations ran out",
            Self::Stalled => "no lower point was found, although the gradient is not zero",
            Self::WrongGradient => "the gradient that was given does not match the function",
            Self::Unbounded => "the function falls without limit",
            Self::Flat => "the function levels off, so it has no minimum or many",
        })
    }
}

/// Where a search ended.
#[derive(Clone, Debug)]
pub struct Minimum {
    pub x: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
    pub iterations: usize,
    pub evaluations: usize,
    pub stop: Stop,
    /// The start and the point after each step, as rows. See [`Path`] for a very long one.
    pub path: Array2<f64>,
}

/// The points visited. Past [`Path::MOST_NUMBERS`] it keeps every second one, then every fourth, and always the last.
pub(super) struct Path {
    points: Vec<Vec<f64>>,
    stride: usize,
    steps: usize,
}

impl Path {
    const MOST_NUMBERS: usize = 1 << 22;

    pub fn starting(x: &[f64]) -> Self {
        Self { points: vec![x.to_vec()], stride: 1, steps: 0 }
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn push(&mut self, x: &[f64]) {
        if !self.steps.is_multiple_of(self.stride) {
            self.points.pop();
        }
        if self.points.len() > 2 && self.points.len() * x.len() > Self::MOST_NUMBERS {
            self.points = std::mem::take(&mut self.points).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
        self.points.push(x.to_vec());
        self.steps += 1;
    }

    pub fn into_rows(self) -> Array2<f64> {
        Array2::from_shape_fn((self.points.len(), self.points[0].len()), |(row, column)| self.points[row][column])
    }
}

/// L-BFGS-B, for a function with an exact gradient whose parameters have like scales.
#[derive(Clone, Copy, Debug)]
pub struct Lbfgsb {
    pub max_iter: usize,
    /// It stops when no entry of the gradient, cut off at the bounds, is larger.
    pub gtol: f64,
    /// It stops when a step gains no more than this share of the value.
    pub ftol: f64,
}

impl Default for Lbfgsb {
    fn default() -> Self {
        Self { max_iter: 15_000, gtol: 0.0, ftol: 1e-14 }
    }
}

impl Lbfgsb {
    /// `function` writes the gradient and returns the value, which is infinite where there is none. The caller reports
    /// a search that has not [converged](Stop::converged).
    pub fn minimize(
        &self,
        function: impl FnMut(&[f64], &mut [f64]) -> Result<f64>,
        x0: &[f64],
        bounds: &Bounds,
    ) -> Result<Minimum> {
        let x0 = bounds.admit(x0, "x0")?;
        let (mut curvature, mut reach) = (Limited::new(x0.len())?, vec![0.0; x0.len()]);
        let mut objective = Exact { function, evaluations: 0, path: Path::starting(&x0) };
        let mut point = Point::at(&mut objective, x0)?;
        check_start(point.value, &point.gradient)?;
        let stop = Descent { rule: *self, bounds, reach: &mut reach, is_scaled: false }.run(
            &mut objective,
            &mut curvature,
            &mut point,
        )?;
        let (Point { x, value, gradient }, Exact { evaluations, path, .. }) = (point, objective);
        Ok(Minimum { x, value, gradient, iterations: path.steps(), evaluations, stop, path: path.into_rows() })
    }
}

struct Exact<F> {
    function: F,
    evaluations: usize,
    path: Path,
}

impl<F: FnMut(&[f64], &mut [f64]) -> Result<f64>> Objective for Exact<F> {
    fn value(&mut self, x: &[f64], gradient: &mut [f64]) -> Result<(f64, bool)> {
        self.evaluations += 1;
        Ok(((self.function)(x, gradient)?, true))
    }

    fn gradient(&mut self, x: &[f64], _: f64, gradient: &mut [f64]) -> Result<()> {
        self.value(x, gradient).map(drop)
    }

    fn arrive(&mut self, x: &[f64]) -> Result<()> {
        self.path.push(x);
        Ok(())
    }
}

pub(super) fn check_start(value: f64, gradient: &[f64]) -> Result<()> {
    if !value.is_finite() {
        bail!("the function is {} at x0", float_text(value); "start where it has a finite value, and look for NaN in the data");
    }
    if let Some(at) = gradient.iter().position(|slope| !slope.is_finite()) {
        bail!("entry {at} of the gradient is {} at x0", float_text(gradient[at]); "start where the function is smooth");
    }
    Ok(())
}

pub(super) struct Descent<'a> {
    pub rule: Lbfgsb,
    pub bounds: &'a Bounds,
    /// The largest size that each parameter has had, which is all that is known of the scale of one that tends to 0.
    pub reach: &'a mut [f64],
    /// Whether the Hessian's diagonal is near 1.
    pub is_scaled: bool,
}

impl Descent<'_> {
    pub fn run(self, objective: &mut dyn Objective, curvature: &mut dyn Curvature, point: &mut Point) -> Result<Stop> {
        let (mut iterations, mut last_gain) = (0, None);
        curvature.forget();
        loop {
            self.reach.iter_mut().zip(&point.x).for_each(|(reach, x)| *reach = reach.max(x.abs()));
            let Some(stop) = self.advance(objective, curvature, point, &mut iterations, &mut last_gain)? else {
                continue;
            };
            if !objective.is_rough() || matches!(stop, Stop::Iterations | Stop::Unbounded) {
                return Ok(stop);
            }
            objective.sharpen();
            objective.gradient(&point.x, point.value, &mut point.gradient)?;
        }
    }

    /// Takes one step, or says why not to go on. `last_gain` is `None` while `curvature` has learnt nothing.
    fn advance(
        &self,
        objective: &mut dyn Objective,
        curvature: &mut dyn Curvature,
        point: &mut Point,
        iterations: &mut usize,
        last_gain: &mut Option<f64>,
    ) -> Result<Option<Stop>> {
        if !all_finite(&point.gradient) {
            return Ok(Some(Stop::Stalled));
        }
        if self.is_level(point) {
            return Ok(Some(Stop::Gradient));
        }
        if *iterations >= self.rule.max_iter {
            return Ok(Some(Stop::Iterations));
        }
        let direction = curvature.step(&point.x, &point.gradient, self.bounds)?;
        let promise = -dot(&point.gradient, &direction);
        let descends = promise > 0.0 && promise.is_finite();
        let steps = self.steps(point, &direction, last_gain.map(|gain| gain / promise), curvature.knows_scale());
        let found = if descends { search(objective, point, &direction, steps, self.bounds)? } else { None };
        let Some(next) = found else {
            let is_slight = promise.abs() <= 1e-9 * point.value.abs() || self.is_within(1e-7, &direction);
            if is_slight || objective.is_rough() || last_gain.take().is_none() {
                return Ok(Some(if is_slight { Stop::Settled } else { Stop::Stalled }));
            }
            curvature.forget();
            return Ok(None);
        };
        let last = std::mem::replace(point, next);
        *iterations += 1;
        objective.arrive(&point.x)?;
        if point.value < -1e300 || point.x.iter().zip(&last.x).any(|(new, old)| new.abs() > 1e150 && old.abs() <= 1e150)
        {
            return Ok(Some(Stop::Unbounded));
        }

        let less = |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(new, old)| new - old).collect::<Vec<_>>();
        let (mut step, mut change) = (less(&point.x, &last.x), less(&point.gradient, &last.gradient));
        let (gain, bend) = (last.value - point.value, dot(&step, &change));
        let (ftol, xtol) = if objective.is_rough() { (1e-9, 1e-8) } else { (0.0, f64::EPSILON) };
        let is_settled = gain <= (self.rule.ftol.max(ftol) * point.value.abs()).max(f64::MIN_POSITIVE)
            || self.is_within(xtol, &step);
        if bend > f64::EPSILON * dot(&step, &last.gradient).abs() && bend.is_normal() {
            step.iter_mut().chain(&mut change).for_each(|value| *value /= bend.sqrt());
            curvature.learn(step, change)?;
            *last_gain = Some(gain);
        }
        Ok(is_settled.then_some(Stop::Settled))
    }

    fn is_level(&self, Point { x, gradient, .. }: &Point) -> bool {
        let cut_off = |at: usize| gradient[at].abs().min((self.bounds.ahead(at, -gradient[at]) - x[at]).abs());
        (0..x.len()).all(|at| cut_off(at) <= self.rule.gtol)
    }

    fn is_within(&self, share: f64, step: &[f64]) -> bool {
        step.iter().zip(&*self.reach).all(|(step, reach)| step.abs() <= share * reach)
    }

    /// The multiple of `direction` to try first, and the longest. They are SciPy's, to reach the same local minimum.
    fn steps(&self, point: &Point, direction: &[f64], gain_by_promise: Option<f64>, knows_scale: bool) -> [f64; 2] {
        let room = (0..direction.len()).map(|at| self.bounds.room(at, point.x[at], direction[at]));
        let first = match gain_by_promise {
            _ if self.is_scaled || self.bounds.all_finite() => 1.0,
            Some(_) if knows_scale => 1.0,
            Some(ratio) => (2.02 * ratio).min(1.0),
            None => norm(direction).recip().min(1.0),
        };
        [first, room.fold(f64::INFINITY, f64::min)]
    }
}
