//! Runs Rhai from Rust.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use lectern_engine::value::{FromValue, IntoValue};
use lectern_engine::{Diagnostic, Interpreter, Output, Settings};
use lectern_plot::Figure;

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

/// What a cell showed, in order.
#[derive(Clone, Debug)]
pub struct Transcript(pub Vec<Output>);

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

    /// Runs `code` as one cell.
    pub fn run(&self, code: &str) -> Result<Transcript, Diagnostic> {
        self.interpreter.run("script", code);
        let mut outputs = self.outputs.take();
        match outputs.pop_if(|last| matches!(last, Output::Error(_))) {
            Some(Output::Error(error)) => Err(error),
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

impl Transcript {
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.0.iter().filter_map(|output| if let Output::Figure(figure) = output { Some(figure) } else { None })
    }
}

/// As a terminal without colour shows it.
impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|output| match output {
            Output::Text(text) => f.write_str(text),
            Output::Value(shown) | Output::Display(shown) => writeln!(f, "{}", shown.text),
            Output::Warning(diagnostic) | Output::Error(diagnostic) => writeln!(f, "{}", diagnostic.render(false)),
            Output::Figure(figure) => f.write_str(&figure.to_terminal(80, false)),
            Output::Progress { .. } => Ok(()),
        })
    }
}
