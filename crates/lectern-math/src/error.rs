use std::fmt;

/// What went wrong, in a learner's words, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Text>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Text {
    message: String,
    hint: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Text { message: message.into(), hint: None }))
    }

    /// Adds the repair.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn repair(&self) -> Option<&str> {
        self.0.hint.as_deref()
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
