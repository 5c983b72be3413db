//! Writes a live page, and reads the cells of one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use lectern_engine::{Diagnostic, Interrupt, Outcome, Seed, Settings};
use lectern_syntax::CellKind;
use lectern_syntax::lexer::KEYWORDS;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::assets::with_packed_data;
use super::performance::{Performance, Piece, Report};
use super::{Asset, Assets};
use crate::exercise::{Role, unfolded};
use crate::page::{Contents, has_formulas, page, preformatted};
use crate::{Cell, Error, Notebook, Result};

/// Of the JSON in a page. `protocol.ts` has the same number.
const FORMAT: u64 = 1;
const DATA_TAG: &str = "<script type=\"application/vnd.lectern.lesson+json\">";
/// The browser itself refuses whatever would reach the network.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; worker-src blob:; \
    base-uri 'none'; form-action 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:";
/// For a lesson that sets none, so that the cells above an edit give the same numbers each time that they run again.
const SEED: u32 = 0;

/// Where a page finds the engine.
#[derive(Clone, Copy)]
pub enum Libraries<'a> {
    Inside,
    /// In a course, whose index and whose folder of assets are at these addresses.
    Shared {
        index: &'a str,
        folder: &'a str,
    },
}

/// A lesson that has been run for its live page.
pub struct Lesson {
    notebook: Notebook,
    path: PathBuf,
    /// For each cell that ran: what it showed, and how it went.
    results: Vec<Option<(String, Report)>>,
    stray_code: Vec<Diagnostic>,
    /// The files that travel in the page, by the names that the code has for them.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Lesson {
    /// Runs the cells as `lectern run` would.
    pub fn run(mut notebook: Notebook, path: &Path, interrupt: Interrupt) -> Self {
        notebook.mark_as_export();
        notebook.cells.iter_mut().for_each(|cell| cell.outputs = None);
        let settings = Settings { seed: Some(Seed::Starting(SEED)), interrupt, ..Settings::default() };
        let (performance, mut goes_on) = (Performance::new(notebook.clone(), path, settings), true);
        let result = |cell| {
            let pieces = Rc::new(RefCell::new(Vec::new()));
            let sink = pieces.clone();
            let mut report = goes_on.then(|| performance.run(cell, move |piece| sink.borrow_mut().push(piece)))??;
            goes_on = report.goes_on;
            // A student starts with blanks, and not with the errors that they cause.
            if report.outcome == Outcome::Failed && goes_on && !notebook.cells[cell].metadata.may_fail() {
                pieces.take();
                report.underlines.clear();
            }
            Some((saved_html(&pieces.take(), &performance), report))
        };
        let results = (0..notebook.cells.len()).map(result).collect();
        Self {
            notebook,
            path: path.to_owned(),
            results,
            stray_code: performance.script.stray_code(),
            files: BTreeMap::new(),
        }
    }

    fn reports(&self) -> impl Iterator<Item = &Report> {
        self.results.iter().flatten().map(|result| &result.1)
    }

    pub fn outcome(&self) -> Outcome {
        self.reports().find(|report| !report.goes_on).map_or(Outcome::Finished, |report| report.outcome)
    }

