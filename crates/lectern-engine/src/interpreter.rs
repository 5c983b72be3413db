use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use lectern_syntax::Span;

use crate::session::Session;
use crate::value::{self, IntoValue};
use crate::{Completion, Diagnostic, Error, Output, Result, Settings, Shown, Source, Value, completion};

/// Runs cells one after another, and keeps their variables and functions.
pub struct Interpreter {
    session: Rc<Session>,
    keeps_figure: Cell<bool>,
}

/// How a cell ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Finished,
    Failed,
    Interrupted,
    /// It called `exit()`, or used `return` at the top level.
    Exited,
}

impl Interpreter {
    /// `sink` receives every output as it is made.
    pub fn new(settings: Settings, sink: impl FnMut(Output) + 'static) -> Self {
        Self { session: Session::new(settings, Box::new(sink)), keeps_figure: Cell::new(false) }
    }

    /// Whether a figure outlasts its cell, as at the REPL.
    pub fn keep_figure(&self, keep: bool) {
        self.keeps_figure.set(keep);
    }

    /// How many rounds or calls run before a loop or function is compiled. `None` compiles nothing.
    /// The default comes from `LECTERN_COMPILE`, and no choice changes a result.
    pub fn compile_after(&self, visits: Option<u32>) {
        self.session.runtime.compile_after.set(visits);
    }

    /// Whether a figure has outlasted the last cell.
    pub fn is_drawing(&self) -> bool {
        self.session.charts.borrow().is_drawing()
    }

    /// Runs all of `code` as one cell, which errors call `name`.
    pub fn run(&self, name: &str, code: &str) -> Outcome {
        self.run_cell(&Source::new(name, code), Span::of(code))
    }

    /// Runs part of a source. Whatever ran before an error or an interrupt stays.
    /// The front end lowers [`Settings::interrupt`] before it runs more.
    pub fn run_cell(&self, source: &Arc<Source>, span: Span) -> Outcome {
        self.run_as_cell(|| self.session.run_cell(source, span))
    }

    pub(crate) fn session(&self) -> &Rc<Session> {
        &self.session
    }

    /// `work` gives the value to show, and whether the code asked to end the script.
    pub(crate) fn run_as_cell(&self, work: impl FnOnce() -> Result<(Value, bool)>) -> Outcome {
        let session = &self.session;
        session.tally.take();
        let ending = self.guarded(|| {
            let (value, exited) = work()?;
            if !value.is_unit() {
                session.emit(Output::Value(value::show(&value, session.settings.html)));
            }
            let checks = session.tally.borrow().summary()?;
            checks.into_iter().for_each(|text| session.emit(Output::Display(Shown { text, html: None })));
            Ok(exited)
        });
        let figure = session.charts.borrow_mut().finish_cell(self.keeps_figure.get());
        match ending {
            Ok(exited) => {
                figure.into_iter().for_each(|figure| session.emit(Output::Figure(figure)));
                if exited { Outcome::Exited } else { Outcome::Finished }
            }
            Err(error) if session.settings.interrupt.is_raised() => {
                session.emit(Output::Error(Diagnostic { message: "interrupted".to_owned(), hint: None, ..error }));
                Outcome::Interrupted
            }
            Err(error) => {
                session.emit(Output::Error(error));
                Outcome::Failed
            }
        }
    }

    /// The value of `code`. Printed text and warnings still go to the sink.
    pub fn evaluate(&self, code: &str) -> Result<Value, Diagnostic> {
        self.guarded(|| value::plain(self.session.run_cell(&Source::new("expression", code), Span::of(code))?.0))
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T, Diagnostic> {
        self.session.enter(|| {
            let result =
                panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(internal_error(&*panic)));
            self.session.runtime.end_cell();
            self.session.report(|| None);
            result.map_err(|error| error.diagnostic())
        })
    }

    /// A top-level variable.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.session.runtime.main.find(name)?.value()
    }

    /// Does what `let name = value;` does.
    pub fn set_variable(&self, name: &str, value: impl IntoValue) {
        let runtime = &self.session.runtime;
        runtime.define(&runtime.symbol(&runtime.main, name), value.into_value(), false);
    }

    /// Adds functions, types and packages through Rhai's own API. They outlast [`Interpreter::reset`].
    pub fn register(&self, register: impl FnOnce(&mut rhai::Engine)) {
        self.session.register(register);
    }

    /// Each top-level variable and function by name, with a line about it.
    pub fn summaries(&self) -> Vec<(String, String)> {
        self.session.enter(|| self.session.runtime.main.summaries())
    }

    /// What may stand at byte `cursor` of `code`.
    pub fn complete(&self, code: &str, cursor: usize) -> Completion {
        self.session.enter(|| completion::complete(&self.session, code, cursor))
    }

    /// The help of the function at byte `cursor`, or the shape and value of the variable there.
    pub fn inspect(&self, code: &str, cursor: usize) -> Option<Shown> {
        self.guarded(|| Ok(completion::inspect(&self.session, code, cursor))).ok()?
    }

    /// The modules and data files that the script has read, or tried to.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.session.files_read.borrow().iter().cloned().collect()
    }

    /// Forgets every variable, function and figure.
    pub fn reset(&self) {
        self.session.enter(|| self.session.reset());
    }
}

pub(crate) fn cause_of(panic: &(dyn Any + Send)) -> &str {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    cause.unwrap_or("no cause was given")
}

pub(crate) fn internal_error(panic: &(dyn Any + Send)) -> Error {
    Error::new(format!("internal error: {}", cause_of(panic)))
        .hint("this is a fault in Lectern, not in the script; the variables are kept")
}

impl Drop for Interpreter {
    /// Functions and the variables that they name hold one another.
    fn drop(&mut self) {
        self.reset();
    }
}
