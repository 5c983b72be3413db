use std::cell::OnceCell;

use lectern_math::optimize::Minimum;

use super::vector;
use crate::value::{self, IntoValue, Key, Object};
use crate::{Error, Result, Value, suggest};

/// What `minimize` returns.
pub(super) struct Outcome {
    fields: Vec<(&'static str, Value)>,
    /// It costs many calls of the function, so `measure` finds it only if it is read.
    inverse_hessian: OnceCell<Value>,
    measure: Box<dyn Fn() -> Result<Value>>,
}

impl Outcome {
    pub fn new(minimum: Minimum, gradients: usize, measure: Box<dyn Fn() -> Result<Value>>) -> Self {
        let fields = vec![
            ("message", minimum.stop.to_string().into()),
            ("success", minimum.stop.converged().into()),
            ("fun", minimum.value.into()),
            ("x", vector(&minimum.x)),
            ("jac", vector(&minimum.gradient)),
            ("nit", minimum.iterations.into_value()),
            ("nfev", minimum.evaluations.into_value()),
            ("njev", gradients.into_value()),
            ("path", minimum.path.into_value()),
        ];
        Self { fields, inverse_hessian: OnceCell::new(), measure }
    }
}

impl Object for Outcome {
    fn kind(&self) -> &'static str {
        "OptimizeResult"
    }

    fn text(&self) -> String {
        let shown = |name, field| if name == "path" { value::describe(field) } else { value::text(field) };
        let lines = self
            .fields
            .iter()
            .map(|(name, field)| format!("{name:>7}: {}", shown(*name, field).replace('\n', "\n         ")));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn properties(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.0).chain(["hess_inv"]).map(str::to_owned).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        if name == "hess_inv" {
            let known = self.inverse_hessian.get().cloned().map_or_else(&self.measure, Ok)?;
            return Ok(Some(self.inverse_hessian.get_or_init(|| known).clone()));
        }
        Ok(self.fields.iter().find(|field| field.0 == name).map(|field| field.1.clone()))
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        let name = if let [Key::Value(name)] = keys { value::text(name) } else { String::new() };
        let missing = || {
            Error::new("this is not the name of a part of the result")
                .maybe_hint(suggest::choices(&name, &self.properties()))
        };
        self.property(&name)?.ok_or_else(missing)
    }

    fn to_array(&self) -> Result<lectern_math::Array> {
        Err(Error::new("expected numbers, not this OptimizeResult").hint("the best parameters are its `.x`"))
    }

    fn json(&self) -> Result<serde_json::Value> {
        self.fields.iter().map(|(name, field)| Ok((*name, value::to_json(field)?))).collect()
    }
}
