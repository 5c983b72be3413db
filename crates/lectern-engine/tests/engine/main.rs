//! The interpreter, driven as a front end drives it.

mod cells;
mod compiled;
mod completion;
mod errors;
mod habits;
mod language;
mod limits;
mod locals;
mod lost_changes;
mod objects;
mod programs;
mod properties;
mod slips;
mod statistics;
mod stock_rhai;

use std::cell::RefCell;
use std::rc::Rc;

use lectern_engine::{Diagnostic, Interpreter, Outcome, Output, Settings, value};

/// An interpreter whose outputs are kept.
struct Bench {
    interpreter: Interpreter,
    outputs: Rc<RefCell<Vec<Output>>>,
}

impl Bench {
    fn new() -> Self {
        Self::with(Settings::default())
    }

    fn with(settings: Settings) -> Self {
        let outputs = Rc::<RefCell<Vec<Output>>>::default();
        let sink = outputs.clone();
        Self { interpreter: Interpreter::new(settings, move |output| sink.borrow_mut().push(output)), outputs }
    }

    /// All that a cell prints and shows, or its error.
    fn attempt(&self, code: &str) -> Result<String, Box<Diagnostic>> {
        let (outcome, mut text) = (self.interpreter.run("cell", code), String::new());
        for output in self.outputs.take() {
            match output {
                Output::Text(printed) => text += &printed,
                Output::Value(shown) | Output::Display(shown) => text += &shown.text,
                Output::Warning(warning) => text += &format!("warning: {}\n", warning.message),
                Output::Error(error) => return Err(error.into()),
                Output::Figure(_) | Output::Progress { .. } => {}
            }
        }
        assert!(matches!(outcome, Outcome::Finished | Outcome::Exited));
        Ok(text)
    }

    #[track_caller]
    fn run(&self, code: &str) -> String {
        self.attempt(code).unwrap_or_else(|error| panic!("{}", error.render(false)))
    }

    #[track_caller]
    fn error(&self, code: &str) -> String {
        self.attempt(code).expect_err(code).to_string()
    }

    #[track_caller]
    fn json(&self, code: &str) -> serde_json::Value {
        let value = self.interpreter.evaluate(code).unwrap_or_else(|error| panic!("{}", error.render(false)));
        value::to_json(&value).unwrap()
    }
}

/// Each line is `code ==> what it shows`, or `code !! words of its error`, and runs in a fresh interpreter.
#[track_caller]
fn check(table: &str) {
    let faults = table.lines().map(str::trim).filter(|line| !line.is_empty()).filter_map(|line| {
        let (code, wanted) = line.split_once(" ==> ").or_else(|| line.split_once(" !! ")).expect(line);
        match (line.contains(" ==> "), Bench::new().attempt(&code.replace('⏎', "\n"))) {
            (true, Ok(shown)) if shown.trim_end().replace('\n', "⏎") == wanted => None,
            (false, Err(error)) if error.to_string().contains(wanted) => None,
            (_, got) => Some(format!("{line}\n    got {:?}", got.map_err(|error| error.to_string()))),
        }
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
