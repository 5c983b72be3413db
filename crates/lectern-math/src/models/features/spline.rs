use ndarray::{Array2, ArrayView1};

use crate::array::linspace;
use crate::linalg::blocks::RowBlocks;
use crate::models::{Data, Estimator, Fit, Fitted, Sample, Value, model, setting};
use crate::rules::Rule;
use crate::scalar::float_text;
use crate::splines::BSplines;
use crate::{Array, Result, bail, memory};

const TWO_OR_MORE: Rule = Rule(|count| count >= 2.0, "2 or more");
const MODEST: Rule = Rule(|degree| degree <= 100.0, "100 or less");

model! {
    /// Turns each feature into `n_knots + degree - 1` B-splines, so that a linear model can bend. `knots` is "uniform",
    /// "quantile", or their places, with a column for each feature. Beyond the outer knots, `extrapolation` is "constant",
    /// "linear", "continue", "periodic" or "error". A feature's splines add up to 1, so before a model with an intercept
    /// and no penalty, write `include_bias = false`. It learns `knots_` and `n_features_out_`.
    transformer SplineTransformer(n_knots, degree) {
        n_knots: usize = 5 => TWO_OR_MORE,
        degree: usize = 3 => MODEST,
        knots: Knots = Knots::Uniform,
        extrapolation: Extrapolation = Extrapolation::Constant,
        /// Whether to keep each feature's last spline.
        include_bias: bool = true,
    }
    example "SplineTransformer(n_knots = 3, degree = 1).fit_transform([0, 1, 2, 4])"
}

/// Where the pieces of a spline join.
#[derive(Clone, Debug, PartialEq)]
pub enum Knots {
    Uniform,
    Quantile,
    /// A column for each feature.
    Given(Array2<f64>),
}

setting!(Knots, r#""uniform", "quantile", or two or more ascending places, with a column for each feature"#, {
    Value::Text(text) if text == "uniform" => Self::Uniform,
    Value::Text(text) if text == "quantile" => Self::Quantile,
    value => Self::Given(ascending_columns(value)?),
}, |knots| match knots {
    Self::Uniform => "uniform".into(),
    Self::Quantile => "quantile".into(),
    Self::Given(places) => places.clone().into(),
});

fn ascending_columns(value: &Value) -> Option<Array2<f64>> {
    use crate::models::Setting;
    let row = |row: &Value| f64::from_value(row).map(|place| vec![place]).or_else(|| Vec::from_value(row));
    let places = match value {
        Value::Array(array) => array.as_matrix().ok()?.to_owned(),
        _ => {
            let rows: Vec<Vec<f64>> = value.items()?.iter().map(row).collect::<Option<_>>()?;
            let width = rows.first().map(Vec::len).filter(|&width| rows.iter().all(|row| row.len() == width))?;
            Array2::from_shape_vec((rows.len(), width), rows.concat()).ok()?
        }
    };
    let ascends = |column: ArrayView1<f64>| column.iter().is_sorted_by(|a, b| a < b);
    (places.nrows() >= 2 && places.columns().into_iter().all(ascends)).then_some(places)
}

/// What a spline does beyond its outer knots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extrapolation {
    Error,
    Constant,
    Linear,
    Continue,
    Periodic,
}

impl Extrapolation {
    const NAMED: [(&str, Self); 5] = [
        ("error", Self::Error),
        ("constant", Self::Constant),
        ("linear", Self::Linear),
        ("continue", Self::Continue),
        ("periodic", Self::Periodic),
    ];
}

setting!(Extrapolation, r#""constant", "linear", "continue", "periodic" or "error""#, {
    Value::Text(text) => Self::NAMED.iter().find(|named| named.0 == text)?.1,
}, |way| Self::NAMED[*way as usize].0.into());

/// The splines of every feature.
pub struct SplineBasis {
    /// `None` for a feature that was constant, whose columns are zeros.
    splines: Vec<Option<BSplines>>,
    degree: usize,
    extrapolation: Extrapolation,
    /// How many splines each feature has, and how many of them are kept.
    count: usize,
    kept: usize,
}

impl Estimator for SplineTransformer {
    type Function = SplineBasis;

    fn learn(&self, sample: &Sample) -> Result<Fit<SplineBasis>> {
        let (places, degree) = (self.places(&sample.x)?, self.degree);
        let is_periodic = self.extrapolation == Extrapolation::Periodic;
        if is_periodic && places.nrows() <= degree {
            bail!("periodic splines of degree {degree} need more than {} knots", places.nrows(); "raise n_knots");
        }
        let count = places.nrows() - 1 + if is_periodic { 0 } else { degree };
        let kept = count - usize::from(!self.include_bias);
        if kept == 0 {
            bail!("one spline without the bias leaves no features"; "raise n_knots");
        }
        let splines = |places: ArrayView1<f64>| {
            let varies = places[0] != places[places.len() - 1];
            varies.then(|| BSplines::new(extended(&places.to_vec(), degree, is_periodic), degree)).transpose()
        };
        let splines = places.columns().into_iter().map(splines).collect::<Result<_>>()?;
        let basis = SplineBasis { splines, degree, extrapolation: self.extrapolation, count, kept };
        Ok(Fit::new(basis).with("n_features_out_", kept * places.ncols()).with("knots_", places))
    }
}

