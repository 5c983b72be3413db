use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis};

use super::ridge::{Expansion, System};
use crate::linalg::columns::column_moments;
use crate::linalg::gram;
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, KernelFunction, Sample, model};
use crate::{Result, bail};

model! {
    /// A Gaussian process with a fixed kernel, given as for `KernelRidge`, and noise of variance `alpha`. `predict`
    /// takes `return_std` or `return_cov`. It learns `dual_coef_` and `log_marginal_likelihood_value_`.
    regressor GaussianProcessRegressor(kernel) {
        kernel: KernelFunction = KernelFunction::Rbf,
        gamma: Option<f64> = None => NON_NEGATIVE,
        /// The variance of the noise in `y`.
        alpha: f64 = 1e-10 => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
        /// Whether the process models `y` after it is given mean zero and variance one.
        normalize_y: bool = false,
    }
    example "GaussianProcessRegressor(alpha = 0.01).fit([0, 1, 2], [0, 1, 0]).predict([1, 5], return_std = true)"
    tested with { alpha: 0.01 }
}

pub struct Posterior {
    mean: Expansion,
    system: System,
    /// Of each target.
    scale: Array1<f64>,
}

impl Estimator for GaussianProcessRegressor {
    type Function = Posterior;

    fn abilities(&self) -> Abilities {
        Abilities { takes_kernel_matrix: self.kernel.is_precomputed(), holds_kernel_matrix: true, ..Abilities::USUAL }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (basis, y) = (self.kernel.on(&sample.x, self.gamma, self.degree, self.coef0), sample.targets()?);
        let system = System::new(&basis, Array1::from_elem(y.rows(), self.alpha).view())?;
        let log_determinant = match &system {
            System::Cholesky(r) => 2.0 * r.diag().ln().sum(),
            System::Spectral { reciprocals, .. } if reciprocals.iter().any(|&value| value < 0.0) => {
                bail!("the kernel matrix has a negative eigenvalue, so it is not a covariance"; "use another kernel, or raise alpha")
            }
            System::Spectral { reciprocals, .. } => {
                -reciprocals.iter().filter(|&&r| r > 0.0).map(|r| r.ln()).sum::<f64>()
            }
        };
        let [offset, variance] = match self.normalize_y {
            true => column_moments(y.view(), None)?,
            false => [Array1::zeros(y.columns()), Array1::ones(y.columns())],
        };
        let scale = variance.mapv(|variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
        let targets = (&y.view() - &offset) / &scale;
        let coef = system.solve(targets.view())?;
        let evidence =
            -0.5 * ((&targets * &coef).sum() + y.columns() as f64 * (log_determinant + y.rows() as f64 * TAU.ln()));
        let dual = Data::shaped(coef.clone(), y.is_vector());
        let mean = Expansion { basis, coef: coef * &scale, offset, as_vector: y.is_vector() };
        let fit = Fit::new(Posterior { mean, system, scale }).with("alpha_", dual.clone()).with("dual_coef_", dual);
        Ok(fit.with("log_marginal_likelihood_value_", evidence))
    }
}

impl Fitted for Posterior {
    fn apply(&self, x: &Data) -> Result<Data> {
        self.mean.apply(x)
    }

    fn std(&self, x: &Data) -> Result<Array2<f64>> {
        let basis = &self.mean.basis;
        basis.by_blocks(x.view(), self.scale.len(), |block| {
            let explained = self.system.whiten(basis.cross(block)?.reversed_axes())?;
            let variance = basis.diagonal(block)? - explained.map_axis(Axis(0), |column| column.dot(&column));
            Ok(variance.mapv(|variance| variance.max(0.0).sqrt()).insert_axis(Axis(1)) * &self.scale)
        })
    }

    fn covariance(&self, x: &Data) -> Result<Array2<f64>> {
        if self.scale.len() != 1 {
            bail!("the covariance is of one target, but y has {} columns", self.scale.len(); "use return_std = true");
        }
        let prior = self.mean.basis.among(x.view())?;
        let explained = self.system.whiten(self.mean.basis.cross(x.view())?.reversed_axes())?;
        Ok((prior - gram(explained.view())?) * self.scale[0].powi(2))
    }
}
