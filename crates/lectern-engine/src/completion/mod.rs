//! What Tab and Shift-Tab offer.

pub(crate) mod chain;

use lectern_syntax::Span;
use lectern_syntax::lexer::{self, KEYWORDS, Kind, Token};

use crate::runtime::{self, CONSTANTS};
use crate::session::Session;
use crate::{Shown, builtins, help};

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
    let prefix = typed.as_ref().map_or("", |typed| typed.text);
    let main = &session.runtime.main;
    let mut candidates: Vec<String> =
        builtins::names().chain(session.runtime.stock_names()).map(str::to_owned).collect();
    match &before[..] {
        [.., owner, dot] if dot.is(".") => {
            let properties =
                main.find(owner.text).and_then(|symbol| symbol.value()).map(|value| runtime::properties(&value));
            candidates.extend(properties.unwrap_or_default());
            candidates.extend(main.function_names());
        }
        [.., alias, colons] if colons.is("::") => candidates = main.module_members(alias.text),
        _ => {
            candidates.extend(KEYWORDS.into_iter().chain(CONSTANTS).map(str::to_owned));
            candidates.extend(main.variable_names().into_iter().chain(main.function_names()));
            // Names that this cell has yet to declare.
            let declared =
                before.windows(2).filter(|pair| ["let", "const", "fn", "for"].iter().any(|word| pair[0].is(word)));
            candidates.extend(declared.filter(|pair| pair[1].kind == Kind::Name).map(|pair| pair[1].text.to_owned()));
        }
    }
    candidates.sort_unstable();
    candidates.dedup();
    if let Some(function) =
        enclosing_call(&before).filter(|_| before.last().is_some_and(|last| last.is("(") || last.is(",")))
    {
        let mut parameters = builtins::parameter_names(function);
        parameters.extend(main.find(function).map(|symbol| symbol.parameter_names()).unwrap_or_default());
        candidates.retain(|_| !prefix.is_empty());
        candidates.splice(..0, parameters.into_iter().map(|name| name + " = "));
    }
    candidates.retain(|candidate| candidate.starts_with(prefix));
    Completion { start: cursor - prefix.len(), candidates }
}

/// The function whose brackets are open at the end of `tokens`.
fn enclosing_call<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let mut closed = 0;
    for pair in tokens.windows(2).rev().filter(|pair| pair[1].kind == Kind::Symbol) {
        match pair[1].text {
            ")" | "]" | "}" => closed += 1,
            "(" if closed == 0 && pair[0].kind == Kind::Name => return Some(pair[0].text),
            "(" | "[" | "?[" | "{" | "#{" | "${" => closed = 0.max(closed - 1),
            _ => {}
        }
    }
    None
}

pub(crate) fn inspect(session: &Session, code: &str, cursor: usize) -> Option<Shown> {
    let tokens = lexer::tokens(code, Span::of(code));
    let before = &tokens[..tokens.partition_point(|token| token.span.end <= cursor && token.kind != Kind::End)];
    let under = tokens
        .windows(2)
        .find(|pair| pair[0].kind == Kind::Name && (pair[0].span.start..=pair[0].span.end).contains(&cursor));
    let variable = |name: &str| Some(help::value_page(session, name, &session.runtime.main.find(name)?.value()?));
    let function = |name: &str| help::about(session, name);
    let named = under.and_then(|pair| match pair[1].is("(") {
        true => function(pair[0].text).or_else(|| variable(pair[0].text)),
        false => variable(pair[0].text).or_else(|| function(pair[0].text)),
    });
    named.or_else(|| function(enclosing_call(before)?))
}
