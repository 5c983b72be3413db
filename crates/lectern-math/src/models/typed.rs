//! Fits whose types are known: they give arrays and labels, and lead to the learned function's own methods.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use ndarray::{Array, Array1, Array2, ArrayView, ArrayView1, ArrayView2, Axis, Dimension, Ix1, Ix2};

use super::{Coding, Data, Estimator, Fitted, Learned, Linear, Model, Sample};
use crate::Result;

/// A fitted model that has learned an `F`, to which it dereferences. `Form` says what it gives.
pub struct Typed<F, Form> {
    model: Model,
    learned: Arc<Learned>,
    types: PhantomData<fn() -> (F, Form)>,
}

/// A fitted regressor. `D` is `Ix1` if it was given a vector of targets, and `Ix2` for a matrix.
pub type Regression<F, D> = Typed<F, Numbers<D>>;
/// A fitted classifier of labels `L`.
pub type Classification<F, L> = Typed<F, Labels<L>>;
/// A fitted transformer.
pub type Transformation<F> = Typed<F, Features>;

pub struct Numbers<D>(D);
pub struct Labels<L>(L);
pub struct Features;

/// A vector or a matrix of numbers to predict.
pub trait Targets: Into<Data> {
    type Dim: Dimension;
}

macro_rules! targets {
    ($($dim:ty),*) => {$(
        impl Targets for Array<f64, $dim> {
            type Dim = $dim;
        }
        impl Targets for &Array<f64, $dim> {
            type Dim = $dim;
        }
        impl Targets for ArrayView<'_, f64, $dim> {
            type Dim = $dim;
        }
    )*};
}
targets!(Ix1, Ix2);

/// What names a class: a whole number, a truth value or text.
pub trait Label {
    /// What a prediction is.
    type Owned;
    fn encode(labels: Vec<&Self>) -> Result<Data>;
    fn decode(labels: &Data) -> Array1<Self::Owned>;
}

macro_rules! labels {
    (text: $($text:ty),*; $($kind:ty: $coding:ident, $label:ident => $to:expr, $from:expr;)*) => {
        $(impl Label for $text {
            type Owned = String;

            fn encode(labels: Vec<&Self>) -> Result<Data> {
                Data::of_texts(labels.into_iter().map(|label| &**label))
            }

            fn decode(labels: &Data) -> Array1<String> {
                (0..labels.rows()).map(|row| labels.label(row)).collect()
            }
        })*
        $(impl Label for $kind {
            type Owned = Self;

            fn encode(labels: Vec<&Self>) -> Result<Data> {
                let numbers: Array1<f64> = labels.into_iter().map(|&$label| $to).collect();
                Ok(Data::from(numbers).with_codings(vec![Coding::$coding]))
            }

            fn decode(labels: &Data) -> Array1<Self> {
                labels.view().column(0).mapv(|$label| $from)
            }
        })*
    };
}

labels! {
    text: &str, String;
    f64: Numbers, label => label, label;
    i32: Numbers, label => f64::from(label), label as Self;
    usize: Numbers, label => label as f64, label as Self;
    bool: Mask, label => f64::from(label), label != 0.0;
}

impl<F: Fitted, Form> Typed<F, Form> {
    fn fit(estimator: &impl Estimator<Function = F>, sample: &Sample) -> Result<Self> {
        let model = Model::holding(estimator.copy(true));
        let learned = model.fit_sample(sample)?.learned()?;
        Ok(Self { model, learned, types: PhantomData })
    }

    /// A copy for pipelines, scripts and attributes by name.
    pub fn to_model(&self) -> Model {
        self.model.snapshot()
    }
}

impl<F: Fitted, Form> Deref for Typed<F, Form> {
    type Target = F;

    fn deref(&self) -> &F {
        self.learned.function().expect("the estimator learns this type")
    }
}

impl<F, Form> Clone for Typed<F, Form> {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), learned: self.learned.clone(), types: PhantomData }
    }
}

impl<F, Form> std::fmt::Debug for Typed<F, Form> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.model.fmt(f)
    }
}

