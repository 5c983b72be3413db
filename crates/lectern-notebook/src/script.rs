//! Between a script and its cells, byte for byte in both directions.

use lectern_syntax::{CellKind, Span, split_cells};

use super::{Cell, Metadata, Notebook, Step};
use crate::{Error, Result};

/// The cells of a script, each with its header line and its whole text.
pub(crate) fn parse(whole: &str) -> Vec<(Cell, &str, &str)> {
    let script = whole.trim_start_matches('\u{feff}');
    let mark = whole.len() - script.len();
    let steps = Step::all(script);
    let cells = steps.chunk_by(|_, next| next.place.is_continuation).map(|parts| {
        let Step { place, metadata } = &parts[0];
        let text_of = |span: Span| &script[span.range()];
        let source = match place.kind {
            CellKind::Code => {
                let unescaped =
                    |part: &Step| text_of(part.place.header).replacen("\\%%", "%%", 1) + text_of(part.place.body);
                let code = text_of(place.body).to_owned() + &parts[1..].iter().map(unescaped).collect::<String>();
                code.trim_end().trim_start_matches(['\r', '\n']).into()
            }
            _ => place.prose(script),
        };
        let start = if place.header.start == 0 { 0 } else { mark + place.header.start };
        let text = &whole[start..mark + parts[parts.len() - 1].place.body.end];
        (Cell { metadata: metadata.clone(), ..Cell::new(place.kind, source) }, text_of(place.header), text)
    });
    cells.collect()
}

/// Code with one more backslash in each of its markers, so that none starts a new cell of the notebook.
fn escaped(code: &str) -> String {
    let escape = |part: lectern_syntax::Cell| {
        let body = &code[part.body.range()];
        // Under `// %% [markdown]` an escaped marker was text. Now that the line above is escaped, it is a marker.
        let body = if part.kind == CellKind::Code { body.to_owned() } else { escaped(body) };
        code[part.header.range()].replacen("%%", "\\%%", 1) + &body
    };
    split_cells(code).into_iter().map(escape).collect()
}

impl Cell {
    /// The cell as a script usually spells it.
    fn usual_text(&self, header: Option<&str>, is_last: bool) -> String {
        let header = header.map_or_else(|| self.metadata.header(self.kind), |header| header.trim_end().to_owned());
        let lines: Vec<_> = match self.kind {
            CellKind::Code => escaped(&self.source).lines().map(String::from).collect(),
            _ => self.source.lines().map(lectern_syntax::Cell::comment).collect(),
        };
        let text: String = [header].into_iter().chain(lines).map(|line| line + "\n").collect();
        if is_last { text } else { text + "\n" }
    }

    /// The cell as its script spelt it, as far as that still holds after edits and moves.
    fn text(&self, is_first: bool, is_last: bool) -> String {
        let parsed = self.spelling.as_deref().map(parse).unwrap_or_default();
        let [(old, header, text)] = &parsed[..] else { return self.usual_text(None, is_last) };
        let header_holds = (old.kind, old.metadata.authored()) == (self.kind, self.metadata.authored());
        let fits_here =
            (is_first || !header.is_empty() && text.starts_with(header)) && (is_last || text.ends_with(['\n', '\r']));
        if header_holds && fits_here && old.source == self.source {
            return (*text).into();
        }
        self.usual_text(Some(*header).filter(|header| header_holds && !header.is_empty()), is_last)
    }

    /// What a script and a notebook both hold of a cell. Blank lines around its text do not count.
    pub(crate) fn substance(&self) -> (CellKind, &str, Metadata) {
        (self.kind, self.source.trim_end().trim_start_matches('\n'), self.metadata.authored())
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
        let mut notebook = Self { cells: cells.collect(), ..Self::default() };
        notebook.mark_as_export();
        notebook
    }

    /// Each cell's part of the script.
    pub(crate) fn texts(&self) -> impl Iterator<Item = String> {
        self.cells.iter().enumerate().map(|(index, cell)| cell.text(index == 0, index + 1 == self.cells.len()))
    }

    pub fn to_script(&self) -> String {
        self.texts().collect()
    }

    /// Fails if some cell would not come back whole from the script.
    pub fn check_fits_script(&self) -> Result<()> {
        let restored = Self::from_script(&self.to_script()).cells;
        for (index, cell) in self.cells.iter().enumerate() {
            let number = index + 1;
            if let Some(name) = cell.attachments.keys().next() {
                return Err(Error::new(format!(
                    "cell {number} has the attachment {name:?}, which a script cannot hold"
                ))
                .hint(format!("save it beside the notebook, and write ![]({name}) in its place")));
            }
            if restored.get(index).is_none_or(|restored| restored.substance() != cell.substance()) {
                return Err(Error::new(format!("in a script, cell {number} would run on into the next"))
                    .hint("close its open string or comment"));
            }
        }
        Ok(())
    }
}
