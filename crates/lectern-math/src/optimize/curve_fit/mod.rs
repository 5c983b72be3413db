//! Nonlinear least squares: Levenberg and Marquardt's method in Moré's trust region, with bounds.

mod jacobian;
mod tangent;

use std::iter::repeat;

use lectern_host::ErrorKind;
use ndarray::{Array2, ArrayViewMut2};

use super::{Bounds, norm};
use crate::scalar::float_text;
use crate::text::{brief, listing};
use crate::{Error, Result, bail, monitor};
use jacobian::Problem;
use tangent::Tangent;

/// A model's values at the data points, as its parameters vary.
pub trait Curve {
    /// One value for each data point.
    fn values(&mut self, parameters: &[f64]) -> Result<Vec<f64>>;
    /// Writes a row for each data point and a column for each parameter. False leaves it to differences.
    fn jacobian(&mut self, _parameters: &[f64], _out: ArrayViewMut2<f64>) -> Result<bool> {
        Ok(false)
    }
}

/// SciPy's `curve_fit`. A fit that does not converge is an error.
#[derive(Clone, Debug, Default)]
pub struct CurveFit {
    /// The standard deviation of each value.
    pub sigma: Option<Vec<f64>>,
    /// Whether `sigma` is in the values' units. If not, the residuals give the covariance its scale.
    pub absolute_sigma: bool,
    pub max_evaluations: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct FittedCurve {
    pub parameters: Vec<f64>,
    pub covariance: Array2<f64>,
}

/// Parameters, the weighted values that they give, and the length of the residual.
struct Guess {
    parameters: Vec<f64>,
    values: Vec<f64>,
    misfit: f64,
}

impl CurveFit {
    pub fn fit(&self, curve: &mut dyn Curve, y: &[f64], p0: &[f64], bounds: &Bounds) -> Result<FittedCurve> {
        let start = bounds.admit(p0, "p0")?;
        if let Some(at) = (0..p0.len()).find(|&at| start[at] != p0[at]) {
            bail!("p0[{at}] is {}, which is outside its bounds", float_text(p0[at]);
                "bounds are [lower, upper], each a number or a list with one for each parameter");
        }
        self.check(y, p0.len())?;
        let mut problem = Problem::new(curve, y, self.sigma.as_deref(), bounds)?;
        let mut guess = problem.guess(start)?;
        if !guess.misfit.is_finite() {
            let at = guess.values.iter().position(|value| !value.is_finite()).unwrap_or(0);
            bail!("at p0 the function gives {} for data point {at}", float_text(guess.values[at]);
                "give a p0 at which it is finite, and look for NaN in xdata");
        }
        let varied: Vec<usize> = (0..p0.len()).filter(|&at| bounds.lower[at] < bounds.upper[at]).collect();
        let budget = self.max_evaluations.unwrap_or(5000 * (p0.len() + 1));
        let mut found = converge(&mut problem, &mut guess, bounds, budget);
        let is_stuck = match &found {
            Ok(tangent) => !tangent.fixes(&varied)?,
            Err(error) => error.kind() == ErrorKind::Invalid,
        };
        if is_stuck && let Some(better) = retry(&mut problem, p0, guess.misfit, bounds, &varied, budget)? {
            (guess, found) = (better.0, Ok(better.1));
        }
        let covariance = self.covariance(&found?, &guess, &varied)?;
        Ok(FittedCurve { parameters: guess.parameters, covariance })
    }

    fn check(&self, y: &[f64], count: usize) -> Result<()> {
        if let Some(at) = y.iter().position(|value| !value.is_finite()) {
            bail!("ydata[{at}] is {}", float_text(y[at]); "leave such points out: let keep = isfinite(y); then x[keep], y[keep]");
        }
        if y.len() < count {
            bail!("{} data points cannot fix {count} parameters", y.len());
        }
        let Some(sigma) = &self.sigma else { return Ok(()) };
        if sigma.len() != y.len() {
            bail!("sigma has {} values, but ydata has {}", sigma.len(), y.len());
        }
        match sigma.iter().position(|sigma| !(sigma.is_normal() && *sigma > 0.0)) {
            Some(at) => bail!("sigma[{at}] is {}, but a standard deviation is positive", float_text(sigma[at])),
            None => Ok(()),
        }
    }

