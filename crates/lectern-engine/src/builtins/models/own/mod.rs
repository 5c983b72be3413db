//! A script's own models: objects with `fit`, and `predict` or `transform`.

mod copy;
mod estimator;
mod method;
mod state;

use std::fmt;
use std::sync::Arc;

pub(crate) use copy::detached;
use lectern_math::models::Model;
use send_wrapper::SendWrapper;

use crate::value::{self, Instance, IntoValue, Value, downcast, expected};
use crate::{Result, bail};
use estimator::Own;

/// What is asked of an object that could both predict and transform.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Regressor,
    Transformer,
}

/// A model to be used as it is.
pub(super) fn model(value: &Value, role: Role) -> Result<Model> {
    if let Some(model) = downcast::<Model>(value) {
        return Ok((*model).clone());
    }
    let Some(object) = downcast::<Instance>(value) else {
        let is_fields = value.as_map_ref().is_ok_and(|map| map.contains_key("fit"));
        let repair = match value::type_name(value).as_str() {
            "Fn" => Some("call it to make the model, as in `Ridge()`"),
            "()" => Some(
                "a `fn` gives its last expression, without a `;`, and a `fit` gives the model if it ends in `this`",
            ),
            _ => is_fields.then_some("make an object of the map: `object(#{…})`"),
        };
        return Err(expected("a model, such as LinearRegression()", value).maybe_hint(repair.map(str::to_owned)));
    };
    if !object.is_model() {
        let lacking = if object.has_method("fit") { "`predict` or `transform`" } else { "`fit`" };
        bail!("this object is not a model: it has no method {lacking}";
            "a model has `fit: |X, y| {{ … }}`, and `predict: |X| …` or `transform: |X| …`");
    }
    let transforms = object.has_method("transform") && (role == Role::Transformer || !object.has_method("predict"));
    Ok(Model::new(Own::new(object, !transforms)))
}

/// A model of which copies will be fitted.
pub(super) fn model_to_copy(value: &Value, role: Role) -> Result<Model> {
    let model = model(value, role)?;
    state::check_separable(value).map(|()| model)
}

/// What `clone` gives.
pub(super) fn unfitted(value: Value) -> Result<Value> {
    if downcast::<Instance>(&value).is_none() {
        return Ok(model(&value, Role::Regressor)?.unfitted().into_value());
    }
    state::check_separable(&value).map(|()| copy::unfitted(&value))
}

impl IntoValue for Model {
    fn into_value(self) -> Value {
        match self.settings::<Own>() {
            Some(own) => (*own.object).clone().into_value(),
            None => value::object(self),
        }
    }
}

/// A value that passes through the models library as it is.
pub(super) struct Opaque(SendWrapper<Value>);

impl Opaque {
    pub fn setting(value: Value) -> lectern_math::models::Value {
        lectern_math::models::Value::Other(Arc::new(Self(SendWrapper::new(value))))
    }

    pub fn value(&self) -> Value {
        (*self.0).clone()
    }
}

impl lectern_math::models::Opaque for Opaque {
    fn stays_on_thread(&self) -> bool {
        true
    }
}

impl fmt::Display for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match downcast::<Instance>(&self.0) {
            Some(object) => f.write_str(&estimator::describe(&object)),
            None => f.write_str(&value::summary(&self.0)),
        }
    }
}
