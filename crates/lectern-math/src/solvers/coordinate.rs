//! Minimises `wᵀGw / 2 - cᵀw + l1 ‖w‖₁ + l2 ‖w‖² / 2` by coordinate descent.
//!
//! Descent soon finds which coefficients are not zero, and their signs, but then crawls if columns are correlated.
//! With the signs fixed the problem is a linear system, so solving that finishes exactly.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

use crate::linalg::{cholesky_in_place, matvec};
use crate::simd::vectorize;
use crate::{Result, lapack, monitor};

#[derive(Clone, Copy)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
    pub positive: bool,
}

impl Penalty {
    /// The part of a pull on a coefficient at zero that the penalty does not hold back.
    pub fn excess(self, pull: f64) -> f64 {
        if self.positive { (pull - self.l1).max(0.0) } else { (pull.abs() - self.l1).max(0.0).copysign(pull) + 0.0 }
    }

    /// How far a coefficient is from optimal, given the residual's product with its column.
    pub fn violation(self, w: f64, product: f64) -> f64 {
        if w == 0.0 { self.excess(product).abs() } else { (product - self.l2 * w - self.l1.copysign(w)).abs() }
    }
}

pub struct Quadratic<'a> {
    /// Symmetric, with contiguous rows.
    pub gram: ArrayView2<'a, f64>,
    pub cross: ArrayView1<'a, f64>,
    pub penalty: Penalty,
    /// The violation that is allowed for a column of length one.
    pub tolerance: f64,
}

impl Quadratic<'_> {
    /// Improves `w`, counting its sweeps. False if `most_sweeps` were not enough.
    pub fn minimise(&self, w: &mut Array1<f64>, sweeps: &mut usize, most_sweeps: usize) -> Result<bool> {
        let (lengths, interrupt) = ((&self.gram.diag() + self.penalty.l2).sqrt(), monitor::interrupt());
        let mut products = self.products(w)?;
        let mut since_solving = 0;
        loop {
            let allowed = self.tolerance + 8.0 * f64::EPSILON * w.abs().dot(&lengths);
            let optimal =
                |&w: &f64, &product: &f64, length: &f64| self.penalty.violation(w, product) <= allowed * length;
            if Zip::from(&*w).and(&products).and(&lengths).all(optimal) {
                return Ok(true);
            }
            if *sweeps >= most_sweeps {
                return Ok(false);
            }
            interrupt.check()?;
            let signs_changed = self.sweep(w, products.as_slice_mut().expect("contiguous"));
            (*sweeps, since_solving) = (*sweeps + 1, since_solving + 1);
            // A factorisation costs about as much as this many sweeps.
            let cost = 1 + w.iter().filter(|&&w| w != 0.0).count().pow(2) / (12 * w.len());
            if since_solving >= if signs_changed { 4 * cost + 4 } else { cost } {
                self.solve_with_signs(w)?;
                (products, since_solving) = (self.products(w)?, 0);
            }
        }
    }

    /// The residual's product with each column.
    fn products(&self, w: &Array1<f64>) -> Result<Array1<f64>> {
        Ok(&self.cross - &matvec(self.gram, w.view())?)
    }

    /// Sets each coefficient in turn to its best value. True if any changed its sign, or left or reached zero.
    fn sweep(&self, w: &mut Array1<f64>, products: &mut [f64]) -> bool {
        vectorize(
            #[inline(always)]
            |math| {
                let mut signs_changed = false;
                for (j, w) in w.iter_mut().enumerate() {
                    let row = self.gram.row(j).to_slice().expect("contiguous");
                    let curvature = row[j] + self.penalty.l2;
                    let best =
                        if curvature > 0.0 { self.penalty.excess(products[j] + row[j] * *w) / curvature } else { 0.0 };
                    if best != *w {
                        let change = *w - best;
                        for (product, &g) in products.iter_mut().zip(row) {
                            *product = math.mul_add(g, change, *product);
                        }
                        signs_changed |= best * *w <= 0.0;
                        *w = best;
                    }
                }
                signs_changed
            },
        )
    }

    /// Moves towards the minimum for the present signs. A coefficient that reaches zero on the way stays there.
    fn solve_with_signs(&self, w: &mut Array1<f64>) -> Result<()> {
        let Penalty { l1, l2, .. } = self.penalty;
        for _ in 0..16 {
            let active: Vec<usize> = (0..w.len()).filter(|&j| w[j] != 0.0).collect();
            let mut r = Array2::from_shape_fn((active.len(), active.len()), |(i, j)| self.gram[[active[i], active[j]]]);
            // The slight damping turns a direction of no curvature into a long step, which ends at a zero.
            r.diag_mut().mapv_inplace(|square| (square + l2) * (1.0 + 1e-13));
            if !cholesky_in_place(r.view_mut())? {
                break;
            }
            let products = self.products(w)?;
            let slope = active.iter().map(|&j| products[j] - l2 * w[j] - l1.copysign(w[j]));
            let mut step = Array1::from_iter(slope).insert_axis(Axis(1));
            lapack::solve_upper_transposed(r.view(), step.view_mut())?;
            lapack::solve_upper(r.view(), step.view_mut())?;
            let to_zero: Vec<f64> = active.iter().zip(&step).map(|(&j, step)| -w[j] / step).collect();
            let fraction = to_zero.iter().copied().filter(|&fraction| fraction > 0.0).fold(1.0, f64::min);
            for ((&j, step), &to_zero) in active.iter().zip(&step).zip(&to_zero) {
                w[j] = if to_zero == fraction { 0.0 } else { w[j] + fraction * step };
            }
            if fraction == 1.0 {
                break;
            }
        }
        Ok(())
    }
}
