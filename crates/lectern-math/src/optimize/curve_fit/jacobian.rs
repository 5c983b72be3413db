//! The weighted curve, and its derivatives by differences over steps that suit each parameter.

use super::tangent::Tangent;
use super::{Curve, Guess};
use crate::lapack::ColumnMajor;
use crate::optimize::differences::{CENTRAL_STEP, FORWARD_STEP, Stencil, value_with};
use crate::optimize::{Bounds, all_finite, norm};
use crate::text::brief;
use crate::{Result, bail, memory, monitor};

pub(super) struct Problem<'a> {
    curve: &'a mut dyn Curve,
    sigma: Option<&'a [f64]>,
    bounds: &'a Bounds,
    /// Divided by `sigma`, as all values here are.
    y: Vec<f64>,
    /// The length of `y`.
    pub size: f64,
    pub evaluations: usize,
    /// Whether differences are taken on one side only, which is enough while the minimum is far off.
    pub is_rough: bool,
    /// The Jacobian, with the residual as one more column.
    columns: ColumnMajor,
    scratch: Vec<f64>,
}

impl<'a> Problem<'a> {
    pub fn new(curve: &'a mut dyn Curve, y: &[f64], sigma: Option<&'a [f64]>, bounds: &'a Bounds) -> Result<Self> {
        let count = bounds.lower.len();
        memory::check(y.len() + 4 * count, count + 7, "curve_fit's Jacobian")?;
        let (columns, scratch, mut y) = (ColumnMajor::zeros(y.len(), count + 1)?, vec![0.0; y.len()], y.to_vec());
        weigh(&mut y, sigma);
        Ok(Self { curve, sigma, bounds, size: norm(&y), y, evaluations: 0, is_rough: true, columns, scratch })
    }

    fn values(&mut self, parameters: &[f64]) -> Result<Vec<f64>> {
        monitor::interrupt().check()?;
        self.evaluations += 1;
        let mut values = self.curve.values(parameters)?;
        if values.len() != self.y.len() {
            bail!("the function gives {} values, but ydata has {}", values.len(), self.y.len());
        }
        weigh(&mut values, self.sigma);
        Ok(values)
    }

    pub fn guess(&mut self, parameters: Vec<f64>) -> Result<Guess> {
        let values = self.values(&parameters)?;
        subtract(&mut self.scratch, &self.y, &values);
        Ok(Guess { parameters, misfit: norm(&self.scratch), values })
    }

    pub fn tangent(&mut self, guess: &Guess) -> Result<Tangent> {
        let (rows, count) = (self.y.len(), guess.parameters.len());
        let is_exact =
            self.curve.jacobian(&guess.parameters, self.columns.view_mut().slice_mut(ndarray::s![.., ..count]))?;
        let size = norm(&guess.values);
        for at in 0..count {
            let is_finite = if is_exact {
                weigh(&mut self.columns.as_mut_slice()[at * rows..][..rows], self.sigma);
                all_finite(self.column(at))
            } else {
                self.difference(guess, size, at)?
            };
            if !is_finite {
                bail!("the function has no finite slope in p[{at}] at {}", brief(guess.parameters[at]);
                    "try another p0, or give bounds that keep the parameter where the function is defined");
            }
        }
        subtract(&mut self.columns.as_mut_slice()[count * rows..], &self.y, &guess.values);
        Tangent::new(&mut self.columns, is_exact, self.is_rough && !is_exact)
    }

    fn column(&mut self, at: usize) -> &mut [f64] {
        &mut self.columns.as_mut_slice()[at * self.y.len()..][..self.y.len()]
    }

