//! A kernel's parameters by scikit-learn's names, such as `k1__length_scale`, as grids and scripts need them.

use std::sync::Arc;

use ndarray::Array1;

use crate::kernels::covariance::{Covariance, Family, Form, Parameter};
use crate::models::{Opaque, Setting, Value};
use crate::{Error, Result};

impl Opaque for Covariance {}

impl From<Covariance> for Value {
    fn from(kernel: Covariance) -> Self {
        Self::Other(Arc::new(kernel))
    }
}

impl Setting for Covariance {
    const WANTED: &str = "a kernel, such as RBF(1)";

    fn from_value(value: &Value) -> Option<Self> {
        value.other().cloned()
    }

    fn to_value(&self) -> Value {
        self.clone().into()
    }

    fn parts(&self) -> Vec<(String, Value)> {
        let mut parts = Vec::new();
        let mut add_operand = |name: &str, operand: &Self| {
            parts.push((name.to_owned(), operand.to_value()));
            parts.extend(operand.parts().into_iter().map(|(part, value)| (format!("{name}__{part}"), value)));
        };
        match self.form() {
            Form::Sum(left, right) | Form::Product(left, right) => {
                add_operand("k1", left);
                add_operand("k2", right);
            }
            Form::Power(base, exponent) => {
                add_operand("kernel", base);
                parts.push(("exponent".to_owned(), (*exponent).into()));
            }
            Form::Single(family, parameters) => {
                for (name, Parameter { values, bounds }) in family.parameter_names().iter().zip(parameters) {
                    let values = if let [value] = values[..] { value.into() } else { values.to_value() };
                    parts.extend([
                        ((*name).to_owned(), values),
                        (format!("{name}_bounds"), bounds_value(bounds.as_deref())),
                    ]);
                }
                if let Family::Matern { nu } = family {
                    parts.push(("nu".to_owned(), (*nu).into()));
                }
            }
        }
        parts
    }

    fn set_part(&mut self, name: &str, value: &Value) -> Result<bool> {
        let mut form = self.form().clone();
        let (first, rest) = name.split_once("__").map_or((name, None), |(first, rest)| (first, Some(rest)));
        match (&mut form, first, rest) {
            (Form::Sum(operand, _) | Form::Product(operand, _), "k1", _)
            | (Form::Sum(_, operand) | Form::Product(_, operand), "k2", _)
            | (Form::Power(operand, _), "kernel", _) => match rest {
                Some(rest) if !operand.set_part(rest, value)? => return Ok(false),
                Some(_) => {}
                None => *operand = Self::parse(name, value)?,
            },
            (Form::Power(_, number), "exponent", None)
            | (Form::Single(Family::Matern { nu: number }, _), "nu", None) => {
                *number = f64::parse(name, value)?;
            }
            (Form::Single(family, parameters), _, None) => {
                let stem = name.strip_suffix("_bounds");
                let Some(at) = family.parameter_names().iter().position(|known| *known == stem.unwrap_or(name)) else {
                    return Ok(false);
                };
                match stem {
                    Some(_) => parameters[at].bounds = parse_bounds(name, value)?,
                    None if value.items().is_some() => parameters[at].values = Vec::parse(name, value)?,
                    None => parameters[at].values = vec![f64::parse(name, value)?],
                }
            }
            _ => return Ok(false),
        }
        *self = Self::new(form)?;
        Ok(true)
    }
}

fn bounds_value(bounds: Option<&[[f64; 2]]>) -> Value {
    match bounds {
        None => "fixed".into(),
        Some([pair]) => Array1::from(pair.to_vec()).into(),
        Some(pairs) => ndarray::arr2(pairs).into(),
    }
}

fn parse_bounds(name: &str, value: &Value) -> Result<Option<Vec<[f64; 2]>>> {
    let pair = |value: &Value| <[f64; 2]>::try_from(Vec::from_value(value)?).ok();
    let pairs = || match value {
        Value::Array(array) => {
            array.as_matrix().ok()?.rows().into_iter().map(|row| row.to_vec().try_into().ok()).collect()
        }
        _ => value.items()?.iter().map(pair).collect(),
    };
    if matches!(value, Value::Text(text) if text == "fixed") {
        return Ok(None);
    }
    pair(value).map(|pair| vec![pair]).or_else(pairs).map(Some).ok_or_else(|| {
        Error::new(format!(
            "{name} must be a pair such as [1e-2, 1e3], a pair for each value, or \"fixed\", not {value}"
        ))
    })
}
