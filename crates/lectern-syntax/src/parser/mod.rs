//! A recursive-descent parser for Rhai's grammar and Lectern's additions.

mod call_habits;
mod expression;
mod floor_division;
mod flow;
mod habits;
mod notebook_habits;
mod postfix;
mod question;
mod statement;

use std::collections::HashSet;

use crate::ast::{Block, Name};
use crate::lexer::{self, Kind, Token};
use crate::{Error, Result, Span};

/// Brackets, blocks and signs inside one another.
const MAX_NESTING: usize = 100;
/// Operators, links or `else if`s in a row, over all the constructs that are open.
const MAX_CHAIN: usize = 2000;

/// Parses `source[span]`. `is_module` knows the imports of earlier cells, which decide what `x[a::b]` means.
pub fn parse<'a>(source: &'a str, span: Span, is_module: &dyn Fn(&str) -> bool) -> Result<Block<'a>> {
    parse_after(source, span, is_module, &|_| false)
}

/// The same after earlier cells, whose variables decide whether `n // k` was meant to divide.
pub(crate) fn parse_after<'a>(
    source: &'a str,
    span: Span,
    is_module: &dyn Fn(&str) -> bool,
    is_variable: &dyn Fn(&str) -> bool,
) -> Result<Block<'a>> {
    let tokens = lexer::tokens(source, span);
    let parsed = Parser::new(source, &tokens, is_module).program();
    match floor_division::find(source, &tokens, parsed.is_err(), is_variable) {
        Some(error) => Err(error),
        None => parsed,
    }
}

/// Whether a prompt should wait for more lines.
pub fn is_incomplete(code: &str) -> bool {
    parse(code, Span::of(code), &|_| false).is_err_and(|error| error.incomplete)
}

struct Parser<'a, 'p> {
    source: &'a str,
    tokens: Vec<&'p Token<'a>>,
    at: usize,
    statement_start: usize,
    /// The open brackets, innermost last.
    brackets: Vec<&'p Token<'a>>,
    nesting: usize,
    chain: usize,
    aliases: HashSet<&'a str>,
    is_module: &'p dyn Fn(&str) -> bool,
}

impl<'a, 'p> Parser<'a, 'p> {
    fn new(source: &'a str, tokens: &'p [Token<'a>], is_module: &'p dyn Fn(&str) -> bool) -> Self {
        let tokens: Vec<_> = tokens.iter().filter(|token| token.kind != Kind::Comment).collect();
        let aliases = tokens.windows(2).filter(|pair| pair[0].is("as")).map(|pair| pair[1].text).collect();
        Self {
            source,
            tokens,
            at: 0,
            statement_start: 0,
            brackets: Vec::new(),
            nesting: 0,
            chain: 0,
            aliases,
            is_module,
        }
    }

    fn program(&mut self) -> Result<Block<'a>> {
        let statements = self.statements()?;
        if self.peek().kind != Kind::End {
            return Err(self.expected("a statement"));
        }
        Ok(statements)
    }

    fn peek(&self) -> &'p Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> &'p Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> &'p Token<'a> {
        self.tokens[self.at.saturating_sub(1)]
    }

    fn advance(&mut self) -> &'p Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let token = self.peek();
        match token.kind {
            Kind::Name => Ok(Name { text: self.advance().text, span: token.span }),
            Kind::Keyword => {
                Err(Error::new(token.span, format!("`{}` is a keyword", token.text)).hint("choose another name"))
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// Parses what stands between the bracket at hand and `closer`.
    fn enclosed<T>(&mut self, closer: &str, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let opener = self.advance();
        self.brackets.push(opener);
        let value = inside(self)?;
        self.expect(closer)?;
        self.brackets.pop();
        Ok(value)
    }

    /// Parses items between the bracket at hand and `closer`. A last comma is allowed.
    fn separated<T>(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.enclosed(closer, |parser| {
            let mut items = Vec::new();
            while !parser.peek().is(closer) {
                items.push(item(parser)?);
                if !parser.eat(",") && !parser.peek().is(closer) {
                    return Err(parser.expected(&format!("`,` or `{closer}`")));
                }
            }
            Ok(items)
        })
    }

    /// Bounds the depth of the tree, and so the stack that every later pass needs.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            let error = Error::new(self.peek().span, format!("this is nested more than {MAX_NESTING} deep"));
            return Err(error.hint("name the inner parts with `let`"));
        }
        let chain = self.chain;
        self.nesting += 1;
        let value = inside(self)?;
        self.nesting -= 1;
        self.chain = chain;
        Ok(value)
    }

    fn lengthen_chain(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain > MAX_CHAIN {
            let error = Error::new(self.peek().span, format!("this chain has more than {MAX_CHAIN} links"));
            return Err(error.hint("split it with `let`, or use a loop"));
        }
        Ok(())
    }

    fn expected(&self, what: &str) -> Error {
        let found = self.peek();
        if let Kind::Bad(error) = &found.kind {
            return (**error).clone();
        }
        if let Some(error) = self.habit(what) {
            return error;
        }
        match (&found.kind, self.brackets.last()) {
            (Kind::End, Some(opener)) => {
                let closer = match opener.text {
                    "(" => ")",
                    "[" | "?[" => "]",
                    "|" => "|",
                    _ => "}",
                };
                let error = Error::new(opener.span, format!("this `{}` is never closed", opener.text));
                error.hint(format!("add the `{closer}`")).incomplete()
            }
            (Kind::End, None) => Error::new(self.previous().span, format!("expected {what} after this")).incomplete(),
            (_, None) if found.is_any(&[")", "]", "}"]) => {
                Error::new(found.span, format!("expected {what}, but found a `{}` that closes nothing", found.text))
            }
            _ => Error::new(found.span, format!("expected {what}, but found `{}`", found.text)),
        }
    }
}
