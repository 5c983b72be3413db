//! Between a script and its cells, byte for byte in both directions.

use lectern_syntax::{CellKind, split_cells};

use super::{Cell, Notebook};

/// The cells of a script, each with its header line and its whole text.
fn parse(whole: &str) -> Vec<(Cell, &str, &str)> {
    let script = whole.trim_start_matches('\u{feff}');
    let mark = whole.len() - script.len();
    let cells = split_cells(script).into_iter().map(|cell| {
        let source = match cell.kind {
            CellKind::Code => script[cell.body.range()].trim_end().trim_start_matches(['\r', '\n']).into(),
            _ => cell.prose(script),
        };
        let text = &whole[if cell.header.start == 0 { 0 } else { mark + cell.header.start }..mark + cell.body.end];
        (Cell::new(cell.kind, source), &script[cell.header.range()], text)
    });
    cells.collect()
}

impl Cell {
    /// The cell as a script usually spells it.
    fn usual_text(&self, header: Option<&str>, is_last: bool) -> String {
        let header = header.unwrap_or(match self.kind {
            CellKind::Code => "// %%",
            CellKind::Markdown => "// %% [markdown]",
            CellKind::Raw => "// %% [raw]",
        });
        let mut text = format!("{}\n", header.trim_end());
        for line in self.source.lines() {
            text += &match self.kind {
                CellKind::Code => format!("{line}\n"),
                _ if line.is_empty() => "//\n".into(),
                // Unescaped, it would start a cell.
                _ if line.trim_start().starts_with("%%") => format!("// {}\n", line.replacen('%', "\\%", 1)),
                _ => format!("// {line}\n"),
            };
        }
        if is_last { text } else { text + "\n" }
    }

    /// The cell as its script spelt it, as far as that still holds after edits and moves.
    fn text(&self, is_first: bool, is_last: bool) -> String {
        let parsed = self.spelling.as_deref().map(parse).unwrap_or_default();
        let [(old, header, text)] = &parsed[..] else { return self.usual_text(None, is_last) };
        let fits_here =
            (is_first || !header.is_empty() && text.starts_with(header)) && (is_last || text.ends_with(['\n', '\r']));
        if fits_here && (old.kind, &old.source) == (self.kind, &self.source) {
            return (*text).into();
        }
        self.usual_text(Some(*header).filter(|header| old.kind == self.kind && !header.is_empty()), is_last)
    }
}

impl Notebook {
    pub fn from_script(script: &str) -> Self {
        let parsed = parse(script);
        let last = parsed.len() - 1;
        let cells = parsed.into_iter().enumerate().map(|(index, (cell, _, text))| {
            let is_unusual = cell.usual_text(None, index == last) != text;
            Cell { spelling: is_unusual.then(|| text.into()), ..cell }
        });
        Self { cells: cells.collect() }
    }

    pub fn to_script(&self) -> String {
        self.cells
            .iter()
            .enumerate()
            .map(|(index, cell)| cell.text(index == 0, index + 1 == self.cells.len()))
            .collect()
    }
}
