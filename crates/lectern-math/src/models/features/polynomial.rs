use ndarray::{ArrayView2, Axis, s};

use crate::linalg::blocks::RowBlocks;
use crate::linalg::{checks, vector_norm};
use crate::models::{Data, Estimator, Fit, Fitted, Sample, model};
use crate::{Result, bail, memory};

model! {
    /// Every product of the features up to `degree`, after a column of ones.
    transformer PolynomialFeatures(degree) {
        degree: usize = 2,
        /// Whether to leave out the products that use a feature twice.
        interaction_only: bool = false,
        /// Whether to start with a column of ones.
        include_bias: bool = true,
    }
    example "PolynomialFeatures(2).fit_transform([[2, 3]])"
}

/// How each column after the ones is made: a feature, times an earlier such column if its degree is more than one.
pub struct Products {
    terms: Vec<(usize, Option<usize>)>,
    include_bias: bool,
}

impl PolynomialFeatures {
    /// The number of terms of degree one or more, which stops growing once it is hopeless.
    fn count(&self, features: usize) -> f64 {
        if features == 1 && !self.interaction_only {
            return self.degree as f64;
        }
        let (mut total, mut of_degree) = (0.0, 1.0);
        for degree in 1..=self.degree {
            let choices = features as f64 + (degree - 1) as f64 * if self.interaction_only { -1.0 } else { 1.0 };
            of_degree *= choices / degree as f64;
            total += of_degree;
            if of_degree < 0.5 || total > 1e12 {
                break;
            }
        }
        total.round()
    }
}

impl Estimator for PolynomialFeatures {
    type Function = Products;

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
        let (features, count) = (sample.x.columns(), self.count(sample.x.columns()));
        if count == 0.0 && !self.include_bias {
            bail!("degree 0 without the column of ones leaves no features"; "raise the degree");
        }
        if count > 1e7 {
            bail!("degree {} of {features} features makes too many columns: at least {count:.0}", self.degree;
                "lower the degree, or use KernelRidge(kernel = \"poly\"), which never makes them");
        }
        let mut terms = memory::with_capacity(count as usize, "the polynomial's terms")?;
        terms.extend((0..features).filter(|_| self.degree > 0).map(|feature| (feature, None)));
        let mut previous = 0..terms.len();
        while terms.len() < count as usize {
            let mut first = previous.start;
            for feature in 0..features {
                // Terms are sorted by their least feature, so those that this one may multiply come last.
                while first < previous.end && terms[first].0 < feature + usize::from(self.interaction_only) {
                    first += 1;
                }
                terms.extend((first..previous.end).map(|earlier| (feature, Some(earlier))));
            }
            previous = previous.end..terms.len();
        }
        let width = terms.len() + usize::from(self.include_bias);
        Ok(Fit::new(Products { terms, include_bias: self.include_bias }).with("n_output_features_", width))
    }
}

impl Products {
    /// Each factor of a product brings its own rounding, times the other factor.
    fn source_sizes(&self, of_features: &[f64], terms: ArrayView2<f64>) -> Vec<f64> {
        let typical = terms.map_axis(Axis(0), |term| vector_norm(term, 2.0) / (term.len() as f64).sqrt());
        let mut sizes: Vec<f64> = Vec::new();
        for &(feature, earlier) in &self.terms {
            let product = |earlier: usize| of_features[feature] * typical[earlier] + sizes[earlier] * typical[feature];
            sizes.push(earlier.map_or(of_features[feature], product));
        }
        self.include_bias.then_some(0.0).into_iter().chain(sizes).collect()
    }
}

impl Fitted for Products {
    fn apply(&self, x: &Data) -> Result<Data> {
        let sizes = x.source_sizes();
        let (x, bias) = (x.view(), usize::from(self.include_bias));
        let width = bias + self.terms.len();
        let mut features = memory::zeros(width, x.nrows(), "a matrix of polynomial features")?.reversed_axes();
        let blocks = RowBlocks::new(x.nrows(), ((1 << 16) / width).max(512), 16 * width);
        blocks.fill(features.view_mut(), |rows, mut out| {
            out.slice_mut(s![.., ..bias]).fill(1.0);
            let columns = out.columns_mut().into_iter().skip(bias);
            let mut columns: Vec<&mut [f64]> = columns.map(|column| column.into_slice().expect("contiguous")).collect();
            for (index, &(feature, earlier)) in self.terms.iter().enumerate() {
                let (made, rest) = columns.split_at_mut(index);
                let out = &mut *rest[0];
                match earlier {
                    None => x.slice(s![rows.clone(), feature]).assign_to(out),
                    Some(earlier) => {
                        let (a, b) = (&made[feature][..out.len()], &made[earlier][..out.len()]);
                        (0..out.len()).for_each(|row| out[row] = a[row] * b[row]);
                    }
                }
            }
            Ok(())
        })?;
        if let Some((row, ..)) = checks::first_non_finite(features.view())? {
            bail!("the powers of row {row} overflow"; "lower the degree, or scale the features first");
        }
        let sizes = sizes.map(|sizes| self.source_sizes(sizes, features.slice(s![.., bias..]))).unwrap_or_default();
        Ok(Data::from(features).with_source_sizes(&sizes))
    }

    fn feature_names(&self, names: &[String]) -> Option<Vec<String>> {
        // For each term: the power of its least feature, and the name of the rest.
        let mut parts: Vec<(usize, String)> = Vec::new();
        let mut all: Vec<String> = Vec::new();
        for &(feature, earlier) in &self.terms {
            let (power, rest) = match earlier {
                None => (1, String::new()),
                Some(earlier) if self.terms[earlier].0 == feature => (parts[earlier].0 + 1, parts[earlier].1.clone()),
                Some(earlier) => (1, format!(" {}", all[earlier])),
            };
            all.push(if power == 1 {
                format!("{}{rest}", names[feature])
            } else {
                format!("{}^{power}{rest}", names[feature])
            });
            parts.push((power, rest));
        }
        Some(self.include_bias.then(|| "1".to_owned()).into_iter().chain(all).collect())
    }
}
