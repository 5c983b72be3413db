//! A lesson as a list of cells: read from a script or a notebook, run, and written as either or as a page.

mod file;
mod page;
mod script;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use lectern_engine::{Interpreter, Outcome, Output, Settings, Source};
use lectern_syntax::{CellKind, split_cells};

use crate::output::{CellOutput, Collected};
use crate::{Error, Result};
pub use page::outputs_html;

#[derive(Clone, Debug)]
struct Cell {
    kind: CellKind,
    source: String,
    /// The cell's exact text in its script, where that is not the usual spelling of `source`.
    spelling: Option<String>,
    /// `None` until the cell has run.
    outputs: Option<Vec<CellOutput>>,
}

impl Cell {
    fn new(kind: CellKind, source: String) -> Self {
        Self { kind, source: source.replace("\r\n", "\n").replace('\r', "\n"), spelling: None, outputs: None }
    }
}

#[derive(Clone, Debug)]
pub struct Notebook {
    cells: Vec<Cell>,
}

/// Whether the file's name says that it is a notebook.
pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

impl Notebook {
    /// Reads a notebook if the name ends in `.ipynb`, and otherwise a script.
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |why: &str| Error::new(format!("cannot read {}: {why}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| failed(&error.to_string()))?;
        if !is_notebook(path) {
            return Ok(Self::from_script(&text));
        }
        Self::from_ipynb(&text).map_err(|error| error.repair().into_iter().fold(failed(error.message()), Error::hint))
    }

    /// Runs the cells as the script at `path`, and keeps what they show. `observe` sees each output as it is made.
    /// With `allow_errors` the cells after a failed one run too.
    pub fn run(
        &mut self,
        path: &Path,
        settings: Settings,
        allow_errors: bool,
        mut observe: impl FnMut(&Output) + 'static,
    ) -> Outcome {
        let script = self.to_script();
        // A notebook's cell may hold a `// %%` line, and is then two cells of the script.
        *self = Self::from_script(&script);
        let source = Source::at(path, script.trim_start_matches('\u{feff}'));
        let shown = Rc::new(RefCell::new(Collected::default()));
        let sink = shown.clone();
        let interrupt = settings.interrupt.clone();
        let interpreter = Interpreter::new(Settings { html: true, ..settings }, move |output| {
            observe(&output);
            sink.borrow_mut().add(output);
        });
        for (cell, place) in self.cells.iter_mut().zip(split_cells(&source.text)) {
            if cell.kind == CellKind::Code && !cell.source.is_empty() {
                let outcome = interpreter.run_cell(&source, place.body);
                cell.outputs = Some(shown.take().outputs);
                if interrupt.is_raised() {
                    return Outcome::Interrupted;
                }
                if outcome != Outcome::Finished && !(allow_errors && outcome == Outcome::Failed) {
                    return outcome;
                }
            }
        }
        Outcome::Finished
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
        fn prose_never_becomes_code(prose in text()) {
            let notebook = Notebook { cells: vec![Cell::new(CellKind::Markdown, prose)] };
            let cells = Notebook::from_script(&notebook.to_script()).cells;
            prop_assert_eq!(cells.iter().map(|cell| cell.kind).collect::<Vec<_>>(), [CellKind::Markdown]);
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
