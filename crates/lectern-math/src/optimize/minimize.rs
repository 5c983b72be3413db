//! The minimum of a function about which nothing is known: descend, survey, and descend again in better units.

use std::collections::VecDeque;

use super::curvature::{Curvature, Dense, Limited};
use super::descent::{Descent, Path, check_start};
use super::differences::{CENTRAL_STEP, FORWARD_STEP, Stencil, slope};
use super::kinks::{Found, Near, has_kink};
use super::line_search::{Objective, Point};
use super::survey::{Axis, foreseen, lower_point, survey};
use super::{Bounds, Lbfgsb, Minimum, Stop};
use crate::{Result, bail};

/// A function to minimise.
pub trait Loss {
    fn value(&mut self, x: &[f64]) -> Result<f64>;
    /// Whether [`Loss::gradient`] may be called. If not, differences take its place.
    fn has_gradient(&self) -> bool;
    fn gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> Result<()>;
    /// Hears of each step taken.
    fn arrive(&mut self, _x: &[f64]) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Bfgs,
    Lbfgsb,
}

/// SciPy's `minimize`. With no tolerance it goes on until rounding stops it, whatever the units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Minimizer {
    /// By default BFGS, unless there are bounds or many parameters.
    pub method: Option<Method>,
    pub max_iter: Option<usize>,
    /// See [`Lbfgsb`].
    pub gtol: Option<f64>,
    pub ftol: Option<f64>,
}

/// Up to this many parameters, a matrix of them is cheap, and so is a look along each.
const FEW: usize = 200;
const FEW_FOR_KINKS: usize = 30;
const RECENT: usize = 20;
const MOST_SURVEYS: usize = 30;

impl Minimizer {
    pub fn minimize(&self, loss: &mut dyn Loss, x0: &[f64], bounds: &Bounds) -> Result<Minimum> {
        let x0 = bounds.admit(x0, "x0")?;
        let (count, rule) = (x0.len(), self.rule()?);
        let mut curvature: Box<dyn Curvature> = match (self.method, bounds.any_finite()) {
            (Some(Method::Bfgs), true) => {
                bail!("BFGS takes no bounds"; "leave method out, or write method = \"L-BFGS-B\"")
            }
            (Some(Method::Bfgs), false) => Box::new(Dense::new(count)?),
            (None, false) if count <= FEW => Box::new(Dense::new(count)?),
            _ => Box::new(Limited::new(count)?),
        };
        let mut search = Search {
            is_rough: !loss.has_gradient(),
            loss,
            bounds,
            units: vec![1.0; count],
            lengths: None,
            reach: vec![0.0; count],
            patience: if curvature.knows_scale() { 50 + 2 * count } else { usize::MAX },
            recent: VecDeque::new(),
            steps: Vec::new(),
            evaluations: 0,
            path: Path::starting(&x0),
        };
        let mut point = Point::at(&mut search, x0.clone())?;
        check_start(point.value, &point.gradient)?;
        let first_value = point.value;

        let mut stop = search.descend(rule, &mut *curvature, &mut point)?;
        let is_as_asked = stop == Stop::Gradient && self.gtol.is_some() || stop == Stop::Settled && self.ftol.is_some();
        if !is_as_asked
            && (count <= FEW.max(search.evaluations) || !stop.converged())
            && !search.is_evident(stop, &point)?
        {
            stop = search.confirm(stop, Lbfgsb { gtol: 0.0, ..rule }, &mut *curvature, &mut point)?;
        }
        // A noisy function stops where it was lucky.
        if stop.converged() || stop == Stop::Stalled {
            if (search.evaluate(&point.x)? - point.value).abs() > 1e-9 * point.value.abs() {
                stop = Stop::Stalled;
            } else if point.value.abs() > 1e-10 * first_value.abs() || stop == Stop::Stalled {
                stop = search.follow_creases(stop, rule.max_iter, &mut point)?;
            }
        }
        let has_fallen = first_value - point.value > 1e-6 * point.value.abs();
        if !is_as_asked && stop != Stop::Unbounded && has_fallen && search.levels_off(&x0, &point)? {
            stop = Stop::Flat;
        }
        let (Point { x, value, gradient }, Search { evaluations, path, .. }) = (point, search);
        Ok(Minimum { x, value, gradient, iterations: path.steps(), evaluations, stop, path: path.into_rows() })
    }

    fn rule(&self) -> Result<Lbfgsb> {
        if [self.gtol, self.ftol].into_iter().flatten().any(|tolerance| tolerance < 0.0 || tolerance.is_nan()) {
            bail!("a tolerance must be 0 or more");
        }
        let Lbfgsb { max_iter, gtol, ftol } = Lbfgsb::default();
        Ok(Lbfgsb {
            max_iter: self.max_iter.unwrap_or(max_iter),
            gtol: self.gtol.unwrap_or(gtol),
            ftol: self.ftol.unwrap_or(ftol),
        })
    }
}

