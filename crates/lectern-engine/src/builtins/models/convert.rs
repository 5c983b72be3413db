//! Between a script's values and those of the models library.

use std::any::Any;
use std::sync::Arc;

use lectern_math::Array;
use lectern_math::models::{self, Callable, Data, Kind, Model, Randomness, Sample, SharedGenerator};
use lectern_math::random::Random;
use lectern_math::selection::Splitter;
use ndarray::Array1;
use send_wrapper::SendWrapper;

use super::foreign;
use super::labels::{Labels, as_given, texts_in};
use super::own::{self, Role};
use crate::builtins::Call;
use crate::session::Session;
use crate::value::{
    FromValue, Function, IntoValue, Key, Map, Number, Value, as_object, downcast, expected, object, range_of,
};
use crate::{Error, Result};

fn column_names(value: &Value) -> Result<Option<Vec<String>>> {
    as_object(value).map_or(Ok(None), |table| table.property("columns")?.map(Vec::from_value).transpose())
}

impl FromValue for Data {
    fn from_value(value: Value) -> Result<Self> {
        if Number::of(&value).is_some() {
            return Err(
                expected("a vector, a matrix or a table", &value).hint(format!("for one data point, write [{value}]"))
            );
        }
        let names = column_names(&value)?.map(Arc::from);
        Ok(Self::new(Array::from_value(value)?, names)?)
    }
}

impl IntoValue for Data {
    fn into_value(self) -> Value {
        // Text was in memory once, in the script's own value.
        if self.has_text() { as_given(&self).unwrap_or_default() } else { self.into_array().into_value() }
    }
}

/// The argument `X` of a fitted model. Of a table, only the columns that the model knows need be numbers.
pub(crate) fn features(call: &mut Call, model: &Model) -> Result<Data> {
    let given = call.given("X").cloned().unwrap_or_default();
    let (Some(wanted), Some(names), Some(table)) = (model.feature_names_in(), column_names(&given)?, as_object(&given))
    else {
        return points(call, model);
    };
    let found = models::find_columns(&wanted, &names).map_err(|error| call.blame("X", error))?;
    let pick = |names: Vec<String>| {
        let table = table.index(&[Key::Value(names.into_value())])?;
        if model.abilities().takes_text { Ok(Labels::from_value(table)?.0) } else { Data::from_value(table) }
    };
    let mut picked: Vec<String> = found.iter().map(|&column| names[column].clone()).collect();
    // The model looks among these for a category that it never saw.
    let others = names.iter().enumerate().filter(|(column, _)| !found.contains(column)).map(|(_, name)| name.clone());
    picked.extend(others.filter(|name| models::may_be_sibling(name, &wanted) && pick(vec![name.clone()]).is_ok()));
    pick(picked)
}

pub(super) fn vector(call: &Call, name: &str) -> Result<Option<Array1<f64>>> {
    let Some(array) = call.get::<Option<Array>>(name)? else { return Ok(None) };
    Ok(Some(array.into_numbers()?.as_vector().map_err(|error| call.blame(name, error))?.to_owned()))
}

/// The arguments `X` and `y`.
pub(super) fn sample(call: &mut Call) -> Result<Sample> {
    Ok(Sample { x: call.take("X")?, y: call.take("y")?, weights: None })
}

pub(crate) fn setting<T: models::Setting>(call: &Call, name: &str) -> Result<T> {
    T::parse(name, &setting_value(name, call.get(name)?)?).map_err(|error| call.blame(name, error))
}

fn points(call: &mut Call, model: &Model) -> Result<Data> {
    if model.abilities().takes_text { Ok(call.take::<Labels>("X")?.0) } else { call.take("X") }
}

/// The argument `y`, which is numbers for a regressor and may be labels for the others.
pub(super) fn targets(call: &mut Call, model: &Model) -> Result<Option<Data>> {
    let is_text = call.given("y").is_some_and(|y| texts_in(y).is_ok_and(|texts| texts.is_some()));
    match (model.kind(), is_text) {
        (Kind::Classifier, _) | (Kind::Transformer, true) => Ok(call.take::<Option<Labels>>("y")?.map(|y| y.0)),
        (_, false) => call.take("y"),
        (_, true) => call.take("y").map_err(|error| {
            error.hint("to predict classes, use a classifier: LogisticRegression, or an object that learns `classes_`")
        }),
    }
}

/// The arguments `X` and `y`, as the model takes them.
pub(super) fn sample_for(call: &mut Call, model: &Model) -> Result<Sample> {
    Ok(Sample { x: points(call, model)?, y: targets(call, model)?, weights: None })
}

