//! Reads unfinished code backwards from the cursor.

use lectern_syntax::lexer::{Kind, Token};

/// The position of the innermost bracket that is open at the end of `tokens`.
pub(super) fn open_bracket(tokens: &[Token]) -> Option<usize> {
    let mut closed = 0;
    tokens.iter().rposition(|token| {
        match token.text {
            _ if token.kind != Kind::Symbol => {}
            ")" | "]" | "}" => closed += 1,
            "(" | "[" | "?[" | "{" | "#{" | "${" => closed -= 1,
            _ => {}
        }
        closed < 0
    })
}

/// The position of the name of the function whose brackets are open at the end of `tokens`.
pub(super) fn enclosing_call(mut tokens: &[Token]) -> Option<usize> {
    loop {
        let open = open_bracket(tokens)?;
        let name = open.checked_sub(1)?;
        if tokens[open].is("(") && tokens[name].kind == Kind::Name {
            return Some(name);
        }
        tokens = &tokens[..open];
    }
}

/// Whether a bracket after `tokens` calls or indexes a value, and does not start one.
pub(super) fn ends_in_value(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|last| matches!(last.kind, Kind::Name | Kind::Text(_)) || last.is(")") || last.is("]"))
}

/// Where the chain of properties, indices and calls starts that ends `tokens`.
pub(super) fn chain_start(mut tokens: &[Token]) -> usize {
    while let Some((last, before)) = tokens.split_last() {
        tokens = match before.split_last() {
            _ if last.is(")") || last.is("]") => match open_bracket(before) {
                Some(open) if ends_in_value(&before[..open]) => &before[..open],
                open => return open.unwrap_or(before.len()),
            },
            Some((dot, owner)) if dot.is(".") || dot.is("?.") => owner,
            _ => return before.len(),
        };
    }
    0
}
