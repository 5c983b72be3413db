use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::function::Basis;
use crate::lapack::{self, ColumnMajor};
use crate::linalg::{cholesky_in_place, matmul, matvec, rank_cutoff, vector_norm};
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, KernelFunction, Sample, Value, model};
use crate::{Result, monitor};

model! {
    /// Solves (K + alpha I) a = y for `dual_coef_`. `kernel` is "linear", "poly", "rbf", "laplacian", "precomputed",
    /// or a function from two matrices to their kernel matrix. `gamma` is by default 1 over the number of features.
    regressor KernelRidge(alpha) {
        alpha: f64 = 1.0 => NON_NEGATIVE,
        kernel: KernelFunction = KernelFunction::Linear,
        /// By default, the reciprocal of the number of features.
        gamma: Option<f64> = None => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
        /// Whether to add a constant, which is not penalised.
        fit_intercept: bool = false,
    }
    example "KernelRidge(kernel = \"rbf\", alpha = 0.01).fit([0, 1, 2], [0, 1, 0]).predict([0.5, 1])"
    tested with { kernel: KernelFunction::Rbf, alpha: 0.01, fit_intercept: true }
}

/// `K` plus a diagonal, factored.
pub(super) enum System {
    /// In the upper triangle.
    Cholesky(Array2<f64>),
    /// The reciprocals of the eigenvalues are zero where those are only rounding.
    Spectral { vectors: Array2<f64>, reciprocals: Array1<f64> },
}

impl System {
    pub fn new(basis: &Basis, ridge: ArrayView1<f64>) -> Result<Self> {
        let mut matrix = basis.matrix(false)?;
        let noise = rank_cutoff(matrix.dim()) * vector_norm(matrix.diag(), f64::INFINITY);
        let surely_regular = basis.usual().is_some() && ridge.iter().all(|&ridge| ridge > 1e3 * noise);
        matrix.diag_mut().scaled_add(1.0, &ridge);
        if cholesky_in_place(matrix.view_mut())? && (surely_regular || lapack::least_eigenvalue(matrix.view())? > noise)
        {
            return Ok(Self::Cholesky(matrix));
        }
        drop(matrix);
        let mut vectors = ColumnMajor::copy_of(basis.matrix(false)?.t())?;
        vectors.view_mut().diag_mut().scaled_add(1.0, &ridge);
        let values = lapack::eigh(&mut vectors, true)?;
        let cutoff = noise.max(4.0 * f64::EPSILON * vector_norm(values.view(), f64::INFINITY));
        let reciprocals = values.mapv(|value| if value.abs() > cutoff { value.recip() } else { 0.0 });
        let rank = reciprocals.iter().filter(|&&value| value != 0.0).count();
        if rank < values.len() {
            monitor::warn(format!(
                "the kernel matrix is singular to working precision (rank {rank} of {}), so this is the minimum-norm \
                 fit. Raise alpha, or scale the features if the kernel's values are huge",
                values.len()
            ));
        }
        Ok(Self::Spectral { vectors: vectors.into_array(), reciprocals })
    }

    /// Keeps any Cholesky factor that there is, however near singular, as the tuning of a kernel does.
    pub fn as_tuned(basis: &Basis, noise: ArrayView1<f64>) -> Result<Option<Self>> {
        let mut matrix = basis.matrix(false)?;
        matrix.diag_mut().scaled_add(1.0, &noise);
        Ok(cholesky_in_place(matrix.view_mut())?.then_some(Self::Cholesky(matrix)))
    }

    pub fn solve(&self, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        match self {
            Self::Cholesky(r) => {
                let mut solution = b.as_standard_layout().into_owned();
                lapack::solve_upper_transposed(r.view(), solution.view_mut())?;
                lapack::solve_upper(r.view(), solution.view_mut())?;
                Ok(solution)
            }
            Self::Spectral { vectors, reciprocals } => {
                matmul(vectors.view(), (matmul(vectors.t(), b)? * reciprocals.view().insert_axis(Axis(1))).view())
            }
        }
    }