    fn covariance(&self, tangent: &Tangent, guess: &Guess, varied: &[usize]) -> Result<Array2<f64>> {
        let count = guess.parameters.len();
        let spare = guess.values.len() - varied.len();
        let deviation = if self.absolute_sigma { 1.0 } else { guess.misfit / (spare as f64).sqrt() };
        let cause = match tangent.covariance(varied, deviation)? {
            Ok(covariance) if deviation.is_finite() => return Ok(covariance),
            Ok(_) => "there are only as many data points as parameters".to_owned(),
            Err(loose) => format!(
                "the data do not fix {}, so this may not be the best fit. Try another p0, or fewer parameters",
                listing(loose.iter().map(|at| format!("p[{at}]")))
            ),
        };
        monitor::warn(format!("curve_fit's covariance is infinite: {cause}"));
        Ok(Array2::from_elem((count, count), f64::INFINITY))
    }
}

/// Moves `guess` to the minimum, and returns the linear model there.
fn converge(problem: &mut Problem, guess: &mut Guess, bounds: &Bounds, budget: usize) -> Result<Tangent> {
    let count = guess.parameters.len();
    problem.is_rough = true;
    let (mut scales, mut region) = (vec![0.0; count], None);
    // Zeros have no size of their own to judge rounding by.
    let rounding = f64::EPSILON * if problem.size > 0.0 { problem.size } else { guess.misfit };
    loop {
        let tangent = problem.tangent(guess)?;
        scales.iter_mut().zip(&tangent.lengths).for_each(|(scale, length)| *scale = length.max(*scale));
        let mut free = tangent.free(&guess.parameters, bounds);
        let mut model = tangent.restricted(&free, &scales)?;
        let (within_reach, misfit) = (model.within_reach(), guess.misfit);
        let is_near = within_reach <= 1e-4 * misfit + 1e6 * rounding;
        // The sum of squares cannot show a smaller gain, though the step is still sound.
        let is_there = within_reach <= 3e-8 * misfit + 2.0 * rounding;
        let extent = norm(&(0..count).map(|at| scales[at] * guess.parameters[at]).collect::<Vec<_>>());
        let radius = region.get_or_insert(if extent > 1e-8 * misfit { extent } else { misfit });

        let has_moved = loop {
            if is_there {
                break false;
            }
            if problem.evaluations >= budget {
                return Err(failure(&format!("in {budget} calls of the function"), guess).hint(
                        "give a p0 nearer the answer, or raise maxfev; if parameters grow without end, the model does not suit the data",
                    ));
            }
            let (step, length) = model.step(*radius);
            let is_blocked = |at: &usize| bounds.room(*at, guess.parameters[*at], step[*at]) == 0.0;
            if free.iter().any(is_blocked) {
                free.retain(|at| !is_blocked(at));
                model = tangent.restricted(&free, &scales)?;
                continue;
            }
            let trial: Vec<f64> = (0..count).map(|at| bounds.clip(at, guess.parameters[at] + step[at])).collect();
            if trial == guess.parameters || tangent.promise(&step, misfit) <= f64::EPSILON {
                break false;
            }
            let taken: Vec<f64> = trial.iter().zip(&guess.parameters).map(|(new, old)| new - old).collect();
            let (promise, trial) = (tangent.promise(&taken, misfit), problem.guess(trial)?);
            let kept = if promise > 0.0 { (1.0 - (trial.misfit / misfit).powi(2)) / promise } else { 0.0 };
            *radius = match kept {
                0.75.. => radius.max(2.0 * length),
                0.25.. => *radius,
                0.0.. => 0.5 * length,
                _ => 0.25 * length,
            };
            if kept > 1e-4 {
                *guess = trial;
                break true;
            }
        };
        if !has_moved && !tangent.is_rough {
            return match is_near {
                true => Ok(tangent),
                false => Err(failure("because no step lowers the residuals as the slopes promise", guess).hint(
                    "try another p0; the function must be smooth in its parameters, and jac, if given, must match it",
                )),
            };
        }
        if tangent.is_rough && (is_near || !has_moved) {
            problem.is_rough = false;
            region = None;
        }
    }
}

/// A parameter of the wrong size or sign can have no effect, as with a decay that is over before the second point. So this
/// starts again with each in turn rescaled. Gives the best fit that fixes every parameter, if it beats `misfit`.
fn retry(
    problem: &mut Problem,
    p0: &[f64],
    mut misfit: f64,
    bounds: &Bounds,
    varied: &[usize],
    budget: usize,
) -> Result<Option<(Guess, Tangent)>> {
    let mut best = None;
    for (factor, &at) in [1e-3, 1e3, 0.03, 30.0, -1.0].into_iter().flat_map(|factor| repeat(factor).zip(varied)) {
        let mut start = p0.to_vec();
        start[at] = bounds.clip(at, p0[at] * factor);
        if start == p0 || !start[at].is_finite() || problem.evaluations >= budget {
            continue;
        }
        let share = budget.min(problem.evaluations + 100 * (p0.len() + 1));
        let attempt = problem.guess(start).and_then(|mut guess| match guess.misfit.is_finite() {
            true => converge(problem, &mut guess, bounds, share).map(|tangent| Some((guess, tangent))),
            false => Ok(None),
        });
        match attempt {
            Ok(Some((guess, tangent))) if guess.misfit < (1.0 - 1e-6) * misfit && tangent.fixes(varied)? => {
                (misfit, best) = (guess.misfit, Some((guess, tangent)));
            }
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            _ => {}
        }
    }
    Ok(best)
}

fn failure(how: &str, guess: &Guess) -> Error {
    let reached = listing(guess.parameters.iter().map(|&value| brief(value)));
    Error::new(format!("curve_fit did not converge {how}; the parameters had reached {reached}"))
}