    /// Writes one column, and says whether it is finite. A step is too short if rounding hides its effect, and too long
    /// if the curve bends within it.
    fn difference(&mut self, guess: &Guess, size: f64, at: usize) -> Result<bool> {
        let (mut parameters, value) = (guess.parameters.clone(), guess.parameters[at]);
        let share = if self.is_rough { FORWARD_STEP } else { CENTRAL_STEP };
        let mut step = share * if value == 0.0 { 1.0 } else { value.abs() };
        let (mut too_short, mut too_long) = (0.0, f64::INFINITY);
        let (rows, mut is_finite) = (self.y.len(), None);
        for attempt in 0..24 {
            let Some(stencil) = Stencil::within(self.bounds, at, value, step) else { break };
            let is_rough = self.is_rough;
            let mut values_at =
                |place| value_with(&mut |parameters| self.values(parameters), &mut parameters, at, place);
            let first = values_at(stencil.places[0])?;
            let second = if is_rough && all_finite(&first) { None } else { Some(values_at(stencil.places[1])?) };
            // Once a step has been too short, a longer one replaces it only if it proves straight.
            let column = &mut self.columns.as_mut_slice()[at * rows..][..rows];
            let slopes = if too_short == 0.0 { &mut *column } else { &mut self.scratch[..] };
            let bend = write_slopes(stencil, &first, second, &guess.values, slopes);
            let change = norm(slopes) * stencil.step();
            let is_felt = change > 1e-3 * share * size && change != 0.0;
            let is_straight =
                bend <= 1e-3 * change + 100.0 * f64::EPSILON * size && change <= 1e4 * share * size.max(self.size);
            if is_straight || too_short == 0.0 {
                is_finite = Some(change.is_finite() || all_finite(slopes));
            }
            if is_straight && too_short > 0.0 {
                column.copy_from_slice(&self.scratch);
            }
            if !is_straight && step > 1e-14 * value.abs() {
                too_long = step;
            } else if !is_felt && stencil.step() > step / 2.0 {
                too_short = step;
            } else {
                break;
            }
            step = match (too_short > 0.0, too_long.is_finite()) {
                (true, true) if too_long < 10.0 * too_short => break,
                (true, true) => too_short.sqrt() * too_long.sqrt(),
                (true, false) if step >= 1e300 => break,
                (true, false) if change == 0.0 => (step * 1e3_f64.powi(1 << attempt)).min(1e300),
                (true, false) => step * (0.1 * share * size / change).max(100.0),
                (false, _) => step / 100.0,
            };
        }
        if is_finite.is_none() {
            self.column(at).fill(0.0);
        }
        Ok(is_finite != Some(false))
    }
}

/// Gives how far the curve leaves its tangent within the step. It uses one side if the other has no value.
fn write_slopes(stencil: Stencil, first: &[f64], second: Option<Vec<f64>>, values: &[f64], out: &mut [f64]) -> f64 {
    let mut secants = |place: usize, moved: &[f64]| {
        let per_rise = stencil.secant(place, 1.0);
        out.iter_mut().zip(moved).zip(values).for_each(|((out, moved), value)| *out = (moved - value) * per_rise);
        0.0
    };
    let mut second = match second {
        Some(second) if !all_finite(first) => return secants(1, &second),
        Some(second) if all_finite(&second) => second,
        _ => return secants(0, first),
    };
    // The parabola is linear in the rises.
    let ([slope_a, bend_a], [slope_b, bend_b]) = (stencil.parabola([1.0, 0.0]), stencil.parabola([0.0, 1.0]));
    for (((out, first), second), value) in out.iter_mut().zip(first).zip(&mut second).zip(values) {
        let (a, b) = (first - value, *second - value);
        (*out, *second) = (slope_a * a + slope_b * b, bend_a * a + bend_b * b);
    }
    norm(&second) * stencil.step() * stencil.step()
}

fn weigh(values: &mut [f64], sigma: Option<&[f64]>) {
    values.iter_mut().zip(sigma.unwrap_or_default()).for_each(|(value, sigma)| *value /= sigma);
}

fn subtract(out: &mut [f64], a: &[f64], b: &[f64]) {
    out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (a, b))| *out = a - b);
}
