use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::flat::Flat;
use crate::least_squares::rounding;
use crate::linalg::columns::{ColumnMap, column_moments};
use crate::linalg::vector_norm;
use crate::models::{Abilities, Data, Estimator, Fit, Fitted, Sample, model};
use crate::{Result, bail};

model! {
    /// Gives each column mean 0 and standard deviation 1. It learns `mean_`, `var_` and `scale_`.
    transformer StandardScaler() {
        with_mean: bool = true,
        with_std: bool = true,
    }
    example "StandardScaler().fit_transform([[1, 10], [3, 30]])"
}

pub struct Scaling {
    shift: Array1<f64>,
    scale: Array1<f64>,
    source_sizes: Vec<f64>,
    flat: Flat,
}

impl Estimator for StandardScaler {
    type Function = Scaling;

    fn abilities(&self) -> Abilities {
        Abilities { takes_weights: true, finds_non_finite: true, ..Abilities::USUAL }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let [mean, variance] = column_moments(sample.x.view(), sample.weights())?;
        let x = sample.x.view();
        let (mut scale, mut source_sizes, mut flat) = (Array1::ones(x.ncols()), Vec::new(), Vec::new());
        for (j, column) in x.columns().into_iter().enumerate() {
            let in_range = variance[j] > 1e-280;
            let spread =
                if in_range { variance[j].sqrt() } else { spread_without_squares(column, mean[j], sample.weights()) };
            let source_size = sample.x.source_size(j, mean[j], spread);
            if spread > 2.0 * f64::EPSILON * mean[j].abs() {
                scale[j] = if self.with_std { spread } else { 1.0 };
            } else if self.with_mean && spread > 0.0 {
                flat.push((j, rounding::of_size(source_size, x.nrows() as f64)));
            }
            source_sizes.push(source_size / scale[j]);
        }
        let shift = &mean * f64::from(self.with_mean);
        let scaling = Scaling { shift, scale: scale.clone(), source_sizes, flat: Flat(flat) };
        Ok(Fit::new(scaling).with("mean_", mean).with("var_", variance).with("scale_", scale))
    }
}

/// The standard deviation of a column whose variance underflows.
fn spread_without_squares(column: ArrayView1<f64>, mean: f64, weights: Option<ArrayView1<f64>>) -> f64 {
    let weights = weights.map_or_else(|| Array1::ones(column.len()), |weights| weights.to_owned());
    vector_norm(((&column - mean) * (&weights / weights.sum()).sqrt()).view(), 2.0)
}

impl Scaling {
    fn map(&self, x: ArrayView2<f64>, change: impl Fn(f64, f64, f64) -> f64 + Sync) -> Result<Array2<f64>> {
        ColumnMap::new(self.shift.view(), self.scale.view(), change).of(x, "the scaled data")
    }
}

impl Fitted for Scaling {
    fn apply(&self, x: &Data) -> Result<Data> {
        let scaled = self.flat.clean(self.map(x.view(), |x, shift, scale| (x - shift) / scale)?);
        Ok(Data::from(scaled).with_source_sizes(&self.source_sizes))
    }

    fn feature_names(&self, names: &[String]) -> Option<Vec<String>> {
        Some(names.to_vec())
    }

    fn invert(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        if features.ncols() != self.scale.len() {
            bail!("the scaler was fitted on {} columns but X has {}", self.scale.len(), features.ncols());
        }
        self.map(features, |x, shift, scale| x * scale + shift)
    }
}
