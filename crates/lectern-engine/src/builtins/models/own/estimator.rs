//! An object as the models library sees it.

use std::fmt;
use std::rc::Rc;

use lectern_host::Result as HostResult;
use lectern_math::models::{
    self, Abilities, AnyEstimator, Classes, Custom, Data, Estimator, Fit, Fitted, Kind, Model, Sample, Settings,
};
use ndarray::{Array2, ArrayView1, ArrayView2};

use send_wrapper::SendWrapper;

use super::super::labels::{Labels, as_given};
use super::method::Method;
use super::{Opaque, copy, state};
use crate::builtins::Arguments;
use crate::value::{self, FromValue, Instance, IntoValue, Number, Object, Value, describe as kind_of, downcast};
use crate::{Error, Result, bail};

#[derive(Clone)]
pub(super) struct Own {
    pub object: SendWrapper<Rc<Instance>>,
    kind: Kind,
}

/// A fitted object, with the number of its targets and its classes, if those are known.
pub(super) struct Learned(Own, Option<usize>, Option<Data>);

fn label(object: &Instance) -> String {
    state::maker(object).map_or("object".to_owned(), |(name, _)| name)
}

fn setting_names(object: &Instance) -> impl Iterator<Item = String> {
    object.names(false).into_iter().filter(|name| !name.ends_with('_'))
}

/// The call that would make it.
pub(super) fn describe(object: &Instance) -> String {
    let is_learned = state::is_learned(object);
    let setting = |name: String| Some(format!("{name} = {}", Opaque::setting(object.field(&name)?.ok()?)));
    let settings = || setting_names(object).filter(|name| !is_learned(name)).filter_map(setting).collect::<Vec<_>>();
    format!("{}({})", label(object), object.nested(settings).map_or("…".to_owned(), |settings| settings.join(", ")))
}

/// A field that has settings of its own, which are named as in `base__alpha`.
fn part(value: &Value) -> Option<Model> {
    let of_object = || downcast::<Instance>(value).map(|object| Model::new(Own::new(object, true)));
    downcast::<Model>(value).map(|model| (*model).clone()).or_else(of_object)
}

impl Own {
    /// An object that predicts is a classifier if it has what only classifiers have.
    pub fn new(object: Rc<Instance>, predicts: bool) -> Self {
        let learns_classes =
            || Method::of(&object, "fit").is_some_and(|fit| fit.changed_fields().iter().any(|name| name == "classes_"));
        let classifies = || {
            ["predict_proba", "decision_function", "classes_"].iter().any(|name| object.field(name).is_some())
                || learns_classes()
        };
        let kind = match predicts {
            false => Kind::Transformer,
            true if classifies() => Kind::Classifier,
            true => Kind::Regressor,
        };
        Self { object: SendWrapper::new(object), kind }
    }

    /// The field `classes_`, if it has been given labels.
    fn classes(&self) -> Option<Data> {
        let Labels(labels) = Labels::from_value(value::plain(self.object.field("classes_")?.ok()?).ok()?).ok()?;
        Some(labels).filter(|labels| labels.rows() > 0 && labels.columns() == 1)
    }

    fn method(&self, name: &str) -> Result<Method> {
        Method::of(&self.object, name).ok_or_else(|| Error::new(format!("{} has no method `{name}`", self.label())))
    }

    fn takes_weights(&self, method: &str) -> bool {
        self.method(method).is_ok_and(|method| method.parameters().iter().any(|name| name == "sample_weight"))
    }

    fn teach(&self, name: &str, sample: &Sample) -> Result<Value> {
        let (method, mut arguments) = (self.method(name)?, Arguments::from_iter([as_given(&sample.x)?]));
        let weights = sample.weights.clone().map(IntoValue::into_value);
        arguments.named.extend(weights.map(|weights| ("sample_weight", weights)));
        let (without_y, with_y) = (method.takes(arguments.count()), method.takes(arguments.count() + 1));
        match &sample.y {
            Some(y) if with_y => arguments.positional.push(as_given(y)?),
            None if !without_y => arguments.positional.push(Value::UNIT),
            _ => {}
        }
        method.call(&self.object, arguments, "X, y")
    }

