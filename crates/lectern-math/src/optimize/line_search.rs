//! A step along a direction that meets the strong Wolfe conditions.

use super::{Bounds, all_finite, dot};
use crate::{Result, monitor};

/// A function as a descent sees it.
pub(super) trait Objective {
    /// The value, and whether `gradient` was written as well.
    fn value(&mut self, x: &[f64], gradient: &mut [f64]) -> Result<(f64, bool)>;
    /// Called only where [`Objective::value`] left the gradient out.
    fn gradient(&mut self, x: &[f64], value: f64, gradient: &mut [f64]) -> Result<()>;
    /// Whether its gradients are rough, and [`Objective::sharpen`] would mend them.
    fn is_rough(&self) -> bool {
        false
    }
    fn sharpen(&mut self) {}
    /// Hears of each step taken.
    fn arrive(&mut self, x: &[f64]) -> Result<()>;
}

#[derive(Clone)]
pub(super) struct Point {
    pub x: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

impl Point {
    pub fn at(objective: &mut dyn Objective, x: Vec<f64>) -> Result<Self> {
        let mut gradient = vec![0.0; x.len()];
        let (value, has_gradient) = objective.value(&x, &mut gradient)?;
        if !has_gradient && value.is_finite() {
            objective.gradient(&x, value, &mut gradient)?;
        }
        Ok(Self { x, value, gradient })
    }
}

/// A step that was tried. Its slope is NaN if it is not known.
#[derive(Clone, Copy)]
struct Trial {
    step: f64,
    value: f64,
    slope: f64,
}

/// The share of the slope's promise that a step must keep.
const DECREASE: f64 = 1e-4;
/// The share of the slope that may be left.
const FLATTENING: f64 = 0.9;
const MOST_TRIALS: usize = 60;

/// A lower point, if there is one. `first` and `longest` are multiples of `direction`.
pub(super) fn search(
    objective: &mut dyn Objective,
    from: &Point,
    direction: &[f64],
    [first, longest]: [f64; 2],
    bounds: &Bounds,
) -> Result<Option<Point>> {
    let (slope, interrupt) = (dot(&from.gradient, direction), monitor::interrupt());
    let (mut low, mut high) = (Trial { step: 0.0, value: from.value, slope }, None);
    let (mut step, mut best, mut refinements) = (first.min(longest), None, 0);
    for _ in 0..MOST_TRIALS {
        interrupt.check()?;
        let x: Vec<f64> = (0..direction.len()).map(|at| bounds.moved(at, from.x[at], step, direction[at])).collect();
        if x == from.x || !all_finite(&x) {
            break;
        }
        let mut gradient = vec![f64::NAN; x.len()];
        let (value, has_gradient) = objective.value(&x, &mut gradient)?;
        if value == f64::NEG_INFINITY {
            return Ok(Some(Point { x, value, gradient }));
        }
        let is_lower = value < low.value && value <= from.value + DECREASE * step * slope;
        if is_lower && !has_gradient {
            objective.gradient(&x, value, &mut gradient)?;
        }
        let trial = Trial { step, value, slope: dot(&gradient, direction) };
        if is_lower && trial.slope.is_finite() {
            best = Some(Point { x, value, gradient });
            if trial.slope.abs() <= -FLATTENING * slope || step == longest && trial.slope < 0.0 {
                break;
            }
            if trial.slope * (step - low.step) > 0.0 {
                high = Some(low);
            }
            low = trial;
        } else {
            high = Some(trial);
        }
        let Some(high) = high else {
            step = (5.0 * step).min(longest);
            continue;
        };
        // At a kink the slope never flattens.
        refinements += usize::from(best.is_some());
        if refinements > 10 || ((high.step - low.step) * slope).abs() <= 4.0 * f64::EPSILON * from.value.abs() {
            break;
        }
        step = between(low, high);
    }
    Ok(best)
}

/// Where the minimum between two trials should be, by Moré and Thuente's blend of a parabola and a cubic.
fn between(low: Trial, high: Trial) -> f64 {
    let width = high.step - low.step;
    let (rise, near, far) = (high.value - low.value, low.slope * width, high.slope * width);
    let parabola = -near / (2.0 * (rise - near));
    let bend = near + far - 3.0 * rise;
    let root = (bend * bend - near * far).sqrt();
    let cubic = 1.0 - (far + root - bend) / (far - near + 2.0 * root);
    let share = match (parabola > 0.0, cubic > 0.0) {
        (true, true) if cubic < parabola => cubic,
        (true, true) => cubic.midpoint(parabola),
        (true, false) => parabola,
        (false, _) => 0.1,
    };
    low.step + share.clamp(0.01, 0.9) * width
}
