//! An object as the models library sees it.

use std::fmt;
use std::rc::Rc;

use lectern_host::Result as HostResult;
use lectern_math::models::{self, Abilities, Custom, Data, Estimator, Fit, Fitted, Model, Sample, Settings};
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::method::{Method, as_given};
use super::{Opaque, copy, state};
use crate::builtins::Arguments;
use crate::value::{self, FromValue, Instance, IntoValue, Number, Object, Value, describe as kind_of, downcast};
use crate::{Error, Result, bail};

#[derive(Clone)]
pub(super) struct Own {
    pub object: Rc<Instance>,
    pub predicts: bool,
}

/// A fitted object, with the number of targets that it was given, if that is known.
struct Learned(Own, Option<usize>);

fn label(object: &Instance) -> String {
    state::maker(object).map_or("object".to_owned(), |(name, _)| name)
}

fn setting_names(object: &Instance) -> impl Iterator<Item = String> {
    object.names(false).into_iter().filter(|name| !name.ends_with('_'))
}

/// The call that would make it.
pub(super) fn describe(object: &Instance) -> String {
    let is_learned = state::is_learned(object);
    let setting = |name: String| Some(format!("{name} = {}", Opaque(object.field(&name)?.ok()?)));
    let settings = || setting_names(object).filter(|name| !is_learned(name)).filter_map(setting).collect::<Vec<_>>();
    format!("{}({})", label(object), object.nested(settings).map_or("…".to_owned(), |settings| settings.join(", ")))
}

/// A field that has settings of its own, which are named as in `base__alpha`.
fn part(value: &Value) -> Option<Model> {
    let of_object = || downcast::<Instance>(value).map(|object| Model::new(Own { object, predicts: true }));
    downcast::<Model>(value).map(|model| (*model).clone()).or_else(of_object)
}

impl Own {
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
        let data = Data::from_value(result).ok().filter(|data| data.rows() == rows && data.columns() > 0);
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

    fn own_score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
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

    fn copy(&self, deep: bool) -> Box<dyn Estimator> {
        let copy = deep.then(|| downcast(&copy::unfitted(&self.object.clone().into_value()))).flatten();
        Box::new(Self { object: copy.unwrap_or_else(|| self.object.clone()), ..*self })
    }

    fn describe(&self) -> String {
        describe(&self.object)
    }
}

impl Estimator for Own {
    fn abilities(&self) -> Abilities {
        Abilities {
            predicts: self.predicts,
            takes_weights: self.takes_weights("fit"),
            takes_missing: !self.predicts,
            has_own_score: self.object.has_method("score"),
            ..Abilities::TRANSFORMER
        }
    }

    fn learn(&self, sample: &Sample) -> HostResult<Fit> {
        self.teach("fit", sample).map(drop).map_err(Error::into_host)?;
        Ok(Fit::new(Learned(self.clone(), sample.y.as_ref().map(Data::columns))))
    }

    fn custom(&self) -> Option<&dyn Custom> {
        Some(self)
    }
}

impl Custom for Own {
    fn label(&self) -> String {
        label(&self.object)
    }

    fn current(&self) -> Fit {
        Fit::new(Learned(self.clone(), None))
    }

    fn adopt(&self, copy: &Model) {
        copy.settings::<Self>().iter().for_each(|copy| copy::adopt(&self.object, &copy.object));
    }

    fn fit_transform(&self, sample: &Sample) -> Option<HostResult<Data>> {
        let name = "fit_transform";
        let run = || self.rows(name, self.teach(name, sample)?, sample.x.rows());
        self.object.has_method(name).then(|| run().map_err(Error::into_host))
    }

    fn score(&self, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> HostResult<f64> {
        self.own_score(x, y, weights).map_err(Error::into_host)
    }
}

impl Fitted for Learned {
    fn apply(&self, x: &Data) -> HostResult<Data> {
        let Self(own, targets) = self;
        if own.predicts { own.predict(x, *targets) } else { own.apply("transform", x) }.map_err(Error::into_host)
    }

    fn invert(&self, features: ArrayView2<f64>) -> HostResult<Array2<f64>> {
        let points = self.0.apply("inverse_transform", &features.to_owned().into()).map_err(Error::into_host)?;
        Ok(points.view().to_owned())
    }
}
