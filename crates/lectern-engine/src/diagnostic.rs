use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Location;

/// An error or a warning, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub hint: Option<String>,
    pub location: Option<Location>,
    /// The calls that led there, innermost first. A call that recurs is listed once.
    pub calls: Vec<Location>,
    pub is_warning: bool,
}

impl Diagnostic {
    /// The cause, the user's own text underlined, and the repair.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(location) = &self.location {
            group = group.element(snippet(location).annotation(AnnotationKind::Primary.span(location.span.range())));
        }
        for call in &self.calls {
            group = group.element(
                snippet(call).annotation(AnnotationKind::Context.span(call.span.range()).label("called here")),
            );
        }
        if let Some(hint) = &self.hint {
            group = group.element(Level::HELP.message(hint));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

fn snippet<T: Clone>(location: &Location) -> Snippet<'_, T> {
    Snippet::source(&location.source.text).path(&location.source.name)
}

/// One line: where, why and the repair.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.location.iter().try_for_each(|at| write!(f, "{}:{}: ", at.source.name, at.line()))?;
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl std::error::Error for Diagnostic {}
