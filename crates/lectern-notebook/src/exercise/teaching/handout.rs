//! The students' copy of a teacher's file.

use std::path::Path;

use lectern_engine::{Diagnostic, Settings, Source};
use lectern_syntax::CellKind;

use super::key::Part;
use super::role::folded;
use super::solution::Marked;
use super::{Key, Role};
use crate::output::CellOutput;
use crate::run::Script;
use crate::{Cell, Notebook, Step};

impl Cell {
    /// Its old spelling and outputs go with its old text.
    fn rewritten(&self, source: String) -> Self {
        Self { source, spelling: None, outputs: None, ..self.clone() }
    }

    /// The cell with each of its steps as it is handed out.
    fn handed_out(&self, parts: &[&Part]) -> Self {
        let mut source = self.source.clone();
        for (step, part) in Step::code(&self.source).collect::<Vec<_>>().iter().zip(parts).rev() {
            source.replace_range(step.place.body.range(), &format!("{}\n", part.handed_out));
        }
        self.rewritten(source.trim_end().to_owned())
    }

    fn revealed_solution(&self, name: &str) -> Option<Self> {
        self.metadata.get("reveal").filter(|reveal| *reveal == true)?;
        let code = Marked::read(&self.source).ok()?.solved();
        let fence = (3..).map(|length| "`".repeat(length)).find(|fence| !code.contains(fence))?;
        let mut cell = Self::new(CellKind::Markdown, format!("{fence}rhai\n{code}\n{fence}"));
        cell.metadata.set("solution", name);
        Some(cell)
    }
}

impl Notebook {
    pub fn has_exercises(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.metadata.role(), Role::Answer(_)))
    }

    /// Whether it holds something that its students' version does not reveal.
    pub fn has_secrets(&self) -> bool {
        let is_secret = |cell: &Cell| super::solution::is_marked(cell) && cell.revealed_solution("").is_none();
        self.cells.iter().any(|cell| cell.metadata.is_hidden() || is_secret(cell))
    }

    /// The cells that students get, once the solutions are seen to pass and the blanks to fail. They have not run.
    pub fn student_version(&self, path: &Path, settings: Settings) -> Result<Self, Diagnostic> {
        // A students' copy has blanks where the solutions were, and a plain lesson has neither.
        let has_blanks = || self.cells.iter().any(|cell| super::solution::is_blank(&cell.source));
        if !self.is_teachers_copy() && (!self.has_exercises() || has_blanks()) {
            return Ok(self.clone());
        }
        let key = Key::of(self, path, &settings)?;
        key.confirm_blanks(&Script::of(self, |text| Source::at(path, text)), &settings)?;
        let mut cells = Vec::new();
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| !cell.metadata.is_hidden()) {
            let parts: Vec<_> = key.parts.iter().filter(|part| part.cell == index).collect();
            let is_same = parts.iter().all(|part| part.handed_out == cell.source);
            cells.push(cell.rewritten(if is_same { cell.source.clone() } else { cell.handed_out(&parts).source }));
        }
        for exercise in &key.exercises {
            let roles = [Role::Answer, Role::Check, Role::Hint].map(|role| role(exercise.name.clone()));
            let last = cells.iter().rposition(|cell| roles.contains(&cell.metadata.role())).expect("it has an answer");
            cells.splice(last + 1..last + 1, self.cells[exercise.cell].revealed_solution(&exercise.name));
        }
        let mut copy = Self { cells, ..self.clone() };
        copy.mark_as_export();
        Ok(copy)
    }

    /// Puts hints and solutions behind a click in Jupyter.
    pub fn fold_help(&mut self) {
        for cell in &mut self.cells {
            let title = match cell.metadata.role() {
                Role::Hint(_) => "Hint",
                Role::Solution(_) => "Solution",
                _ => continue,
            };
            *cell = cell.rewritten(folded(title, &cell.source));
        }
        self.mark_as_export();
    }

    /// A script can fold nothing, so its solutions are kept out of sight at its end.
    pub fn move_solutions_to_end(&mut self) {
        self.cells.sort_by_key(|cell| matches!(cell.metadata.role(), Role::Solution(_)));
    }

    /// After a run, leaves the exercises and the cells that failed for want of them as if they had not run.
    pub fn forget_unfinished(&mut self) {
        for cell in &mut self.cells {
            let has_failed = cell.outputs.iter().flatten().any(|output| matches!(output, CellOutput::Error(_)));
            if cell.metadata.role() != Role::Given || has_failed && !cell.metadata.may_fail() {
                cell.outputs = None;
            }
        }
    }
}
