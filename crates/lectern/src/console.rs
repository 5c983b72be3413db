//! An interpreter that shows its cells in the terminal.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anstyle::Style;
use lectern_engine::{Diagnostic, Interpreter, Interrupt, Location, Outcome, Settings, Source};
use lectern_syntax::lexer::{self, Kind};
use lectern_syntax::{Cell, CellKind, split_cells};
use rustyline::error::ReadlineError;

use crate::failure::{Failure, Result};
use crate::terminal::{self, Screen};

/// How much of a script to show besides its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Showing {
    Results,
    Lesson,
    /// Waits for Enter before each cell of code.
    Steps,
}

pub struct Console {
    pub interpreter: Rc<Interpreter>,
    pub interrupt: Interrupt,
    screen: Rc<RefCell<Screen>>,
}

/// A flag that Ctrl-C raises. With `twice_ends`, a second one ends the process, even inside a long LAPACK call.
pub fn on_ctrl_c(twice_ends: bool) -> Result<Interrupt> {
    let interrupt = Interrupt::default();
    if twice_ends {
        signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGINT, 130, interrupt.0.clone())?;
    }
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupt.0.clone())?;
    Ok(interrupt)
}

impl Console {
    pub fn new(settings: Settings, figures: Option<PathBuf>) -> Result<Self> {
        let screen = Rc::new(RefCell::new(Screen::new(figures)?));
        let (interrupt, sink) = (settings.interrupt.clone(), screen.clone());
        let interpreter = Rc::new(Interpreter::new(settings, move |output| sink.borrow_mut().show(output)));
        Ok(Self { interpreter, interrupt, screen })
    }

    /// Runs cell after cell, up to the first that does not finish. `finished` is given the code of each that does.
    pub fn play(&self, source: &Arc<Source>, showing: Showing, mut finished: impl FnMut(&str)) -> Outcome {
        let cells = split_cells(&source.text);
        // A file with no `// %%` is a plain program, which does not print itself.
        let is_lesson = showing != Showing::Results && cells.iter().any(|cell| !cell.header.range().is_empty());
        let mut is_first = true;
        for cell in cells.iter().filter(|cell| !source.text[cell.body.range()].trim().is_empty()) {
            if is_lesson || showing == Showing::Steps {
                terminal::print(&format!(
                    "{}{}",
                    if std::mem::take(&mut is_first) { "" } else { "\n" },
                    page(cell, &source.text)
                ));
            }
            if cell.kind != CellKind::Code {
                stray_code(cell, source).iter().for_each(terminal::diagnose);
                continue;
            }
            let stop = if showing == Showing::Steps { pause() } else { None };
            match stop.unwrap_or_else(|| self.interpreter.run_cell(source, cell.body)) {
                Outcome::Finished => finished(&source.text[cell.body.range()]),
                outcome => return outcome,
            }
        }
        if self.interrupt.is_raised() { Outcome::Interrupted } else { Outcome::Finished }
    }

    /// The command's ending, after a script that ended with `outcome`.
    pub fn conclude(&self, outcome: Outcome) -> Result<()> {
        Failure::of(outcome).and(if self.screen.borrow().has_failed { Err(Failure::SCRIPT) } else { Ok(()) })
    }
}

/// A warning for code that was added after prose, with no `// %%` of its own.
fn stray_code(cell: &Cell, source: &Arc<Source>) -> Option<Diagnostic> {
    let tokens = lexer::tokens(&source.text, cell.body);
    let first = tokens.iter().find(|token| !matches!(token.kind, Kind::Comment | Kind::End))?;
    Some(Diagnostic {
        message: "this line is in a cell of prose, so it does not run".to_owned(),
        hint: Some("put a `// %%` line above it, or start it with `//`".to_owned()),
        location: Some(Location { source: source.clone(), span: first.span }),
        is_warning: true,
        ..Diagnostic::default()
    })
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
