//! The lines between `// begin solution` and `// end solution`.

use std::ops::Range;

use lectern_syntax::lexer::{self, Kind, Token};
use lectern_syntax::{CellKind, Span};

use crate::Cell;

const BLANK: &str = "not_done";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Begin,
    End,
}

fn letters(comment: &str) -> String {
    comment.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Any case and any decoration count, as in `// ### BEGIN SOLUTION`, since a marker that is missed gives a solution away.
fn marker(comment: &str) -> Option<Marker> {
    match letters(comment).as_str() {
        "beginsolution" | "startsolution" => Some(Marker::Begin),
        "endsolution" => Some(Marker::End),
        _ => None,
    }
}

fn tokens(code: &str) -> Vec<Token<'_>> {
    lexer::tokens(code, Span::of(code))
}

fn markers(code: &str) -> impl Iterator<Item = (Marker, Span)> {
    let comments = tokens(code).into_iter().filter(|token| token.kind == Kind::Comment);
    comments.filter_map(|comment| Some((marker(comment.text)?, comment.span)))
}

pub(super) fn is_marked(cell: &Cell) -> bool {
    match cell.kind {
        CellKind::Code => markers(&cell.source).next().is_some(),
        _ => cell.source.lines().any(|line| marker(line) == Some(Marker::End)),
    }
}

/// A comment that means to hide code and would not: a misspelt marker, or one of nbgrader's or Otter's.
pub(super) fn false_marker(code: &str) -> Option<&str> {
    let is_false = |comment: &&str| {
        let letters = letters(comment);
        let is_like = |known: &&str| strsim::damerau_levenshtein(&letters, known) <= 2;
        let is_shouted = ["SOLUTION", "HIDDEN"].contains(&comment.trim_matches(['/', '#', ' ']));
        is_shouted
            || marker(comment).is_none() && ["beginsolution", "solutionbegin", "beginhiddentests"].iter().any(is_like)
    };
    tokens(code).into_iter().filter(|token| token.kind == Kind::Comment).map(|comment| comment.text).find(is_false)
}

/// Whether the code still has a blank.
pub(super) fn is_blank(code: &str) -> bool {
    tokens(code).iter().any(|token| token.is(BLANK))
}

/// An answer's code, and the places of its solutions from marker to marker.
pub(super) struct Marked<'a> {
    code: &'a str,
    regions: Vec<Range<usize>>,
}

impl<'a> Marked<'a> {
    pub fn read(code: &'a str) -> Result<Self, &'static str> {
        let (mut regions, mut start) = (Vec::new(), None);
        for (marker, span) in markers(code) {
            let (before, after) = (code[..span.start].rsplit('\n').next(), code[span.end..].lines().next());
            if !before.into_iter().chain(after).all(|beside| beside.trim().is_empty()) {
                return Err("a solution's marker shares its line with code");
            }
            match (marker, start.take()) {
                (Marker::Begin, None) => start = Some(span.start),
                (Marker::End, Some(start)) => regions.push(start..span.end),
                (Marker::Begin, Some(_)) => return Err("a solution begins inside another"),
                (Marker::End, None) => return Err("a solution ends that has not begun"),
            }
        }
        match start {
            Some(_) => Err("a solution does not end"),
            None if regions.is_empty() => Err("the exercise has no solution"),
            None => Ok(Self { code, regions }),
        }
    }

    fn with(&self, replace: impl Fn(&Range<usize>) -> String) -> String {
        let mut code = self.code.to_owned();
        self.regions.iter().rev().for_each(|region| code.replace_range(region.clone(), &replace(region)));
        code
    }

    /// The code that a student gets.
    pub fn blanked(&self) -> String {
        let words = |code| tokens(code).into_iter().filter(|token| !matches!(token.kind, Kind::Comment | Kind::End));
        self.with(|region| {
            let (last, next) = (words(&self.code[region.clone()]).next_back(), words(&self.code[region.end..]).next());
            // A statement that ends in a brace needs no `;`, but the call in its place does.
            let starts_statement = next.is_some_and(|next| next.kind != Kind::Symbol || next.is("[") || next.is("("));
            let is_statement = last.is_some_and(|last| last.is(";") || last.is("}") && starts_statement);
            format!("{BLANK}(){}", if is_statement { ";" } else { "" })
        })
    }

    /// The code without its markers.
    pub fn solved(&self) -> String {
        self.with(|region| {
            let inner = self.code[region.clone()].split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n'));
            inner.map_or("", |(inner, _)| inner.trim_start()).to_owned()
        })
    }
}
