//! What stands before a dot, and so what may follow it. No call is made: its result is told from its name.

use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind, Token};

use super::brackets::{chain_start, ends_in_value, open_bracket};
use super::chain;
use crate::help::{self, Family};
use crate::runtime;
use crate::session::Session;
use crate::value::Value;

/// Links and `let`s that are followed back, at most.
const MAX_STEPS: usize = 32;
/// These give a value with the same methods, properties and columns as their receiver.
const KEEP_THEIR_RECEIVER: &str = "clone copy dropna fillna fit head set_params sort_values tail";

pub(super) enum Owner {
    /// The value itself, or one with the same members.
    Value(Value),
    Family(Family),
}

impl Owner {
    /// The owner that ends `tokens`, which run from the start of the cell.
    pub fn of(session: &Session, tokens: &[Token]) -> Option<Self> {
        Self::within(session, tokens, MAX_STEPS)
    }

    fn within(session: &Session, tokens: &[Token], steps: usize) -> Option<Self> {
        if let Some(value) = chain::value(session, &tokens[chain_start(tokens)..]) {
            return Some(Self::Value(value));
        }
        let steps = steps.checked_sub(1)?;
        let earlier = |tokens| Self::within(session, tokens, steps);
        let (last, before) = tokens.split_last()?;
        match before {
            _ if last.is(")") => match &before[..open_bracket(before)?] {
                [receiver @ .., dot, name]
                    if dot.is(".") && KEEP_THEIR_RECEIVER.split(' ').any(|kept| name.is(kept)) =>
                {
                    earlier(receiver)
                }
                [.., name] if name.kind == Kind::Name => result_of(name.text).map(Self::Family),
                _ => None,
            },
            _ if last.is("]") => {
                let (indexed, keys) = before.split_at(open_bracket(before)?);
                if !ends_in_value(indexed) {
                    return Some(Self::Family(Family::List));
                }
                match (earlier(indexed)?, &keys[1..]) {
                    (Self::Value(table), [.., key])
                        if matches!(key.kind, Kind::Text(_))
                            && keys.iter().all(|token| !token.is("==") && !token.is("!=")) =>
                    {
                        chain::value_at(session, &table, key).map(Self::Value)
                    }
                    (owner, _) if matches!(owner.family(), Family::Array | Family::Table) => Some(owner),
                    _ => None,
                }
            }
            [owner @ .., dot] if dot.is(".") => match earlier(owner)? {
                Self::Value(value) => chain::property(&value, last.text).map(Self::Value),
                Self::Family(_) => None,
            },
            _ if last.is("`") => Some(Self::Family(Family::Text)),
            _ if last.kind == Kind::Name => earlier(up_to_value_of(before, last.text)?),
            _ => None,
        }
    }

    fn family(&self) -> Family {
        match self {
            Self::Value(value) => Family::of(value),
            Self::Family(family) => *family,
        }
    }
}

/// `tokens` as far as the end of the value that their last `let name = …;` gives, if that value is one chain.
fn up_to_value_of<'t, 'a>(tokens: &'t [Token<'a>], name: &str) -> Option<&'t [Token<'a>]> {
    let start = 3 + tokens.windows(3).rposition(|three| three[0].is("let") && three[1].is(name) && three[2].is("="))?;
    let end = start + tokens[start..].iter().position(|token| token.is(";"))?;
    (chain_start(&tokens[..end]) == start).then_some(&tokens[..end])
}

fn result_of(function: &str) -> Option<Family> {
    Some(match function {
        "read_csv" | "table" | "get_dummies" | "drop" | "rename" | "describe" => Family::Table,
        "trim" | "replace" | "to_upper" | "to_lower" | "to_string" | "format" | "join" => Family::Text,
        "split" | "keys" | "values" | "filter" | "map" | "tolist" | "sorted" | "zip" | "enumerate" | "shape" => {
            Family::List
        }
        "predict" | "predict_proba" | "transform" | "fit_transform" | "to_matrix" | "rand" | "randn" | "inv"
        | "solve" => Family::Array,
        "range" => Family::Range,
        "timestamp" => Family::Timestamp,
        _ => match help::entries().find(|entry| entry.name == function)?.group {
            "Regressors" | "Classifiers" | "Transformers" => Family::Model,
            "Making arrays" | "Shapes" | "Each element" => Family::Array,
            _ if function == "GridSearchCV" => Family::Model,
            _ => return None,
        },
    })
}

/// What may follow the dot after `tokens`.
pub(super) fn members(session: &Session, tokens: &[Token], prefix: &str) -> Vec<String> {
    let owner = Owner::of(session, tokens);
    let (mut names, methods) = match &owner {
        Some(Owner::Value(value)) => (runtime::properties(value), help::methods(value)),
        Some(Owner::Family(family)) => (Vec::new(), family.methods()),
        None => (Vec::new(), Vec::new()),
    };
    // A column called "wind speed" is reached with square brackets.
    names.retain(|name| matches!(&lexer::tokens(name, Span::of(name))[..], [word, _] if word.text == name && matches!(word.kind, Kind::Name | Kind::Keyword)));
    names.extend(methods.into_iter().map(str::to_owned));
    if let Some(Owner::Value(value)) = &owner {
        names.extend(help::registered_methods(value));
    }
    if prefix.is_empty() || names.iter().any(|name| name.starts_with(prefix)) {
        return names;
    }
    // Any function can be written as a method, so those that may suit are a last resort.
    let suits = |group: &str| match owner.as_ref().map(Owner::family) {
        Some(Family::Array | Family::List) => {
            ["Shapes", "Each element", "Reductions", "Linear algebra"].contains(&group)
        }
        Some(Family::Number) => group == "Each element",
        _ => false,
    };
    let mut names = session.runtime.main.function_names();
    names.extend(help::entries().filter(|entry| suits(entry.group)).map(|entry| entry.name.to_owned()));
    names.extend(help::names().filter(|_| owner.is_none()).map(str::to_owned));
    names
}
