//! The REPL.

mod commands;
mod editor;
mod transcript;

use std::path::PathBuf;
use std::sync::Arc;

use lectern_engine::{Outcome, Source};
use rustyline::error::ReadlineError;

use crate::console::{Console, Showing};
use crate::failure::{Failure, Result};
use crate::terminal;
use editor::Prompt;
use transcript::Transcript;

pub struct Repl {
    console: Console,
    transcript: Transcript,
    /// The files that `:save` has written, and so may write again.
    saved: Vec<PathBuf>,
}

impl Repl {
    pub fn new(console: Console) -> Self {
        Self { console, transcript: Transcript::default(), saved: Vec::new() }
    }

    /// Runs a script, whose figures end with their cells.
    pub fn play(&mut self, source: &Arc<Source>, showing: Showing) {
        self.console.interpreter.keep_figure(false);
        self.console.play(source, showing, |code| self.transcript.add(code, false));
    }

    pub fn converse(mut self) -> Result<()> {
        let mut prompt = Prompt::new(self.console.interpreter.clone()).map_err(Failure::new)?;
        terminal::note(concat!("Lectern ", env!("CARGO_PKG_VERSION"), ". Type :help for help, or Ctrl-D to leave."));
        for number in 1.. {
            terminal::flush();
            let input = match prompt.read() {
                Ok(input) => input,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                    Failure::new("the input is not UTF-8").report();
                    continue;
                }
                Err(cause) => return Err(Failure::new(cause)),
            };
            self.console.interrupt.clear();
            let outcome = match input.trim().strip_prefix(':') {
                Some(command) => self.command(command).unwrap_or_else(|failure| {
                    failure.report();
                    Outcome::Failed
                }),
                None => self.evaluate(number, &input),
            };
            if outcome == Outcome::Exited {
                break;
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, number: usize, input: &str) -> Outcome {
        let interpreter = &self.console.interpreter;
        interpreter.keep_figure(true);
        let source = Source::new(format!("input {number}"), input);
        self.console.play(&source, Showing::Results, |code| self.transcript.add(code, interpreter.is_drawing()))
    }
}
