//! Help and the reference manual, from each function's one declaration.

mod family;
pub(crate) mod library;
mod page;
mod question;
mod reference;
mod search;

pub(crate) use family::{Family, methods};
pub(crate) use page::{function_page, method_page, value_page};
pub(crate) use question::HELP;
pub use reference::{overview, reference};

use crate::builtins::{Builtin, GROUPS};
use crate::{Value, registry};
use library::{Described, SHELVES};

/// A function's declaration.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub group: &'static str,
    pub name: &'static str,
    /// The name, after the kind of its receiver if it is one of Rhai's methods: `list.push`.
    pub full_name: &'static str,
    pub signature: &'static str,
    pub about: &'static str,
    pub example: &'static str,
    /// What the example shows, where that is recorded.
    pub shows: Option<&'static str>,
}

impl Entry {
    fn of_builtin(group: &'static str, builtin: &Builtin) -> Self {
        let Builtin { signature, about, example, .. } = *builtin;
        Self { group, name: builtin.name(), full_name: builtin.name(), signature, about, example, shows: None }
    }

    fn of_rhai(group: &'static str, function: &Described) -> Self {
        let Described { signature, about, example, shows } = *function;
        Self {
            group,
            name: function.name(),
            full_name: function.full_name(),
            signature,
            about,
            example,
            shows: Some(shows),
        }
    }

    /// The example, with what it shows in a comment.
    fn worked_example(&self) -> String {
        self.shows.map_or(self.example.to_owned(), |shows| format!("{}  // gives {shows}", self.example))
    }
}

/// The built-in functions.
pub fn entries() -> impl Iterator<Item = Entry> {
    GROUPS.iter().flat_map(|group| group.builtins.iter().map(|builtin| Entry::of_builtin(group.title, builtin)))
}

/// The built-in functions and then Rhai's, in the order of the reference manual.
fn all_entries() -> impl Iterator<Item = Entry> {
    entries().chain(
        SHELVES.iter().flat_map(|shelf| shelf.functions.iter().map(|function| Entry::of_rhai(shelf.title, function))),
    )
}

/// The name of every function that has help. A name may come twice.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    all_entries().map(|entry| entry.name)
}

/// The Rust program's functions that take a value of this type first.
pub(crate) fn registered_methods(value: &Value) -> Vec<String> {
    registry::current().map(|registry| registry.members_of(value, "")).unwrap_or_default()
}

fn wrap(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(80).initial_indent("    ").subsequent_indent("    "))
}
