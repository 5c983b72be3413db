//! Cells, in jupytext's percent format.

use crate::Span;
use crate::lexer::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Code,
    Markdown,
    Raw,
}

/// The headers and bodies of a script's cells cover it without a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub kind: CellKind,
    /// The `// %%` line with its line ending. Empty for text before the first such line.
    pub header: Span,
    pub body: Span,
}

impl Cell {
    /// The body without its comment marks.
    pub fn prose(&self, source: &str) -> String {
        let uncomment = |line| {
            let text = str::trim_start(line).strip_prefix("//").unwrap_or(line);
            text.strip_prefix(' ').unwrap_or(text)
        };
        let lines: Vec<_> = source[self.body.range()].lines().map(uncomment).collect();
        lines.join("\n").trim_matches('\n').to_owned()
    }
}

fn marked_kind(comment: &str) -> Option<CellKind> {
    let options = comment.strip_prefix("//")?.trim_start().strip_prefix("%%")?;
    if !options.is_empty() && !options.starts_with([' ', '\t', '[']) {
        return None;
    }
    Some(match options {
        _ if options.contains("[markdown]") || options.contains("[md]") => CellKind::Markdown,
        _ if options.contains("[raw]") => CellKind::Raw,
        _ => CellKind::Code,
    })
}

/// Splits at `// %%` comments that start a line. One inside a string, a template or a block comment is only text.
pub fn split_cells(source: &str) -> Vec<Cell> {
    let mut cells = vec![Cell { kind: CellKind::Code, header: Span::default(), body: Span::of(source) }];
    let mut open_templates = 0;
    for [token, next] in lexer::tokens(source, Span::of(source)).array_windows() {
        open_templates += usize::from(token.is("${"));
        open_templates -= usize::from(token.is("}") && matches!(next.kind, Kind::Piece(_)));
        if token.kind != Kind::Comment || open_templates > 0 {
            continue;
        }
        let before = source[..token.span.start].trim_end_matches([' ', '\t']);
        let Some(kind) = marked_kind(token.text).filter(|_| before.is_empty() || before.ends_with(['\n', '\r'])) else {
            continue;
        };
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| source[token.span.end..].starts_with(ending));
        let header = Span::new(before.len(), token.span.end + ending.map_or(0, str::len));
        cells.last_mut().expect("there is a first cell").body.end = header.start;
        cells.push(Cell { kind, header, body: Span::new(header.end, source.len()) });
    }
    if cells.len() > 1 && cells[0].body.end == 0 {
        cells.remove(0);
    }
    cells
}
