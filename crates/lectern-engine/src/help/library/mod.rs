//! The functions that come from Rhai. Help, completion and the reference manual all read this one table.

mod lists;
mod maps;
mod others;
mod text;

use super::Family;

/// A heading of the reference manual, and its functions.
pub(crate) struct Shelf {
    pub title: &'static str,
    /// The values that have these functions as methods.
    pub family: Family,
    pub functions: &'static [Described],
}

pub(crate) struct Described {
    /// A method is written with its receiver, as in `list.push(item)`. ` or ` parts the forms of a call.
    pub signature: &'static str,
    pub about: &'static str,
    /// Code that runs on its own.
    pub example: &'static str,
    /// What the example shows.
    pub shows: &'static str,
}

pub(crate) const SHELVES: &[Shelf] =
    &[lists::LISTS, maps::MAPS, text::TEXT, others::NUMBERS, others::RANGES, others::TIME, others::FUNCTIONS];

const fn described(
    signature: &'static str,
    about: &'static str,
    example: &'static str,
    shows: &'static str,
) -> Described {
    Described { signature, about, example, shows }
}

impl Described {
    /// Its name after its receiver's, if it has one: `list.push`.
    pub fn full_name(&self) -> &'static str {
        self.signature.split_once('(').expect("a signature has brackets").0
    }

    pub fn name(&self) -> &'static str {
        self.full_name().rsplit('.').next().expect("there is a last part")
    }

    pub fn is_method(&self) -> bool {
        self.full_name().contains('.')
    }
}

/// Every function, with the family whose shelf it is on.
pub(crate) fn all() -> impl Iterator<Item = (Family, &'static Described)> {
    SHELVES.iter().flat_map(|shelf| shelf.functions.iter().map(|function| (shelf.family, function)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Session;
    use crate::{Interpreter, Settings, builtins, value};

    #[test]
    fn each_example_calls_its_function_and_shows_what_it_says() {
        let faults = all().filter_map(|(_, function)| {
            assert!(function.example.contains(function.name()), "{}", function.signature);
            let result = Interpreter::new(Settings::default(), |_| {}).evaluate(function.example);
            let shown = result.map_or_else(|error| error.to_string(), |value| value::show(&value, false).text);
            (shown != function.shows).then(|| format!("{}: {shown}", function.signature))
        });
        assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn only_rhais_low_level_functions_are_left_out() {
        let session = Session::new(Settings::default(), Box::new(|_| {}));
        let is_low_level = |name: &str| {
            ["bit", "blob", "write_", "_le_", "_be_", "tag", "as_string", "to_array", "is_shared", "metadata"]
                .iter()
                .any(|part| name.contains(part))
        };
        let is_described =
            |name: &str| !builtins::named(name).is_empty() || all().any(|(_, known)| known.name() == name);
        let missing: Vec<_> =
            session.runtime.stock_names().filter(|name| !is_described(name) && !is_low_level(name)).collect();
        assert_eq!(missing, [""; 0]);
    }
}
