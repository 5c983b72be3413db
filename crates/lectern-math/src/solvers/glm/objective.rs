//! Passes over the rows: the loss with its gradient, and the test of separation.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};

use super::columns::Functions;
use super::design::Design;
use super::family::{self, Family, Terms};
use crate::linalg::blocks::RowBlocks;
use crate::simd::{Function, Math, vectorize};
use crate::{Result, lapack, memory};

/// The mean loss of the rows, and the penalty. Its argument has a row of coefficients for each linear predictor.
pub(super) struct Objective<'a, 'x> {
    pub design: &'a Design<'x>,
    pub family: Family,
    pub y: &'a [f64],
    /// Weights that add up to one.
    pub shares: &'a [f64],
    pub offset: Option<&'a [f64]>,
}

pub(super) struct Point {
    pub theta: Array2<f64>,
    pub loss: f64,
    /// Differences in the loss below this are rounding.
    pub noise: f64,
    pub gradient: Array2<f64>,
}

/// A row may move the wrong way by this share of the largest move, and still count as separated.
const OVERLAP: f64 = 1e-10;

/// Runs `$body` with `$terms` bound to the function of a family that has one linear predictor.
macro_rules! with_terms {
    ($family:expr, $terms:ident => $body:expr, $multinomial:expr) => {
        match $family {
            Family::Binomial => {
                let $terms = family::binomial;
                $body
            }
            Family::Poisson => {
                let $terms = family::poisson;
                $body
            }
            Family::Gamma => {
                let $terms = family::gamma;
                $body
            }
            Family::GammaInverse => {
                let $terms = family::gamma_inverse;
                $body
            }
            Family::Multinomial(_) => $multinomial,
        }
    };
}
pub(super) use with_terms;

impl Objective<'_, '_> {
    /// Blocks that stay in cache between the two products.
    fn blocks(&self) -> RowBlocks {
        let ((rows, columns), predictors) = (self.design.z.dim(), self.family.predictors());
        let least = if !self.design.z.is_by_rows() {
            256
        } else if predictors > 1 {
            64
        } else {
            8
        };
        let height = ((1 << 15) / (columns + predictors)).clamp(least, 1024);
        RowBlocks::new(rows, height, 100 * predictors + (12 + 4 * predictors) * columns).keeping(predictors * columns)
    }

    /// The linear predictors of every `step`th of some rows.
    pub fn predictors(&self, functions: &Functions, rows: Range<usize>, step: usize) -> Result<Array2<f64>> {
        let mut eta = self.design.z.apply(functions, rows.clone(), step)?;
        if let Some(offset) = self.offset {
            eta += &ArrayView1::from(offset).slice(s![rows;step]);
        }
        Ok(eta)
    }

    pub fn at(&self, theta: Array2<f64>) -> Result<Point> {
        let (blocks, z) = (self.blocks(), &self.design.z);
        let functions = z.functions(theta.view());
        let start = || Ok((z.no_products(theta.nrows()), [0.0; 2], vec![0.0; 2 * blocks.height()], Vec::new()));
        let shares = blocks.fold(start, |(gradient, [loss, size], room, logarithms), rows| {
            let mut eta = self.predictors(&functions, rows.clone(), 1)?;
            let (losses, excess) = room[..2 * rows.len()].split_at_mut(rows.len());
            let (y, shares) = (&self.y[rows.clone()], &self.shares[rows.clone()]);
            let values = eta.as_slice_mut().expect("contiguous");
            with_terms!(
                self.family,
                terms => into_slopes(terms, values, y, shares, losses, excess),
                into_class_slopes(values, y, shares, losses, excess)
            );
            let mut logged = 0.0;
            if matches!(self.family, Family::Binomial | Family::Multinomial(_)) {
                let logarithms = memory::scratch(logarithms, y.len(), |out| Function::Log1p.replace(Some(excess), out));
                logged = lapack::dot(shares, logarithms)?;
            }
            *loss += lapack::dot(shares, losses)? + logged;
            losses.iter_mut().for_each(|loss| *loss = loss.abs());
            *size += lapack::dot(shares, losses)? + logged;
            z.add_products(eta.view(), rows, gradient.view_mut())
        })?;
        let mut gradient = self.design.pull(theta.view())?;
        let mut loss = (&gradient * &theta).sum() / 2.0;
        let mut size = loss;
        for (part, sums, ..) in shares {
            gradient += &z.standardised(&part);
            loss += sums[0];
            size += sums[1];
        }
        Ok(Point { theta, loss, noise: 1e-12 * size, gradient })
    }

