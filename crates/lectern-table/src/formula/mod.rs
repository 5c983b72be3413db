//! Models written as formulas, such as `mpg ~ weight * C(origin)`, with patsy's terms and statsmodels' results.
//!
//! `tokens` and `expression` read the text, and `terms` expands it. `evaluate` gives each factor its values, `coding`
//! chooses each term's columns, and `design` makes them, for the rows of the fit and for new ones.

mod anova;
mod bases;
mod category;
mod coding;
mod design;
mod evaluate;
mod expression;
mod model;
mod rows;
mod terms;
mod tokens;

use std::fmt;
use std::ops::Range;

pub use anova::{Sums, compare};
pub use model::{Fit, Model, Predictions};

/// Bytes of the formula.
pub type Span = Range<usize>;

/// An error, with the part of the formula that it is about.
#[derive(Clone, Debug)]
pub struct Error {
    pub cause: lectern_host::Error,
    pub span: Option<Span>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<lectern_host::Error> for Error {
    fn from(cause: lectern_host::Error) -> Self {
        Self { cause, span: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

trait At<T> {
    /// Points an error at `span`, unless it points somewhere already.
    fn at(self, span: &Span) -> Result<T>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, span: &Span) -> Result<T> {
        self.map_err(Into::into).map_err(|Error { cause, span: own }| Error { cause, span: own.or(Some(span.clone())) })
    }
}

/// `bail!` with a span first.
macro_rules! refuse {
    ($span:expr, $($message:expr),+ $(; $($hint:expr),+)?) => {
        return Err($crate::formula::Error {
            cause: lectern_host::Error::new(format!($($message),+))$(.hint(format!($($hint),+)))?,
            span: Some($span.clone()),
        })
    };
}
use refuse;
