//! Cuts a formula into tokens, and spells a factor's name from them as patsy does.

use super::{Result, Span, refuse};

/// Longer ones first.
const SYMBOLS: [&str; 26] = [
    "**", "//", "==", "!=", "<=", ">=", "~", "+", "-", "*", "/", ":", "%", "^", "<", ">", "=", "&", "|", "!", ",", "(",
    ")", "[", "]", ".",
];
const DEEPEST: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It may hold dots, as `np.log` and `Sepal.Length` do.
    Name,
    /// A name between backticks.
    Quoted,
    Number(f64),
    Text,
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is(&self, symbol: &str) -> bool {
        self.kind == Kind::Symbol && self.text == symbol
    }

    /// What stands between its quotes or backticks.
    pub fn inside(&self) -> &str {
        &self.text[1..self.text.len() - 1]
    }
}

/// The tokens of a formula, and a place among them.
pub struct Cursor<'a> {
    tokens: Vec<Token<'a>>,
    pub at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(formula: &'a str) -> Result<Self> {
        let (mut tokens, mut rest) = (Vec::new(), formula.trim_start());
        while let Some(first) = rest.chars().next() {
            let start = formula.len() - rest.len();
            let (kind, length) = match first {
                '"' | '\'' | '`' => match rest[1..].find(first) {
                    Some(inside) => (if first == '`' { Kind::Quoted } else { Kind::Text }, inside + 2),
                    None => refuse!(start..formula.len(), "this {first} is never closed"),
                },
                _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                    let word = &rest[..word_length(rest, true)];
                    let Ok(number) = word.parse() else {
                        refuse!(start..start + word.len(), "`{word}` is not a number";
                            "write Q('{word}') for a column of this name, or put `*` in a product");
                    };
                    (Kind::Number(number), word.len())
                }
                _ if first.is_alphabetic() || first == '_' => (Kind::Name, word_length(rest, false)),
                _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                    Some(symbol) => (Kind::Symbol, symbol.len()),
                    None => refuse!(start..start + first.len_utf8(), "{first:?} has no meaning in a formula";
                        "write a column's name alone, or as Q('a name') if it holds more than letters, digits and _"),
                },
            };
            tokens.push(Token { kind, text: &rest[..length], span: start..start + length });
            rest = rest[length..].trim_start();
        }
        tokens.push(Token { kind: Kind::End, text: "", span: formula.len()..formula.len() });
        Ok(Self { tokens, at: 0, depth: 0 })
    }

    pub fn peek(&self) -> &Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> &Token<'a> {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    /// Takes the next token if it is one of these symbols.
    pub fn eat(&mut self, symbols: &[&str]) -> Option<Token<'a>> {
        symbols.iter().any(|symbol| self.peek().is(symbol)).then(|| self.advance())
    }

    /// Takes the bracket that closes `open`.
    pub fn close(&mut self, open: &Token) -> Result<()> {
        let closing = if open.is("[") { "]" } else { ")" };
        match self.eat(&[closing]) {
            Some(_) => Ok(()),
            None if self.peek().kind == Kind::End => refuse!(open.span, "this `{}` is never closed", open.text),
            None => self.unexpected(&format!("`{closing}`")),
        }
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let (token, before) = (self.peek(), &self.tokens[self.at.saturating_sub(1)]);
        match (before.kind, token.kind) {
            (_, Kind::End) => refuse!(before.span, "the formula ends where {wanted} should follow"),
            (_, Kind::Name) if wanted == "`)`" && ["and", "or", "in"].contains(&token.text) => {
                refuse!(token.span, "a formula has no `{}`", token.text;
                    "join conditions with `&` or `|`, each in brackets: I((x == 1) | (x == 2))")
            }
            (Kind::Name, Kind::Name | Kind::Number(_)) if self.at > 0 => {
                refuse!(before.span.start..token.span.end, "two words have nothing between them";
                    "join terms with `+`, or write Q('{} {}') for a name with a space", before.text, token.text)
            }
            _ if token.is("^") => refuse!(token.span, "`^` has no meaning in a formula";
                "write I(x ** 2) for a square, or (a + b + c) ** 2 for every interaction of two"),
            _ if token.is("|") => refuse!(token.span, "a formula has no random effects";
                "give each group a coefficient of its own with C(group)"),
            _ => refuse!(token.span, "expected {wanted}, not `{}`", token.text),
        }
    }

    /// Goes one level further in, until [`Self::ascend`].
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            refuse!(self.peek().span, "the formula is nested too deeply");
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// From the token `first` to the last that was taken.
    pub fn since(&self, first: usize) -> Span {
        self.tokens[first].span.start..self.tokens[self.at.max(first + 1) - 1].span.end
    }

    /// Those tokens, with a space round each operator and after each comma.
    pub fn spelt_since(&self, first: usize) -> String {
        let (mut text, mut follows_value) = (String::new(), false);
        for token in &self.tokens[first..self.at] {
            let is_symbol = token.kind == Kind::Symbol;
            match token.text {
                "," => text += ", ",
                "(" | ")" | "[" | "]" | "=" => text += token.text,
                operator if is_symbol && follows_value => text += &format!(" {operator} "),
                other => text += other,
            }
            follows_value = !is_symbol || token.is(")") || token.is("]");
        }
        text
    }
}

/// The length of the name or number that starts `text`.
fn word_length(text: &str, is_number: bool) -> usize {
    let is_exponent_sign = |at: usize, c: char| is_number && "+-".contains(c) && text[..at].ends_with(['e', 'E']);
    let ends = |&(at, c): &(usize, char)| !(c.is_alphanumeric() || "_.".contains(c) || is_exponent_sign(at, c));
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
