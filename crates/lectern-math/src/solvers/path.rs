//! The lasso and the elastic net on one set of data, for any number of penalties.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::coordinate::{Penalty, Quadratic};
use crate::data::Sample;
use crate::least_squares::LinearMap;
use crate::linalg::columns::{centring, column_moments};
use crate::linalg::{gram, matmul, matvec, vector_norm};
use crate::rules::{NON_NEGATIVE, Numbers, POSITIVE};
use crate::text::brief;
use crate::{Result, bail, memory, monitor};

/// When coordinate descent stops, and where it may go.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_iter: usize,
    /// It stops when no column's correlation with the residual is further than this from optimal.
    pub tol: f64,
    /// Whether to keep every coefficient at zero or above.
    pub positive: bool,
}

impl Limits {
    pub const USUAL: Self = Self { max_iter: 10_000, tol: 1e-10, positive: false };
}

/// The penalties of a path.
#[derive(Clone, Debug)]
pub enum Alphas {
    /// So many, evenly spaced in their logarithms, down from the least that makes every coefficient zero.
    Count(usize),
    Given(Vec<f64>),
}

impl Numbers for Alphas {
    fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Count(count) => count.numbers(),
            Self::Given(alphas) => alphas.clone(),
        }
    }
}

enum Columns {
    /// With more rows than columns, their products are all that is needed.
    Gram(Array2<f64>),
    /// Centred and weighted. Products are made only among the columns that a solution may use.
    Wide { x: Array2<f64>, lengths: Array1<f64> },
}

pub(crate) struct Descent {
    columns: Columns,
    cross: Array2<f64>,
    x_mean: Array1<f64>,
    y_mean: Array1<f64>,
    y_lengths: Array1<f64>,
    total_weight: f64,
    limits: Limits,
}

impl Descent {
    pub fn new(sample: &Sample, intercept: bool, limits: Limits) -> Result<Self> {
        let (x, y, total_weight) = (sample.x.view(), sample.targets()?.view(), sample.total_weight());
        let about_origin = |[mean, variance]: [Array1<f64>; 2]| {
            let origin = &mean * f64::from(intercept);
            let lengths = ((variance + (mean - &origin).pow2()) * total_weight).sqrt();
            (origin, lengths)
        };
        let (y_mean, y_lengths) = about_origin(column_moments(y, sample.weights())?);
        let (columns, cross, x_mean) = if x.nrows() >= x.ncols() && x.ncols() <= 1500 {
            let products = sample.problem(intercept)?.products()?;
            (Columns::Gram(products.gram.as_standard_layout().into_owned()), products.cross, products.x_mean)
        } else {
            let (x_mean, lengths) = about_origin(column_moments(x, sample.weights())?);
            let (mut x, mut y) = (centring(x_mean.view()).of(x, "a centred copy")?, &y - &y_mean);
            if let Some(roots) = sample.weights().map(|weights| weights.sqrt().insert_axis(Axis(1))) {
                x *= &roots;
                y *= &roots;
            }
            let cross = matmul(x.t(), y.view())?;
            (Columns::Wide { x, lengths }, cross, x_mean)
        };
        Ok(Self { columns, cross, x_mean, y_mean, y_lengths, total_weight, limits })
    }

    /// The function with these coefficients: a column for each target, or any number for the only target.
    pub fn map(&self, coef: Array2<f64>) -> LinearMap {
        let levels = self.y_mean.broadcast(coef.ncols()).expect("a column for each target").to_owned();
        LinearMap::through(self.x_mean.clone(), levels, coef)
    }

    /// Improves `w` until it is the solution, and returns the number of sweeps.
    pub fn solve(&self, target: usize, alpha: f64, l1_ratio: f64, w: &mut Array1<f64>) -> Result<usize> {
        let (scaled, Limits { max_iter, tol, positive }) = (alpha * self.total_weight, self.limits);
        let penalty = Penalty { l1: scaled * l1_ratio, l2: (scaled * (1.0 - l1_ratio)).min(f64::MAX), positive };
        let (cross, tolerance, mut sweeps) = (self.cross.column(target), tol * self.y_lengths[target], 0);
        let converged = match &self.columns {
            Columns::Gram(gram) => {
                Quadratic { gram: gram.view(), cross, penalty, tolerance }.minimise(w, &mut sweeps, max_iter)?
            }
            Columns::Wide { x, lengths } => {
                let (mut settled, mut fitted) = (false, matvec(x.view(), w.view())?);
                loop {
                    let mut working: Vec<usize> = (0..w.len()).filter(|&j| w[j] != 0.0).collect();
                    let products = &cross - &matvec(x.t(), fitted.view())?;
                    let pull = |j: usize| penalty.violation(0.0, products[j]) / lengths[j];
                    let mut entering: Vec<usize> =
                        (0..w.len()).filter(|&j| w[j] == 0.0 && pull(j) > tolerance).collect();
                    if settled && entering.is_empty() {
                        break true;
                    }
                    entering.sort_by(|&a, &b| pull(b).total_cmp(&pull(a)));
                    working.extend(entering.iter().take((working.len() / 2).max(16)));
                    let mut used = memory::zeros(x.nrows(), working.len(), "the columns in use")?;
                    for (mut used, row) in used.rows_mut().into_iter().zip(x.rows()) {
                        used.iter_mut().zip(&working).for_each(|(value, &j)| *value = row[j]);
                    }
                    let (gram, cross) = (gram(used.view())?, cross.select(Axis(0), &working));
                    let (mut part, before) = (w.select(Axis(0), &working), sweeps);
                    let quadratic = Quadratic { gram: gram.view(), cross: cross.view(), penalty, tolerance };
                    settled = quadratic.minimise(&mut part, &mut sweeps, max_iter)?;
                    fitted = matvec(used.view(), part.view())?;
                    working.iter().zip(part).for_each(|(&j, value)| w[j] = value);
                    if !settled || sweeps == before {
                        break settled;
                    }
                }
            }
        };
        if !converged {
            monitor::warn(format!(
                "coordinate descent did not converge in {max_iter} sweeps at alpha = {}. \
                 Scale the features with StandardScaler, or raise alpha or max_iter",
                brief(alpha)
            ));
        }
        Ok(sweeps)
    }