    /// What a method gave for so many rows, if it has a number or a row of numbers for each.
    fn rows(&self, name: &str, result: Value, rows: usize) -> Result<Data> {
        let (model, kind) = (self.describe(), kind_of(&result));
        let repair = match Number::of(&result) {
            _ if result.is_unit() => "end the method with its result, and no `;` after it",
            Some(_) => "for the same number in every row, write `full(len(X), number)`",
            None => "give a vector with a number for each row of X, or a matrix with a row for each",
        };
        let gives_labels = self.kind == Kind::Classifier && name == "predict";
        let data =
            if gives_labels { Labels::from_value(result).map(|labels| labels.0) } else { Data::from_value(result) };
        let data = data.ok().filter(|data| data.rows() == rows && data.columns() > 0);
        data.ok_or_else(|| {
            Error::new(format!("`{name}` of {model} was given {rows} rows, and gave {kind}")).hint(repair)
        })
    }

    fn apply(&self, name: &str, x: &Data) -> Result<Data> {
        let result = self.method(name)?.call(&self.object, Arguments::from_iter([as_given(x)?]), "X")?;
        self.rows(name, result, x.rows())
    }

    fn predict(&self, x: &Data, targets: Option<usize>) -> Result<Data> {
        let result = self.apply("predict", x)?;
        if let Some(targets) = targets.filter(|&targets| targets != result.columns()) {
            bail!("`predict` of {} gave {} numbers for each row, but y has {targets}", self.describe(), result.columns();
                "give the predictions in the form that y had");
        }
        if let Some(((row, _), value)) = result.view().indexed_iter().find(|(_, value)| !value.is_finite()) {
            bail!("`predict` of {} gave {} for its row {row}", self.describe(), value::text(&(*value).into());
                "look for a division by zero, or for a step so long that the fit diverged");
        }
        Ok(result)
    }

    fn call_score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        let mut arguments = Arguments::from_iter([as_given(x)?, as_given(y)?]);
        if let Some(weights) = weights {
            if !self.takes_weights("score") {
                bail!("`score` of {} takes no weights", self.label(); "write `score: |X, y, sample_weight = ()| …`");
            }
            arguments.named.push(("sample_weight", weights.to_owned().into_value()));
        }
        let result = self.method("score")?.call(&self.object, arguments, "X, y")?;
        match Number::of(&result).map(Number::float).filter(|score| !score.is_nan()) {
            Some(score) => Ok(score),
            None => bail!("`score` of {} gave {}", self.describe(), kind_of(&result);
                "it must give a number, larger for a better model"),
        }
    }

    fn change(&self, name: &str, value: &models::Value) -> Result<bool> {
        let field = |name: &str| self.object.field(name).filter(|_| !name.ends_with('_')).transpose();
        if field(name)?.is_none() {
            let Some((outer, inner)) = name.split_once("__") else { return Ok(false) };
            let Some(part) = field(outer)?.as_ref().and_then(part) else { return Ok(false) };
            state::check_read_from_field(&self.object, outer)?;
            return Ok(part.set(inner, value).map(|()| true)?);
        }
        state::check_read_from_field(&self.object, name)?;
        let value = value.clone().into_value();
        state::check_separable(&value)?;
        self.object.set_property(name, value)?;
        self.object.remember(name);
        Ok(true)
    }
}

impl fmt::Debug for Own {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.describe())
    }
}

