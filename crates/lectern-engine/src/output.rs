use lectern_plot::Figure;

use crate::Diagnostic;

/// What a running cell sends to its front end, in order.
#[derive(Clone, Debug)]
pub enum Output {
    /// Printed text, with its line ending.
    Text(String),
    Warning(Diagnostic),
    /// Something that a function shows, such as help.
    Display(Shown),
    /// The cell's last expression.
    Value(Shown),
    Figure(Figure),
    /// Sent only for work that has lasted a second. The last one of a task has `done == total`.
    Progress {
        task: String,
        done: usize,
        total: usize,
    },
    Error(Diagnostic),
}

/// A value, ready to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    pub text: String,
    pub html: Option<String>,
}
