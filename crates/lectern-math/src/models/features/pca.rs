use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};

use super::flat::Flat;
use crate::least_squares::{LinearMap, rounding};
use crate::linalg::vector_norm;
use crate::models::spectrum::{Spectrum, fix_signs};
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, Sample, model};
use crate::{Result, bail};

model! {
    /// Principal components. `n_components` is a count, or a fraction of the variance to keep. It learns
    /// `components_`, `explained_variance_`, `explained_variance_ratio_`, `singular_values_` and `mean_`.
    transformer PCA(n_components) {
        /// How many to keep; or, below one, the fraction of the variance to keep. By default, all.
        n_components: Option<f64> = None => POSITIVE,
        /// Whether to give each component variance one.
        whiten: bool = false,
    }
    example "PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_"
}

pub struct Components {
    forward: LinearMap,
    back: LinearMap,
    flat: Flat,
}

impl Estimator for PCA {
    type Function = Components;

    fn abilities(&self) -> Abilities {
        Abilities { finds_non_finite: true, ..Abilities::USUAL }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (rows, columns) = sample.x.view().dim();
        let most = rows.min(columns);
        if rows < 2 {
            bail!("one row has no variance to explain"; "PCA needs at least two rows");
        }
        let wanted = self.n_components.unwrap_or(most as f64);
        if wanted > most as f64 || (wanted > 1.0 && wanted.fract() != 0.0) {
            bail!("n_components is {wanted}, but {rows} × {columns} data has {most} components";
                "ask for 1 to {most} of them, or for a fraction of the variance, such as 0.95");
        }
        let mut spectrum = Spectrum::new(sample.x.view(), true, if wanted < 1.0 { most } else { wanted as usize })?;
        let largest = spectrum.values[0];
        if largest != 0.0 && !(1e-140..1e140).contains(&largest) {
            bail!("the data varies by about {largest:.0e}, and its variance is beyond what a float can hold";
                "change its units, or put StandardScaler() before PCA");
        }
        let ratio = |values: &Array1<f64>| values.pow2() / spectrum.sum_of_squares.max(f64::MIN_POSITIVE);
        if wanted < 1.0 {
            let before =
                ratio(&spectrum.values).into_iter().scan(0.0, |sum, part| Some(std::mem::replace(sum, *sum + part)));
            let count = before.take_while(|&explained| explained <= wanted).count();
            spectrum.values.slice_collapse(s![..count]);
            spectrum.axes.slice_collapse(s![.., ..count]);
        }
        let flat = flat_components(&sample.x, &spectrum);
        flat.0.iter().for_each(|&(component, _)| spectrum.values[component] = 0.0);
        let ratio = ratio(&spectrum.values);
        fix_signs(spectrum.axes.view_mut());
        let variance = spectrum.values.pow2() / (rows - 1) as f64;
        let spread = variance.sqrt().mapv(|spread| if self.whiten && spread > 0.0 { spread } else { 1.0 });
        let back = LinearMap::through(
            Array1::zeros(spread.len()),
            spectrum.mean.clone(),
            (&spectrum.axes * &spread).reversed_axes(),
        );
        Ok(Fit::new(Components { forward: spectrum.projection(&spread.recip()), back, flat })
            .with("components_", spectrum.axes.reversed_axes())
            .with("explained_variance_", variance)
            .with("explained_variance_ratio_", ratio)
            .with("n_components_", spread.len())
            .with("singular_values_", spectrum.values)
            .with("mean_", spectrum.mean))
    }
}

/// The components that are only the rounding of the columns, or of the decomposition.
fn flat_components(x: &Data, spectrum: &Spectrum) -> Flat {
    let Spectrum { mean, values, axes, .. } = spectrum;
    let rows = x.rows() as f64;
    let lengths = axes.map_axis(Axis(1), |shares| vector_norm((&shares * values).view(), 2.0));
    let noise = Array1::from_shape_fn(mean.len(), |j| {
        rounding::of_size(x.source_size(j, mean[j], lengths[j] / rows.sqrt()), rows)
    });
    let mixed = |sizes: &Array1<f64>| axes.map_axis(Axis(0), |axis| vector_norm((&axis * sizes).view(), 1.0));
    let (noise, lengths) = (mixed(&noise) + rounding::of_factoring(x.view().dim()) * values[0], mixed(&lengths));
    let fractions = Zip::from(values).and(&lengths).map_collect(|value, length| value / length.max(f64::MIN_POSITIVE));
    let clear = rounding::before_cliff(&fractions.to_vec());
    let flat = (0..values.len()).filter(|&component| component >= clear || values[component] <= noise[component]);
    Flat(flat.map(|component| (component, 2.0 * noise[component].max(values[component]))).collect())
}

impl Fitted for Components {
    fn apply(&self, x: &Data) -> Result<Data> {
        Ok(self.flat.clean(self.forward.apply(x.view())?).into())
    }

    fn shows_non_finite(&self) -> bool {
        true
    }

    fn feature_names(&self, _: &[String]) -> Option<Vec<String>> {
        Some((0..self.forward.coef.ncols()).map(|index| format!("pca{index}")).collect())
    }

    fn invert(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.back.apply(features)
    }
}
