//! What a model is: settings, a way of learning, and the function that is learned.

use std::any::Any;
use std::fmt::{self, Debug};

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Custom, Data, Model, Sample, Value};
use crate::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It predicts numbers.
    Regressor,
    /// It predicts labels.
    Classifier,
    /// It makes new features.
    Transformer,
}

impl Kind {
    pub fn predicts(self) -> bool {
        self != Self::Transformer
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Regressor => "regressor",
            Self::Classifier => "classifier",
            Self::Transformer => "transformer",
        })
    }
}

/// A model's settings, by name.
pub trait Settings: Any + Debug + Send + Sync {
    fn name(&self) -> &'static str;
    fn kind(&self) -> Kind;
    fn params(&self) -> Vec<(String, Value)>;
    /// False if there is no setting of this name.
    fn set(&mut self, name: &str, value: &Value) -> Result<bool>;
    fn check(&self) -> Result<()>;
    /// A copy. If `deep`, the models inside it are unfitted copies too.
    fn copy(&self, deep: bool) -> Box<dyn AnyEstimator>;
    /// The call that makes it.
    fn describe(&self) -> String;

    /// The models that it is made of.
    fn parts(&self) -> Vec<Model> {
        Vec::new()
    }

    fn custom(&self) -> Option<&dyn Custom> {
        None
    }

    /// What `model`, which has these settings, gives as its `score`, if not the usual one of its kind.
    fn score(&self, _model: &Model, _x: &Data, _y: &Data, _weights: Option<ArrayView1<f64>>) -> Option<Result<f64>> {
        None
    }
}

/// What a model accepts, and what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    pub takes_weights: bool,
    /// Whether rows that weigh nothing reach it too, as they must reach a pipeline's transformers.
    pub takes_zero_weights: bool,
    /// Whether `x` is a kernel matrix, with a column for each training point.
    pub takes_kernel_matrix: bool,
    /// Whether a fit holds a number for every pair of rows.
    pub holds_kernel_matrix: bool,
    /// Whether `learn` fails by itself on NaN and infinity, which saves a pass over the data.
    pub finds_non_finite: bool,
    /// Whether NaN in `x` is its own affair, as it is for a transformer that fills in missing values.
    pub takes_missing: bool,
    /// Whether columns of `x` may hold [text](Data::texts).
    pub takes_text: bool,
    /// Whether it is, or ends in, a model that is scored in its own way.
    pub has_own_score: bool,
}

impl Abilities {
    pub const USUAL: Self = Self {
        takes_weights: false,
        takes_zero_weights: false,
        takes_kernel_matrix: false,
        holds_kernel_matrix: false,
        finds_non_finite: false,
        takes_missing: false,
        takes_text: false,
        has_own_score: false,
    };
    pub const WEIGHTED: Self = Self { takes_weights: true, ..Self::USUAL };
}

/// A way of learning from data.
pub trait Estimator: Settings {
    type Function: Fitted;

    /// The sample has rows and columns, shapes that agree, and only what its [`Abilities`] allow.
    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>>;

    fn abilities(&self) -> Abilities {
        Abilities::USUAL
    }

    /// Whether it must be fitted and used on the thread that made it.
    fn stays_on_thread(&self) -> bool {
        self.parts().iter().any(Model::stays_on_thread)
            || self.params().iter().any(|(_, value)| value.stays_on_thread())
    }
}

/// An [`Estimator`] of any type.
pub trait AnyEstimator: Settings {
    fn learn_any(&self, sample: &Sample) -> Result<Box<Fit>>;
    fn any_abilities(&self) -> Abilities;
    fn any_stays_on_thread(&self) -> bool;
}

impl<T: Estimator> AnyEstimator for T {
    fn learn_any(&self, sample: &Sample) -> Result<Box<Fit>> {
        Ok(Box::new(self.learn(sample)?))
    }

    fn any_abilities(&self) -> Abilities {
        self.abilities()
    }

    fn any_stays_on_thread(&self) -> bool {
        self.stays_on_thread()
    }
}

/// What an estimator learned.
pub struct Fit<F: ?Sized = dyn Fitted> {
    /// Under scikit-learn's names, such as `coef_`.
    pub attributes: Vec<(&'static str, Value)>,
    pub function: F,
}

impl<F> Fit<F> {
    pub fn new(function: F) -> Self {
        Self { function, attributes: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }
}

/// A learned function of data points. It is given the columns that it was fitted on, and finite numbers
/// unless it [shows the others](Fitted::shows_non_finite).
pub trait Fitted: Any + Send + Sync {
    /// The predictions, or the new features.
    fn apply(&self, x: &Data) -> Result<Data>;

    /// Whether a NaN or infinity in `x` is sure to show in the result, which is then the smaller thing to check.
    fn shows_non_finite(&self) -> bool {
        false
    }

    /// The models that this one passes its data through, if it is made of others.
    fn stages(&self) -> &[Model] {
        &[]
    }

    /// The names of the new features, given those of the old.
    fn feature_names(&self, _names: &[String]) -> Option<Vec<String>> {
        None
    }

    /// Undoes a transformation.
    fn invert(&self, _features: ArrayView2<f64>) -> Result<Array2<f64>> {
        bail!("this model has no inverse_transform"; "StandardScaler and PCA have one")
    }

    /// Its score, if its [`Abilities`] say that it has its own.
    fn own_score(&self, _x: &Data, _y: &Data, _weights: Option<ArrayView1<f64>>) -> Result<f64> {
        bail!("this model has no score of its own")
    }

    /// A classifier's labels, ascending.
    fn classes(&self) -> Option<&Data> {
        None
    }

    /// The chance of each class, with a row for each point.
    fn probabilities(&self, _x: &Data) -> Result<Array2<f64>> {
        bail!("this model gives no probabilities"; "LogisticRegression and KNeighborsClassifier do; try decision_function")
    }

    /// A score for each class, or for the later of two, that is larger where the class is likelier.
    fn decision(&self, _x: &Data) -> Result<Data> {
        bail!("this model has no decision_function"; "LogisticRegression and SVC have one; try predict_proba")
    }

    /// The standard deviation of each prediction, for each target.
    fn std(&self, _x: &Data) -> Result<Array2<f64>> {
        bail!("this model has no standard deviation to return";
            "GaussianProcessRegressor and BayesianRidge have one, and LinearRegression has predict_interval")
    }

    /// The covariance of the predictions of one target.
    fn covariance(&self, _x: &Data) -> Result<Array2<f64>> {
        bail!("this model has no covariance to return"; "GaussianProcessRegressor has one")
    }
}
