//! Splits any text into tokens. What is not Lectern becomes a [`Kind::Bad`] token, so highlighting never fails.

mod number;
mod text;

use crate::{Error, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Name,
    Keyword,
    Symbol,
    /// Wider than a script's integers, because the most negative one is written as a positive one.
    Int(i128),
    Float(f64),
    Char(char),
    Text(String),
    /// Literal text between the backticks of a template. The backticks, `${` and `}` are symbols.
    Piece(String),
    /// The `.3f` of `${x:.3f}`.
    Format,
    Comment,
    Bad(Box<Error>),
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub const KEYWORDS: [&str; 25] = [
    "as", "break", "catch", "const", "continue", "do", "else", "export", "false", "fn", "for", "if", "import", "in",
    "let", "loop", "private", "return", "switch", "this", "throw", "true", "try", "until", "while",
];

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 53] = [
    "**=", "<<=", ">>=", "..=", "**", "<<", ">>", "..", "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "?[", "=>",
    "::", "#{", "+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "+", "-", "*", "/", "%", "@", "&", "|", "^", "!",
    "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "?",
];

impl Token<'_> {
    /// Whether this is the given symbol, keyword or name.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Symbol | Kind::Keyword | Kind::Name) && self.text == text
    }

    pub(crate) fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub(crate) fn ends_operand(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Int(_) | Kind::Float(_)) || self.is_any(&[")", "]", "this"])
    }
}

/// The tokens of `source[span]`, closed by [`Kind::End`].
pub fn tokens(source: &str, span: Span) -> Vec<Token<'_>> {
    let mut lexer = Lexer { source: &source[..span.end], at: span.start, tokens: Vec::new(), templates: Vec::new() };
    while lexer.skip_while(char::is_whitespace) < span.end {
        lexer.token();
    }
    lexer.push(Kind::End, span.end);
    lexer.tokens
}

/// A template whose `${` is open.
struct Template {
    start: usize,
    open_brackets: usize,
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    tokens: Vec<Token<'a>>,
    templates: Vec<Template>,
}

pub(crate) fn continues_name(c: char) -> bool {
    c == '_' || c.is_alphabetic() || c.is_ascii_digit()
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn skip_while(&mut self, skip: impl Fn(char) -> bool) -> usize {
        self.at = self.source.len() - self.rest().trim_start_matches(skip).len();
        self.at
    }

    fn skip_line(&mut self) {
        self.skip_while(|c| c != '\n' && c != '\r');
    }

    fn push(&mut self, kind: Kind, start: usize) {
        self.tokens.push(Token { kind, text: &self.source[start..self.at], span: Span::new(start, self.at) });
    }

    fn error(&self, start: usize, message: impl Into<String>) -> Error {
        Error::new(Span::new(start, self.at), message)
    }

    fn touches_operand(&self) -> bool {
        self.tokens.last().is_some_and(|last| last.span.end == self.at && last.ends_operand())
    }

    fn token(&mut self) {
        let (start, rest) = (self.at, self.rest());
        let in_template = self.templates.last().is_some_and(|template| template.open_brackets == 0);
        let kind = match rest.as_bytes() {
            [b'/', b'/', ..] => {
                self.skip_line();
                Ok(Kind::Comment)
            }
            [b'#', b'!', ..] if start == 0 => {
                self.skip_line();
                Ok(Kind::Comment)
            }
            [b'/', b'*', ..] => self.block_comment(),
            [b'0'..=b'9', ..] => self.number(),
            [b'.', b'0'..=b'9', ..] if !self.touches_operand() => self.number(),
            [b'"', ..] => self.string(),
            [b'#', ..] if rest.trim_start_matches('#').starts_with('"') => self.raw_string(),
            [b'\'', ..] => self.character(),
            [b'`', ..] => return self.open_template(),
            [b'}', ..] if in_template => return self.resume_template(),
            [b':', ..] if in_template && !rest.starts_with("::") => {
                self.skip_while(|c| !"}`\n".contains(c));
                Ok(Kind::Format)
            }
            [b'!', b'i', b'n', ..] if !rest[3..].starts_with(continues_name) => {
                self.at += 3;
                Ok(Kind::Symbol)
            }
            _ if rest.starts_with(continues_name) => {
                let end = self.skip_while(continues_name);
                Ok(if KEYWORDS.contains(&&self.source[start..end]) { Kind::Keyword } else { Kind::Name })
            }
            _ => self.symbol(),
        };
        self.push(kind.unwrap_or_else(|error| Kind::Bad(Box::new(error))), start);
    }

    fn block_comment(&mut self) -> crate::Result<Kind> {
        let (start, mut depth) = (self.at, 0);
        loop {
            if self.eat("/*") {
                depth += 1;
            } else if self.eat("*/") {
                depth -= 1;
            } else if self.next_char().is_none() {
                let error = Error::new(Span::new(start, start + 2), "this comment never ends");
                return Err(error.hint("close it with `*/`").incomplete());
            }
            if depth == 0 {
                return Ok(Kind::Comment);
            }
        }
    }

    fn symbol(&mut self) -> crate::Result<Kind> {
        let Some(symbol) = SYMBOLS.into_iter().find(|symbol| self.eat(symbol)) else {
            return Err(self.foreign_character());
        };
        if let Some(template) = self.templates.last_mut() {
            if symbol.ends_with(['(', '[', '{']) {
                template.open_brackets += 1;
            } else if symbol.ends_with([')', ']', '}']) {
                template.open_brackets = template.open_brackets.saturating_sub(1);
            }
        }
        Ok(Kind::Symbol)
    }

    fn foreign_character(&mut self) -> Error {
        let start = self.at;
        let c = self.next_char().expect("there is more text");
        let hint = match c {
            '#' => {
                self.skip_line();
                let comment = &self.source[start + 1..self.at];
                return self.error(start, "`#` does not start a comment").hint(format!("write `//{comment}`"));
            }
            '~' if self.eat("=") => "write `!=`",
            '~' => "`!` negates a condition or a mask",
            '\\' => "`solve(A, b)` or `lstsq(A, b)` solves a system; a statement may span lines with no mark",
            '$' => "`${…}` works between backticks, as in `x is ${x}`",
            '“' | '”' | '‘' | '’' | '„' => "write text between straight quotes: \"text\"",
            '−' | '–' | '—' => "write the plain minus, `-`",
            '×' | '·' | '∗' | '⋅' => "write `*`, or `@` for the matrix product",
            '÷' => "write `/`",
            '²' => "write `**2`",
            '≤' => "write `<=`",
            '≥' => "write `>=`",
            '≠' => "write `!=`",
            _ => "delete it, or put it in a string or a comment",
        };
        let shown = match c {
            '\\' => c.to_string(),
            _ => self.source[start..self.at].escape_debug().to_string(),
        };
        self.error(start, format!("`{shown}` has no meaning here")).hint(hint)
    }
}
