use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// What went wrong, in a learner's words, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// What a caller may want to treat apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The work cannot be done with what was given.
    Invalid,
    Interrupted,
    OutOfMemory,
    /// The system would not read or write a file.
    File,
    /// A function that the caller gave has failed. [`Error::carried`] has its own error.
    Caller,
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    carried: Option<Arc<dyn Any + Send + Sync>>,
}

impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message, &self.hint) == (other.kind, &other.message, &other.hint)
    }
}

impl Eq for Details {}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Invalid, message)
    }

    #[cold]
    pub fn interrupted() -> Self {
        Self::of_kind(ErrorKind::Interrupted, "interrupted")
    }

    /// Takes an error of the caller's own through the library that called it back, as a model calls a kernel.
    #[cold]
    pub fn carrying(message: impl Into<String>, own: impl Any + Send + Sync) -> Self {
        let mut error = Self::of_kind(ErrorKind::Caller, message);
        error.0.carried = Some(Arc::new(own));
        error
    }

    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), hint: None, carried: None }))
    }

    /// Adds the repair.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Puts `context` and a colon before the cause. The kind and the repair stay.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.message());
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn repair(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// What [`Error::carrying`] was given, if that was a `T`.
    pub fn carried<T: Any>(&self) -> Option<&T> {
        self.0.carried.as_deref()?.downcast_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.message())?;
        self.repair().map_or(Ok(()), |hint| write!(f, "; {hint}"))
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`]: `bail!("cause {x}")` or `bail!("cause {x}"; "repair {y}")`.
#[macro_export]
macro_rules! bail {
    ($($message:expr),+ ; $($hint:expr),+ $(,)?) => {
        return Err($crate::Error::new(format!($($message),+)).hint(format!($($hint),+)).into())
    };
    ($($message:expr),+ $(,)?) => {
        return Err($crate::Error::new(format!($($message),+)).into())
    };
}
