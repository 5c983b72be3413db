//! Runs a notebook's cells as the script that it stands for.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lectern_engine::{Diagnostic, Interpreter, Outcome, Output, Settings, Source};
use lectern_syntax::CellKind;

use crate::output::Collected;
use crate::{Notebook, Step};

/// A notebook as one text, so that errors give the lines of its script.
pub(crate) struct Script {
    pub source: Arc<Source>,
    /// Each cell's part of the text.
    pub places: Vec<Range<usize>>,
}

impl Script {
    /// `name` gives the text its name and folder.
    pub fn of(notebook: &Notebook, name: impl FnOnce(String) -> Arc<Source>) -> Self {
        let (mut whole, mut places) = (String::new(), Vec::new());
        for text in notebook.texts() {
            let start = whole.len();
            whole += text.trim_start_matches('\u{feff}');
            places.push(start..whole.len());
        }
        Self { source: name(whole), places }
    }

    pub fn stray_code(&self) -> Vec<Diagnostic> {
        Step::all(&self.source.text).iter().filter_map(|step| step.stray_code(&self.source)).collect()
    }

    /// Gives how the cell ended, and whether the script goes on after it.
    pub fn run(&self, cell: usize, interpreter: &Interpreter) -> (Outcome, bool) {
        let place = self.places[cell].clone();
        // Each cell is split by itself, so that a string left open in one does not swallow the next.
        let mut endings = Step::code(&self.source.text[place.clone()]).map(|step| {
            let step = step.moved_to(place.start);
            let outcome = step.run(interpreter, &self.source);
            (outcome, step.goes_on(outcome))
        });
        endings.find(|ending| ending.0 != Outcome::Finished).unwrap_or((Outcome::Finished, true))
    }
}

impl Notebook {
    /// Runs the cells as the script at `path`, and keeps what they show. `observe` sees each output as it is made, but
    /// for an error that its cell expects. With `allow_errors` the cells after any failed one run too.
    pub fn run(
        &mut self,
        path: &Path,
        settings: Settings,
        allow_errors: bool,
        mut observe: impl FnMut(&Output) + 'static,
    ) -> Outcome {
        let script = Script::of(self, |text| Source::at(path, text));
        script.stray_code().into_iter().for_each(|warning| observe(&Output::Warning(warning)));
        let (shown, may_fail) = (Rc::new(RefCell::new(Collected::default())), Rc::new(std::cell::Cell::new(false)));
        let (sink, is_error_expected, interrupt) = (shown.clone(), may_fail.clone(), settings.interrupt.clone());
        let interpreter = Interpreter::new(Settings { html: true, ..settings }, move |output| {
            if !(is_error_expected.get() && matches!(output, Output::Error(_))) {
                observe(&output);
            }
            sink.borrow_mut().add(output);
        });
        for (index, cell) in self.cells.iter_mut().enumerate() {
            if cell.kind != CellKind::Code || cell.source.is_empty() {
                continue;
            }
            may_fail.set(cell.metadata.may_fail());
            let (outcome, goes_on) = script.run(index, &interpreter);
            cell.outputs = Some(shown.take().outputs);
            match outcome {
                _ if interrupt.is_raised() => return Outcome::Interrupted,
                _ if goes_on => {}
                Outcome::Failed if allow_errors => {}
                outcome => return outcome,
            }
        }
        Outcome::Finished
    }
}
