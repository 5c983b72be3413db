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

macro_rules! group {
    ($title:literal, $predicts:expr, $($more:expr),*) => {{
        const ALL: &([Builtin; 64], usize) = &gather($predicts, &[$($more),*]);
        Group { title: $title, builtins: ALL.0.split_at(ALL.1).0 }
    }};
}

pub(crate) const REGRESSORS: Group = group!("Regressors", Some(true),);
pub(crate) const TRANSFORMERS: Group = group!("Transformers", Some(false), &[MAKE_PIPELINE]);
pub(crate) const SCORES: Group =
    group!("Scores", None, super::scores::SCORES.builtins, super::class_scores::CLASS_SCORES.builtins);
pub(crate) const SELECTION: Group =
    group!("Validation", None, super::splitters::SPLITTERS.builtins, super::selection::SELECTION.builtins);

/// The constructors of the models that do or do not predict, then `more`; and their count.
const fn gather(predicts: Option<bool>, more: &[&[Builtin]]) -> ([Builtin; 64], usize) {
    let (mut all, mut count, mut at) = ([MAKE_PIPELINE; 64], 0, 0);
    while let (Some(predicts), true) = (predicts, at < 2 * 16 * 16) {
        let (families, family, index) = (lectern_math::CATALOGUE[at / 256], at / 16 % 16, at % 16);
        if family < families.len() && index < families[family].len() {
            let model = &families[family][index];
            if predicts != matches!(model.kind, Kind::Transformer) {
                all[count] = Builtin::new(model.outline, model.about, model.example, construct);
                count += 1;
            }
        }
        at += 1;
    }
    at = 0;
    while at < more.len() * 64 {
        if at % 64 < more[at / 64].len() {
            all[count] = Builtin { ..more[at / 64][at % 64] };
            count += 1;
        }
        at += 1;
    }
    (all, count)
}

fn given(call: &Call, declared: &Declaration, name: &str) -> Option<value::Value> {
    let option = || call.options().into_iter().find(|(known, _)| *known == name).map(|(_, value)| value);
    if declared.positional.contains(&name) { call.given(name).cloned() } else { option() }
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
        let Some(given) = given(call, declared, name).or((name == "random_state").then(Default::default)) else {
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
    if let Some((name, _)) = call.options().into_iter().find(|(name, _)| defaults.iter().all(|known| known.0 != *name))
    {
        let error = Error::new(format!("`{}` has no argument called `{name}`", declared.name));
        let nearest = crate::suggest::did_you_mean(name, defaults.iter().map(|known| known.0.clone()));
        return Err(error.hint(declared.signature()).maybe_hint(nearest).blame(Blame::Name(name.to_owned())));
    }
    question_arguments(call, declared, &defaults)?;
    Ok(object(model))
}

/// Arguments that are allowed, but are unlikely to mean what they say.
fn question_arguments(call: &Call, declared: &Declaration, defaults: &[(String, models::Value)]) -> Result<()> {
    if call.name() == "PCA" && call.given("n_components").is_some_and(|count| count.as_float() == Ok(1.0)) {
        let error = Error::new("n_components = 1.0 could mean one component or all the variance")
            .hint("write PCA(1) for one component, or PCA() for all of them");
        return Err(call.blame("n_components", error));
    }
    let is_linear = |(name, default): &(String, _)| {
        name == "kernel" && matches!(default, models::Value::Text(kernel) if kernel == "linear")
    };
    if defaults.iter().any(is_linear) && given(call, declared, "kernel").is_none() {
        let meant =
            [("degree", "poly"), ("gamma", "rbf")].into_iter().find(|(name, _)| given(call, declared, name).is_some());
        if let Some((name, kernel)) = meant {
            monitor::warn(format!(
                "{name} does nothing, because the default kernel is \"linear\". Add kernel = \"{kernel}\""
            ));
        }
    }
    Ok(())
}
