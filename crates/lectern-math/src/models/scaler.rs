use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Zip};

use super::value::settings;
use super::{Abilities, Data, Estimator, Fit, Fitted, Sample};
use crate::linalg::columns::{ColumnMap, column_moments};
use crate::linalg::vector_norm;
use crate::{Result, bail};

settings! {
    /// Gives each column mean zero and standard deviation one. A constant column is only centred.
    StandardScaler {
        with_mean: bool = true,
        with_std: bool = true,
    }
}

struct Scaling {
    shift: Array1<f64>,
    scale: Array1<f64>,
}

impl Estimator for StandardScaler {
    fn abilities(&self) -> Abilities {
        Abilities { takes_weights: true, finds_non_finite: true, ..Abilities::TRANSFORMER }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let [mean, variance] = column_moments(sample.x.view(), sample.weights())?;
        let x = sample.x.view();
        let scale = Zip::from(x.columns()).and(&mean).and(&variance).map_collect(|column, &mean, &variance| {
            let in_range = variance > 1e-280;
            let spread =
                if in_range { variance.sqrt() } else { spread_without_squares(column, mean, sample.weights()) };
            if self.with_std && spread > 2.0 * f64::EPSILON * mean.abs() { spread } else { 1.0 }
        });
        let scaling = Scaling { shift: &mean * f64::from(self.with_mean), scale: scale.clone() };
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
        Ok(self.map(x.view(), |x, shift, scale| (x - shift) / scale)?.into())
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
