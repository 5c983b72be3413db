//! Which functions are a value's own methods. Any `f(a, …)` can be written `a.f(…)`, but few of them suit a given `a`.

use lectern_math::Array;
use lectern_math::models::{Kind, LinearRegression, Model};

use super::library;
use crate::builtins::{self, Builtin, GROUPS};
use crate::value::{self, Instance, Value};

/// Values that have much the same methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    List,
    Map,
    Text,
    Number,
    Timestamp,
    Function,
    Range,
    Array,
    Table,
    Column,
    Groups,
    Model,
    Other,
}

/// NumPy's methods of an array.
const OF_ARRAYS: &str = "abs all any argmax argmin argsort astype clip copy cumprod cumsum dot flatten max mean median \
    min nonzero prod ptp ravel repeat reshape round searchsorted sort squeeze std sum tolist trace transpose var";
/// A table's number column is a vector, so a vector has pandas' methods too.
const OF_VECTORS: &str = "describe dropna fillna isin isna notna quantile unique value_counts";
const OF_TABLES: &str = "copy max mean median min std sum var";
const OF_COLUMNS: &str = "fillna isna notna tolist";
const OF_REGRESSORS: &str = "predict score plot_diagnostics";
const OF_CLASSIFIERS: &str = "predict_proba decision_function";
const OF_OWN_MODELS: &str = "clone get_params set_params";
const OF_LEAST_SQUARES: &str = "summary predict_interval leverage";
const OF_TRANSFORMERS: &str = "transform fit_transform inverse_transform get_feature_names_out";

impl Family {
    pub fn of(value: &Value) -> Self {
        match value::type_name(value).as_str() {
            _ if value.is::<Array>() => Self::Array,
            _ if value::downcast::<Model>(value).is_some() => Self::Model,
            "array" => Self::List,
            "map" => Self::Map,
            "string" | "char" => Self::Text,
            "i64" | "f64" => Self::Number,
            "timestamp" => Self::Timestamp,
            "Fn" => Self::Function,
            "range" | "range=" => Self::Range,
            "table" => Self::Table,
            "groupby" => Self::Groups,
            kind if kind.ends_with(" column") => Self::Column,
            _ => Self::Other,
        }
    }

    /// The methods of any such value, in no order.
    pub fn methods(self) -> Vec<&'static str> {
        let (listed, first_parameter) = match self {
            Self::List => ("copy extend filter join map max mean min reduce sum", None),
            Self::Text => ("join", None),
            Self::Number => ("abs ceil floor round sqrt to_string", None),
            Self::Range => ("filter map reduce", None),
            Self::Array => (OF_ARRAYS, None),
            Self::Table => (OF_TABLES, Some("t")),
            Self::Column => (OF_COLUMNS, Some("column")),
            Self::Model => ("", Some("model")),
            _ => ("", None),
        };
        let exists =
            |name: &&str| !builtins::named(name).is_empty() || library::all().any(|(_, known)| known.name() == *name);
        let described = library::all().filter(|(family, function)| *family == self && function.is_method());
        // Validation takes a model first too, but is not the model's own.
        let groups = GROUPS
            .iter()
            .filter(|group| self != Self::Model || group.builtins.iter().any(|builtin| builtin.name() == "fit"));
        let declared = groups
            .flat_map(|group| group.builtins)
            .filter(|builtin| first_parameter.is_some_and(|name| takes_first(builtin, name)));
        (listed.split_whitespace().filter(exists))
            .chain(described.map(|(_, function)| function.name()))
            .chain(declared.map(Builtin::name))
            .collect()
    }
}

fn takes_first(builtin: &Builtin, parameter: &str) -> bool {
    builtin.signature.split(['(', ',', ')']).nth(1) == Some(parameter)
}

/// A value's own methods, sorted.
pub(crate) fn methods(value: &Value) -> Vec<&'static str> {
    let mut names = Family::of(value).methods();
    let accepts = |builtin: &&Builtin| builtin.on.or(builtin.receiver).is_some_and(|test| test(value));
    names.extend(GROUPS.iter().flat_map(|group| group.builtins).filter(accepts).map(Builtin::name));
    if value.read_lock::<Array>().is_some_and(|array| array.is_vector()) {
        names.extend(OF_VECTORS.split(' '));
    }
    if let Some(model) = value::downcast::<Model>(value) {
        let lacking: &[&str] = match model.kind() {
            Kind::Transformer => &[OF_REGRESSORS, OF_CLASSIFIERS, OF_LEAST_SQUARES],
            Kind::Classifier => &[OF_TRANSFORMERS, OF_LEAST_SQUARES, "plot_diagnostics"],
            Kind::Regressor if ends_in_least_squares(&model) => &[OF_TRANSFORMERS, OF_CLASSIFIERS],
            Kind::Regressor => &[OF_TRANSFORMERS, OF_CLASSIFIERS, OF_LEAST_SQUARES],
        };
        names.retain(|name| !lacking.iter().flat_map(|list| list.split(' ')).any(|lacked| lacked == *name));
    }
    if let Some(object) = value::downcast::<Instance>(value).filter(|object| object.is_model()) {
        names.extend(OF_OWN_MODELS.split(' '));
        names.extend(OF_REGRESSORS.split(' ').filter(|_| object.has_method("predict")));
        names.extend(object.has_method("transform").then_some("fit_transform"));
        names.retain(|name| object.field(name).is_none());
    }
    names.sort_unstable();
    names.dedup();
    names
}

fn ends_in_least_squares(model: &Model) -> bool {
    match model.settings::<lectern_math::models::Pipeline>() {
        Some(pipeline) => pipeline.models().last().is_some_and(ends_in_least_squares),
        None => model.settings::<LinearRegression>().is_some(),
    }
}
