//! Descent along the creases of a function such as a sum of absolute values, where no one gradient shows the way down.
//! The shortest mixture of the gradients near a point does, as in Burke, Lewis and Overton's gradient sampling.

use ndarray::{Array1, Array2, aview1};

use super::differences::{Scalar, Stencil, slope, value_with};
use super::line_search::Point;
use super::{Bounds, all_finite, norm};
use crate::linalg::{gram, matvec};
use crate::random::Random;
use crate::solvers::coordinate::{Penalty, Quadratic};
use crate::{Result, monitor};

/// The surroundings of a point, out to where the function changes by `change`.
pub(super) struct Near<'a> {
    bounds: &'a Bounds,
    change: f64,
    /// How far that is along each axis. It is 0 for one that has no such effect.
    pub units: Vec<f64>,
    random: Random,
}

/// What a look round a point has found.
pub(super) enum Found {
    Lower(Vec<f64>, f64),
    Minimum,
    Nothing,
}

impl<'a> Near<'a> {
    /// The change is this `share` of the function's value.
    pub fn new(function: Scalar, point: &Point, share: f64, bounds: &'a Bounds) -> Result<Self> {
        let (change, mut x) = (share * point.value.abs(), point.x.clone());
        let mut unit = |at: usize| {
            let mut step = share.sqrt() * if x[at] == 0.0 { 1.0 } else { x[at].abs() };
            for _ in 0..30 {
                let Some(stencil) = Stencil::within(bounds, at, x[at], step) else { break };
                let mut largest = 0.0;
                for place in stencil.places {
                    let rise = (value_with(function, &mut x, at, place)? - point.value).abs();
                    largest = if rise.is_nan() { f64::INFINITY } else { rise.max(largest) };
                }
                if largest < 4.0 * change && (4.0 * largest > change || stencil.step() < step / 2.0) {
                    return Ok(stencil.step());
                }
                step *= (change / largest).powf(0.7).clamp(1e-3, 1e3);
            }
            Ok(0.0)
        };
        let units = (0..point.x.len()).map(&mut unit).collect::<Result<_>>()?;
        Ok(Self { bounds, change, units, random: Random::new(0) })
    }

    fn moved(&self, x: &[f64], length: f64, direction: &[f64]) -> Vec<f64> {
        (0..x.len()).map(|at| self.bounds.clip(at, x[at] + length * direction[at] * self.units[at])).collect()
    }

    /// A point a step away that is lower, or else the proof that the gradients here cancel.
    pub fn look(&mut self, function: Scalar, point: &Point) -> Result<Found> {
        let (count, mut gradients) = (point.x.len(), Vec::new());
        let mut probe = point.x.clone();
        for _ in 0..20 * count + 20 {
            monitor::interrupt().check()?;
            let gradient = self.gradient_near(function, &probe)?;
            if !all_finite(&gradient) {
                break;
            }
            gradients.push(gradient);
            let shortest = self.shortest_mixture(&point.x, &mut gradients)?;
            let steepness = norm(&shortest);
            if steepness < 1e-5_f64.max(1e5 * f64::EPSILON * point.value.abs() / self.change) {
                return Ok(Found::Minimum);
            }
            let (mut length, mut lowest) = (-steepness.recip(), None);
            let mut wanted = point.value - 0.1 * steepness * self.change;
            loop {
                probe = self.moved(&point.x, length, &shortest);
                match if all_finite(&probe) { function(&probe)? } else { f64::NAN } {
                    value if value < wanted => (lowest, wanted) = (Some(probe.clone()), value),
                    _ => break,
                }
                length *= 2.0;
            }
            if let Some(x) = lowest {
                return Ok(Found::Lower(x, wanted));
            }
        }
        Ok(Found::Nothing)
    }

    /// In these units, and a little way off `x`, which may lie on a crease.
    fn gradient_near(&mut self, function: Scalar, x: &[f64]) -> Result<Vec<f64>> {
        let offset: Vec<f64> = x.iter().map(|_| self.random.normal()).collect();
        let mut x = self.moved(x, 0.1, &offset);
        let value = function(&x)?;
        let entry = |at: usize| match Stencil::within(self.bounds, at, x[at], 1e-4 * self.units[at]) {
            Some(stencil) => Ok(slope(function, &mut x, value, at, stencil, true)? * self.units[at] / self.change),
            None => Ok(0.0),
        };
        (0..offset.len()).map(entry).collect()
    }

    /// Less any part that presses on a bound nearby. The gradients that it does not use are dropped.
    fn shortest_mixture(&self, x: &[f64], gradients: &mut Vec<Vec<f64>>) -> Result<Vec<f64>> {
        let count = x.len();
        let sides = (0..count).flat_map(|at| [(at, -1.0), (at, 1.0)]);
        let walls: Vec<_> = sides.filter(|&(at, side)| self.bounds.room(at, x[at], side) <= self.units[at]).collect();
        // The last row asks for shares that add up to one.
        let mut system = Array2::zeros((count + 1, gradients.len() + walls.len()));
        for (mut column, gradient) in system.columns_mut().into_iter().zip(&*gradients) {
            column.assign(&aview1(&[&gradient[..], &[1.0]].concat()));
        }
        walls.iter().enumerate().for_each(|(wall, &(at, side))| system[[at, gradients.len() + wall]] = side);
        let (penalty, mut shares) = (Penalty { l1: 0.0, l2: 0.0, positive: true }, Array1::zeros(system.ncols()));
        let (gram, cross) = (gram(system.view())?, system.row(count));
        Quadratic { gram: gram.view(), cross, penalty, tolerance: 1e-14 }.minimise(&mut shares, &mut 0, 200)?;
        let mut is_used = shares.iter().map(|&share| share > 0.0);
        gradients.retain(|_| is_used.next() == Some(true));
        let sums = matvec(system.view(), shares.view())?;
        Ok((0..count).map(|at| sums[at] / sums[count]).collect())
    }
}

/// Whether the function's second differences near `point` shrink with the step, and not with its square. `steps` change
/// it by well over its rounding.
pub(super) fn has_kink(function: Scalar, point: &Point, steps: &[f64], bounds: &Bounds) -> Result<bool> {
    let (x, mut random, mut bends) = (&point.x, Random::new(0), [0.0; 2]);
    let room = |at: usize| bounds.room(at, x[at], 1.0).min(bounds.room(at, x[at], -1.0));
    let direction: Vec<f64> = (0..x.len()).map(|at| random.normal().signum() * steps[at].min(room(at))).collect();
    for (which, length) in [(0, 1.0), (0, -1.0), (1, 0.125), (1, -0.125)] {
        let place: Vec<f64> = (0..x.len()).map(|at| bounds.clip(at, x[at] + length * direction[at])).collect();
        bends[which] += function(&place)? - point.value;
    }
    Ok(bends[1] > (bends[0] / 32.0).max(1e-13 * point.value.abs()))
}