    /// The most that `step` changes any row's linear predictor, as a share of that predictor or of `unit`.
    pub fn largest_change(&self, theta: ArrayView2<f64>, step: ArrayView2<f64>, unit: f64) -> Result<f64> {
        let z = &self.design.z;
        let (before, changes) = (z.functions(theta), z.functions(step));
        let shares = self.blocks().fold(
            || Ok(0.0),
            |largest: &mut f64, rows| {
                let (mut before, mut changes) = (z.apply(&before, rows.clone(), 1)?, z.apply(&changes, rows, 1)?);
                if before.nrows() > 1 {
                    // A class's predictor counts only beside that of the likeliest.
                    for (mut etas, mut changes) in before.columns_mut().into_iter().zip(changes.columns_mut()) {
                        let top = (0..etas.len()).fold(0, |top, at| if etas[at] > etas[top] { at } else { top });
                        let (eta, change) = (etas[top], changes[top]);
                        etas -= eta;
                        changes -= change;
                    }
                }
                for (eta, change) in before.iter().zip(&changes) {
                    *largest = largest.max(change.abs() / eta.abs().max(unit));
                }
                Ok(())
            },
        )?;
        Ok(shares.into_iter().fold(0.0, f64::max))
    }

    /// How many rows fit better and better without end as the coefficients move along `direction`, if none fits worse.
    pub fn separated_rows(&self, direction: ArrayView2<f64>) -> Result<usize> {
        let functions = self.design.z.functions(direction);
        let mut moves = memory::zeros(self.y.len(), 2, "the rows' margins")?;
        self.blocks().fill(moves.view_mut(), |rows, mut out| {
            let eta = self.design.z.apply(&functions, rows.clone(), 1)?;
            for ((eta, &y), mut out) in eta.columns().into_iter().zip(&self.y[rows]).zip(out.rows_mut()) {
                [out[0], out[1]] = match self.family {
                    Family::Multinomial(_) => {
                        let margins = eta.iter().map(|other| eta[y as usize] - other);
                        margins.fold([0.0; 2], |[least, most], margin| [margin.min(least), margin.max(most)])
                    }
                    Family::Binomial if y == 1.0 => [eta[0]; 2],
                    _ if y == 0.0 => [-eta[0]; 2],
                    _ => [-eta[0].abs(); 2],
                };
            }
            Ok(())
        })?;
        let (worst, best) = (moves.index_axis(Axis(1), 0), moves.index_axis(Axis(1), 1));
        let slack = OVERLAP * best.fold(0.0, |most, &gain| gain.max(most));
        let none_loses = worst.iter().all(|&gain| gain >= -slack);
        Ok(if none_loses { best.iter().filter(|&&gain| gain > 1e3 * slack).count() } else { 0 })
    }
}

/// Replaces the linear predictors by the weighted slopes.
fn into_slopes(
    terms: impl Fn(Math, f64, f64) -> Terms,
    eta: &mut [f64],
    y: &[f64],
    shares: &[f64],
    losses: &mut [f64],
    excess: &mut [f64],
) {
    vectorize(
        #[inline(always)]
        |math| {
            for ((((eta, &y), share), loss), excess) in eta.iter_mut().zip(y).zip(shares).zip(losses).zip(excess) {
                let terms = terms(math, *eta, y);
                (*eta, *loss, *excess) = (share * terms.slope, terms.loss, terms.excess);
            }
        },
    );
}

/// Replaces each class's linear predictors, which follow one another, by their exponentials over the row's largest.
/// Gives the largest.
#[inline(always)]
pub(super) fn exponentiate(math: Math, eta: &mut [f64], rows: usize) -> Vec<f64> {
    let mut largest = vec![f64::NEG_INFINITY; rows];
    for class in eta.chunks_exact(rows) {
        for (largest, &eta) in largest.iter_mut().zip(class) {
            *largest = if eta > *largest { eta } else { *largest };
        }
    }
    for class in eta.chunks_exact_mut(rows) {
        for (eta, largest) in class.iter_mut().zip(&largest) {
            *eta = math.exp(*eta - largest);
        }
    }
    largest
}

/// Like [`into_slopes`]. The other classes are summed apart from the true one, so that a sure row keeps its digits.
fn into_class_slopes(eta: &mut [f64], y: &[f64], shares: &[f64], losses: &mut [f64], excess: &mut [f64]) {
    let rows = y.len();
    let own = |eta: &[f64]| -> Vec<f64> { (0..rows).map(|row| eta[y[row] as usize * rows + row]).collect() };
    let own_predictors = own(eta);
    vectorize(
        #[inline(always)]
        |math| {
            let largest = exponentiate(math, eta, rows);
            let (mut factors, mut others) = (own(eta), vec![0.0; rows]);
            for (class, values) in eta.chunks_exact(rows).enumerate() {
                for ((others, &value), &y) in others.iter_mut().zip(values).zip(y) {
                    *others += if y == class as f64 { 0.0 } else { value };
                }
            }
            for row in 0..rows {
                losses[row] = largest[row] - own_predictors[row];
                excess[row] = (factors[row] - 1.0) + others[row];
                factors[row] = shares[row] / (factors[row] + others[row]);
            }
            for (class, values) in eta.chunks_exact_mut(rows).enumerate() {
                for (((value, &others), factor), &y) in values.iter_mut().zip(&others).zip(&factors).zip(y) {
                    *value = factor * if y == class as f64 { -others } else { *value };
                }
            }
        },
    );
}