impl Settings for Own {
    fn name(&self) -> &'static str {
        "object"
    }

    fn kind(&self) -> Kind {
        self.kind
    }

    fn custom(&self) -> Option<&dyn Custom> {
        Some(self)
    }

    fn params(&self) -> Vec<(String, models::Value)> {
        let with_parts = |name: String| {
            let value = value::plain(self.object.field(&name)?.ok()?).ok()?;
            let inner = part(&value).and_then(|part| self.object.nested(|| part.params())).unwrap_or_default();
            let inner: Vec<_> = inner.into_iter().map(|(inner, value)| (format!("{name}__{inner}"), value)).collect();
            Some([(name, Opaque::setting(value))].into_iter().chain(inner))
        };
        setting_names(&self.object).filter_map(with_parts).flatten().collect()
    }

    fn set(&mut self, name: &str, value: &models::Value) -> HostResult<bool> {
        self.change(name, value).map_err(Error::into_host)
    }

    fn check(&self) -> HostResult<()> {
        Ok(())
    }

    fn copy(&self, deep: bool) -> Box<dyn AnyEstimator> {
        let copy = deep.then(|| downcast(&copy::unfitted(&(*self.object).clone().into_value()))).flatten();
        Box::new(Self { object: copy.map_or_else(|| self.object.clone(), SendWrapper::new), ..*self })
    }

    fn describe(&self) -> String {
        describe(&self.object)
    }
}

impl Estimator for Own {
    type Function = Learned;

    fn stays_on_thread(&self) -> bool {
        true
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            takes_weights: self.takes_weights("fit"),
            takes_missing: !self.kind.predicts(),
            has_own_score: self.object.has_method("score"),
            ..Abilities::USUAL
        }
    }

    fn learn(&self, sample: &Sample) -> HostResult<Fit<Learned>> {
        self.teach("fit", sample).map(drop).map_err(Error::into_host)?;
        let of_sample = || Some(Classes::of(sample.y.as_ref()?, "y").ok()?.labels);
        let classes = (self.kind == Kind::Classifier).then(|| self.classes().or_else(of_sample)).flatten();
        Ok(Fit::new(Learned(self.clone(), sample.y.as_ref().map(Data::columns), classes)))
    }
}

impl Custom for Own {
    fn label(&self) -> String {
        label(&self.object)
    }

    fn current(&self) -> Box<Fit> {
        Box::new(Fit::new(Learned(self.clone(), None, self.classes())))
    }

    fn adopt(&self, copy: &Model) {
        copy.settings::<Self>().iter().for_each(|copy| copy::adopt(&self.object, &copy.object));
    }

    fn fit_transform(&self, sample: &Sample) -> Option<HostResult<Data>> {
        let name = "fit_transform";
        let run = || self.rows(name, self.teach(name, sample)?, sample.x.rows());
        self.object.has_method(name).then(|| run().map_err(Error::into_host))
    }
}

impl Fitted for Learned {
    fn apply(&self, x: &Data) -> HostResult<Data> {
        let Self(own, targets, _) = self;
        if own.kind.predicts() { own.predict(x, *targets) } else { own.apply("transform", x) }.map_err(Error::into_host)
    }

    fn own_score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> HostResult<f64> {
        self.0.call_score(x, y, weights).map_err(Error::into_host)
    }

    fn classes(&self) -> Option<&Data> {
        self.2.as_ref()
    }

    fn probabilities(&self, x: &Data) -> HostResult<Array2<f64>> {
        Ok(self.0.apply("predict_proba", x).map_err(Error::into_host)?.view().to_owned())
    }

    fn decision(&self, x: &Data) -> HostResult<Data> {
        if !self.0.object.has_method("decision_function") {
            lectern_host::bail!("{} has no method `decision_function`", self.0.label());
        }
        self.0.apply("decision_function", x).map_err(Error::into_host)
    }

    fn invert(&self, features: ArrayView2<f64>) -> HostResult<Array2<f64>> {
        let points = self.0.apply("inverse_transform", &features.to_owned().into()).map_err(Error::into_host)?;
        Ok(points.view().to_owned())
    }
}
