//! Places in a cell, counted in UTF-16 as a browser counts them.

use lectern_engine::Diagnostic;
use lectern_syntax::lexer::{self, Kind, Token};
use lectern_syntax::{Span, split_cells};
use serde::Serialize;

use crate::Notebook;
use crate::run::Script;

pub(super) fn units(text: &str, byte: usize) -> usize {
    text[..text.floor_char_boundary(byte)].encode_utf16().count()
}

pub(super) fn byte(text: &str, unit: usize) -> usize {
    let mut seen = 0;
    let is_beyond = |c: char| {
        seen += c.len_utf16();
        seen > unit
    };
    text.find(is_beyond).unwrap_or(text.len())
}

/// Where an error or a warning points.
#[derive(Debug, Serialize)]
pub(super) struct Underline {
    cell: usize,
    from: usize,
    to: usize,
    severity: &'static str,
    message: String,
}

impl Underline {
    /// At the place of the fault and at each call that led there, as far as they are in the lesson's own cells.
    pub fn all(diagnostic: &Diagnostic, notebook: &Notebook, script: &Script) -> Vec<Self> {
        let own = diagnostic.location.iter().chain(&diagnostic.calls).filter(|place| place.source == script.source);
        own.filter_map(|place| Self::at(place.span, diagnostic, notebook, script)).collect()
    }

    fn at(span: Span, diagnostic: &Diagnostic, notebook: &Notebook, script: &Script) -> Option<Self> {
        // The end of a cell, where a bracket is missed, is also where the next one starts.
        let is_end = |start: usize| span.range().is_empty() && span.start == start;
        let cell = script.places.iter().rposition(|place| place.start <= span.start && !is_end(place.start))?;
        let (place, code) = (script.places[cell].clone(), &notebook.cells[cell].source);
        let body = place.start + split_cells(&script.source.text[place]).first()?.body.start;
        // The script has other blank lines and line endings than the cell, but the same words.
        let find = |byte: usize, ends_word: bool| {
            let before = script.source.text.get(body..byte)?.chars().filter(|c| !c.is_whitespace()).count();
            let mut words = code.char_indices().filter(|(_, c)| !c.is_whitespace());
            let found = match ends_word {
                true => words.nth(before.checked_sub(1)?).map(|(at, c)| at + c.len_utf8()),
                false => words.nth(before).map(|(at, _)| at),
            };
            Some(units(code, found.unwrap_or(code.trim_end().len())))
        };
        let from = find(span.start, false)?;
        let hint = diagnostic.hint.iter().map(|hint| format!("\n{hint}"));
        Some(Self {
            cell,
            from,
            to: find(span.end, true)?.max(from),
            severity: if diagnostic.is_warning { "warning" } else { "error" },
            message: [diagnostic.message.clone()].into_iter().chain(hint).collect(),
        })
    }
}

/// A `slider` whose value is written out, outside any block.
#[derive(Debug, Serialize)]
pub(super) struct Handle {
    name: String,
    from: usize,
    to: usize,
    pub value: f64,
}

impl Handle {
    pub fn all(code: &str) -> Vec<Self> {
        let mut tokens = lexer::tokens(code, Span::of(code));
        tokens.retain(|token| token.kind != Kind::Comment);
        let (mut handles, mut depth, mut name) = (Vec::new(), 0, None);
        for (at, token) in tokens.iter().enumerate() {
            match &tokens[at..] {
                [named, equals, ..] if equals.is("=") && name.is_none() => name = Some(named.text),
                [word, open, arguments @ ..] if word.is("slider") && open.is("(") && depth == 0 => {
                    handles.extend(written_value(arguments).map(|(span, value)| Self {
                        name: name.unwrap_or("slider").to_owned(),
                        from: units(code, span.start),
                        to: units(code, span.end),
                        value,
                    }));
                }
                _ if token.is(";") || token.is("let") || token.is("const") => name = None,
                _ if token.is("{") || token.is("#{") || token.is("${") => depth += 1,
                _ if token.is("}") => depth -= 1,
                _ => {}
            }
        }
        handles
    }
}

fn written_value(arguments: &[Token<'_>]) -> Option<(Span, f64)> {
    let (sign, number, comma) = match arguments {
        [name, equals, rest @ ..] if name.is("value") && equals.is("=") => return written_value(rest),
        [minus, number, comma, ..] if minus.is("-") => (-1.0, number, comma),
        [number, comma, ..] => (1.0, number, comma),
        _ => return None,
    };
    let size = match number.kind {
        Kind::Int(whole) => whole as f64,
        Kind::Float(float) => float,
        _ => return None,
    };
    comma.is(",").then(|| (arguments[0].span.to(number.span), sign * size))
}
