//! Cells, in jupytext's percent format.
//!
//! A notebook's cell may itself hold a line that would start a cell. A script spells that `// \%%`. In prose it is only
//! text. In code it divides the run as `// %%` does, and the parts are one cell again in a notebook.

use crate::Span;
use crate::lexer::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Code,
    Markdown,
    Raw,
}

const KIND_MARKS: [(&str, CellKind); 3] =
    [("[markdown]", CellKind::Markdown), ("[md]", CellKind::Markdown), ("[raw]", CellKind::Raw)];

/// The headers and bodies of a script's cells cover it without a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub kind: CellKind,
    /// The `// %%` line with its line ending. Empty for text before the first such line.
    pub header: Span,
    pub body: Span,
    /// Its header is `// \%%`, so in a notebook it belongs to the cell before it.
    pub is_continuation: bool,
}

impl Cell {
    /// The body without its comment marks.
    pub fn prose(&self, source: &str) -> String {
        let uncomment = |line: &str| {
            let Some(comment) = line.trim_start().strip_prefix("//") else {
                return line.strip_prefix(' ').unwrap_or(line).to_owned();
            };
            let text = comment.strip_prefix(' ').unwrap_or(comment);
            if Marker::of(text).is_some() { text.replacen("\\%%", "%%", 1) } else { text.to_owned() }
        };
        let body = source[self.body.range()].replace("\r\n", "\n");
        body.split(['\n', '\r']).map(uncomment).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    /// What the header says besides the cell's kind: a title, and metadata.
    pub fn options(&self, source: &str) -> String {
        let options = source[self.header.range()].split_once("%%").map_or("", |parts| parts.1);
        let Some((at, mark, _)) = kind_mark(options) else { return options.trim().to_owned() };
        format!("{} {}", options[..at].trim(), options[at + mark.len()..].trim()).trim().to_owned()
    }

    /// A line of prose as a comment that starts no cell.
    pub fn comment(line: &str) -> String {
        match Marker::of(line) {
            Some(_) => format!("// {}", line.replacen("%%", "\\%%", 1)),
            None if line.is_empty() => "//".to_owned(),
            None => format!("// {line}"),
        }
    }
}

/// The text of a comment such as `// %% [markdown]`.
struct Marker<'a> {
    is_escaped: bool,
    options: &'a str,
}

impl<'a> Marker<'a> {
    fn of(comment: &'a str) -> Option<Self> {
        let comment = comment.trim_start();
        let options = comment.trim_start_matches('\\').strip_prefix("%%")?;
        (options.is_empty() || options.starts_with([' ', '\t', '[']))
            .then_some(Self { is_escaped: comment.starts_with('\\'), options })
    }
}

/// Where a header names its cell's kind. What the metadata has in quotes names nothing.
fn kind_mark(options: &str) -> Option<(usize, &'static str, CellKind)> {
    let metadata_start = options.find(['=', '{']).unwrap_or(options.len());
    let (mut is_quoted, mut is_escaped) = (false, false);
    options.char_indices().find_map(|(at, c)| {
        is_quoted ^= c == '"' && at > metadata_start && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        let (mark, kind) = KIND_MARKS.into_iter().find(|(mark, _)| !is_quoted && options[at..].starts_with(mark))?;
        Some((at, mark, kind))
    })
}

/// Splits at `// %%` comments that start a line. One inside a string, a template or a block comment is only text.
pub fn split_cells(source: &str) -> Vec<Cell> {
    let first = Cell { kind: CellKind::Code, header: Span::default(), body: Span::of(source), is_continuation: false };
    let mut cells = vec![first];
    let (mut open_templates, mut is_in_prose) = (0, false);
    for [token, next] in lexer::tokens(source, Span::of(source)).array_windows() {
        open_templates += usize::from(token.is("${"));
        open_templates -= usize::from(token.is("}") && matches!(next.kind, Kind::Piece(_)));
        if token.kind != Kind::Comment || open_templates > 0 {
            continue;
        }
        let before = source[..token.span.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        let marker = token.text.strip_prefix("//").and_then(Marker::of);
        let Some(marker) = marker.filter(|marker| starts_line && !(marker.is_escaped && is_in_prose)) else { continue };
        let kind = kind_mark(marker.options).map_or(CellKind::Code, |found| found.2);
        is_in_prose = !marker.is_escaped && kind != CellKind::Code;
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| source[token.span.end..].starts_with(ending));
        let header = Span::new(before.len(), token.span.end + ending.map_or(0, str::len));
        cells.last_mut().expect("there is a first cell").body.end = header.start;
        let body = Span::new(header.end, source.len());
        cells.push(Cell { kind, header, body, is_continuation: marker.is_escaped });
    }
    if cells.len() > 1 && cells[0].body.end == 0 && !cells[1].is_continuation {
        cells.remove(0);
    }
    cells
}