/// Without a `random_state`, random choices follow the script's `seed`.
pub(crate) fn setting_value(name: &str, value: Value) -> Result<models::Value> {
    if value.is_unit() && name.ends_with("random_state") {
        return Ok(models::Value::Random(Randomness::Shared(Arc::new(ScriptGenerator))));
    }
    models::Value::from_value(value)
}

/// The arguments `shuffle` and `random_state`.
pub(super) fn shuffle(call: &Call) -> Result<Option<Randomness>> {
    let source = setting(call, "random_state")?;
    Ok(call.get::<bool>("shuffle")?.then_some(source))
}

#[derive(Debug)]
struct ScriptGenerator;

impl SharedGenerator for ScriptGenerator {
    fn lend(&self, draw: &mut dyn FnMut(&mut Random)) {
        match Session::current() {
            Ok(session) => draw(&mut session.random.borrow_mut()),
            Err(_) => draw(&mut Random::from_entropy()),
        }
    }
}

struct ScriptFunction(SendWrapper<Function>);

impl Callable for ScriptFunction {
    fn stays_on_thread(&self) -> bool {
        true
    }

    fn call(&self, arguments: Vec<models::Value>) -> lectern_host::Result<models::Value> {
        let result = self.0.call(arguments.into_iter().map(IntoValue::into_value));
        result.and_then(models::Value::from_value).map_err(Error::into_host)
    }
}

impl FromValue for models::Value {
    fn from_value(value: Value) -> Result<Self> {
        if let Some(number) = Number::of(&value).filter(|_| !value.is_bool()) {
            return Ok(match number {
                Number::Int(whole) => Self::Integer(whole),
                Number::Float(float) => Self::Number(float),
            });
        }
        Ok(if value.is_unit() {
            Self::None
        } else if value.is_bool() {
            Self::Bool(bool::from_value(value)?)
        } else if value.is_string() || value.is_char() {
            Self::Text(String::from_value(value)?)
        } else if value.is_fnptr() {
            Self::Function(Arc::new(ScriptFunction(SendWrapper::new(Function::from_value(value)?))))
        } else if value.is_map() {
            let entries = Map::from_value(value)?
                .into_iter()
                .map(|(name, value)| Ok((name.to_string(), Self::from_value(value)?)));
            Self::Map(entries.collect::<Result<_>>()?)
        } else if value.is_array() {
            Self::List(Vec::from_value(value)?)
        } else if let Some(model) = downcast::<Model>(&value) {
            Self::Model((*model).clone())
        } else if let Some(splitter) = downcast::<Splitter>(&value) {
            Self::Splitter((*splitter).clone())
        } else if let Some(setting) = foreign::to_setting(&value) {
            setting
        } else if range_of(&value).is_some() {
            Self::List(Array::from_value(value)?.to_vec()?.into_iter().map(|item| Self::Integer(item as i64)).collect())
        } else {
            Self::Array(Array::from_value(value)?.into_numbers()?)
        })
    }
}

impl IntoValue for models::Value {
    fn into_value(self) -> Value {
        match self {
            Self::None | Self::Random(Randomness::Entropy | Randomness::Shared(_)) => Value::UNIT,
            Self::Random(Randomness::Seed(seed)) => i64::from(seed).into(),
            Self::Bool(truth) => truth.into(),
            Self::Integer(whole) => whole.into(),
            Self::Number(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::Array(array) => array.into_value(),
            Self::Texts(data) => data.into_value(),
            Self::List(items) => items.into_value(),
            Self::Map(entries) => map(entries.into_iter().map(|(name, value)| (name, value.into_value()))),
            Self::Model(model) => model.into_value(),
            Self::Other(value) => foreign::from_setting(value),
            Self::Splitter(splitter) => object(splitter),
            Self::Function(function) => {
                (function as Arc<dyn Any>).downcast_ref::<ScriptFunction>().map(|own| (*own.0).clone()).into_value()
            }
        }
    }
}

pub(super) fn map(entries: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Value {
    Value::from_map(entries.into_iter().map(|(name, value)| (name.as_ref().into(), value)).collect())
}

impl FromValue for Model {
    fn from_value(value: Value) -> Result<Self> {
        own::model_to_copy(&value, Role::Regressor)
    }
}

/// Row numbers, as a vector that can index.
pub(super) fn row_numbers(rows: &[usize]) -> Value {
    Array1::from_iter(rows.iter().map(|&row| row as f64)).into_value()
}
