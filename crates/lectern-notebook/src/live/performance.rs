//! One run of a lesson from its top, a cell at a time. An export and the browser both run it so.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lectern_engine::{Diagnostic, Interpreter, Outcome, Output, Settings, Shown, Source};
use lectern_plot::Figure;
use lectern_syntax::CellKind;
use serde::Serialize;

use super::places::{Handle, Underline};
use crate::exercise::Role;
use crate::output::{Allowance, CellOutput};
use crate::run::Script;
use crate::{Notebook, page};

/// As many errors and warnings as one cell underlines.
const MAX_DIAGNOSTICS: usize = 100;

/// A part of what a cell shows.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Piece {
    Text {
        stream: &'static str,
        text: String,
    },
    Html {
        html: String,
    },
    /// Laying a chart out takes a while, so it waits until [`Performance::chart`] is asked.
    Chart {
        number: usize,
    },
    Progress {
        task: String,
        done: usize,
        total: usize,
    },
}

/// How a cell's run went.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    #[serde(serialize_with = "by_name")]
    pub outcome: Outcome,
    pub goes_on: bool,
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
    pub underlines: Vec<Underline>,
    sliders: Vec<Control>,
}

fn by_name<S: serde::Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format!("{outcome:?}"))
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    #[serde(flatten)]
    handle: Handle,
    min: f64,
    max: f64,
    step: Option<f64>,
    is_log: bool,
    is_whole: bool,
}

/// Where the running cell's outputs go.
#[derive(Default)]
struct Stage {
    allowance: Allowance,
    figures: Vec<Figure>,
    diagnostics: Vec<Diagnostic>,
    audience: Option<Box<dyn FnMut(Piece)>>,
}

impl Stage {
    fn show(&mut self, output: Output) {
        let Self { allowance, figures, diagnostics, audience: Some(audience) } = self else { return };
        let (output, mut figure) = match output {
            Output::Progress { task, done, total } => return audience(Piece::Progress { task, done, total }),
            Output::Figure(figure) => (Output::Display(Shown { text: String::new(), html: None }), Some(figure)),
            output => (output, None),
        };
        if let Output::Error(diagnostic) | Output::Warning(diagnostic) = &output
            && (diagnostics.len() < MAX_DIAGNOSTICS || !diagnostic.is_warning)
        {
            diagnostics.push(diagnostic.clone());
        }
        for admitted in allowance.admit(output) {
            audience(match (admitted, figure.take()) {
                (CellOutput::Stream(stream, text), _) => {
                    Piece::Text { stream, text: anstream::adapter::strip_str(&text).to_string() }
                }
                (_, Some(figure)) => {
                    figures.push(figure);
                    Piece::Chart { number: figures.len() - 1 }
                }
                (other, None) => Piece::Html { html: page::output(&other) },
            });
        }
    }
}

pub(super) struct Performance {
    notebook: Notebook,
    pub script: Script,
    pub interpreter: Interpreter,
    stage: Rc<RefCell<Stage>>,
    /// An exercise above is not right yet, so the errors below may be only its consequences.
    is_forgiving: Cell<bool>,
}

impl Performance {
    /// Errors give only the name of the lesson's file, since its folder is nothing to a reader.
    pub fn new(notebook: Notebook, path: &Path, settings: Settings) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = path.parent().unwrap_or(path).to_owned();
        let script = Script::of(&notebook, |text| Arc::new(Source { name, text, folder }));
        let stage = Rc::new(RefCell::new(Stage::default()));
        let sink = stage.clone();
        let interpreter =
            Interpreter::new(Settings { html: true, ..settings }, move |output| sink.borrow_mut().show(output));
        Self { notebook, script, interpreter, stage, is_forgiving: Cell::new(false) }
    }

    /// `None` for a cell that is not code.
    pub fn run(&self, cell: usize, audience: impl FnMut(Piece) + 'static) -> Option<Report> {
        let crate::Cell { source: code, metadata, .. } =
            self.notebook.cells.get(cell).filter(|cell| cell.kind == CellKind::Code)?;
        self.stage.borrow_mut().audience = Some(Box::new(audience));
        self.interpreter.take_sliders();
        let (outcome, goes_on) = self.script.run(cell, &self.interpreter);
        // A student may take the exercises in any order.
        let is_exercise = matches!(metadata.role(), Role::Answer(_) | Role::Check(_));
        if !goes_on && is_exercise && !self.notebook.is_teachers_copy() {
            self.is_forgiving.set(true);
        }
        let goes_on = goes_on || self.is_forgiving.get() && (is_exercise || outcome == Outcome::Failed);
        let mut stage = self.stage.borrow_mut();
        (stage.audience, stage.allowance) = (None, Allowance::default());
        let underline = |diagnostic| Underline::all(diagnostic, &self.notebook, &self.script);
        let diagnostics = std::mem::take(&mut stage.diagnostics);
        let underlines = diagnostics.iter().flat_map(underline).collect();
        Some(Report { outcome, goes_on, diagnostics, underlines, sliders: self.controls(code) })
    }

    /// The code says where each slider's value is written, and the run what its ends came to.
    fn controls(&self, code: &str) -> Vec<Control> {
        let mut calls = self.interpreter.take_sliders();
        let control = |handle: Handle| {
            let call = calls.remove(calls.iter().position(|call| call.value == handle.value)?);
            let (min, max, step) = (call.min, call.max, call.step);
            Some(Control { handle, min, max, step, is_log: call.is_log, is_whole: call.is_whole })
        };
        Handle::all(code).into_iter().filter_map(control).collect()
    }

    pub fn chart(&self, number: usize, has_picture: bool) -> Option<String> {
        let html = self.stage.borrow().figures.get(number)?.to_bare_html(has_picture);
        Some(format!("<div class=\"output\">{html}</div>\n"))
    }
}
