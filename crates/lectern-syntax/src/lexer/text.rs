//! Strings, characters and templates, with Rhai's escapes.

use super::{Kind, Lexer, Template};
use crate::{Error, Result, Span};

impl Lexer<'_> {
    fn eat_line_end(&mut self) -> bool {
        self.eat("\n") || self.eat("\r\n")
    }

    pub(super) fn string(&mut self) -> Result<Kind> {
        let start = self.at;
        self.at += 1;
        let (mut text, mut first_fault) = (String::new(), None);
        loop {
            if self.rest().is_empty() || self.rest().starts_with(['\n', '\r']) {
                let error = self.error(start, "this string does not end on its line");
                return Err(error.hint("close it with `\"`, or use backticks for text of several lines"));
            } else if self.eat("\"\"") {
                text.push('"');
            } else if self.eat("\"") {
                return first_fault.map_or(Ok(Kind::Text(text)), Err);
            } else if !self.eat("\\") {
                text.extend(self.next_char());
            } else if self.eat_line_end() {
                self.skip_indentation(start);
            } else {
                match self.escape() {
                    Ok(c) => text.push(c),
                    Err(error) => first_fault = first_fault.or(Some(error)),
                }
            }
        }
    }

    /// A continued line may be indented up to the opening quote.
    fn skip_indentation(&mut self, quote: usize) {
        for _ in 0..=self.source[..quote].chars().rev().take_while(|&c| c != '\n').count() {
            if !self.eat(" ") && !self.eat("\t") {
                break;
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<char> {
        let start = self.at - 1;
        let digits = match self.next_char() {
            Some('n') => return Ok('\n'),
            Some('r') => return Ok('\r'),
            Some('t') => return Ok('\t'),
            Some(c @ ('\\' | '"' | '\'')) => return Ok(c),
            Some('x') => 2,
            Some('u') => 4,
            Some('U') => 8,
            _ => 0,
        };
        let code = self.rest().get(..digits).and_then(|code| u32::from_str_radix(code, 16).ok());
        let c = code.and_then(char::from_u32).ok_or_else(|| {
            self.error(start, format!("`{}` is not an escape", &self.source[start..self.at]))
                .hint("write `\\\\` for a backslash, or use backticks, where a backslash is plain text")
        })?;
        self.at += digits;
        Ok(c)
    }

    pub(super) fn raw_string(&mut self) -> Result<Kind> {
        let start = self.at;
        let hashes = self.skip_while(|c| c == '#') - start;
        self.at += 1;
        let closer = format!("\"{}", "#".repeat(hashes));
        let Some((text, _)) = self.rest().split_once(&closer) else {
            let error = self.error(start, "this string never ends").hint(format!("close it with `{closer}`"));
            self.at = self.source.len();
            return Err(error.incomplete());
        };
        self.at += text.len() + closer.len();
        Ok(Kind::Text(text.replace("\r\n", "\n")))
    }

    pub(super) fn character(&mut self) -> Result<Kind> {
        let (start, transposes) = (self.at, self.touches_operand());
        let operand = self.tokens.last().filter(|last| last.kind == Kind::Name).map_or("X", |last| last.text);
        self.at += 1;
        let c = if self.eat("\\") { self.escape().ok() } else { self.next_char() };
        if let Some(c) = c
            && !transposes
            && self.eat("'")
        {
            return Ok(Kind::Char(c));
        }
        self.at = start + 1;
        let quoted = self.rest().split_once(['\'', '\n']).map(|(text, _)| text);
        match quoted.filter(|text| self.rest()[text.len()..].starts_with('\'')) {
            Some(_) if transposes && operand == "f" => {
                Err(self.error(start, "there are no f-strings").hint("use backticks, as in `x is ${x:.3f}`"))
            }
            Some(text) if !transposes => {
                self.at += text.len() + 1;
                Err(self.error(start, "single quotes hold one character").hint(format!("write \"{text}\"")))
            }
            None if !transposes => Err(self.error(start, "this quote is never closed").hint("write text as \"text\"")),
            _ => Err(self.error(start, "`'` does not transpose").hint(format!("write `{operand}.T`"))),
        }
    }

    pub(super) fn open_template(&mut self) {
        let start = self.at;
        self.at += 1;
        self.push(Kind::Symbol, start);
        self.eat_line_end();
        self.template_piece(start);
    }

    pub(super) fn resume_template(&mut self) {
        self.at += 1;
        self.push(Kind::Symbol, self.at - 1);
        let template = self.templates.pop().expect("a template is open");
        self.template_piece(template.start);
    }

    /// Reads literal text, and the backtick or `${` that ends it.
    fn template_piece(&mut self, opening: usize) {
        let (start, mut text) = (self.at, String::new());
        let closer = loop {
            if self.eat("``") {
                text.push('`');
            } else if self.eat("\\${") {
                text.push_str("${");
            } else if self.eat_line_end() {
                text.push('\n');
            } else if let Some(closer) = ["`", "${"].into_iter().find(|closer| self.rest().starts_with(closer)) {
                break closer;
            } else if let Some(c) = self.next_char() {
                text.push(c);
            } else {
                let error = Error::new(Span::new(opening, opening + 1), "this text never ends");
                return self.push(Kind::Bad(Box::new(error.hint("close it with a backtick").incomplete())), start);
            }
        };
        self.push(Kind::Piece(text), start);
        self.at += closer.len();
        self.push(Kind::Symbol, self.at - closer.len());
        if closer == "${" {
            self.templates.push(Template { start: opening, open_brackets: 0 });
        }
    }
}
