//! Repairs for a name that means nothing, and for the habits of Python.

mod arguments;
mod functions;
mod members;
mod misuse;
mod readings;
#[cfg(test)]
mod tests;

pub(crate) use misuse::{operand_called, operands, usage};
pub(crate) use readings::refuse_two_readings;

use crate::help::{self, Family};
use crate::{Value, runtime};

/// Names, parted by spaces, and their repair. The tests run whatever stands between its backticks.
type Habit = (&'static str, &'static str);

const OF_NAMES: [&[Habit]; 3] = [functions::PYTHON, functions::NUMPY, functions::LIBRARIES];
const OF_MEMBERS: [(&[Family], &[Habit]); 7] = [
    (&[Family::Table], members::OF_TABLES),
    (&[Family::Array, Family::Column], members::OF_ARRAYS),
    (&[Family::List], members::OF_LISTS),
    (&[Family::Map], members::OF_MAPS),
    (&[Family::Text], members::OF_TEXT),
    (&[Family::Model], members::OF_MODELS),
    (&[Family::Groups], members::OF_GROUPS),
];
/// On its own, one of these is more likely a variable that was never declared than a method of Python's.
const EVERYDAY_WORDS: &str =
    "I agg at between count dt fill flat groups index info item items loc lower query rank sample update upper values";

/// The candidate that `name` most likely misspells.
pub(crate) fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let allowed = if length < 3 { 0 } else { length.div_ceil(4).min(3) };
    let distances = candidates.into_iter().filter(|candidate| candidate.as_ref() != name).map(|candidate| {
        (strsim::osa_distance(&lower, &candidate.as_ref().to_lowercase()), candidate.as_ref().to_owned())
    });
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}

/// "did you mean …?", or else the choices. What a model has yet to learn is no misspelling.
pub(crate) fn choices<S: AsRef<str>>(name: &str, candidates: &[S]) -> Option<String> {
    let has = |test: fn(&str) -> bool| candidates.iter().any(|candidate| test(candidate.as_ref()));
    if name.ends_with('_') && has(|known| known == "fit") && !has(|known| known.ends_with('_')) {
        return Some(format!("call `fit` first, and have it set `this.{name}`"));
    }
    let listed: Vec<_> = candidates.iter().map(|candidate| format!("`{}`", candidate.as_ref())).collect();
    did_you_mean(name, candidates)
        .or_else(|| (!listed.is_empty()).then(|| format!("choose from {}", listed.join(", "))))
}

pub(crate) fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    nearest(name, candidates).map(|nearest| format!("did you mean `{nearest}`?"))
}

fn repair(habits: &[Habit], name: &str) -> Option<String> {
    habits.iter().find(|(names, _)| names.split(' ').any(|known| known == name)).map(|(_, repair)| (*repair).to_owned())
}

/// What to write in place of an argument that `function` takes only in Python.
pub(crate) fn argument(function: &str, name: &str) -> Option<String> {
    [&format!("{function}.{name}"), name].into_iter().find_map(|name| repair(arguments::ARGUMENTS, name))
}

/// The Rhai spelling of a name from Python or MATLAB.
pub(crate) fn habit(name: &str) -> Option<String> {
    if matches!(name, "True" | "False" | "TRUE" | "FALSE" | "Inf" | "NaN" | "Pi") {
        return Some(format!("write `{}`", name.to_lowercase()));
    }
    let members =
        OF_MEMBERS.iter().map(|(_, habits)| *habits).filter(|_| !EVERYDAY_WORDS.split(' ').any(|word| word == name));
    OF_NAMES.into_iter().chain(members).find_map(|habits| repair(habits, name))
}

/// What to write for `value.name` or `value.name(…)`, where the value has no such property or method.
pub(crate) fn member(value: &Value, name: &str) -> Option<String> {
    let (family, methods) = (Family::of(value), help::methods(value));
    let mut own = runtime::properties(value);
    let of_family = OF_MEMBERS.iter().filter(|(families, _)| families.contains(&family)).map(|(_, habits)| *habits);
    if let Some(repair) = of_family.chain(OF_NAMES).find_map(|habits| repair(habits, name)) {
        return Some(repair);
    }
    if methods.contains(&name) {
        return Some(format!("`{name}` is a function: write `.{name}()`"));
    }
    own.extend(methods.into_iter().map(str::to_owned));
    choices(name, &own)
}
