use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use ndarray::{Array2, ArrayView1};

use super::{Abilities, AnyEstimator, Custom, Data, Estimator, Fit, Fitted, Kind, Sample, Value};
use crate::scores::{Score, accuracy};
use crate::text::listing;
use crate::{Error, Result, bail};

const ENCODE_TEXT: &str = "put OneHotEncoder before the model, or use get_dummies";

/// An estimator and what it has learned. It is a handle: clones are the same model, and [`Model::unfitted`] copies.
#[derive(Clone)]
pub struct Model(Arc<State>);

struct State {
    estimator: Slot<Arc<dyn AnyEstimator>>,
    learned: Slot<Option<Arc<Learned>>>,
}

/// It is never locked while a model works, so a kernel or score of the caller's may use the model.
#[derive(Default)]
struct Slot<T>(Mutex<T>);

impl<T: Clone> Slot<T> {
    fn get(&self) -> T {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, mut value: T) {
        std::mem::swap(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), &mut value);
    }
}

/// A fit, and the columns that it is for.
pub struct Learned {
    pub(crate) fit: Box<Fit>,
    /// Unknown for a custom model that was fitted elsewhere.
    columns: Option<usize>,
    names: Option<Arc<[String]>>,
    abilities: Abilities,
}

impl Learned {
    /// The learned function, if it is of this type.
    pub fn function<F: Fitted>(&self) -> Option<&F> {
        (&self.fit.function as &dyn Any).downcast_ref()
    }

    fn matching(&self, x: &Data) -> Result<Data> {
        let x = x.matching(self.columns.unwrap_or(x.columns()), self.names.as_deref())?;
        if !self.abilities.takes_text {
            x.refuse_text("X", ENCODE_TEXT)?;
        }
        Ok(x)
    }

    fn accept(&self, x: &Data) -> Result<Data> {
        let x = self.matching(x)?;
        if self.fit.function.stages().is_empty() && !self.abilities.takes_missing {
            x.check_finite("X")?;
        }
        Ok(x)
    }
}

impl Model {
    pub fn new(estimator: impl Estimator) -> Self {
        Self::holding(Box::new(estimator))
    }

    pub(super) fn holding(estimator: Box<dyn AnyEstimator>) -> Self {
        Self(Arc::new(State { estimator: Slot(Mutex::new(estimator.into())), learned: Slot::default() }))
    }

    pub fn estimator(&self) -> Arc<dyn AnyEstimator> {
        self.0.estimator.get()
    }