    /// Descending.
    pub fn alphas(&self, alphas: &Alphas, eps: f64) -> Result<Array1<f64>> {
        match *alphas {
            Alphas::Given(ref given) => {
                let mut sorted = given.clone();
                sorted.sort_by(|a, b| b.total_cmp(a));
                Ok(sorted.into())
            }
            Alphas::Count(count) => {
                memory::check(count, 1 + self.cross.nrows(), "a path")?;
                let pulls = self.cross.column(0).mapv(|pull| if self.limits.positive { pull.max(0.0) } else { pull });
                let largest = (vector_norm(pulls.view(), f64::INFINITY) / self.total_weight).max(f64::MIN_POSITIVE);
                Ok(Array1::from_shape_fn(count, |i| largest * eps.min(1.0).powf(i as f64 / (count - 1).max(1) as f64)))
            }
        }
    }

    /// The coefficients for the first target, a column for each alpha. Each starts from the one before.
    pub fn path(&self, alphas: ArrayView1<f64>, l1_ratio: f64) -> Result<Array2<f64>> {
        let mut path = memory::zeros(self.cross.nrows(), alphas.len(), "a path")?;
        let mut w = Array1::zeros(path.nrows());
        monitor::as_one_job("lasso path", |report| -> Result<()> {
            for (index, &alpha) in alphas.iter().enumerate() {
                self.solve(0, alpha, l1_ratio, &mut w)?;
                path.slice_mut(s![.., index]).assign(&w);
                report(index + 1, alphas.len())?;
            }
            Ok(())
        })?;
        Ok(path)
    }
}

#[derive(Clone, Debug)]
pub struct LassoPath {
    /// Descending.
    pub alphas: Array1<f64>,
    /// Features × alphas.
    pub coefs: Array2<f64>,
    /// For each alpha, a bound on how far the objective is above its minimum.
    pub dual_gaps: Array1<f64>,
}

/// The minimisers of `‖y - Xw‖² / (2n) + alpha ‖w‖₁`. There is no intercept.
pub fn lasso_path(sample: &Sample, alphas: &Alphas, eps: f64, limits: Limits) -> Result<LassoPath> {
    NON_NEGATIVE.check("alphas", alphas)?;
    NON_NEGATIVE.check("tol", &limits.tol)?;
    POSITIVE.check("eps", &eps)?;
    sample.check_shapes()?;
    sample.check_finite()?;
    let (x, y) = (sample.x.view(), sample.targets()?.view());
    if y.ncols() != 1 || sample.weights.is_some() {
        bail!("lasso_path takes one target and no weights"; "give y as a vector");
    }
    let descent = Descent::new(sample, false, limits)?;
    let alphas = descent.alphas(alphas, eps)?;
    let (coefs, n) = (descent.path(alphas.view(), 1.0)?, x.nrows() as f64);
    let products = match &descent.columns {
        Columns::Gram(gram) => &descent.cross - matmul(gram.view(), coefs.view())?,
        Columns::Wide { x, .. } => &descent.cross - matmul(x.t(), matmul(x.view(), coefs.view())?.view())?,
    };
    let dual_gaps = Array1::from_shape_fn(alphas.len(), |i| {
        let (w, products, l1) = (coefs.column(i), products.column(i), alphas[i] * n);
        let pull = products.fold(0.0, |most: f64, &pull| most.max(if limits.positive { pull } else { pull.abs() }));
        let shrink = if pull > l1 { l1 / pull } else { 1.0 };
        let loss = descent.y_lengths[0].powi(2) - w.dot(&descent.cross.column(0)) - w.dot(&products);
        (0.5 * (1.0 - shrink).powi(2) * loss + l1 * vector_norm(w, 1.0) - shrink * w.dot(&products)).max(0.0) / n
    });
    Ok(LassoPath { alphas, coefs, dual_gaps })
}
