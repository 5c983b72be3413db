//! Cleveland's robust local regression, with statsmodels' choices.

use lectern_host::{Result, bail, memory, monitor, parallel};
use lectern_math::array::{Reduction, interp};
use lectern_math::{Array, Operand};

#[derive(Clone, Copy, Debug)]
pub struct Lowess {
    /// The share of the points that each line is fitted to.
    pub frac: f64,
    /// How many times the fit is repeated with less weight on outliers.
    pub rounds: usize,
    /// Within this distance of a fitted point, others are interpolated.
    pub delta: f64,
}

/// Points in the order of x, with the weight that their residuals leave them.
struct Points<'a> {
    x: &'a [f64],
    y: &'a [f64],
    weights: Vec<f64>,
    neighbours: usize,
}

impl Lowess {
    /// The smooth curve at each of `places`, or else at each x. The points are finite, and x ascends.
    pub fn smooth(&self, x: &[f64], y: &[f64], places: Option<&[f64]>) -> Result<Vec<f64>> {
        if !(self.frac > 0.0 && self.frac <= 1.0) {
            bail!("frac is a share of the points, above 0 and at most 1, not {}", self.frac);
        }
        if !(0.0..).contains(&self.delta) {
            bail!("delta is a distance along x, and cannot be {}", self.delta);
        }
        if x.len() < 2 {
            bail!("a smooth line needs at least 2 points with both x and y, but there are {}", x.len());
        }
        memory::check(x.len().max(places.map_or(0, <[f64]>::len)), 8, "a smooth line")?;
        let neighbours = ((self.frac * x.len() as f64 + 1e-10) as usize).clamp(2, x.len());
        let mut points = Points { x, y, weights: vec![1.0; x.len()], neighbours };
        let anchors = self.anchors(x);
        let anchor_x: Vec<_> = anchors.iter().map(|&row| x[row]).collect();
        let fitted = |points: &Points| {
            let mut fits = points.fit_each(&anchor_x)?;
            fits.iter_mut().zip(&anchors).filter(|(fit, _)| fit.is_nan()).for_each(|(fit, &row)| *fit = y[row]);
            interp(Array::from(x.to_vec()).into(), &anchor_x, &fits, None, None)?.into_array().to_vec()
        };
        for _ in 0..self.rounds {
            monitor::interrupt().check()?;
            points.weights = robust_weights(y, &fitted(&points)?)?;
        }
        places.map_or_else(|| fitted(&points), |places| points.fit_each(places))
    }

    /// The rows at which a line is fitted: after each, the farthest within `delta`, or else the next with another x.
    fn anchors(&self, x: &[f64]) -> Vec<usize> {
        let next = |&row: &usize| {
            let [tied, near] = [0.0, self.delta].map(|reach| x.partition_point(|&other| other <= x[row] + reach));
            (tied < x.len()).then(|| tied.max(near.min(x.len() - 1) - 1))
        };
        std::iter::successors(Some(0), next).collect()
    }
}

impl Points<'_> {
    fn fit_each(&self, places: &[f64]) -> Result<Vec<f64>> {
        let batch = (200_000 / self.neighbours).max(1);
        let fit = |at: usize| places[at * batch..].iter().take(batch).map(|&place| self.fit(place)).collect::<Vec<_>>();
        Ok(parallel::map(places.len().saturating_mul(4 * self.neighbours), places.len().div_ceil(batch), fit)?.concat())
    }

    /// The height at `place` of the weighted line through its neighbours. NaN unless two of them have any weight.
    fn fit(&self, place: f64) -> f64 {
        let (x, count) = (self.x, self.neighbours);
        let (mut start, mut last_start) = (0, x.len() - count);
        while start < last_start {
            let middle = start.midpoint(last_start);
            if place > x[middle].midpoint(x[middle + count]) { start = middle + 1 } else { last_start = middle }
        }
        let radius = (place - x[start]).max(x[start + count - 1] - place);
        // Where all the neighbours lie at the very place, every point there counts.
        let (rows, scale) = match radius {
            0.0 => (x.partition_point(|&x| x < place)..x.partition_point(|&x| x <= place), 0.0),
            _ => (start..start + count, 1.0 / radius),
        };
        let base = self.y[rows.start];
        let (mut sums, mut used) = ([0.0; 5], 0);
        for ((&x, &y), &trust) in x[rows.clone()].iter().zip(&self.y[rows.clone()]).zip(&self.weights[rows]) {
            let (across, up) = ((x - place) * scale, y - base);
            let near = 1.0 - (across * across * across).abs();
            let weight = near * near * near * trust;
            let terms = [weight, weight * across, weight * up, weight * across * across, weight * across * up];
            sums = std::array::from_fn(|at| sums[at] + terms[at]);
            used += usize::from(weight > 1e-12);
        }
        let [_, across, up, squares, products] = sums.map(|sum| sum / sums[0]);
        let spread = squares - across * across;
        let slope = if spread > 1e-12 { (products - across * up) / spread } else { 0.0 };
        if used < 2 { f64::NAN } else { base + (up - slope * across) }
    }
}

/// Tukey's biweight of each residual, which is 0 from six times their median size.
fn robust_weights(y: &[f64], fitted: &[f64]) -> Result<Vec<f64>> {
    let sizes: Vec<_> = y.iter().zip(fitted).map(|(y, fit)| (y - fit).abs()).collect();
    let Operand::Number(median) = Array::from(sizes.clone()).reduce(Reduction::Median, None)? else {
        unreachable!("a vector has one median")
    };
    let weight = |size: f64| if size == 0.0 { 1.0 } else { (1.0 - (size / (6.0 * median)).min(1.0).powi(2)).powi(2) };
    Ok(sizes.into_iter().map(weight).collect())
}
