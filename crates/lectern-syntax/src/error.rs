use std::fmt;
use std::ops::Range;

/// A range of bytes in the user's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// All of `text`.
    pub fn of(text: &str) -> Self {
        Self::new(0, text.len())
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Text that is not a program: where, why, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub cause: lectern_host::Error,
    /// More lines could still make it a program.
    pub incomplete: bool,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, cause: lectern_host::Error::new(message), incomplete: false }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { cause: self.cause.hint(hint), ..self }
    }

    pub(crate) fn incomplete(self) -> Self {
        Self { incomplete: true, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}
