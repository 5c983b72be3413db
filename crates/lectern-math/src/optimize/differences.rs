//! Derivatives from a function's values.

use super::{Bounds, norm};
use crate::{Result, monitor};

/// The best steps for a parameter of size 1: the square root and the cube root of the rounding error.
pub(super) const FORWARD_STEP: f64 = 1.5e-8;
pub(super) const CENTRAL_STEP: f64 = 6e-6;

/// Two values of one parameter near its own, within its bounds: one on each side if there is room.
#[derive(Clone, Copy)]
pub(super) struct Stencil {
    pub places: [f64; 2],
    offsets: [f64; 2],
}

impl Stencil {
    /// `None` if the bounds hold the parameter still.
    pub fn new(value: f64, step: f64, [lower, upper]: [f64; 2]) -> Option<Self> {
        let (step, above, below) = (step.max(8.0 * f64::EPSILON * value.abs()), upper - value, value - lower);
        let offsets = if step <= above.min(below) {
            [step, -step]
        } else {
            let step = if above >= below { step.min(above / 2.0) } else { -step.min(below / 2.0) };
            [step, 2.0 * step]
        };
        let places = offsets.map(|offset| (value + offset).clamp(lower, upper));
        let offsets = places.map(|place| place - value);
        (offsets[0] != 0.0 && offsets[1] != 0.0 && offsets[0] != offsets[1]).then_some(Self { places, offsets })
    }

    pub fn within(bounds: &Bounds, at: usize, value: f64, step: f64) -> Option<Self> {
        Self::new(value, step, [bounds.lower[at], bounds.upper[at]])
    }

    pub fn step(&self) -> f64 {
        self.offsets[0].abs()
    }

    /// The slope of the line to one of the places, where the function is higher by `rise`.
    #[inline]
    pub fn secant(&self, place: usize, rise: f64) -> f64 {
        rise / self.offsets[place]
    }

    /// The slope and second derivative of the parabola that rises so much to the two places.
    #[inline]
    pub fn parabola(&self, rises: [f64; 2]) -> [f64; 2] {
        let ([a, b], [to_a, to_b]) = (self.offsets, [self.secant(0, rises[0]), self.secant(1, rises[1])]);
        [(to_a * b - to_b * a) / (b - a), 2.0 * (to_b - to_a) / (b - a)]
    }
}

pub(super) type Scalar<'a> = &'a mut dyn FnMut(&[f64]) -> Result<f64>;

/// The function where one parameter is moved to `place`.
pub(super) fn value_with<T>(
    function: &mut dyn FnMut(&[f64]) -> Result<T>,
    x: &mut [f64],
    at: usize,
    place: f64,
) -> Result<T> {
    monitor::interrupt().check()?;
    let kept = std::mem::replace(&mut x[at], place);
    let value = function(x);
    x[at] = kept;
    value
}

/// One entry of the gradient at `x`, where the function is `value`. It uses one side if the other has no value.
pub(super) fn slope(
    function: Scalar,
    x: &mut [f64],
    value: f64,
    at: usize,
    stencil: Stencil,
    is_rough: bool,
) -> Result<f64> {
    let first = value_with(function, x, at, stencil.places[0])? - value;
    if is_rough && first.is_finite() {
        return Ok(stencil.secant(0, first));
    }
    let second = value_with(function, x, at, stencil.places[1])? - value;
    Ok(match (first.is_finite(), second.is_finite()) {
        (true, true) => stencil.parabola([first, second])[0],
        (true, false) => stencil.secant(0, first),
        (false, _) => stencil.secant(1, second),
    })
}

/// The length of the difference between `gradient` and the function's slopes at `x`. With `epsilon` those are forward
/// differences over that step. Without, they are central differences, each over the step that suits its parameter.
pub fn check_grad(function: Scalar, gradient: &[f64], x: &[f64], epsilon: Option<f64>) -> Result<f64> {
    let bounds = Bounds::none(x.len());
    let mut x = bounds.admit(x, "x0")?;
    if epsilon.is_some_and(|epsilon| !(epsilon > 0.0 && epsilon.is_finite())) {
        crate::bail!("epsilon must be a positive number");
    }
    let value = function(&x)?;
    super::descent::check_start(value, gradient)?;
    let mut errors = Vec::new();
    for at in 0..x.len() {
        let size = x[at].abs();
        let mut over = |step: f64| match Stencil::within(&bounds, at, x[at], step) {
            Some(stencil) => slope(function, &mut x, value, at, stencil, epsilon.is_some()),
            None => Ok(f64::NAN),
        };
        let estimate = match epsilon {
            Some(step) => over(step)?,
            None => steadiest(&mut over, size, value)?,
        };
        errors.push(estimate - gradient[at]);
    }
    Ok(norm(&errors))
}

/// Shortens the step while the estimate's error falls: long steps feel the curve, and short ones the rounding.
fn steadiest(over: &mut dyn FnMut(f64) -> Result<f64>, size: f64, value: f64) -> Result<f64> {
    let mut step = 1e-3 * size.max(1.0);
    let (mut last, mut best) = (over(step)?, (f64::INFINITY, f64::NAN));
    for _ in 0..20 {
        step /= 10.0;
        let (estimate, rounding) = (over(step)?, f64::EPSILON * value.abs() / step);
        let error = (estimate - last).abs() + rounding;
        if error < best.0 {
            best = (error, estimate);
        } else if best.0 <= (1e-4 * best.1.abs()).max(rounding) || step < 1e-14 * size {
            break;
        }
        last = estimate;
    }
    Ok(best.1)
}