fn owned<D: Dimension>(data: Data) -> Result<Array<f64, D>> {
    let matrix = data.into_array().into_matrix()?.into_owned().into_dyn();
    let values = if D::NDIM == Some(1) { matrix.remove_axis(Axis(1)) } else { matrix };
    Ok(values.into_dimensionality().expect("targets have one or two dimensions"))
}

impl<F: Fitted, D: Dimension> Regression<F, D> {
    /// Like a regressor's `fit`, with a weight for each row.
    pub fn new(
        estimator: &impl Estimator<Function = F>,
        x: impl Into<Data>,
        y: impl Targets<Dim = D>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<Self> {
        Self::fit(estimator, &Sample { weights: weights.map(|weights| weights.to_owned()), ..Sample::new(x, y) })
    }

    pub fn predict(&self, x: impl Into<Data>) -> Result<Array<f64, D>> {
        owned(self.model.predict(x)?)
    }

    /// The predictions and their standard deviations, from a Bayesian model.
    pub fn predict_with_std(&self, x: impl Into<Data>) -> Result<(Array<f64, D>, Array<f64, D>)> {
        let (mean, std) = self.model.predict_with_std(x)?;
        Ok((owned(mean)?, owned(std)?))
    }

    /// R².
    pub fn score(&self, x: impl Into<Data>, y: impl Targets<Dim = D>) -> Result<f64> {
        self.model.score(x, y, None)
    }
}

impl<F: Fitted + AsRef<Linear>> Regression<F, Ix1> {
    pub fn coef(&self) -> ArrayView1<'_, f64> {
        self.as_ref().map.coef.column(0)
    }

    pub fn intercept(&self) -> f64 {
        self.as_ref().map.intercept[0]
    }
}

impl<F: Fitted + AsRef<Linear>> Regression<F, Ix2> {
    /// A row for each target.
    pub fn coef(&self) -> ArrayView2<'_, f64> {
        self.as_ref().map.coef.t()
    }

    pub fn intercept(&self) -> ArrayView1<'_, f64> {
        self.as_ref().map.intercept.view()
    }
}

impl<F: Fitted, L: Label> Classification<F, L> {
    /// Like a classifier's `fit`, with a weight for each row.
    pub fn new<'a>(
        estimator: &impl Estimator<Function = F>,
        x: impl Into<Data>,
        y: impl IntoIterator<Item = &'a L>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<Self>
    where
        L: 'a,
    {
        let sample = Sample::new(x, L::encode(y.into_iter().collect())?);
        Self::fit(estimator, &Sample { weights: weights.map(|weights| weights.to_owned()), ..sample })
    }

    /// Ascending, as the columns of the probabilities are.
    pub fn classes(&self) -> Array1<L::Owned> {
        L::decode(self.learned.fit.function.classes().expect("a classifier has classes"))
    }

    pub fn predict(&self, x: impl Into<Data>) -> Result<Array1<L::Owned>> {
        Ok(L::decode(&self.model.predict(x)?))
    }

    pub fn predict_proba(&self, x: impl Into<Data>) -> Result<Array2<f64>> {
        self.model.predict_proba(x)
    }

    /// A column for each class, or one for the later of two.
    pub fn decision_function(&self, x: impl Into<Data>) -> Result<Array2<f64>> {
        owned(self.model.decision_function(x)?)
    }

    /// The accuracy.
    pub fn score<'a>(&self, x: impl Into<Data>, y: impl IntoIterator<Item = &'a L>) -> Result<f64>
    where
        L: 'a,
    {
        self.model.score(x, L::encode(y.into_iter().collect())?, None)
    }
}

impl<F: Fitted> Transformation<F> {
    pub fn new(estimator: &impl Estimator<Function = F>, x: impl Into<Data>) -> Result<Self> {
        Self::fit(estimator, &Sample { x: x.into(), y: None, weights: None })
    }

    pub fn transform(&self, x: impl Into<Data>) -> Result<Array2<f64>> {
        owned(self.model.transform(x)?)
    }

    pub fn inverse_transform(&self, features: impl Into<Data>) -> Result<Array2<f64>> {
        self.model.inverse_transform(features)
    }
}
