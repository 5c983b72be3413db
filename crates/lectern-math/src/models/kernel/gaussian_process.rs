use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::function::Basis;
use super::ridge::{Expansion, System};
use crate::kernels::covariance::evidence::{Evidence, log_density};
use crate::kernels::{self, Covariance};
use crate::linalg::columns::column_moments;
use crate::linalg::{gram, matmul, svd};
use crate::models::{
    Abilities, Data, Estimator, Fit, Fitted, KernelFunction, Randomness, Sample, Value, model, setting,
};
use crate::random::Random;
use crate::{Result, bail, memory};

model! {
    /// A Gaussian process with noise of variance `alpha`, which is a number or has one for each row. A kernel such as
    /// `1.0 * RBF(1) + WhiteKernel(0.1)` is tuned to the greatest marginal likelihood, unless `optimizer = ()`; a name or a function stays fixed. `predict` takes
    /// `return_std` or `return_cov`. It learns `kernel_`, `dual_coef_` and `log_marginal_likelihood_value_`.
    regressor GaussianProcessRegressor(kernel) {
        kernel: KernelFunction = KernelFunction::Rbf,
        gamma: Option<f64> = None => NON_NEGATIVE,
        /// The variance of the noise in `y`.
        alpha: Noise = Noise::Same(1e-10) => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
        /// Whether the process models `y` after it is given mean zero and variance one.
        normalize_y: bool = false,
        optimizer: Optimizer = Optimizer::QuasiNewton,
        /// How many more starts tuning makes, drawn between the kernel's bounds.
        n_restarts_optimizer: usize = 0,
        random_state: Randomness = Randomness::Entropy,
    }
    example "GaussianProcessRegressor(alpha = 0.01).fit([0, 1, 2], [0, 1, 0]).predict([1, 5], return_std = true)"
    tested with { alpha: Noise::Same(0.01) }
}

/// The variance of the noise in `y`.
#[derive(Clone, Debug, PartialEq)]
pub enum Noise {
    Same(f64),
    ByRow(Vec<f64>),
}

setting!(Noise, "a number, or a vector with one for each row", {
    value => f64::from_value(value).map(Self::Same).or_else(|| Vec::from_value(value).map(Self::ByRow))?,
}, |noise| match noise {
    Self::Same(variance) => variance.to_value(),
    Self::ByRow(variances) => variances.to_value(),
});

impl Noise {
    fn of_rows(&self, rows: usize) -> Result<Array1<f64>> {
        match self {
            Self::Same(variance) => Ok(Array1::from_elem(rows, *variance)),
            Self::ByRow(variances) if variances.len() == rows => Ok(variances.clone().into()),
            Self::ByRow(variances) => bail!("alpha has {} values, but X has {rows} rows", variances.len();
                "give one for each row, or a single number, as validation needs"),
        }
    }
}

/// What tunes a kernel's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimizer {
    QuasiNewton,
    /// They stay as they were given.
    None,
}

setting!(Optimizer, r#""fmin_l_bfgs_b", or () to keep the kernel as it is"#, {
    Value::Text(text) if text == "fmin_l_bfgs_b" => Self::QuasiNewton,
    Value::None => Self::None,
}, |optimizer| if *optimizer == Self::None { Value::None } else { "fmin_l_bfgs_b".into() });

pub struct Posterior {
    mean: Expansion,
    system: System,
    /// Of each target.
    scale: Array1<f64>,
    /// As the process models them.
    targets: Array2<f64>,
    noise: Array1<f64>,
    evidence: f64,
}

impl GaussianProcessRegressor {
    /// With the kernel as it was given.
    fn prior(&self, x: &Data) -> Basis {
        match &self.kernel {
            KernelFunction::Value(kernel) => Basis::of_value(kernel.clone(), x, self.gamma),
            other => other.on(x, self.gamma, self.degree, self.coef0),
        }
    }

    fn tuned(&self, x: &Data, y: ArrayView2<f64>, noise: ArrayView1<f64>) -> Result<Basis> {
        let prior = self.prior(x);
        let Some(kernel) = prior.value() else {
            if self.n_restarts_optimizer > 0 {
                bail!("n_restarts_optimizer is for tuning, but a kernel that is a name or a function stays fixed";
                    "give one such as 1.0 * RBF(1) + WhiteKernel(0.1)");
            }
            return Ok(prior);
        };
        if self.optimizer == Optimizer::None {
            return Ok(prior);
        }
        let uniform = |count| match count {
            0 => Ok(Vec::new()),
            _ => self.random_state.with(|random| random.many(count, Random::uniform)),
        };
        let evidence = Evidence { x: x.view(), y: y.view(), noise: noise.view() };
        Ok(Basis::of_value(evidence.maximise(kernel, self.n_restarts_optimizer, uniform)?, x, None))
    }

