//! Transformers that turn a kernel into ordinary features.

use ndarray::{Array1, Axis, Zip, s};

use super::ridge::Expansion;
use crate::linalg::{leading_eigenpairs, matmul, matvec, rank_cutoff, vector_norm};
use crate::models::spectrum::fix_signs;
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, KernelFunction, Randomness, Sample, model};
use crate::{Result, bail};

model! {
    /// Principal components in the feature space of a kernel, given as for `KernelRidge`. It learns `eigenvalues_`
    /// and `eigenvectors_`.
    transformer KernelPCA(n_components) {
        /// By default, all whose eigenvalue is not zero.
        n_components: Option<usize> = None => POSITIVE,
        kernel: KernelFunction = KernelFunction::Linear,
        gamma: Option<f64> = None => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
    }
    example "KernelPCA(1, kernel = \"rbf\").fit_transform([0, 0.1, 3, 3.2])"
    tested with { kernel: KernelFunction::Rbf, n_components: Some(2) }
}

model! {
    /// Features whose inner products approximate a kernel, from its values at `n_components` of the rows. With
    /// `Ridge` after it, it is kernel regression for data too large for a kernel matrix.
    transformer Nystroem(kernel) {
        kernel: KernelFunction = KernelFunction::Rbf,
        gamma: Option<f64> = None => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
        /// How many points to take, or all if there are fewer.
        n_components: usize = 100 => POSITIVE,
        random_state: Randomness = Randomness::Entropy,
    }
    example "let x = linspace(0, 6, 1000);\n\
             make_pipeline(Nystroem(n_components = 20, random_state = 0), Ridge(1e-6)).fit(x, sin(x)).predict([pi / 2])"
    tested with { n_components: 10 }
}

pub struct Features {
    expansion: Expansion,
    prefix: &'static str,
    source_sizes: Vec<f64>,
}

impl Fitted for Features {
    fn apply(&self, x: &Data) -> Result<Data> {
        Ok(self.expansion.apply(x)?.with_source_sizes(&self.source_sizes))
    }

    fn feature_names(&self, _: &[String]) -> Option<Vec<String>> {
        Some((0..self.expansion.coef.ncols()).map(|index| format!("{}{index}", self.prefix)).collect())
    }
}

impl Estimator for KernelPCA {
    type Function = Features;

    fn abilities(&self) -> Abilities {
        Abilities { takes_kernel_matrix: self.kernel.is_precomputed(), holds_kernel_matrix: true, ..Abilities::USUAL }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (basis, rows) = (self.kernel.on(&sample.x, self.gamma, self.degree, self.coef0), sample.x.rows());
        let mut matrix = basis.matrix(true)?;
        let noise = 4.0 * rank_cutoff(matrix.dim()) * vector_norm(matrix.diag(), f64::INFINITY);
        let means = matrix.sum_axis(Axis(1)) / rows as f64;
        let overall = means.sum() / rows as f64;
        Zip::from(matrix.rows_mut()).and(&means).for_each(|mut row, own| {
            row.zip_mut_with(&means, |value, other| *value += overall - (own + other));
        });
        let (values, mut vectors) = leading_eigenpairs(matrix.view(), self.n_components.unwrap_or(rows).min(rows))?;
        fix_signs(vectors.view_mut());
        let real = values.iter().take_while(|&&value| value > noise).count();
        let count = if self.n_components.is_some() { values.len() } else { real };
        let values = Array1::from_shape_fn(count, |index| if index < real { values[index] } else { 0.0 });
        let vectors = vectors.slice_move(s![.., ..count]);
        let mut coef = &vectors * &values.mapv(|value| if value > 0.0 { value.sqrt().recip() } else { 0.0 });
        // Centring a new point's kernel values is the same as centring the coefficients, and shifting the result.
        coef -= &(coef.sum_axis(Axis(0)) / rows as f64);
        let expansion = Expansion { basis, offset: -matvec(coef.t(), means.view())?, coef, as_vector: false };
        let features = Features { expansion, prefix: "kernelpca", source_sizes: Vec::new() };
        Ok(Fit::new(features).with("eigenvalues_", values).with("eigenvectors_", vectors))
    }
}

impl Estimator for Nystroem {
    type Function = Features;

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        if self.kernel.is_precomputed() {
            bail!("Nystroem exists to avoid the kernel matrix, so it takes no precomputed one"; "name the kernel, or give a function");
        }
        let mut chosen = self.random_state.with(|random| random.permutation(sample.x.rows()))?;
        chosen.truncate(self.n_components);
        let points = sample.x.take_rows(&chosen)?;
        let basis = self.kernel.on(&points, self.gamma, self.degree, self.coef0);
        let matrix = basis.matrix(true)?;
        let (values, vectors) = leading_eigenpairs(matrix.view(), chosen.len())?;
        let floor = (1e-12 * values[0].min(1.0)).max(f64::EPSILON * values[0]).max(f64::MIN_POSITIVE);
        let coef = matmul((&vectors / &values.mapv(|value| value.abs().max(floor).sqrt())).view(), vectors.t())?;
        let expansion = Expansion { basis, offset: Array1::zeros(chosen.len()), coef: coef.clone(), as_vector: false };
        let indices = Array1::from_iter(chosen.iter().map(|&row| row as f64));
        // Where the kernel matrix is nearly singular, large coefficients magnify the rounding of its values.
        let largest = vector_norm(matrix.diag(), f64::INFINITY);
        let source_sizes = coef.columns().into_iter().map(|coef| largest * vector_norm(coef, 2.0)).collect();
        let fit = Fit::new(Features { expansion, prefix: "nystroem", source_sizes }).with("components_", points);
        Ok(fit.with("component_indices_", indices).with("normalization_", coef))
    }
}
