//! A look along each axis from where a descent has stopped. It trusts no gradient and assumes no scale, so it finds
//! the parameter that the descent could not feel, and the maximum or saddle that it took for a minimum.

use super::Bounds;
use super::differences::{Scalar, Stencil, value_with};
use super::line_search::Point;
use crate::Result;
use crate::random::Random;

/// What one parameter does to the function.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// A step that changes the function by well over its rounding, yet little.
    pub step: f64,
    pub slope: f64,
    /// The size of the second derivative, or what stands in for it on a straight slope. It is 0 where all is flat.
    pub curvature: f64,
    /// The lowest place seen, and the value there.
    lowest: (f64, f64),
}

/// `step` is the first to try, and none below `least` is of use.
pub(super) fn survey(
    function: Scalar,
    x: &mut [f64],
    value: f64,
    at: usize,
    [mut step, least]: [f64; 2],
    bounds: &Bounds,
) -> Result<Axis> {
    let mut axis = Axis { step, slope: 0.0, curvature: 0.0, lowest: (x[at], value) };
    let (mut too_short, mut too_long) = (0.0, f64::INFINITY);
    for _ in 0..16 {
        let Some(stencil) = Stencil::within(bounds, at, x[at], step) else { break };
        let mut rises = [0.0; 2];
        for (rise, place) in rises.iter_mut().zip(stencil.places) {
            *rise = axis.visit(function, x, at, place)? - value;
        }
        let is_finite = rises.iter().all(|rise| rise.is_finite());
        let change = if is_finite { rises[0].abs().max(rises[1].abs()) } else { f64::INFINITY };
        let is_felt = change > 1e-10 * value.abs();
        if is_felt && is_finite {
            let [slope, curvature] = stencil.parabola(rises);
            let straight = slope * slope / value.abs().max(change);
            (axis.step, axis.slope, axis.curvature) = (stencil.step(), slope, curvature.abs().max(1e-3 * straight));
        }
        if !is_felt && stencil.step() > step / 2.0 {
            too_short = step;
        } else if change > 1e-5 * value.abs() && step > least {
            too_long = step;
        } else {
            break;
        }
        step = match (too_short > 0.0, too_long.is_finite()) {
            (true, true) if too_long < 2.0 * too_short => break,
            (true, true) => too_short.sqrt() * too_long.sqrt(),
            (true, false) => step * 100.0,
            (false, _) => (step / 100.0).max(least),
        };
    }
    let vertex = bounds.clip(at, x[at] - axis.slope / axis.curvature);
    if vertex.is_finite() && axis.slope * (x[at] - vertex) > 1e-13 * value.abs() {
        axis.visit(function, x, at, vertex)?;
    }
    Ok(axis)
}

/// The axes as `earlier` values and gradients show them, if they show that none has anything left to give. A slope `g`
/// at a height `h` above the minimum needs a curvature of at least `g² / 2h`, in any units.
pub(super) fn foreseen(point: &Point, earlier: &[(f64, Vec<f64>)]) -> Option<Vec<Axis>> {
    let size = point.value.abs();
    let axis = |(at, &slope): (usize, &f64)| {
        let near = earlier.iter().map(|(value, gradient)| (value - point.value, gradient[at]));
        let telling = near.filter(|&(height, earlier)| {
            (1e-10 * size..1e-2 * size).contains(&height) && 1e3 * slope.abs() < earlier.abs()
        });
        let curvature = telling.map(|(height, slope)| slope * slope / (2.0 * height)).fold(0.0, f64::max);
        let (step, lowest) = ((1e-11 * size / curvature).sqrt(), (point.x[at], point.value));
        (step.is_normal() && slope * slope <= 1e-12 * size * curvature).then_some(Axis {
            step,
            slope,
            curvature,
            lowest,
        })
    };
    point.gradient.iter().enumerate().map(axis).collect()
}

/// A point that is lower by more than rounding, and the value there: the best on the axes, or else one of a few between
/// them. A symmetric start, such as zero for both factors of a product, is a saddle that no axis shows.
pub(super) fn lower_point(
    function: Scalar,
    x: &[f64],
    value: f64,
    axes: &[Axis],
    bounds: &Bounds,
) -> Result<Option<(Vec<f64>, f64)>> {
    let (wanted, mut point) = (value - 1e-12 * value.abs(), x.to_vec());
    let lower = axes.iter().map(|axis| axis.lowest).enumerate().filter(|(_, lowest)| lowest.1 < wanted);
    if let Some((at, (place, value))) = lower.min_by(|a, b| a.1.1.total_cmp(&b.1.1)) {
        point[at] = place;
        return Ok(Some((point, value)));
    }
    let mut random = Random::new(0);
    for _ in 0..(4 * (x.len() - 1)).min(8) {
        (0..x.len()).for_each(|at| point[at] = bounds.clip(at, x[at] + axes[at].step * random.normal()));
        let value = function(&point)?;
        if value < wanted {
            return Ok(Some((point, value)));
        }
    }
    Ok(None)
}

impl Axis {
    fn visit(&mut self, function: Scalar, x: &mut [f64], at: usize, place: f64) -> Result<f64> {
        let value = value_with(function, x, at, place)?;
        if value < self.lowest.1 {
            self.lowest = (place, value);
        }
        Ok(value)
    }
}
