//! A formula's predictions, and their intervals.

use std::rc::Rc;

use lectern_math::stats::Interval;
use lectern_table::formula::{Fit, Predictions};
use lectern_table::{Table, Values};
use ndarray::{Array1, Axis, stack};

use super::objects::{Data, is_formula, located};
use super::{level, results};
use crate::builtins::Call;
use crate::builtins::distributions::choice;
use crate::value::{FromValue, IntoValue, Object, downcast, expected, object};
use crate::{Result, Value};

struct Prediction {
    fit: Rc<Fit>,
    at: Predictions,
}

pub(super) fn is_prediction(value: &Value) -> bool {
    downcast::<Prediction>(value).is_some()
}

pub(super) fn has_intervals(value: &Value) -> bool {
    is_prediction(value) || is_formula(value)
}

impl FromValue for Rc<Prediction> {
    fn from_value(value: Value) -> Result<Self> {
        downcast(&value).ok_or_else(|| expected("what `get_prediction` gives", &value))
    }
}

impl Prediction {
    fn of(call: &Call) -> Result<Self> {
        let (fit, table) = (results(call)?, call.get::<Option<Data>>("exog")?);
        let at = fit.at(table.as_ref().map(|data| &data.0)).map_err(|error| located(error, &fit.model.formula))?;
        Ok(Self { fit, at })
    }

    fn mean(&self) -> Result<Array1<f64>> {
        Ok(self.fit.mean(&self.at)?)
    }

    fn interval(&self, level: f64, kind: Interval) -> Result<[Array1<f64>; 3]> {
        Ok(self.fit.interval(&self.at, level, kind)?)
    }

    fn frame(&self, level: f64) -> Result<Table> {
        let [errors, low, high] = self.interval(level, Interval::Mean)?;
        let mut columns =
            vec![("mean", self.mean()?), ("mean_se", errors), ("mean_ci_lower", low), ("mean_ci_upper", high)];
        if self.fit.model.family().is_none() {
            let [_, low, high] = self.interval(level, Interval::Observation)?;
            columns.extend([("obs_ci_lower", low), ("obs_ci_upper", high)]);
        }
        Ok(Table::new(
            columns.into_iter().map(|(name, values)| (name.to_owned(), Values::Numbers(values.into()))).collect(),
        )?)
    }
}

impl Object for Prediction {
    fn kind(&self) -> &'static str {
        "prediction"
    }

    fn text(&self) -> String {
        self.frame(0.95).map_or_else(|error| error.to_string(), |frame| frame.to_string())
    }

    fn html(&self) -> Option<String> {
        self.frame(0.95).ok()?.html()
    }

    fn properties(&self) -> Vec<String> {
        ["predicted_mean", "se_mean"].map(str::to_owned).into()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "predicted_mean" => Some(self.mean()?.into_value()),
            "se_mean" => Some(self.interval(0.95, Interval::Mean).map(|[errors, ..]| errors)?.into_value()),
            _ => None,
        })
    }
}

pub(super) fn mean(call: &mut Call) -> Result<Value> {
    Ok(Prediction::of(call)?.mean()?.into_value())
}

pub(super) fn get(call: &mut Call) -> Result<Value> {
    Prediction::of(call).map(object)
}

pub(super) fn interval(call: &mut Call) -> Result<Value> {
    let kind = choice(call, "kind", &[("mean", Interval::Mean), ("observation", Interval::Observation)])?;
    let [_, low, high] = Prediction::of(call)?.interval(call.get("level")?, kind)?;
    Ok((low, high).into_value())
}

pub(super) fn conf_int(call: &mut Call) -> Result<Value> {
    let kind = if call.get("obs")? { Interval::Observation } else { Interval::Mean };
    let [_, low, high] = call.get::<Rc<Prediction>>("results")?.interval(level(call)?, kind)?;
    Ok(stack![Axis(1), low, high].into_value())
}

pub(super) fn summary_frame(call: &mut Call) -> Result<Value> {
    Ok(call.get::<Rc<Prediction>>("prediction")?.frame(level(call)?)?.into_value())
}
