//! What a student handed in, without the cells that are the teacher's.

use std::collections::BTreeSet;
use std::path::Path;

use lectern_syntax::CellKind;
use serde::{Deserialize, Serialize};

use super::key::Duty;
use super::{Key, Role};
use crate::file::file_json;
use crate::{Error, Notebook, Result, Step, is_notebook, is_page};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    /// In the order in which they run.
    pub(super) works: Vec<Work>,
}

/// A cell that the student wrote, or changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Work {
    pub answers: Option<usize>,
    /// The teacher's part that it precedes, or takes the place of.
    pub before: usize,
    pub code: String,
    /// It may be the teacher's cell with changes, so running both could take a step twice.
    pub is_edit: bool,
}

fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

impl Notebook {
    /// Like [`Notebook::from_text`], for a file that an editor, a browser or a portal may have renamed or relabelled.
    /// A text or comment that a script leaves open ends at the next cell of an exercise.
    pub fn from_work(path: &Path, text: &str) -> Result<Self> {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        let json = file_json(text);
        if start.starts_with('<') || is_page(path) && json.is_err() {
            return Self::from_live_page(text);
        }
        if json.as_ref().is_ok_and(|json| json.is_object()) || is_notebook(path) && !start.starts_with("//") {
            let mut json = json?;
            // An editor that lacks the Lectern kernel writes Python's name in its place.
            json.as_object_mut().map(|json| json.remove("metadata"));
            return Self::from_json(&json);
        }
        let has_role =
            |line: &str| line.contains("%%") && Step::all(line).iter().any(|step| step.metadata.role() != Role::Given);
        let lines: Vec<_> = text.split_inclusive(['\n', '\r']).collect();
        let pieces = lines.chunk_by(|_, next| !has_role(next));
        Ok(Self {
            cells: pieces.flat_map(|piece| Self::from_script(&piece.concat()).cells).collect(),
            ..Self::default()
        })
    }
}

/// A student may have pasted a whole script, with its headers, into one cell of a notebook.
fn code_cells(notebook: &Notebook) -> impl Iterator<Item = (Role, String)> {
    notebook.cells.iter().filter(|cell| cell.kind == CellKind::Code).flat_map(|cell| {
        Step::code(&cell.source).map(|step| {
            let role = Some(step.metadata.role()).filter(|role| *role != Role::Given).unwrap_or(cell.metadata.role());
            (role, cell.source[step.place.body.range()].trim_end().to_owned())
        })
    })
}

impl Submission {
    /// Fails if no cell answers any of the key's exercises.
    pub fn of(notebook: &Notebook, key: &Key) -> Result<Self> {
        let index = |name: &str| key.exercises.iter().position(|exercise| exercise.name == name);
        let (mut works, mut next, mut intact) = (Vec::new(), 0, BTreeSet::new());
        let end = key.parts.len();
        for (role, code) in code_cells(notebook) {
            let (duty, answers) = match &role {
                Role::Check(name) => (index(name).map(Duty::Check), None),
                Role::Answer(name) => (Some(Duty::Given), index(name)),
                _ => (Some(Duty::Given), None),
            };
            let is_alike = |&at: &usize| Some(key.parts[at].duty) == duty && key.parts[at].visible.is_some();
            let is_it = |at: &usize| is_alike(at) && is_same(&key.parts[*at].handed_out, &code);
            if let Some(before) = answers.map(|exercise| key.answer(exercise)) {
                works.push(Work { answers, before, code, is_edit: false });
                next = before + 1;
            } else if let Some(part) = (next..end).chain(0..next).find(is_it) {
                intact.insert(part);
                next = part + 1;
            } else if matches!(role, Role::Check(_)) {
                let part = (next..end).find(is_alike);
                works.push(Work { answers, before: part.unwrap_or(next), code, is_edit: true });
                next = part.map_or(next, |part| part + 1);
            } else if !code.is_empty() {
                works.push(Work { answers, before: next, code, is_edit: false });
            }
        }
        for work in works.iter_mut().filter(|work| work.answers.is_none()) {
            let below = (work.before..end).find(|&at| key.parts[at].visible.is_some());
            if let Some(at) = below.filter(|&at| key.parts[at].duty == Duty::Given && !intact.contains(&at)) {
                (work.before, work.is_edit) = (at, true);
            }
        }
        works.sort_by_key(|work| work.before);
        // What follows the last check cannot matter.
        works.retain(|work| work.before < key.parts.len());
        if works.iter().any(|work| work.answers.is_some()) {
            return Ok(Self { works });
        }
        Err(Error::new(match notebook.cells.iter().all(|cell| cell.source.trim().is_empty()) {
            true => "it is empty".to_owned(),
            false => format!(
                "it is not recognised: none of its cells is an exercise of this homework, such as {:?}",
                key.exercises.first().map_or("", |exercise| &exercise.name)
            ),
        }))
    }

    /// What the student wrote for an exercise, unless its cell is missing.
    pub fn answer(&self, exercise: usize) -> Option<String> {
        let cells: Vec<_> =
            self.works.iter().filter(|work| work.answers == Some(exercise)).map(|work| &*work.code).collect();
        (!cells.is_empty()).then(|| cells.join("\n\n"))
    }

    /// Whether the exercise is as it was handed out, and no added cell could be its answer.
    pub(super) fn is_untouched(&self, key: &Key, exercise: usize) -> bool {
        self.works.iter().all(|work| match work.answers {
            Some(other) => other != exercise || is_same(&work.code, &key.parts[work.before].handed_out),
            None => work.before > key.last_check(exercise),
        })
    }
}
