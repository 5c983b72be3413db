//! Tells Python's `n // 2` from a comment after a value.

use super::Parser;
use crate::lexer::{self, Kind, Token, continues_name};
use crate::{Error, Span};

/// Each trial parses the cell again, so only so many are made.
const MAX_TRIALS: usize = 8;

/// The first `//` that was meant to divide. `failure` is the error, if any, of reading all of them as comments.
pub(super) fn find(source: &str, tokens: &[Token], failure: Option<&Error>) -> Option<Error> {
    let suspects = tokens.windows(2).filter(|pair| {
        let same_line = || !source[pair[0].span.end..pair[1].span.start].contains('\n');
        pair[1].kind == Kind::Comment && pair[1].text.starts_with("//") && pair[0].ends_operand() && same_line()
    });
    let mut trials = 0..MAX_TRIALS;
    for pair in suspects {
        let (operand, comment) = (&pair[0], &pair[1]);
        let code = comment.text[2..].split("//").next().unwrap_or_default().trim();
        let after = code.trim_start_matches('-').trim_start_matches(|c| continues_name(c) || c == '.');
        let divisor = &code[..code.len() - after.len()];
        let ends_there = !divisor.is_empty() && after.trim_start().starts_with([';', ')']);
        let is_certain = ends_there && after.chars().all(|c| ";) \t".contains(c));
        let is_suspect = ends_there || failure.is_some() && code.contains([';', ')', ']', '{']);
        if is_certain || is_suspect && trials.next().is_some() && parses_as_division(source, tokens, comment) {
            let left = if operand.is_any(&[")", "]"]) { "a" } else { operand.text };
            let right = if divisor.is_empty() { "b" } else { divisor };
            let error = Error::new(comment.span, "`//` starts a comment, and does not divide");
            return Some(error.hint(format!("write `div({left}, {right})` to divide and round down")));
        }
    }
    None
}

fn parses_as_division(source: &str, tokens: &[Token], comment: &Token) -> bool {
    let cell = tokens[0].span.to(tokens[tokens.len() - 1].span);
    let trial = format!("{}/{}", &source[cell.start..comment.span.start], &source[comment.span.start + 2..cell.end]);
    Parser::new(&trial, &lexer::tokens(&trial, Span::of(&trial)), &|_| false).program().is_ok()
}