/// As an [`Objective`], it measures each parameter in its unit. Everything else is in the caller's terms.
struct Search<'a> {
    loss: &'a mut dyn Loss,
    bounds: &'a Bounds,
    /// Powers of two, so that no conversion rounds.
    units: Vec<f64>,
    /// How far each parameter moves to change the function by its own size, once a survey has found that.
    lengths: Option<Vec<f64>>,
    reach: Vec<f64>,
    is_rough: bool,
    /// How many steps a descent may take before a survey. L-BFGS-B crawls in bad units, but does not stop.
    patience: usize,
    /// The last few values at which an exact gradient was taken, each with that gradient.
    recent: VecDeque<(f64, Vec<f64>)>,
    /// Those of the last survey.
    steps: Vec<f64>,
    evaluations: usize,
    path: Path,
}

impl Search<'_> {
    fn evaluate(&mut self, x: &[f64]) -> Result<f64> {
        self.evaluations += 1;
        self.loss.value(x)
    }

    fn times_units(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.units).map(|(value, unit)| value * unit).collect()
    }

    fn over_units(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.units).map(|(value, unit)| value / unit).collect()
    }

    fn descend(&mut self, rule: Lbfgsb, curvature: &mut dyn Curvature, point: &mut Point) -> Result<Stop> {
        let (bounds, mut reach) = (self.bounds.in_units(&self.units), self.over_units(&self.reach));
        let rule = Lbfgsb { max_iter: rule.max_iter.saturating_sub(self.path.steps()).min(self.patience), ..rule };
        self.patience = self.patience.saturating_mul(2);
        (point.x, point.gradient) = (self.over_units(&point.x), self.times_units(&point.gradient));
        let descent = Descent { rule, bounds: &bounds, reach: &mut reach, is_scaled: self.lengths.is_some() };
        let stop = descent.run(self, curvature, point)?;
        (point.x, point.gradient) = (self.times_units(&point.x), self.over_units(&point.gradient));
        self.reach = self.times_units(&reach);
        Ok(stop)
    }

    /// Whether the last gradients already show a minimum, which a few calls bear out. A survey takes two for each axis.
    fn is_evident(&mut self, stop: Stop, point: &Point) -> Result<bool> {
        let is_worthwhile = stop.converged() && point.x.len() > 8;
        let Some(axes) = foreseen(point, self.recent.make_contiguous()).filter(|_| is_worthwhile) else {
            return Ok(false);
        };
        let bounds = self.bounds;
        Ok(lower_point(&mut |x| self.evaluate(x), &point.x, point.value, &axes, bounds)?.is_none())
    }

    /// Surveys and descends by turns, until neither gains anything.
    fn confirm(
        &mut self,
        mut stop: Stop,
        rule: Lbfgsb,
        curvature: &mut dyn Curvature,
        point: &mut Point,
    ) -> Result<Stop> {
        for _ in 0..MOST_SURVEYS {
            if stop == Stop::Unbounded || stop == Stop::Iterations && self.path.steps() >= rule.max_iter {
                return Ok(stop);
            }
            let last = point.clone();
            let axes = self.survey(point)?;
            self.steps = axes.iter().map(|axis| axis.step).collect();
            if self.loss.has_gradient() && contradict(&axes, point) {
                return Ok(Stop::WrongGradient);
            }
            let bounds = self.bounds;
            if let Some(lower) = lower_point(&mut |x| self.evaluate(x), &point.x, point.value, &axes, bounds)? {
                if self.path.steps() >= rule.max_iter {
                    return Ok(Stop::Iterations);
                }
                (point.x, point.value) = lower;
                self.arrive(&self.over_units(&point.x))?;
            } else if axes.iter().all(|axis| axis.curvature == 0.0) && self.bounds.lower != self.bounds.upper {
                return Ok(Stop::Flat);
            }
            if point.value == f64::NEG_INFINITY {
                return Ok(Stop::Unbounded);
            }
            self.adopt(&axes, point);
            self.slopes(&point.x, point.value, &mut point.gradient)?;
            stop = self.descend(rule, curvature, point)?;
            let has_moved = (0..axes.len())
                .any(|at| (point.x[at] - last.x[at]).abs() > 1e-9 * point.x[at].abs() + f64::EPSILON * self.reach[at]);
            if stop != Stop::Iterations && (!has_moved || last.value - point.value <= 1e-11 * point.value.abs()) {
                return Ok(stop);
            }
        }
        Ok(if stop.converged() { Stop::Stalled } else { stop })
    }

    /// A descent halts in a crease, whether or not the crease slopes. If it has, this goes on from there.
    fn follow_creases(&mut self, stop: Stop, max_iter: usize, point: &mut Point) -> Result<Stop> {
        let (bounds, steps, count) = (self.bounds, self.steps.clone(), point.x.len());
        if steps.is_empty() || stop.converged() && !has_kink(&mut |x| self.evaluate(x), point, &steps, bounds)? {
            return Ok(stop);
        }
        if count > FEW_FOR_KINKS {
            return Ok(Stop::Stalled);
        }
        let (mut outcome, last_step) = (Stop::Stalled, self.path.steps() + 200 * count);
        for share in [1e-2, 1e-4, 1e-6, 1e-8] {
            let mut near = Near::new(&mut |x| self.evaluate(x), point, share, bounds)?;
            let is_minimum = loop {
                match near.look(&mut |x| self.evaluate(x), point)? {
                    Found::Lower(..) if self.path.steps() >= max_iter => return Ok(Stop::Iterations),
                    Found::Lower(x, value) if self.path.steps() < last_step => (point.x, point.value) = (x, value),
                    found => break matches!(found, Found::Minimum),
                }
                self.arrive(&self.over_units(&point.x))?;
            };
            if is_minimum && share <= 1e-6 {
                // A smooth function that has stalled has some other trouble.
                for steps in [0.1, 1.0, 16.0].map(|times| Vec::from_iter(near.units.iter().map(|unit| times * unit))) {
                    if stop.converged() || has_kink(&mut |x| self.evaluate(x), point, &steps, bounds)? {
                        outcome = Stop::Settled;
                    }
                }
            }
        }
        self.slopes(&point.x, point.value, &mut point.gradient)?;
        Ok(outcome)
    }

    fn survey(&mut self, point: &mut Point) -> Result<Vec<Axis>> {
        let bounds = self.bounds;
        let look = |at: usize| {
            let size = point.x[at].abs();
            let least = (1e-12 * size).max(f64::EPSILON * self.reach[at]).max(1e-30);
            let steps = [(1e-4 * self.length(at, size)).max(least), least];
            survey(&mut |x| self.evaluate(x), &mut point.x, point.value, at, steps, bounds)
        };
        (0..bounds.lower.len()).map(look).collect()
    }

    fn length(&self, at: usize, value: f64) -> f64 {
        self.lengths.as_ref().map_or(value.abs().max(1.0), |lengths| lengths[at].max(1e-6 * value.abs()))
    }

    /// Takes the units in which the curvature along each axis is near 1.
    fn adopt(&mut self, axes: &[Axis], point: &Point) {
        let mut lengths = Vec::new();
        for (at, axis) in axes.iter().enumerate() {
            let unit = (-0.5 * axis.curvature.log2()).round().exp2();
            if unit.is_normal() && (point.x[at] / unit).is_finite() {
                self.units[at] = unit;
                lengths.push((unit * point.value.abs().sqrt()).clamp(axis.step, 1e5 * axis.step));
            } else {
                lengths.push(self.length(at, point.x[at]));
            }
        }
        self.lengths = Some(lengths);
    }

    fn slopes(&mut self, x: &[f64], value: f64, gradient: &mut [f64]) -> Result<()> {
        if self.loss.has_gradient() {
            self.loss.gradient(x, gradient)?;
            self.recent.truncate(RECENT - 1);
            self.recent.push_front((value, gradient.to_vec()));
            return Ok(());
        }
        let (mut x, is_rough) = (x.to_vec(), self.is_rough);
        for (at, entry) in gradient.iter_mut().enumerate() {
            let step = self.length(at, x[at]) * if is_rough { FORWARD_STEP } else { CENTRAL_STEP };
            *entry = match Stencil::within(self.bounds, at, x[at], step) {
                Some(stencil) => slope(&mut |x| self.evaluate(x), &mut x, value, at, stencil, is_rough)?,
                None => 0.0,
            };
        }
        Ok(())
    }

    /// Whether the function stays as low far beyond `point`, as the logistic loss of separable classes does.
    fn levels_off(&mut self, x0: &[f64], point: &Point) -> Result<bool> {
        for factor in [1.0, 3.0, 10.0] {
            let beyond: Vec<f64> = point.x.iter().zip(x0).map(|(x, x0)| x + factor * (x - x0)).collect();
            let is_allowed = beyond.iter().enumerate().all(|(at, &value)| self.bounds.clip(at, value) == value);
            if !(is_allowed && self.evaluate(&beyond)? <= point.value) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether the gradient at `point` is far from a slope that the survey measured, beside what curvature or a kink explains.
fn contradict(axes: &[Axis], point: &Point) -> bool {
    axes.iter().zip(&point.gradient).any(|(axis, given)| {
        let allowed = 0.01 * axis.slope.abs() + 2.0 * axis.curvature * axis.step;
        axis.curvature > 0.0 && (given - axis.slope).abs() > allowed && point.value != 0.0
    })
}

impl Objective for Search<'_> {
    fn value(&mut self, x: &[f64], _: &mut [f64]) -> Result<(f64, bool)> {
        Ok((self.evaluate(&self.times_units(x))?, false))
    }

    fn gradient(&mut self, x: &[f64], value: f64, gradient: &mut [f64]) -> Result<()> {
        self.slopes(&self.times_units(x), value, gradient)?;
        gradient.iter_mut().zip(&self.units).for_each(|(slope, unit)| *slope *= unit);
        Ok(())
    }

    fn is_rough(&self) -> bool {
        self.is_rough
    }

    fn sharpen(&mut self) {
        self.is_rough = false;
    }

    fn arrive(&mut self, x: &[f64]) -> Result<()> {
        let x = self.times_units(x);
        self.path.push(&x);
        self.loss.arrive(&x)
    }
}
