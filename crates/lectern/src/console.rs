//! An interpreter that shows its cells in the terminal.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anstyle::Style;
use lectern_engine::{Diagnostic, Interpreter, Interrupt, Outcome, Seed, Settings, Source};
use lectern_notebook::Step;
use lectern_syntax::{Cell, CellKind, Span};
use rustyline::error::ReadlineError;

use crate::failure::{Failure, Result};
use crate::terminal::{self, Screen};

/// How much of a script to show besides its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Showing {
    Results,
    /// Results, with a figure that outlasts its cell, as at the prompt.
    Prompt,
    Lesson,
    /// Waits for Enter before each cell of code.
    Steps,
}

pub struct Console {
    pub interpreter: Rc<Interpreter>,
    pub interrupt: Interrupt,
    pub seed: Option<Seed>,
    screen: Rc<RefCell<Screen>>,
}

/// A cell of code that has run.
pub struct Ran<'a> {
    pub source: &'a Arc<Source>,
    pub code: Span,
    pub outcome: Outcome,
    pub error: Option<Diagnostic>,
}

impl Console {
    pub fn new(settings: Settings, figures: Option<PathBuf>) -> Result<Self> {
        let screen = Rc::new(RefCell::new(Screen::new(figures)?));
        let (interrupt, seed, sink) = (settings.interrupt.clone(), settings.seed, screen.clone());
        let interpreter = Rc::new(Interpreter::new(settings, move |output| sink.borrow_mut().show(output)));
        Ok(Self { interpreter, interrupt, seed, screen })
    }

    /// Runs cell after cell, up to the first that stops the script. `observe` is told of each that runs.
    pub fn play(&self, source: &Arc<Source>, showing: Showing, mut observe: impl FnMut(Ran)) -> Outcome {
        let steps = Step::all(&source.text);
        // A file with no `// %%` is a plain program, which does not print itself.
        let is_lesson = showing == Showing::Lesson && steps.iter().any(|step| !step.place.header.range().is_empty());
        let mut is_first = true;
        for mut step in steps.into_iter().filter(|step| !source.text[step.place.body.range()].trim().is_empty()) {
            let cell = &step.place;
            if is_lesson || showing == Showing::Steps {
                terminal::print(&format!(
                    "{}{}",
                    if std::mem::take(&mut is_first) { "" } else { "\n" },
                    page(cell, &source.text)
                ));
            }
            if cell.kind != CellKind::Code {
                step.stray_code(source).iter().for_each(terminal::diagnose);
                continue;
            }
            if let Some(outcome) = (showing == Showing::Steps).then(pause).flatten() {
                return outcome;
            }
            if showing == Showing::Prompt {
                step.metadata.set("keep_figure", true);
            }
            let outcome = step.run(&self.interpreter, source);
            let error = self.screen.borrow_mut().last_error.take();
            observe(Ran { source, code: cell.body, outcome, error });
            if !step.goes_on(outcome) {
                return outcome;
            }
        }
        if self.interrupt.is_raised() { Outcome::Interrupted } else { Outcome::Finished }
    }

    /// The command's ending, after a script that ended with `outcome`.
    pub fn conclude(&self, outcome: Outcome) -> Result<()> {
        Failure::of(outcome).and(if self.screen.borrow().has_failed { Err(Failure::SCRIPT) } else { Ok(()) })
    }
}

fn page(cell: &Cell, source: &str) -> String {
    match cell.kind {
        CellKind::Markdown => terminal::prose(&cell.prose(source), terminal::width().min(100)),
        CellKind::Raw => cell.prose(source) + "\n",
        CellKind::Code => {
            let code = source[cell.body.range()].trim_end().trim_start_matches(['\r', '\n']).replace("\r\n", "\n");
            let margin = terminal::paint(Style::new().dimmed(), "│");
            terminal::highlight(&code).lines().map(|line| format!("{margin} {line}\n")).collect()
        }
    }
}

/// Waits for the reader, and says how the script ends if they want no more.
fn pause() -> Option<Outcome> {
    terminal::flush();
    match rustyline::DefaultEditor::new().and_then(|mut editor| editor.readline("[Enter runs this cell, q quits] ")) {
        Ok(answer) if answer.trim() == "q" => Some(Outcome::Exited),
        Err(ReadlineError::Interrupted) => Some(Outcome::Interrupted),
        _ => None,
    }
}
