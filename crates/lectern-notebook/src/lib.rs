//! A lesson as a list of cells: read from a script or a notebook, run, and written as either or as a page.

pub mod exercise;
mod file;
pub mod identity;
mod metadata;
mod origin;
pub mod output;
mod page;
mod script;
mod step;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use lectern_engine::{Interpreter, Outcome, Output, Settings, Source};
use lectern_host::files;
use lectern_syntax::CellKind;
use serde_json::{Map, Value};

use crate::output::{CellOutput, Collected};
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

impl Notebook {
    /// Reads a notebook if the name ends in `.ipynb`, and otherwise a script.
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |why: &str| Error::new(format!("cannot read {}: {why}", path.display()));
        let text = files::read_text(path).map_err(|error| failed(&error.to_string()))?;
        if !is_notebook(path) {
            return Ok(Self::from_script(&text));
        }
        Self::from_ipynb(&text).map_err(|error| error.repair().into_iter().fold(failed(error.message()), Error::hint))
    }

    /// Runs the cells as the script at `path`, and keeps what they show. `observe` sees each output as it is made, but
    /// for an error that its cell expects. With `allow_errors` the cells after any failed one run too.
    pub fn run(
        &mut self,
        path: &Path,
        settings: Settings,
        allow_errors: bool,
        mut observe: impl FnMut(&Output) + 'static,
    ) -> Outcome {
        let texts: Vec<_> = self.texts().map(|text| text.trim_start_matches('\u{feff}').to_owned()).collect();
        let source = Source::at(path, texts.concat());
        for warning in Step::all(&source.text).iter().filter_map(|step| step.stray_code(&source)) {
            observe(&Output::Warning(warning));
        }
        let (shown, may_fail) = (Rc::new(RefCell::new(Collected::default())), Rc::new(std::cell::Cell::new(false)));
        let (sink, is_error_expected, interrupt) = (shown.clone(), may_fail.clone(), settings.interrupt.clone());
        let interpreter = Interpreter::new(Settings { html: true, ..settings }, move |output| {
            if !(is_error_expected.get() && matches!(output, Output::Error(_))) {
                observe(&output);
            }
            sink.borrow_mut().add(output);
        });
        let mut end = 0;
        // Each cell is split by itself, so that a string left open in one does not swallow the next.
        for (cell, text) in self.cells.iter_mut().zip(&texts) {
            let start = end;
            end += text.len();
            if cell.kind != CellKind::Code || cell.source.is_empty() {
                continue;
            }
            may_fail.set(cell.metadata.may_fail());
            let mut outcomes = Step::code(text).map(|step| step.moved_to(start).run(&interpreter, &source));
            let outcome = outcomes.find(|outcome| *outcome != Outcome::Finished);
            cell.outputs = Some(shown.take().outputs);
            match outcome {
                _ if interrupt.is_raised() => return Outcome::Interrupted,
                Some(Outcome::Failed) if allow_errors || may_fail.get() => {}
                Some(outcome) => return outcome,
                None => {}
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
