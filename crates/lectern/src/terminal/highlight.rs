//! Code in colour.

use anstyle::{AnsiColor, Style};
use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind};

use super::paint;

pub fn highlight(code: &str) -> String {
    let (mut painted, mut done) = (String::new(), 0);
    for pair in lexer::tokens(code, Span::of(code)).windows(2) {
        let token = &pair[0];
        let style = match token.kind {
            Kind::Keyword => AnsiColor::Magenta.on_default(),
            Kind::Int(_) | Kind::Float(_) => AnsiColor::Cyan.on_default(),
            Kind::Text(_) | Kind::Char(_) | Kind::Piece(_) | Kind::Format => AnsiColor::Green.on_default(),
            Kind::Symbol if token.text == "`" => AnsiColor::Green.on_default(),
            Kind::Name if pair[1].is("(") => AnsiColor::Blue.on_default(),
            Kind::Comment => Style::new().dimmed(),
            _ => continue,
        };
        painted += &code[done..token.span.start];
        painted += &paint(style, token.text);
        done = token.span.end;
    }
    painted + &code[done..]
}
