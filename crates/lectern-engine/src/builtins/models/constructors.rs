//! The functions that make models, from the library's own declarations.

use lectern_host::monitor;
use lectern_math::catalogue;
use lectern_math::models::{self, Declaration, Kind, Model, Pipeline};

use super::convert::setting_value;
use super::own::{self, Role};
use crate::builtins::{Builtin, Call, Group};
use crate::error::Blame;
use crate::value::{self, object};
use crate::{Error, Result};

pub(crate) fn regressors() -> Group {
    group("Regressors", Kind::Regressor, None)
}

pub(crate) fn classifiers() -> Group {
    group("Classifiers", Kind::Classifier, None)
}

pub(crate) fn transformers() -> Group {
    group("Transformers", Kind::Transformer, Some(MAKE_PIPELINE))
}

/// Each group is made once, and lasts as long as the program.
fn group(title: &'static str, kind: Kind, last: Option<Builtin>) -> Group {
    let builtin = |model: &Declaration| Builtin::new(model.signature().leak(), model.about, model.example, construct);
    let builtins: Vec<Builtin> = catalogue().filter(|model| model.kind == kind).map(builtin).chain(last).collect();
    Group { title, builtins: builtins.leak() }
}

const MAKE_PIPELINE: Builtin = Builtin::new(
    "make_pipeline(*steps)",
    "One model that passes its data through each step in turn. `pipeline[-1]` is the last step, and a step's \
             setting is named as in `ridge__alpha`. An object's step is named after the `fn` that makes it, in lower case.",
    "make_pipeline(PolynomialFeatures(2), LinearRegression()).fit([0, 1, 2], [0, 1, 4]).predict([3])",
    make_pipeline,
);

fn make_pipeline(call: &mut Call) -> Result<value::Value> {
    let steps: Vec<value::Value> = call.rest()?;
    let model = |(at, step)| {
        let role = if at + 1 < steps.len() { Role::Transformer } else { Role::Regressor };
        own::model_to_copy(step, role).map_err(|error| error.context("make_pipeline").blame(Blame::Position(at)))
    };
    Ok(object(Model::new(Pipeline::new(steps.iter().enumerate().map(model).collect::<Result<_>>()?)?)))
}

/// A model whose settings are the call's arguments of the same names.
fn construct(call: &mut Call) -> Result<value::Value> {
    let name = call.name();
    let declared = catalogue().find(|model| model.name == name).expect("the function was made from the catalogue");
    let (model, defaults) = ((declared.make)(), declared.defaults());
    for (name, _) in &defaults {
        let Some(given) = call.given(name).cloned().or((name == "random_state").then(Default::default)) else {
            continue;
        };
        // Where a setting cannot be `()`, that stands for its default.
        let is_unit = given.is_unit();
        if let Err(error) = model.set(name, &setting_value(name, given)?)
            && !is_unit
        {
            return Err(call.blame(name, error));
        }
    }
    question_arguments(call, &defaults)?;
    Ok(object(model))
}

/// Arguments that are allowed, but are unlikely to mean what they say.
fn question_arguments(call: &Call, defaults: &[(String, models::Value)]) -> Result<()> {
    if call.name() == "PCA" && call.given("n_components").is_some_and(|count| count.as_float() == Ok(1.0)) {
        let error = Error::new("n_components = 1.0 could mean one component or all the variance")
            .hint("write PCA(1) for one component, or PCA() for all of them");
        return Err(call.blame("n_components", error));
    }
    let is_linear = |(name, default): &(String, _)| {
        name == "kernel" && matches!(default, models::Value::Text(kernel) if kernel == "linear")
    };
    if defaults.iter().any(is_linear) && call.given("kernel").is_none() {
        let meant = [("degree", "poly"), ("gamma", "rbf")].into_iter().find(|(name, _)| call.given(name).is_some());
        if let Some((name, kernel)) = meant {
            monitor::warn(format!(
                "{name} does nothing, because the default kernel is \"linear\". Add kernel = \"{kernel}\""
            ));
        }
    }
    Ok(())
}
