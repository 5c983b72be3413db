//! Tells Python's `n // 2` from a comment after a value.

mod scope;

use scope::Scope;

use super::Parser;
use crate::lexer::{self, Kind, Token, continues_name};
use crate::{BinaryOp, Error, Span};

/// Each trial parses the cell again, so only so many are made.
const MAX_TRIALS: usize = 8;

/// The first `//` that reads as a division. `has_failed` if the cell is no program with all of them as comments.
/// `is_variable` knows the variables of earlier cells.
pub(super) fn find(
    source: &str,
    tokens: &[Token],
    has_failed: bool,
    is_variable: &dyn Fn(&str) -> bool,
) -> Option<Error> {
    let last = (1..tokens.len()).rfind(|&at| follows_value(source, &tokens[at - 1], &tokens[at]))?;
    let (mut scope, mut trials) = (Scope::of_cell(tokens), 0..MAX_TRIALS);
    for at in 1..=last {
        let comment = &tokens[at];
        scope.pass(&tokens[at - 1]);
        if !follows_value(source, &tokens[at - 1], comment) {
            continue;
        }
        let Some(reading) = Reading::of(source, comment, &|name| scope.has(name) || is_variable(name)) else {
            continue;
        };
        let left = || without_brackets(&source[left_operand(&tokens[..at]).range()]);
        let mut is_program = || trials.next().is_some() && parses_as_division(source, tokens, comment);
        let divides = match reading.ending {
            // `y // y` labels the last item of a list.
            Ending::Line if reading.is_in_scope => left() != reading.divisor || !tokens[at + 1].is_any(&["]", ")"]),
            Ending::Line | Ending::Words => has_failed && reading.is_in_scope && is_program(),
            Ending::Statement => reading.is_in_scope || has_failed || reading.divisor.chars().all(continues_name),
            Ending::Bracket => has_failed && reading.is_in_scope || is_program(),
        };
        if divides {
            return Some(reading.error(comment, left()));
        }
    }
    None
}

fn follows_value(source: &str, before: &Token, comment: &Token) -> bool {
    comment.kind == Kind::Comment
        && comment.text.starts_with("//")
        && before.ends_operand()
        && !source[before.span.end..comment.span.start].contains('\n')
}

/// A comment, read as the code that follows a division sign.
struct Reading<'a> {
    divisor: &'a str,
    /// It starts with `//=`.
    assigns: bool,
    /// The expression that the divisor starts has only numbers and names that mean something.
    is_in_scope: bool,
    ending: Ending,
}

/// What follows that expression.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// Nothing, or a last comma.
    Line,
    /// Only `;` and `)`, as no remark ends.
    Statement,
    /// A bracket or a separator, and then more.
    Bracket,
    Words,
}

impl<'a> Reading<'a> {
    fn of(source: &'a str, comment: &Token, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        let assigns = comment.text.starts_with("//=");
        // Python's own comment may follow.
        let end = comment.span.start + comment.text.find('#').unwrap_or(comment.text.len());
        let tokens = lexer::tokens(source, Span::new(comment.span.start + 2 + usize::from(assigns), end));
        let mut parser = Parser::new(source, &tokens, &|_| false);
        if !matches!(parser.peek().kind, Kind::Name | Kind::Int(_) | Kind::Float(_))
            && !parser.peek().is_any(&["(", "-", "this"])
        {
            return None;
        }
        let divisor = parser.operators(if assigns { 0 } else { BinaryOp::Divide.precedence() + 1 }).ok()?;
        let (text, divisor_end) =
            (without_brackets(&source[tokens[0].span.to(parser.previous().span).range()]), parser.at);
        let is_whole = parser.operators_after(divisor, 0).is_ok();
        let (used, rest) = parser.tokens.split_at(if is_whole { parser.at } else { divisor_end });
        let ending = match &rest[..rest.len() - 1] {
            [] => Ending::Line,
            [comma] if comma.is(",") => Ending::Line,
            rest if rest.iter().all(|token| token.is_any(&[";", ")"])) => Ending::Statement,
            [next, ..] if next.is_any(&[";", ")", "]", "}", "{"]) => Ending::Bracket,
            [next, more @ ..]
                if next.is_any(&[",", ":"]) && more.iter().any(|token| token.is_any(&[";", ")", "]"])) =>
            {
                Ending::Bracket
            }
            _ => Ending::Words,
        };
        let is_in_scope = (0..used.len()).all(|at| has_meaning(&parser.tokens, at, is_known));
        Some(Self { divisor: text, assigns, is_in_scope, ending })
    }

    fn error(&self, comment: &Token, left: &str) -> Error {
        let target = if self.assigns { format!("{left} = ") } else { String::new() };
        let mut hint = format!("write `{target}div({left}, {})` to divide and round down", self.divisor);
        if self.ending == Ending::Line {
            hint += &format!(", or `/* {} */` for a comment", comment.text[2..].trim());
        }
        Error::new(comment.span, "`//` starts a comment, and does not divide").hint(hint)
    }
}

/// Whether a token is anything but a word that names nothing.
fn has_meaning(tokens: &[&Token], at: usize, is_known: &dyn Fn(&str) -> bool) -> bool {
    let (token, next) = (tokens[at], tokens[at + 1]);
    let is_member = at > 0 && tokens[at - 1].is_any(&[".", "?.", "::"]);
    // Built-ins are not known here. `len(a)` is taken for one, and `O(n)` and `shape (n)` are not.
    let is_call = next.is("(") && next.span.start == token.span.end && token.text.len() > 1;
    token.kind != Kind::Name || is_member || is_call || next.is("::") || is_known(token.text)
}

/// What Python would divide: the product, with its sign, that ends `tokens`.
fn left_operand(tokens: &[Token]) -> Span {
    let (mut start, mut depth) = (tokens.len(), 0usize);
    while let Some(token) = start.checked_sub(1).map(|at| &tokens[at]) {
        let follows_operand = start > 1 && tokens[start - 2].ends_operand();
        match token.text {
            _ if token.kind != Kind::Symbol && depth > 0 => {}
            ")" | "]" => depth += 1,
            "(" | "[" | "?[" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "." | "?." | "::" | "*" | "/" | "%" | "@" | "**" => {}
            "-" | "+" if !follows_operand => {}
            _ if token.ends_operand() || matches!(token.kind, Kind::Text(_)) => {}
            _ => break,
        }
        start -= 1;
    }
    tokens[start].span.to(tokens[tokens.len() - 1].span)
}

/// An argument needs no brackets round the whole of it.
fn without_brackets(code: &str) -> &str {
    let inside = code.strip_prefix('(').and_then(|code| code.strip_suffix(')'));
    let is_whole =
        |inside: &&str| Parser::new(inside, &lexer::tokens(inside, Span::of(inside)), &|_| false).program().is_ok();
    inside.filter(is_whole).unwrap_or(code)
}

fn parses_as_division(source: &str, tokens: &[Token], comment: &Token) -> bool {
    let cell = tokens[0].span.to(tokens[tokens.len() - 1].span);
    let trial = format!("{}/{}", &source[cell.start..comment.span.start], &source[comment.span.start + 2..cell.end]);
    Parser::new(&trial, &lexer::tokens(&trial, Span::of(&trial)), &|_| false).program().is_ok()
}