    /// A column for each of `count` functions that the process allows before it has seen any data.
    pub fn sample_prior(&self, x: impl Into<Data>, count: usize, random: &Randomness) -> Result<Array2<f64>> {
        let x = x.into();
        deviations(self.prior(&x).among(x.view())?.view(), count, random)
    }
}

/// Columns with mean zero and this covariance, drawn as NumPy draws them.
fn deviations(covariance: ArrayView2<f64>, count: usize, random: &Randomness) -> Result<Array2<f64>> {
    let (_, values, vectors) = svd(covariance)?;
    memory::check(values.len(), count, "the samples")?;
    let normals = random.with(|random| random.normals(count * values.len()))?;
    let normals = Array2::from_shape_vec((count, values.len()), normals).expect("the size is the same");
    matmul(vectors.t(), (normals * values.sqrt()).t())
}

impl Estimator for GaussianProcessRegressor {
    type Function = Posterior;

    fn abilities(&self) -> Abilities {
        Abilities { holds_kernel_matrix: true, ..self.kernel.abilities() }
    }

    fn stays_on_thread(&self) -> bool {
        self.kernel.stays_on_thread() || (self.n_restarts_optimizer > 0 && self.random_state.is_shared())
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Posterior>> {
        let y = sample.targets()?;
        let [offset, variance] = match self.normalize_y {
            true => column_moments(y.view(), None)?,
            false => [Array1::zeros(y.columns()), Array1::ones(y.columns())],
        };
        let scale = variance.mapv(|variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
        let targets = (&y.view() - &offset) / &scale;
        let noise = self.alpha.of_rows(y.rows())?;
        let basis = self.tuned(&sample.x, targets.view(), noise.view())?;
        let is_noisy = noise.iter().all(|&variance| variance > 0.0);
        let factored = if basis.value().is_some() && is_noisy { System::as_tuned(&basis, noise.view())? } else { None };
        let system = factored.map_or_else(|| System::new(&basis, noise.view()), Ok)?;
        let log_determinant = match &system {
            System::Cholesky(r) => 2.0 * r.diag().ln().sum(),
            System::Spectral { reciprocals, .. } if reciprocals.iter().any(|&value| value < 0.0) => {
                bail!("the kernel matrix has a negative eigenvalue, so it is not a covariance"; "use another kernel, or raise alpha")
            }
            System::Spectral { reciprocals, .. } => {
                -reciprocals.iter().filter(|&&r| r > 0.0).map(|r| r.ln()).sum::<f64>()
            }
        };
        let coef = system.solve(targets.view())?;
        let evidence = log_density(targets.view(), coef.view(), log_determinant);
        let (dual, kernel) = (Data::shaped(coef.clone(), y.is_vector()), basis.value().cloned());
        let mean = Expansion { basis, coef: coef * &scale, offset, as_vector: y.is_vector() };
        let kernel = kernel.map_or_else(|| self.kernel.clone(), KernelFunction::Value);
        Ok(Fit::new(Posterior { mean, system, scale, targets, noise, evidence })
            .with("kernel_", crate::models::Setting::to_value(&kernel))
            .with("alpha_", dual.clone())
            .with("dual_coef_", dual)
            .with("log_marginal_likelihood_value_", evidence))
    }
}

impl Posterior {
    /// As it was tuned, unless it was given as a name or a function.
    pub fn kernel(&self) -> Option<&Covariance> {
        self.mean.basis.value()
    }

    pub fn log_marginal_likelihood(&self) -> f64 {
        self.evidence
    }

    /// The log marginal likelihood and its gradient, if the kernel had these logarithms of its parameters.
    pub fn log_marginal_likelihood_at(&self, theta: &[f64]) -> Result<(f64, Array1<f64>)> {
        let Some(kernel) = self.kernel() else {
            bail!("a kernel that is a name or a function has no theta"; "give one such as 1.0 * RBF(1)")
        };
        let (x, mut gradient) = (self.mean.basis.points.view(), vec![0.0; theta.len()]);
        let evidence = Evidence { x, y: self.targets.view(), noise: self.noise.view() };
        let value =
            evidence.of(&kernel.with_theta(theta)?, &mut kernels::allocate(x.nrows(), x.nrows())?, &mut gradient)?;
        Ok((value, gradient.into()))
    }

    /// A column for each of `count` functions that the data allows.
    pub fn sample(&self, x: impl Into<Data>, count: usize, random: &Randomness) -> Result<Array2<f64>> {
        if self.scale.len() != 1 {
            bail!("sample_y draws one target, but y has {} columns", self.scale.len(); "fit each on its own: y[:, 0]");
        }
        let x = x.into();
        Ok(deviations(self.covariance(&x)?.view(), count, random)? + self.apply(&x)?.view())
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
