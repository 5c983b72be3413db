//! The REPL.

mod commands;
mod editor;
mod transcript;

use std::collections::HashMap;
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
    /// What `:save` has written to each file, and so may write over.
    saved: HashMap<PathBuf, String>,
}

impl Repl {
    pub fn new(console: Console) -> Self {
        Self { transcript: Transcript::start(&console.interpreter, console.seed), console, saved: HashMap::new() }
    }

    /// Runs a script or an input, and notes it down for `:save`.
    pub fn play(&mut self, source: &Arc<Source>, showing: Showing) -> Outcome {
        self.console.play(source, showing, |ran| self.transcript.add(&ran, self.console.interpreter.is_drawing()))
    }

    fn prompt(&self) -> Result<Prompt> {
        Prompt::new(self.console.interpreter.clone()).map_err(Failure::new)
    }

    pub fn converse(mut self) -> Result<()> {
        let mut prompt = self.prompt()?;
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
                None => self.play(&Source::new(format!("input {number}"), input), Showing::Prompt),
            };
            if outcome == Outcome::Exited {
                break;
            }
            // The rest of a paste, which the old prompt holds, must not run after Ctrl-C.
            if self.console.interrupt.is_raised() {
                prompt = self.prompt()?;
            }
        }
        Ok(())
    }
}
