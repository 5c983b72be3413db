use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind};

/// The inputs that ran without error, as the cells of a script.
#[derive(Default)]
pub(super) struct Transcript {
    script: String,
    /// A script's figure ends with its cell, so the inputs that draw one figure share a cell.
    is_drawing: bool,
}

impl Transcript {
    /// `is_drawing` says that a figure is open after this input.
    pub fn add(&mut self, code: &str, is_drawing: bool) {
        if !std::mem::replace(&mut self.is_drawing, is_drawing) {
            self.script += if self.script.is_empty() { "// %%\n" } else { "\n// %%\n" };
        } else if let Some(end) = self.unfinished_statement() {
            self.script.insert(end, ';');
        }
        self.script += code.trim();
        self.script.push('\n');
    }

    /// Where the last statement ends, if it has no `;`.
    fn unfinished_statement(&self) -> Option<usize> {
        let tokens = lexer::tokens(&self.script, Span::of(&self.script));
        let last = tokens.iter().rfind(|token| !matches!(token.kind, Kind::Comment | Kind::End))?;
        (!last.is(";")).then_some(last.span.end)
    }

    pub fn script(&self) -> &str {
        &self.script
    }
}
