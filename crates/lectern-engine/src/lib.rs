//! The Lectern interpreter. A front end gives it cells, and renders the [`Output`]s that stream back.

mod builtins;
mod completion;
mod diagnostic;
mod error;
pub mod examination;
pub mod help;
mod interpreter;
mod output;
mod package;
mod registry;
mod runtime;
mod session;
mod source;
mod suggest;
mod transcript;
pub mod value;

pub use builtins::exercises::{Checked, NOT_DONE};
pub use completion::Completion;
pub use diagnostic::Diagnostic;
pub use error::{Error, Result};
pub use interpreter::{Interpreter, Outcome};
pub use lectern_host::bail;
pub use lectern_host::monitor::Interrupt;
pub use output::{Output, Shown};
pub use package::LecternPackage;
pub use rhai;
pub use session::{STACK_SIZE, Seed, Settings};
pub use source::{Location, Source};
pub use transcript::Transcript;
pub use value::Value;
