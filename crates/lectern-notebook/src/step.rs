//! A script as the pieces that run one after another. Every front end runs a script this way.

use std::sync::Arc;

use lectern_engine::{Diagnostic, Interpreter, Location, Outcome, Source};
use lectern_syntax::lexer::{self, Kind};
use lectern_syntax::{CellKind, Span, split_cells};

use super::Metadata;

/// A cell of a script, with what its header says.
#[derive(Clone, Debug)]
pub struct Step {
    pub place: lectern_syntax::Cell,
    pub metadata: Metadata,
}

impl Step {
    pub fn all(script: &str) -> Vec<Self> {
        let mut metadata = Metadata::default();
        let step = |place: lectern_syntax::Cell| {
            if !place.is_continuation {
                metadata = Metadata::parse(&place.options(script));
            }
            Self { place, metadata: metadata.clone() }
        };
        split_cells(script).into_iter().map(step).collect()
    }

    /// The steps of a script that are code.
    pub fn code(script: &str) -> impl Iterator<Item = Self> + use<> {
        Self::all(script).into_iter().filter(|step| step.place.kind == CellKind::Code)
    }

    /// The same step in a longer script, where its own starts at byte `start`.
    pub(crate) fn moved_to(mut self, start: usize) -> Self {
        for span in [&mut self.place.header, &mut self.place.body] {
            *span = Span::new(start + span.start, start + span.end);
        }
        self
    }

    /// A warning for code that was added after prose, with no `// %%` of its own.
    pub fn stray_code(&self, source: &Arc<Source>) -> Option<Diagnostic> {
        let tokens = (self.place.kind != CellKind::Code).then(|| lexer::tokens(&source.text, self.place.body))?;
        let first = tokens.iter().find(|token| !matches!(token.kind, Kind::Comment | Kind::End))?;
        Some(Diagnostic {
            message: "this line is in a cell of prose, so it does not run".to_owned(),
            hint: Some("put a `// %%` line above it, or start it with `//`".to_owned()),
            location: Some(Location { source: source.clone(), span: first.span }),
            is_warning: true,
            ..Diagnostic::default()
        })
    }

    pub fn run(&self, interpreter: &Interpreter, source: &Arc<Source>) -> Outcome {
        interpreter.keep_figure(self.metadata.keeps_figure());
        interpreter.run_cell(source, self.place.body)
    }

    /// Whether the script goes on after this step has ended so.
    pub fn goes_on(&self, outcome: Outcome) -> bool {
        outcome == Outcome::Finished || outcome == Outcome::Failed && self.metadata.may_fail()
    }
}
