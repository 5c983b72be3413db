//! Transformers that turn a kernel into ordinary features.

use ndarray::{Array1, Axis, Zip, s};

use super::kernel_ridge::Expansion;
use super::spectrum::fix_signs;
use super::value::settings;
use super::{Abilities, Data, Estimator, Fit, Fitted, KernelFunction, Randomness, Sample};
use crate::linalg::{leading_eigenpairs, matmul, matvec, rank_cutoff, vector_norm};
use crate::{Result, bail};

settings! {
    /// Principal components in a kernel's feature space.
    KernelPCA {
        /// By default, all whose eigenvalue is not zero.
        n_components: Option<usize> = None => POSITIVE,
        kernel: KernelFunction = KernelFunction::Linear,
        gamma: Option<f64> = None => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
    }
}

settings! {
    /// Features whose inner products approximate a kernel, made from its values at some of the training points.
    Nystroem {
        kernel: KernelFunction = KernelFunction::Rbf,
        gamma: Option<f64> = None => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 1.0,
        /// How many points to take, or all if there are fewer.
        n_components: usize = 100 => POSITIVE,
        random_state: Randomness = Randomness::Entropy,
    }
}

struct Features {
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
    fn abilities(&self) -> Abilities {
        Abilities { takes_kernel_matrix: self.kernel.is_precomputed(), ..Abilities::TRANSFORMER }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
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
    fn abilities(&self) -> Abilities {
        Abilities::TRANSFORMER
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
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