    /// A matrix `v` with `vᵀv = bᵀ system⁻¹ b`, if the system has no negative eigenvalue.
    pub fn whiten(&self, mut b: Array2<f64>) -> Result<Array2<f64>> {
        match self {
            Self::Cholesky(r) => lapack::solve_upper_transposed(r.view(), b.view_mut()).map(|()| b),
            Self::Spectral { vectors, reciprocals } => {
                Ok(matmul(vectors.t(), b.view())?
                    * reciprocals.mapv(|value| value.max(0.0).sqrt()).insert_axis(Axis(1)))
            }
        }
    }
}

/// The function `k(x) · coef + offset`.
pub struct Expansion {
    pub(crate) basis: Basis,
    pub(crate) coef: Array2<f64>,
    pub(crate) offset: Array1<f64>,
    pub(crate) as_vector: bool,
}

impl Expansion {
    /// A row for each training point, and a column for each target.
    pub fn dual_coef(&self) -> ArrayView2<'_, f64> {
        self.coef.view()
    }
}

impl Fitted for Expansion {
    fn apply(&self, x: &Data) -> Result<Data> {
        let mut values = self.basis.times(x.view(), self.coef.view())?;
        if self.offset.iter().any(|&offset| offset != 0.0) {
            values += &self.offset;
        }
        Ok(Data::shaped(values, self.as_vector))
    }
}

impl KernelRidge {
    pub(crate) fn basis(&self, x: &Data) -> Basis {
        self.kernel.on(x, self.gamma, self.degree, self.coef0)
    }
}

impl Estimator for KernelRidge {
    type Function = Expansion;

    fn abilities(&self) -> Abilities {
        Abilities {
            takes_kernel_matrix: self.kernel.is_precomputed(),
            holds_kernel_matrix: true,
            ..Abilities::WEIGHTED
        }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (basis, y) = (self.basis(&sample.x), sample.targets()?);
        let ridge = sample.weights().map_or_else(|| Array1::from_elem(y.rows(), self.alpha), |w| self.alpha / &w);
        let system = System::new(&basis, ridge.view())?;
        let (coef, offset) = match self.fit_intercept {
            true => with_intercept(&system, y.view())?,
            false => (system.solve(y.view())?, Array1::zeros(y.columns())),
        };
        let (dual, intercept) = (Data::shaped(coef.clone(), y.is_vector()), Value::per_target(offset.clone(), y));
        let fit = Fit::new(Expansion { basis, coef, offset, as_vector: y.is_vector() });
        Ok(fit.with("dual_coef_", dual).with("intercept_", intercept).with("X_fit_", sample.x.clone()))
    }
}

/// The coefficients and intercepts. An intercept that costs nothing makes the coefficients add up to zero.
fn with_intercept(system: &System, y: ArrayView2<f64>) -> Result<(Array2<f64>, Array1<f64>)> {
    let (ones, mean) = (Array2::ones((y.nrows(), 1)), y.sum_axis(Axis(0)) / y.nrows() as f64);
    let centred = &y - &mean;
    let (coef, from_ones) = (system.solve(centred.view())?, system.solve(ones.view())?);
    let mut shift = coef.sum_axis(Axis(0)) / from_ones.sum();
    if let System::Spectral { vectors, reciprocals } = system {
        // Where the kernel cannot make a constant, the intercept alone must fit that part of y.
        let beyond = vectors.sum_axis(Axis(0)) * reciprocals.mapv(|value| f64::from(value == 0.0));
        if beyond.dot(&beyond) > 1e-8 * y.nrows() as f64 {
            shift = matvec(centred.t(), matvec(vectors.view(), beyond.view())?.view())? / beyond.dot(&beyond);
        }
    }
    Ok((coef - from_ones * &shift, mean + shift))
}