impl SplineTransformer {
    /// The knots within the data, with a column for each feature.
    fn places(&self, x: &Data) -> Result<Array2<f64>> {
        if let Knots::Given(places) = &self.knots {
            if places.ncols() != x.columns() {
                bail!("knots has {} columns, but X has {}", places.ncols(), x.columns(); "give a column of knots for each feature");
            }
            return Ok(places.clone());
        }
        memory::check(self.n_knots.saturating_add(2 * self.degree), 3 * x.columns(), "the knots")?;
        let (mut places, x) = (Array2::zeros((self.n_knots, x.columns())), x.view());
        for (mut places, column) in places.columns_mut().into_iter().zip(x.columns()) {
            let found = if self.knots == Knots::Quantile {
                Array::from(column.to_vec())
                    .quantile(linspace(0.0, 1.0, self.n_knots, true)?.into(), None)?
                    .into_array()
            } else {
                let (low, high) = column.fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
                linspace(low, high, self.n_knots, true)?
            };
            places.assign(&found.as_vector()?);
        }
        Ok(places)
    }
}

/// With `degree` more knots at each end: spaced as the last two are, or as those at the other end of the period.
fn extended(places: &[f64], degree: usize, is_periodic: bool) -> Vec<f64> {
    let last = places.len() - 1;
    let (low, high) = (places[0], places[last]);
    let before =
        |step: usize| low - if is_periodic { high - places[last - step] } else { step as f64 * (places[1] - low) };
    let after =
        |step: usize| high + if is_periodic { places[step] - low } else { step as f64 * (high - places[last - 1]) };
    (1..=degree).rev().map(before).chain(places.iter().copied()).chain((1..=degree).map(after)).collect()
}

impl SplineBasis {
    /// Adds the values at `x` to `out`. False if `x` is beyond the knots, and that is an error.
    #[inline]
    fn write(&self, splines: &BSplines, x: f64, [values, slopes]: &mut [Vec<f64>; 2], out: &mut [f64]) -> bool {
        let (low, high) = splines.range();
        let inside = match self.extrapolation {
            Extrapolation::Error if x < low || x > high => return false,
            Extrapolation::Periodic => low + (x - low).rem_euclid(high - low),
            Extrapolation::Continue => x,
            _ => x.clamp(low, high),
        };
        let first = splines.nonzero(inside, 0, values);
        if self.extrapolation == Extrapolation::Linear && inside != x {
            splines.nonzero(inside, 1, slopes);
            values.iter_mut().zip(slopes).for_each(|(value, slope)| *value += (x - inside) * *slope);
        }
        for (column, value) in (first..).zip(values) {
            if let Some(out) = out.get_mut(if column < self.count { column } else { column - self.count }) {
                *out += *value;
            }
        }
        true
    }
}

impl Fitted for SplineBasis {
    fn apply(&self, x: &Data) -> Result<Data> {
        let (x, width) = (x.view(), self.kept * self.splines.len());
        let mut features = memory::zeros(x.nrows(), width, "a matrix of spline features")?;
        let cost = 8 * width + 40 * self.splines.len() * (self.degree + 1).pow(2);
        RowBlocks::new(x.nrows(), 1024, cost).fill(features.view_mut(), |rows, mut out| {
            let (mut scratch, out) = ([(); 2].map(|()| vec![0.0; self.degree + 1]), out.as_slice_mut().expect("it is row-major"));
            // Reading a fresh page and then writing it would fault twice.
            out.fill(0.0);
            for (row, out) in rows.zip(out.chunks_mut(width)) {
                for (column, (splines, out)) in self.splines.iter().zip(out.chunks_mut(self.kept)).enumerate() {
                    if let Some(splines) = splines && !self.write(splines, x[[row, column]], &mut scratch, out) {
                        let [value, low, high] = [x[[row, column]], splines.range().0, splines.range().1].map(float_text);
                        bail!("row {row}, column {column} of X is {value}, beyond the knots, which run from {low} to {high}";
                            "choose another extrapolation, such as \"constant\" or \"linear\"");
                    }
                }
            }
            Ok(())
        })?;
        Ok(features.into())
    }

    fn feature_names(&self, names: &[String]) -> Option<Vec<String>> {
        Some(names.iter().flat_map(|name| (0..self.kept).map(move |at| format!("{name}_sp_{at}"))).collect())
    }
}