    /// The settings, if they are of this type.
    pub fn settings<T: Estimator>(&self) -> Option<Arc<T>> {
        (self.estimator() as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub fn name(&self) -> &'static str {
        self.estimator().name()
    }

    /// What messages and pipelines call it.
    pub fn label(&self) -> String {
        self.estimator().custom().map_or_else(|| self.name().to_owned(), Custom::label)
    }

    pub fn abilities(&self) -> Abilities {
        self.estimator().any_abilities()
    }

    pub fn kind(&self) -> Kind {
        self.estimator().kind()
    }

    /// Whether it holds something of a script's, so that only the thread that made it may use it.
    pub fn stays_on_thread(&self) -> bool {
        self.estimator().any_stays_on_thread()
    }

    /// A new model with the same settings.
    #[must_use]
    pub fn unfitted(&self) -> Self {
        Self::holding(self.estimator().copy(true))
    }

    pub fn params(&self) -> Vec<(String, Value)> {
        self.estimator().params()
    }

    /// Changes a setting for the next fit. A step's setting in a pipeline is named as in `ridge__alpha`.
    pub fn set(&self, name: &str, value: &Value) -> Result<()> {
        let mut estimator = self.estimator().copy(false);
        if !estimator.set(name, value)? {
            let names: Vec<String> = self.params().into_iter().map(|(name, _)| name).collect();
            let repair = match names.iter().find(|known| known.ends_with(&format!("__{name}"))) {
                Some(full) => format!("name its step too: {full}"),
                None => format!("it has {}", listing(names)),
            };
            return Err(Error::new(format!("{} has no setting {name:?}", self.label())).hint(repair));
        }
        estimator.check()?;
        self.0.estimator.set(estimator.into());
        Ok(())
    }

    pub fn fit(&self, x: impl Into<Data>, y: impl Into<Data>) -> Result<&Self> {
        self.fit_sample(&Sample::new(x, y))
    }

    /// If the fit fails, a built-in model keeps what it had learned before.
    pub fn fit_sample(&self, sample: &Sample) -> Result<&Self> {
        let abilities = self.check_sample(sample)?;
        let counted = if abilities.takes_zero_weights {
            sample.clone()
        } else {
            sample.counted(abilities.takes_kernel_matrix)?
        };
        let fit = self.estimator().learn_any(&counted).or_else(|error| self.check_values(sample).and(Err(error)))?;
        self.keep(fit, Some(sample.x.columns()), sample.x.shared_names());
        Ok(self)
    }

    fn keep(&self, fit: Box<Fit>, columns: Option<usize>, names: Option<Arc<[String]>>) {
        let learned = Learned { fit, columns, names, abilities: self.abilities() };
        self.0.learned.set(Some(Arc::new(learned)));
    }

    fn check_sample(&self, sample: &Sample) -> Result<Abilities> {
        let estimator = self.estimator();
        let abilities = estimator.any_abilities();
        estimator.check()?;
        if estimator.kind().predicts() {
            sample.targets()?;
        }
        if sample.weights.is_some() && !abilities.takes_weights {
            bail!("{} takes no sample_weight", self.label();
                "LinearRegression, Ridge, Lasso, LogisticRegression and KernelRidge do, as does an object whose fit has that parameter");
        }
        sample.check_shapes()?;
        if abilities.finds_non_finite { self.check_text(sample) } else { self.check_values(sample) }?;
        Ok(abilities)
    }

    /// Fails if the sample has text, NaN or infinity that the model cannot take.
    pub(crate) fn check_values(&self, sample: &Sample) -> Result<()> {
        self.check_text(sample)?;
        if !self.abilities().takes_missing {
            sample.x.check_finite("X")?;
        }
        sample.check_finite_targets()
    }

    fn check_text(&self, sample: &Sample) -> Result<()> {
        if !self.abilities().takes_text {
            sample.x.refuse_text("X", ENCODE_TEXT)?;
        }
        match &sample.y {
            Some(y) if self.kind() == Kind::Regressor => {
                y.refuse_text("y", "to predict classes, use a classifier such as LogisticRegression")
            }
            _ => Ok(()),
        }
    }

    /// A custom model may have been fitted elsewhere, so it is always taken to be.
    pub fn is_fitted(&self) -> bool {
        self.0.learned.get().is_some() || self.estimator().custom().is_some()
    }

    pub fn learned(&self) -> Result<Arc<Learned>> {
        if let Some(custom) = self.estimator().custom().filter(|_| self.0.learned.get().is_none()) {
            self.keep(custom.current(), None, None);
        }
        match self.0.learned.get() {
            Some(learned) => Ok(learned),
            None => {
                let call = if self.kind().predicts() { "fit(X, y)" } else { "fit(X)" };
                bail!("this {} has not been fitted yet", self.label(); "call {call} on it first")
            }
        }
    }

    /// A separate model that knows what this one knows now.
    #[must_use]
    pub fn snapshot(&self) -> Self {
        let copy = self.unfitted();
        copy.adopt(self);
        copy
    }

    /// Takes `fit` as its own, for the columns that `first` was fitted on.
    pub(super) fn assume(&self, fit: Box<Fit>, first: &Self) -> Result<()> {
        let first = first.learned()?;
        self.keep(fit, first.columns, first.names.clone());
        Ok(())
    }

    /// Takes over what a copy has learned.
    pub(crate) fn adopt(&self, copy: &Self) {
        if let (Some(own), Some(other)) = (self.settings::<super::Pipeline>(), copy.settings::<super::Pipeline>()) {
            own.models().zip(other.models()).for_each(|(own, other)| own.adopt(other));
        }
        let learned = copy.0.learned.get();
        let estimator = self.estimator();
        let Some(custom) = estimator.custom() else { return self.0.learned.set(learned) };
        custom.adopt(copy);
        let (columns, names) = learned.map(|learned| (learned.columns, learned.names.clone())).unwrap_or_default();
        self.keep(custom.current(), columns, names);
    }

    /// The names of the columns that it was fitted on, if they had any.
    pub fn feature_names_in(&self) -> Option<Arc<[String]>> {
        self.learned().ok()?.names.clone()
    }

    /// The names of a transformer's new features. The old ones are `names`, or those it was fitted on, or `x0`, `x1`, ….
    pub fn feature_names_out(&self, names: Option<&[String]>) -> Result<Vec<String>> {
        self.expect(|kind| !kind.predicts(), "get_feature_names_out")?;
        let learned = self.learned()?;
        let unnamed = || Error::new("this model does not name its features");
        let columns = learned.columns.ok_or_else(unnamed)?;
        let numbered: Vec<String> = (0..columns).map(|j| format!("x{j}")).collect();
        let names = names.or(learned.names.as_deref()).unwrap_or(&numbered);
        if names.len() != columns {
            bail!("there are {} names but the model was fitted on {columns} columns", names.len());
        }
        learned.fit.function.feature_names(names).ok_or_else(unnamed)
    }

    /// What it has learned, under scikit-learn's names; nothing before it is fitted.
    pub fn attributes(&self) -> Vec<(&'static str, Value)> {
        let Ok(learned) = self.learned() else { return Vec::new() };
        let mut attributes = learned.fit.attributes.clone();
        attributes.extend(self.classes().ok().map(|classes| ("classes_", classes.into())));
        attributes.extend(learned.columns.map(|columns| ("n_features_in_", columns.into())));
        attributes.extend(learned.names.as_deref().map(|names| ("feature_names_in_", Value::texts(names))));
        attributes
    }

    /// An attribute or a setting.
    pub fn get(&self, name: &str) -> Result<Value> {
        let mut known = self.params();
        known.extend(self.attributes().into_iter().map(|(name, value)| (name.to_owned(), value)));
        if let Some(index) = known.iter().position(|(known, _)| known == name) {
            return Ok(known.swap_remove(index).1);
        }
        if name.ends_with('_') {
            let last = self.learned()?.fit.function.stages().last().cloned();
            if last.is_some_and(|last| last.estimator().custom().is_some() || last.get(name).is_ok()) {
                let path = if self.settings::<super::Pipeline>().is_some() { "[-1]" } else { ".best_estimator_" };
                bail!("{} has no {name} of its own", self.label(); "write model{path}.{name}");
            }
        }
        let names = known.into_iter().map(|(name, _)| name).filter(|name| !name.contains("__"));
        bail!("{} has no {name}", self.label(); "it has {}", listing(names))
    }

    fn expect(&self, has_method: fn(Kind) -> bool, method: &str) -> Result<()> {
        match (self.kind(), self.label()) {
            (kind, _) if has_method(kind) => Ok(()),
            (Kind::Transformer, label) => bail!("{label} transforms features, so it has no {method}";
                "use transform, or put a regressor after it: make_pipeline({label}(), LinearRegression())"),
            (kind, label) => bail!("{label} is a {kind}, so it has no {method}"; "use fit and predict"),
        }
    }

    /// Predicts or transforms, whichever the model does.
    pub(crate) fn apply(&self, x: &Data) -> Result<Data> {
        let learned = self.learned()?;
        let function = &learned.fit.function;
        let result = if function.shows_non_finite() {
            let result = function.apply(&learned.matching(x)?)?;
            result.check_finite("the result").or_else(|error| learned.accept(x).and(Err(error)))?;
            result
        } else {
            function.apply(&learned.accept(x)?)?
        };
        if result.is_table() {
            return Ok(result);
        }
        let names = learned.names.as_deref().and_then(|names| function.feature_names(names));
        Ok(result.with_names(names.map(Arc::from)))
    }

    /// The innermost model that makes the predictions, and `x` as that model sees it.
    pub(crate) fn last_stage(&self, x: Option<&Data>) -> Result<(Arc<Learned>, Option<Data>)> {
        let learned = self.learned()?;
        let mut x = x.map(|x| learned.accept(x)).transpose()?;
        let Some((last, earlier)) = learned.fit.function.stages().split_last() else { return Ok((learned, x)) };
        for stage in earlier {
            x = x.map(|x| stage.apply(&x)).transpose()?;
        }
        last.last_stage(x.as_ref())
    }

    pub fn predict(&self, x: impl Into<Data>) -> Result<Data> {
        self.expect(Kind::predicts, "predict")?;
        self.apply(&x.into())
    }

    /// The predictions and their standard deviations, in the same form.
    pub fn predict_with_std(&self, x: impl Into<Data>) -> Result<(Data, Data)> {
        let (learned, x) = self.predicting_stage(&x.into())?;
        let (std, mean) = (learned.fit.function.std(&x)?, learned.fit.function.apply(&x)?);
        Ok((mean.clone(), Data::shaped(std, mean.is_vector())))
    }

    pub fn predict_with_covariance(&self, x: impl Into<Data>) -> Result<(Data, Array2<f64>)> {
        let (learned, x) = self.predicting_stage(&x.into())?;
        Ok((learned.fit.function.apply(&x)?, learned.fit.function.covariance(&x)?))
    }

    /// A classifier's labels, in the order of the columns of its probabilities.
    pub fn classes(&self) -> Result<Data> {
        self.expect(|kind| kind == Kind::Classifier, "classes_")?;
        let unknown =
            || Error::new("the model's classes are not known").hint("keep them in `this.classes_`, ascending");
        self.last_stage(None)?.0.fit.function.classes().cloned().ok_or_else(unknown)
    }

    pub fn predict_proba(&self, x: impl Into<Data>) -> Result<Array2<f64>> {
        self.expect(|kind| kind == Kind::Classifier, "predict_proba")?;
        let (learned, x) = self.predicting_stage(&x.into())?;
        learned.fit.function.probabilities(&x)
    }

    pub fn decision_function(&self, x: impl Into<Data>) -> Result<Data> {
        self.expect(|kind| kind == Kind::Classifier, "decision_function")?;
        let (learned, x) = self.predicting_stage(&x.into())?;
        learned.fit.function.decision(&x)
    }

    /// What the innermost model that makes the predictions has learned, and `x` as that model sees it.
    pub fn predicting_stage(&self, x: &Data) -> Result<(Arc<Learned>, Data)> {
        self.expect(Kind::predicts, "predict")?;
        let (learned, x) = self.last_stage(Some(x))?;
        Ok((learned, x.expect("data was given")))
    }

    /// R² or accuracy, unless it has a score of its own; for a grid search, the score that it searched by.
    pub fn score(&self, x: impl Into<Data>, y: impl Into<Data>, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        self.expect(Kind::predicts, "score")?;
        let (x, y) = (x.into(), y.into());
        crate::least_squares::check_rows((x.rows(), x.columns()), y.rows())?;
        y.check_finite("y")?;
        self.estimator().score(self, &x, &y, weights).unwrap_or_else(|| self.usual_score(&x, &y, weights))
    }

    /// The score of the model in which it ends, if that has one, or else R² or accuracy.
    pub(crate) fn usual_score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        if !self.abilities().has_own_score {
            if self.kind() == Kind::Classifier {
                return accuracy(y, &self.apply(x)?, weights);
            }
            y.refuse_text("y", "a regressor is scored on numbers")?;
            return Score::R2.of(y.view(), self.apply(x)?.view(), weights);
        }
        let learned = self.learned()?;
        let x = learned.accept(x)?;
        match learned.fit.function.stages().split_last() {
            Some((last, earlier)) => {
                last.usual_score(&earlier.iter().try_fold(x, |x, stage| stage.apply(&x))?, y, weights)
            }
            None => learned.fit.function.own_score(&x, y, weights),
        }
    }

    pub fn transform(&self, x: impl Into<Data>) -> Result<Data> {
        self.expect(|kind| !kind.predicts(), "transform")?;
        self.apply(&x.into())
    }

    pub fn fit_transform(&self, sample: &Sample) -> Result<Data> {
        self.expect(|kind| !kind.predicts(), "fit_transform")?;
        if let Some(custom) = self.estimator().custom() {
            self.check_sample(sample)?;
            if let Some(features) = custom.fit_transform(sample).transpose()? {
                self.keep(custom.current(), Some(sample.x.columns()), sample.x.shared_names());
                return Ok(features);
            }
        }
        self.fit_sample(sample)?.apply(&sample.x)
    }

    pub fn inverse_transform(&self, features: impl Into<Data>) -> Result<Array2<f64>> {
        self.expect(|kind| !kind.predicts(), "inverse_transform")?;
        self.learned()?.fit.function.invert(features.into().view())
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.estimator().describe())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
