//! What may stand inside a string: a column, a key or a path.

use std::path::Path;

use lectern_host::files;
use lectern_syntax::lexer::{Kind, Token};

use super::brackets::{ends_in_value, open_bracket};
use super::chain;
use super::owner::Owner;
use crate::builtins;
use crate::help::Family;
use crate::session::Session;
use crate::value::{FromValue, Value};

/// The texts for a string that opens after `before`, and holds `typed` so far. They are escaped as a string needs.
pub(super) fn candidates(session: &Session, before: &[Token], typed: &str) -> Vec<String> {
    let texts = unescaped(session, before, typed).unwrap_or_default();
    let escape =
        |text: &String| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    texts.iter().map(escape).collect()
}

fn unescaped(session: &Session, before: &[Token], typed: &str) -> Option<Vec<String>> {
    // After an operator, as in `t[t.kind == "`, the text is a value.
    if !["(", "[", "?[", ",", "="].iter().any(|symbol| before.last().is_some_and(|last| last.is(symbol))) {
        return None;
    }
    let mut open = open_bracket(before)?;
    // A list of names stands where one name may.
    if before[open].is("[") && !ends_in_value(&before[..open]) {
        open = open_bracket(&before[..open])?;
    }
    let keys_of = |tokens| match Owner::of(session, tokens)? {
        Owner::Value(value) => keys(&value),
        Owner::Family(_) => None,
    };
    match &before[..=open] {
        [owner @ .., bracket] if bracket.is("[") || bracket.is("?[") => keys_of(owner),
        [rest @ .., function, bracket] if bracket.is("(") => {
            let receiver = rest.split_last().filter(|(dot, _)| dot.is(".")).map(|(_, receiver)| receiver);
            let arguments = arguments(&before[open + 1..]);
            let parameter = match arguments.last()? {
                [name, equals, ..] if equals.is("=") => name.text.to_owned(),
                _ => {
                    let position = arguments.len() - 1 + usize::from(receiver.is_some());
                    builtins::parameter_names(function.text).get(position).cloned().unwrap_or_default()
                }
            };
            match parameter.as_str() {
                "path" => Some(paths(typed)),
                "by" | "columns" | "subset" | "on" | "column" => {
                    keys_of(receiver.unwrap_or(&before[..open + 1 + arguments[0].len()]))
                }
                _ if ["get", "remove", "contains"].contains(&function.text) => keys_of(receiver?),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Splits what follows a call's open bracket at its own commas.
fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        let symbol = if token.kind == Kind::Symbol { token.text } else { "" };
        depth += i32::from(symbol.ends_with(['(', '[', '{'])) - i32::from(symbol.ends_with([')', ']', '}']));
        depth == 0 && symbol == ","
    });
    parts.collect()
}

/// A table's columns, a map's keys or a pipeline's steps.
fn keys(value: &Value) -> Option<Vec<String>> {
    match Family::of(value) {
        Family::Map => Some(crate::runtime::properties(value)),
        Family::Model => keys(&chain::property(value, "named_steps")?),
        _ => Vec::from_value(chain::property(value, "columns")?).ok(),
    }
}

/// The entries of the folder that `typed` has reached. A hidden one is offered once its dot is typed.
fn paths(typed: &str) -> Vec<String> {
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let names =
        files::names_in(Path::new(folder)).into_iter().filter(|name| !name.starts_with('.') || start.starts_with('.'));
    super::sorted(names.map(|name| format!("{folder}{name}")).collect())
}
