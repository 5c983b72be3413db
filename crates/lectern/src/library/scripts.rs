//! Runs Rhai from Rust.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use lectern_engine::value::{FromValue, IntoValue};
use lectern_engine::{Diagnostic, Interpreter, Output, Settings, Transcript, rhai};

/// An interpreter that keeps its variables from one call to the next.
///
/// ```
/// let lectern = lectern::Lectern::new();
/// let shown = lectern.run(r#"let a = 6; print("a is", a); plot([1, a]);"#)?;
/// assert!(shown.to_string().starts_with("a is 6\n"));
/// assert_eq!(shown.figures().count(), 1);
/// assert!(lectern.run("a + b").unwrap_err().message.contains("`b`"));
/// assert_eq!(lectern.eval::<Vec<i64>>("[a, 7 * a]")?, [6, 42]);
/// # Ok::<(), lectern::engine::Diagnostic>(())
/// ```
pub struct Lectern {
    interpreter: Interpreter,
    outputs: Rc<RefCell<Vec<Output>>>,
}

/// A cell's error, with what the cell showed before it.
#[derive(Clone)]
pub struct Failure {
    pub error: Box<Diagnostic>,
    pub transcript: Transcript,
}

impl Default for Lectern {
    fn default() -> Self {
        Self::new()
    }
}

impl Lectern {
    pub fn new() -> Self {
        let outputs = Rc::new(RefCell::new(Vec::new()));
        let sink = outputs.clone();
        let keep = move |output| {
            if !matches!(output, Output::Progress { .. }) {
                sink.borrow_mut().push(output);
            }
        };
        Self { interpreter: Interpreter::new(Settings { html: true, ..Settings::default() }, keep), outputs }
    }

    /// Does what `let name = value;` does.
    pub fn set(&self, name: &str, value: impl IntoValue) {
        self.interpreter.set_variable(name, value);
    }

    /// Adds functions, types and packages through Rhai's own API, before or between runs.
    ///
    /// # Panics
    ///
    /// If a registered function calls it.
    pub fn register(&self, register: impl FnOnce(&mut rhai::Engine)) {
        self.interpreter.register(register);
    }

    /// Runs `code` as one cell.
    pub fn run(&self, code: &str) -> Result<Transcript, Failure> {
        self.interpreter.run("script", code);
        let mut outputs = self.outputs.take();
        match outputs.pop_if(|last| matches!(last, Output::Error(_))) {
            Some(Output::Error(error)) => Err(Failure { error: error.into(), transcript: Transcript(outputs) }),
            _ => Ok(Transcript(outputs)),
        }
    }

    /// The value of `code` as a Rust type. What it prints goes to stdout, and its warnings to stderr.
    pub fn eval<T: FromValue>(&self, code: &str) -> Result<T, Diagnostic> {
        let value = self.interpreter.evaluate(code);
        for output in self.outputs.take() {
            match output {
                Output::Warning(warning) => eprintln!("{}", warning.render(false)),
                output => print!("{}", Transcript(vec![output])),
            }
        }
        T::from_value(value?).map_err(|error| Diagnostic { message: error.to_string(), ..Diagnostic::default() })
    }
}

impl Deref for Failure {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.error
    }
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        *failure.error
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

/// As a terminal would show the cell, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.transcript, self.error.render(false))
    }
}

impl std::error::Error for Failure {}
