//! What Tab and Shift-Tab offer.

mod brackets;
pub(crate) mod chain;
mod owner;
mod quoted;

use lectern_syntax::lexer::{self, KEYWORDS, Kind, Token};
use lectern_syntax::{Span, module_key};

use crate::runtime::CONSTANTS;
use crate::session::Session;
use crate::{Shown, builtins, help};
use brackets::enclosing_call;
use owner::Owner;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    /// The byte from which a candidate replaces the text up to the cursor.
    pub start: usize,
    pub candidates: Vec<String>,
}

pub(crate) fn complete(session: &Session, code: &str, cursor: usize) -> Completion {
    let cursor = code.floor_char_boundary(cursor);
    let mut before = lexer::tokens(code, Span::new(0, cursor));
    before.pop();
    let typed = before.pop_if(|last| last.span.end == cursor && last.kind != Kind::Symbol);
    before.retain(|token| token.kind != Kind::Comment);
    let mut prefix = typed.as_ref().map_or("", |typed| typed.text);
    let is_open_string = prefix.starts_with('"') && typed.is_some_and(|typed| matches!(typed.kind, Kind::Bad(_)));
    let mut candidates = match &before[..] {
        _ if is_open_string => {
            prefix = &prefix[1..];
            quoted::candidates(session, &before, prefix)
        }
        [owner @ .., dot] if dot.is(".") || dot.is("?.") => sorted(owner::members(session, owner, prefix)),
        [.., alias, colons] if colons.is("::") => sorted(session.runtime.main.module_members(alias.text)),
        _ => names(session, &before, prefix),
    };
    candidates.retain(|candidate| candidate.starts_with(prefix));
    Completion { start: cursor - prefix.len(), candidates }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names.dedup();
    names
}

/// What may start a value, after the parameters of the call at hand.
fn names(session: &Session, before: &[Token], prefix: &str) -> Vec<String> {
    let main = &session.runtime.main;
    let mut names: Vec<_> = help::names().chain(KEYWORDS).chain(CONSTANTS).map(str::to_owned).collect();
    names.extend(main.variable_names().into_iter().chain(main.function_names()));
    // Names that this cell has yet to declare.
    let declared = before.windows(2).filter(|pair| ["let", "const", "fn", "for"].iter().any(|word| pair[0].is(word)));
    names.extend(declared.filter(|pair| pair[1].kind == Kind::Name).map(|pair| pair[1].text.to_owned()));
    let mut names = sorted(names);
    if let Some(at) = enclosing_call(before).filter(|_| before.last().is_some_and(|last| last.is("(") || last.is(",")))
    {
        let function = full_name(session, before, at);
        let mut parameters = builtins::parameter_names(&function);
        parameters.extend(main.find(&function).map(|symbol| symbol.parameter_names()).unwrap_or_default());
        names.retain(|_| !prefix.is_empty());
        names.splice(..0, parameters.into_iter().map(|name| name + " = "));
    }
    names
}

/// The name at `at`, after its module's if it is a built-in such as `stats::norm`.
fn full_name(session: &Session, tokens: &[Token], at: usize) -> String {
    let is_imported = |alias| session.runtime.main.find(&module_key(alias)).is_some_and(|symbol| symbol.is_declared());
    match &tokens[..=at] {
        [.., alias, colons, name] if colons.is("::") && !is_imported(alias.text) => {
            Some(module_key(alias.text) + name.text).filter(|full| !builtins::named(full).is_empty())
        }
        _ => None,
    }
    .unwrap_or_else(|| tokens[at].text.to_owned())
}

pub(crate) fn inspect(session: &Session, code: &str, cursor: usize) -> Option<Shown> {
    let tokens = lexer::tokens(code, Span::of(code));
    let before = &tokens[..tokens.partition_point(|token| token.span.end <= cursor && token.kind != Kind::End)];
    let under = tokens
        .iter()
        .position(|token| token.kind == Kind::Name && (token.span.start..=token.span.end).contains(&cursor));
    let explain = |at: usize| {
        let (name, chain) = (tokens[at].text, &tokens[brackets::chain_start(&tokens[..=at])..=at]);
        let value = || {
            Some(help::value_page(
                session,
                &code[chain[0].span.to(tokens[at].span).range()],
                &chain::value(session, chain)?,
            ))
        };
        let method = || match Owner::of(session, &tokens[..at.checked_sub(1).filter(|&dot| tokens[dot].is("."))?])? {
            Owner::Value(owner) => help::method_page(session, &owner, name),
            Owner::Family(_) => None,
        };
        let function = || method().or_else(|| help::function_page(session, &full_name(session, &tokens, at)));
        if tokens[at + 1].is("(") { function().or_else(value) } else { value().or_else(function) }
    };
    under.and_then(explain).or_else(|| explain(enclosing_call(before)?))
}
