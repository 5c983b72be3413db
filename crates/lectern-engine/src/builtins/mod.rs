//! The built-in functions. Each is declared once, and registration, argument checking, help, completion and the
//! reference manual all come from that declaration.

mod arrays;
mod call;
pub(crate) mod charts;
mod datasets;
mod declaration;
mod distributions;
pub(crate) mod exercises;
mod formulas;
mod language;
mod linalg;
mod lists;
pub(crate) mod models;
mod numbers;
mod optimize;
mod random;
pub(crate) mod sliders;
mod tables;

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use call::{Arguments, Call};
pub(crate) use declaration::{Builtin, Declared, Group, OnArrays};
pub(crate) use distributions::unfrozen;
pub(crate) use numbers::OnNumbers;
pub(crate) use tables::ColumnInPlace;

/// In the order of the reference manual.
#[rustfmt::skip]
pub(crate) static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| vec![
    arrays::MAKE,
    arrays::SHAPE,
    arrays::ELEMENTWISE,
    arrays::REDUCE,
    arrays::ORDER,
    arrays::STATISTICS,
    linalg::LINEAR_ALGEBRA,
    random::RANDOM,
    distributions::DISTRIBUTIONS,
    datasets::DATASETS,
    models::regressors(),
    models::classifiers(),
    models::transformers(),
    models::METHODS,
    models::KERNEL_METHODS,
    models::KERNELS,
    models::KERNEL_VALUES,
    models::SOLVERS,
    optimize::OPTIMIZE,
    models::SCORES,
    models::CLASS_SCORES,
    models::SPLITTERS,
    models::SELECTION,
    formulas::FORMULAS,
    charts::DRAWING,
    charts::STATISTICAL,
    charts::LABELS,
    charts::FIGURES,
    tables::FILES,
    tables::TABLES,
    tables::TEXT,
    tables::GROUPING,
    tables::RESHAPING,
    language::LANGUAGE,
    lists::LISTS,
    sliders::SLIDERS,
    exercises::EXERCISES,
]);

static BY_NAME: LazyLock<HashMap<&str, Vec<Declared>>> = LazyLock::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for builtin in GROUPS.iter().flat_map(|group| group.builtins) {
        by_name.entry(builtin.name()).or_default().push(Declared::new(builtin));
    }
    by_name
});

pub(crate) fn named(name: &str) -> &'static [Declared] {
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BY_NAME.keys().copied()
}

pub(crate) fn parameter_names(function: &str) -> Vec<String> {
    named(function)
        .iter()
        .flat_map(|declared| &declared.parameters)
        .map(|parameter| parameter.name.to_owned())
        .collect()
}
