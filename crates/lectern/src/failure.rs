//! Why a command did not succeed, and its exit status.

use std::fmt::Display;
use std::process::ExitCode;

use lectern_engine::{Diagnostic, Outcome};

use crate::terminal;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// `None` if it has been shown.
    diagnostic: Option<Box<Diagnostic>>,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// The script's errors have been shown.
    pub const SCRIPT: Self = Self { status: 1, diagnostic: None };
    pub const INTERRUPTED: Self = Self::signalled(libc::SIGINT as u8);

    /// The status that a shell gives a command which this signal ended.
    pub const fn signalled(signal: u8) -> Self {
        Self { status: 128 + signal, diagnostic: None }
    }

    /// The work could not be done.
    pub fn new(message: impl Display) -> Self {
        Diagnostic { message: message.to_string(), ..Diagnostic::default() }.into()
    }

    /// The command was given wrongly.
    pub fn usage(message: impl Display) -> Self {
        Self::new(message).into_usage()
    }

    pub fn into_usage(self) -> Self {
        Self { status: 2, ..self }
    }

    pub fn hint(mut self, hint: impl Display) -> Self {
        self.diagnostic.iter_mut().for_each(|diagnostic| diagnostic.hint = Some(hint.to_string()));
        self
    }

    pub fn of(outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Finished | Outcome::Exited => Ok(()),
            Outcome::Failed => Err(Self::SCRIPT),
            Outcome::Interrupted => Err(Self::INTERRUPTED),
        }
    }

    pub fn report(self) -> ExitCode {
        self.diagnostic.iter().for_each(|diagnostic| terminal::diagnose(diagnostic));
        self.status.into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { status: 1, diagnostic: Some(Box::new(diagnostic)) }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}
