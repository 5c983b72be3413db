//! The inverse of the Hessian at a minimum, from the function's values.

use ndarray::{Array1, Array2, ArrayView1, aview1};

use super::Bounds;
use super::differences::Scalar;
use crate::linalg::{eigh, gram, matmul};
use crate::{Error, Result, bail, memory, monitor};

/// A function near a point, where it is `value`.
struct Around<'a> {
    function: Scalar<'a>,
    x: ArrayView1<'a, f64>,
    value: f64,
    bounds: &'a Bounds,
}

impl Around<'_> {
    /// The second difference over `step`, which is NaN if that leaves the bounds.
    fn bend(&mut self, step: &Array1<f64>) -> Result<f64> {
        monitor::interrupt().check()?;
        let mut sum = 0.0;
        for place in [&self.x + step, &self.x - step] {
            if place.iter().enumerate().any(|(at, &value)| self.bounds.clip(at, value) != value) {
                return Ok(f64::NAN);
            }
            sum += (self.function)(&place.to_vec())? - self.value;
        }
        Ok(sum)
    }

    /// The Hessian in the basis of the rows of `steps`, over `unit`, and the most that halving a step changes of it.
    fn bends(&mut self, steps: &Array2<f64>, unit: f64) -> Result<(Array2<f64>, f64)> {
        let (mut bends, mut error) = (Array2::<f64>::zeros(steps.dim()), 0.0);
        for (i, step) in steps.rows().into_iter().enumerate() {
            bends[[i, i]] = self.bend(&step.to_owned())? / unit;
            error = (4.0 * self.bend(&(&step / 2.0))? / unit - bends[[i, i]]).abs().max(error);
            for j in 0..i {
                let both = self.bend(&(&step + &steps.row(j)))? / unit;
                bends[[i, j]] = (both - bends[[i, i]] - bends[[j, j]]) / 2.0;
                bends[[j, i]] = bends[[i, j]];
            }
        }
        Ok((bends, error))
    }

    /// The step along an axis whose second difference agrees best with that of twice the step, and that difference.
    fn steadiest(&mut self, at: usize) -> Result<Option<[f64; 2]>> {
        let (count, rounding) = (self.x.len(), 4.0 * f64::EPSILON * self.value.abs());
        let mut step = (0.1 * self.x[at].abs().max(1.0)).log2().floor().exp2();
        let mut over = |step: f64| self.bend(&Array1::from_shape_fn(count, |j| if j == at { step } else { 0.0 }));
        let mut last = over(step)?;
        while last.abs() < 1e10 * rounding && step < 1e30 {
            step *= 16.0;
            last = over(step)?;
        }
        let mut best = (1e-3, None);
        for _ in 0..200 {
            step /= 2.0;
            let bend = over(step)?;
            let error = ((last / 4.0 - bend).abs() + rounding) / bend.abs();
            if error < best.0 {
                best = (error, Some([step, bend]));
            }
            if error < 1e-7 || bend.abs() <= rounding || best.1.is_some() && error > 10.0 * best.0 {
                break;
            }
            last = bend;
        }
        Ok(best.1)
    }
}

/// `x` is a minimum of `function`, which is called only within `bounds`.
pub fn inverse_hessian(function: Scalar, x: &[f64], bounds: &Bounds) -> Result<Array2<f64>> {
    let count = x.len();
    memory::check(count, 8 * count, "the Hessian")?;
    if let Some(at) = (0..count).find(|&at| x[at] == bounds.lower[at] || x[at] == bounds.upper[at]) {
        bail!("x[{at}] is at a bound, so the Hessian cannot be measured there";
            "write that value into the function, and minimise over the other parameters");
    }
    let singular = || {
        Error::new("the function does not curve upwards in every direction here, so its Hessian has no inverse")
            .hint("it must be smooth, with a minimum that fixes every parameter; try fewer parameters, or a penalty")
    };
    let mut around = Around { value: function(x)?, function, x: aview1(x), bounds };
    let axes = (0..count).map(|at| around.steadiest(at)?.filter(|[_, bend]| *bend > 0.0).ok_or_else(singular));
    let axes = axes.collect::<Result<Vec<_>>>()?;
    let mut wanted = axes.iter().fold(f64::INFINITY, |least, [_, bend]| bend.min(least));
    let lengths = Array1::from_iter(axes.iter().map(|[step, bend]| step * (wanted / bend).sqrt()));
    let (mut steps, mut best) = (Array2::from_diag(&lengths), (1e-3, None));
    // Along the axes, rounding hides a narrow valley. So each round measures along the principal axes of the last, with
    // shorter steps if the function is not yet a parabola over them.
    for _ in 0..8 {
        let (bends, error) = around.bends(&steps, wanted)?;
        if !bends.iter().all(|bend| bend.is_finite()) {
            break;
        }
        let (values, vectors) = eigh(bends.view())?;
        steps = matmul((vectors / values.mapv(|value| value.abs().max(1e-6).sqrt())).t(), steps.view())?;
        if values[0] > 0.25 && error < best.0 {
            best = (error, Some(gram(steps.view())? / wanted));
        }
        if best.0 < 1e-6 {
            break;
        }
        if error > 1e-6 && wanted > 1e-7 * around.value.abs() {
            (steps, wanted) = (steps / 8.0, wanted / 64.0);
        }
    }
    best.1.ok_or_else(singular)
}
