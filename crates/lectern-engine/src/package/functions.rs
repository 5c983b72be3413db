//! One Rhai function for each built-in and number of arguments.
//!
//! Its parameters take anything, and Rhai prefers a function with types, so Rhai's own keep their calls.

use std::any::TypeId;
use std::collections::BTreeSet;

use super::Builder;
use crate::builtins::{self, Arguments, Call, Declared, GROUPS};
use crate::session::Session;
use crate::value::{Map, Value};
use crate::{Result, bail};

/// These are Rhai's own, or have a meaning only in a cell.
const LEFT_OUT: [&str; 8] = ["debug", "help", "object", "print", "sleep", "to_debug", "to_string", "type_of"];
/// Rhai tries every mix of types for a call, which doubles in cost with each argument.
const MOST_ARGUMENTS: usize = 12;

impl Builder<'_> {
    /// Those whose names start with `path`, which is empty or as in `stats::`.
    pub(super) fn add_functions(&mut self, path: &str, has_files: bool) {
        let of_files = GROUPS.iter().filter(|group| group.title == "Files").flat_map(|group| group.builtins);
        let with_files: BTreeSet<_> = of_files.map(|builtin| builtin.name()).chain(["savefig"]).collect();
        for name in builtins::names().filter(|name| !LEFT_OUT.contains(name)) {
            let Some(written) = name.strip_prefix(path).filter(|rest| !rest.contains(':')) else { continue };
            if let Some(family) = builtins::unfrozen(name) {
                self.module.set_var(written, family);
            }
            let (declarations, is_refused) = (builtins::named(name), !has_files && with_files.contains(name));
            // There may be a receiver before the parameters, and there may be options after them.
            let most = |declared: &Declared| if declared.takes_rest { MOST_ARGUMENTS } else { declared.positional + 2 };
            for count in 0..=declarations.iter().map(most).max().unwrap_or_default() {
                let written = if name == "var" { "variance" } else { written };
                self.add(written, &vec![TypeId::of::<Value>(); count], move |session, arguments| match name {
                    _ if is_refused => bail!("`{name}` cannot be used, since this engine has no access to files";
                        "the Rust program can allow it with `LecternPackage::with_files()`"),
                    "log" if count == 1 => bail!("`log` has two readings: Rhai's is to base 10, and NumPy's to base e";
                        "write `log10(x)` or `ln(x)`"),
                    "sort" if count == 1 => {
                        bail!("`sort` has two readings: Rhai's changes its variable, and NumPy's gives a copy";
                            "write `sort(v, -1)` for a sorted copy, or `v = sort(v, -1)` to change `v`")
                    }
                    _ => call(session, declarations, arguments),
                });
            }
        }
    }
}

fn call(session: &Session, declarations: &'static [Declared], mut given: Vec<Value>) -> Result<Value> {
    let declared = Declared::choose(declarations, given.first()).unwrap_or(&declarations[0]);
    let has_receiver = declared.builtin.receiver.zip(given.first()).is_some_and(|(test, first)| test(first));
    let required = declared.parameters[..declared.positional].iter().filter(|wanted| wanted.default.is_none()).count();
    // A map in the place of a required argument is that argument, as in `rename(t, #{old: "new"})`.
    let has_spare = given.len() > required + usize::from(has_receiver);
    // So is a map of new rows, as in `m.predict(#{x: [1, 2]})`.
    let is_data = given.len() == 2 && declared.parameters.get(1).is_some_and(|second| second.name == "exog");
    let options =
        given.pop_if(|last| has_spare && !is_data && last.is_map()).map(Value::cast::<Map>).unwrap_or_default();
    let named = options.iter().map(|(name, value)| (name.as_str(), value.flatten_clone())).collect();
    Call::run(session, declared, &mut Arguments { positional: given.into(), named })
}