    /// The warnings, and the error that ended the run.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let own =
            self.reports().flat_map(|report| report.diagnostics.iter().filter(|one| one.is_warning || !report.goes_on));
        self.stray_code.iter().chain(own)
    }

    /// The names that each of the pictures in its prose may have.
    pub fn pictures(&self) -> Vec<[String; 2]> {
        self.notebook.cells.iter().flat_map(Cell::pictures).collect()
    }

    fn cells_html(&self) -> (String, Contents) {
        let (mut html, mut contents) = (String::new(), Contents::default());
        for (cell, result) in self.notebook.cells.iter().zip(&self.results) {
            let source = cell.to_live_html(self.path.parent().unwrap_or(&self.path), &mut contents);
            let results = result.as_ref().map_or("", |result| &result.0);
            let inner = match cell.kind {
                CellKind::Code => format!("{source}<div class=\"results\">{results}</div>"),
                _ => source,
            };
            html += &format!("<div class=\"cell\">{inner}</div>\n");
        }
        (html, contents)
    }

    /// Its first heading, or else the name of its file.
    pub fn title(&self) -> String {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        self.cells_html().1.title().unwrap_or(&name).to_owned()
    }

    /// `home` is the full path of the lesson's file. A digest of it tells a browser which pages are versions of one
    /// lesson.
    pub fn to_html(&self, home: &Path, assets: &Assets, libraries: Libraries<'_>) -> String {
        let (cells, contents) = self.cells_html();
        let element = |asset: &Asset| match libraries {
            Libraries::Inside if asset.name == Assets::FORMULAS && !has_formulas(&cells) => String::new(),
            Libraries::Inside => format!("<script data-asset=\"{}\">{}</script>\n", asset.name, asset.script),
            Libraries::Shared { folder, .. } => {
                let Asset { name, version, .. } = asset;
                format!("<script data-asset=\"{name}\" async src=\"{folder}/{name}.js?{version}\"></script>\n")
            }
        };
        let scripts: String = assets.all.iter().map(element).collect();
        let (index, sources) = match libraries {
            Libraries::Inside => (None, ""),
            Libraries::Shared { index, .. } => (Some(index), " 'self' file:"),
        };
        let (title, is_teachers_copy) = (self.title(), self.notebook.is_teachers_copy());
        let files = self.files.iter().map(|(name, bytes)| (name.clone(), BASE64_STANDARD.encode(bytes).into()));
        let family = Sha256::digest(format!("{is_teachers_copy} {}", home.display()));
        let data = json!({
            "format": FORMAT,
            "family": hex::encode(&family[..16]),
            "version": self.notebook.digest(),
            "name": self.path.file_name().unwrap_or_default().to_string_lossy(),
            "title": title,
            "isTeachersCopy": is_teachers_copy,
            "index": index,
            "seed": SEED,
            "keywords": KEYWORDS,
            "notebook": self.notebook.to_json(),
            "reports": self.results.iter().map(|result| result.as_ref().map(|result| &result.1)).collect::<Vec<_>>(),
            "files": files.collect::<Map<_, _>>(),
        });
        // With no `<` in it, nothing in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        let main = self.notebook.main_element("lesson live", cells, &contents);
        let head = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}{sources}\">\n<link rel=\"icon\" href=\"data:,\">\n"
        );
        page(&title, &head, &format!("{main}\n{DATA_TAG}{data}</script>\n<script>{}</script>\n{scripts}", assets.boot))
    }
}

fn saved_html(pieces: &[Piece], performance: &Performance) -> String {
    let is_one_text = |one: &&Piece, next: &&Piece| match (one, next) {
        (Piece::Text { stream, .. }, Piece::Text { stream: same, .. }) => stream == same,
        _ => false,
    };
    let html = |group: &[&Piece]| match group[0] {
        Piece::Text { stream, .. } => {
            let texts = group.iter().map(|piece| if let Piece::Text { text, .. } = piece { &**text } else { "" });
            Some(preformatted(stream, &texts.collect::<String>()))
        }
        Piece::Html { html } => Some(html.clone()),
        Piece::Chart { number } => performance.chart(*number, true).map(with_packed_data),
        Piece::Progress { .. } => None,
    };
    let lasting: Vec<_> = pieces.iter().filter(|piece| !matches!(piece, Piece::Progress { .. })).collect();
    lasting.chunk_by(is_one_text).filter_map(html).collect()
}

pub(super) fn data_of(html: &str) -> Result<Value> {
    let (_, rest) = html.split_once(DATA_TAG).ok_or_else(|| {
        Error::new("it is not a live page, so it holds no cells").hint("use the Download button of a live page")
    })?;
    let data = rest.split_once("</script>").and_then(|(data, _)| serde_json::from_str::<Value>(data).ok());
    let data = data.ok_or_else(|| Error::new("the page is damaged or cut short").hint("download it again"))?;
    if data["format"] != FORMAT {
        let message = format!("the page has format {}, and this Lectern reads format {FORMAT}", data["format"]);
        return Err(Error::new(message).hint("use a newer Lectern, or download the work from the page as a notebook"));
    }
    Ok(data)
}

impl Cell {
    /// A hint or a solution is folded away.
    pub(super) fn to_live_html(&self, folder: &Path, contents: &mut Contents) -> String {
        let label = match self.metadata.role() {
            _ if self.kind == CellKind::Code => return self.to_html(folder, contents),
            Role::Hint(_) => "Hint",
            Role::Solution(_) => "Show the solution",
            _ => return format!("<div class=\"prose\">{}</div>", self.to_html(folder, contents)),
        };
        let bare = Self { source: unfolded(&self.source).to_owned(), ..self.clone() };
        let html = bare.to_html(folder, &mut Contents::default());
        format!("<details class=\"prose\"><summary>{label}</summary>{html}</details>")
    }
}

impl Notebook {
    /// The cells of a live page, as they were when it was exported or downloaded.
    pub fn from_live_page(html: &str) -> Result<Self> {
        Self::from_json(&data_of(html)?["notebook"])
    }

    /// The cells that a student may see run.
    pub fn without_hidden_checks(&self) -> Self {
        Self { cells: self.cells.iter().filter(|cell| !cell.metadata.is_hidden()).cloned().collect(), ..self.clone() }
    }
}
