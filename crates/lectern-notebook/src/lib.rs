//! A lesson as a list of cells: read from a script or a notebook, run, and written as either or as a page.

pub mod exercise;
mod file;
pub mod identity;
pub mod live;
mod metadata;
mod origin;
pub mod output;
mod page;
mod run;
mod script;
mod step;

use std::path::Path;

use lectern_host::files;
use lectern_syntax::CellKind;
use serde_json::{Map, Value};

use crate::output::CellOutput;
pub use lectern_host::{Error, Result};
pub use metadata::Metadata;
pub use output::{Bundle, bundle};
pub use page::outputs_html;
pub use step::Step;

#[derive(Clone, Debug)]
struct Cell {
    kind: CellKind,
    source: String,
    metadata: Metadata,
    /// `None` for a cell that has not been in a notebook.
    id: Option<String>,
    /// Pasted pictures by name, each in one or more forms by MIME type.
    attachments: Map<String, Value>,
    /// The cell's exact text in its script, where that is not the usual spelling of `source`.
    spelling: Option<String>,
    /// `None` until the cell has run.
    outputs: Option<Vec<CellOutput>>,
}

impl Cell {
    fn new(kind: CellKind, source: String) -> Self {
        Self {
            kind,
            source: source.replace("\r\n", "\n").replace('\r', "\n"),
            metadata: Metadata::default(),
            id: None,
            attachments: Map::new(),
            spelling: None,
            outputs: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Notebook {
    cells: Vec<Cell>,
    /// The notebook's own metadata, but for what Lectern writes there.
    metadata: Map<String, Value>,
    /// The digest that the cells had when they were exported. Empty if they never were.
    origin: String,
}

/// Whether the file's name says that it is a notebook.
pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

/// Whether the file's name says that it is a web page.
pub fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["html", "htm"].iter().any(|page| extension.eq_ignore_ascii_case(page)))
}

impl Notebook {
    /// Reads a notebook if the name ends in `.ipynb`, a live page if in `.html`, and otherwise a script.
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |why: &str| Error::new(format!("cannot read {}: {why}", path.display()));
        let text = files::read_text(path).map_err(|error| failed(&error.to_string()))?;
        Self::from_text(path, &text)
            .map_err(|error| error.repair().into_iter().fold(failed(error.message()), Error::hint))
    }

    /// Like [`Notebook::read`], for a file whose text is at hand.
    pub fn from_text(path: &Path, text: &str) -> Result<Self> {
        match (is_notebook(path), is_page(path)) {
            (true, _) => Self::from_ipynb(text),
            (_, true) => Self::from_live_page(text),
            _ => Ok(Self::from_script(text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "// %%",
        "//%% [markdown]",
        "// %% [raw]",
        "// %% a title",
        "\n",
        "\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        "//",
        "// text",
        "let a = 1;",
        "`",
        "${",
        "}",
        "\"",
        "/*",
        "*/",
        "é",
        "\u{feff}",
        "%%",
        "// \\%%",
        "\\",
        " a=1",
        " tags=['[md]']",
        "=",
        "{",
        "[raw]",
        "\u{2028}",
    ];

    fn text() -> impl Strategy<Value = String> {
        proptest::collection::vec(proptest::sample::select(PIECES), 0..16).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_script_comes_back_from_its_notebook(script in text()) {
            let file = Notebook::from_script(&script).to_ipynb();
            prop_assert_eq!(Notebook::from_ipynb(&file).unwrap().to_script(), script);
        }

        #[test]
        fn any_prose_and_metadata_come_back_from_a_script(prose in text(), key in text(), title in text(), value in text()) {
            let mut cell = Cell::new(CellKind::Markdown, prose);
            cell.metadata.set("title", title);
            cell.metadata.set(&key, vec![value]);
            let cells = Notebook::from_script(&Notebook { cells: vec![cell.clone()], ..Notebook::default() }.to_script()).cells;
            prop_assert_eq!(cells.iter().map(Cell::substance).collect::<Vec<_>>(), [cell.substance()]);
        }

        #[test]
        fn any_code_comes_back_from_a_script(code in text(), value in text()) {
            let mut cell = Cell::new(CellKind::Code, code);
            cell.metadata.set("note", value);
            let cells = Notebook::from_script(&Notebook { cells: vec![cell.clone()], ..Notebook::default() }.to_script()).cells;
            prop_assert_eq!(cells.iter().map(Cell::substance).collect::<Vec<_>>(), [cell.substance()]);
        }
    }

    #[test]
    fn a_marker_inside_a_template_starts_no_cell() {
        let script = "`${1\n// %%\n}\n// %% [md]\nword`;\n// %%\n2";
        let notebook = Notebook::from_script(script);
        assert_eq!((notebook.cells.len(), &*notebook.to_script()), (2, script));
    }

    #[test]
    fn edits_and_moves_win_over_the_remembered_spelling() {
        let mut notebook = Notebook::from_script("let a = 1;\n// %% Last\nlet b = 2;");
        notebook.cells.reverse();
        notebook.cells[0].source = "let b = 3;".into();
        assert_eq!(notebook.to_script(), "// %% Last\nlet b = 3;\n\n// %%\nlet a = 1;\n");
    }
}
