//! The exercises that a file's headers describe, and the slips in them that would give something away or lose marks.

use lectern_engine::{Diagnostic, Location};
use lectern_syntax::{CellKind, Span};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Role;
use super::role::ROLES;
use super::solution::{self, Marked};
use crate::run::Script;
use crate::{Cell, Notebook, Step};

/// The other columns of a table of marks.
const RESERVED: [&str; 3] = ["submission", "total", "note"];
const OPTIONS: [(&str, &str); 3] = [("points", "exercise"), ("reveal", "exercise"), ("hidden", "check")];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exercise {
    pub name: String,
    pub points: f64,
    /// Its answer's place among the file's cells.
    pub(super) cell: usize,
}

type Fault = (String, String);

fn fault<T>(message: impl Into<String>, hint: impl Into<String>) -> Result<T, Fault> {
    Err((message.into(), hint.into()))
}

impl Script {
    /// An error that underlines a cell's first line.
    pub(super) fn blame(&self, cell: usize, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        let start = self.places[cell].start;
        let length = self.source.text[self.places[cell].clone()].lines().next().unwrap_or_default().len();
        let location = Some(Location { source: self.source.clone(), span: Span::new(start, start + length) });
        Diagnostic { message: message.into(), hint: Some(hint.into()), location, ..Diagnostic::default() }
    }
}

impl Notebook {
    /// The exercises of a teacher's file.
    pub(super) fn outline(&self, script: &Script) -> Result<Vec<Exercise>, Diagnostic> {
        let mut exercises = Vec::new();
        for (index, cell) in self.cells.iter().enumerate() {
            (header_fault(cell).and_then(|()| self.cell_fault(cell, &exercises)))
                .map_err(|(message, hint)| script.blame(index, message, hint))?;
            if let Role::Answer(name) = cell.metadata.role() {
                exercises.push(Exercise { name, points: cell.metadata.points(), cell: index });
            }
        }
        Ok(exercises)
    }

    fn has(&self, role: Role) -> bool {
        self.cells.iter().any(|cell| cell.metadata.role() == role)
    }

    fn cell_fault(&self, cell: &Cell, earlier: &[Exercise]) -> Result<(), Fault> {
        let is_earlier = |name: &str| earlier.iter().any(|exercise| exercise.name == name);
        let role = cell.metadata.role();
        let is_code = cell.kind == CellKind::Code;
        match &role {
            Role::Answer(_) | Role::Check(_) if !is_code => {
                return fault("an exercise or a check must be a cell of code", "put its prose in a cell above it");
            }
            Role::Answer(_) | Role::Check(_)
                if Step::all(&cell.source).iter().any(|step| !step.place.header.range().is_empty()) =>
            {
                return fault("an exercise or a check cannot hold a `// %%` line", "make it two cells");
            }
            _ if is_code && Step::all(&cell.source).iter().any(|step| step.metadata.role() != Role::Given) => {
                return fault(
                    "an exercise's header is typed inside this cell",
                    "in a notebook, it goes in the cell's metadata",
                );
            }
            Role::Hint(_) if is_code => return fault("a hint must be prose", "add [markdown] to its header"),
            Role::Answer(name) if is_earlier(name) => {
                return fault(format!("there are two exercises called {name:?}"), "join their cells, or rename one");
            }
            Role::Answer(name) if name.trim().is_empty() || RESERVED.contains(&name.as_str()) => {
                return fault(format!("{name:?} cannot name a column of the marks"), "give the exercise another name");
            }
            Role::Answer(name) if !self.has(Role::Check(name.clone())) => {
                return fault(
                    format!("{name:?} has no check"),
                    format!("add a cell below it, under `// %% check={name:?}`"),
                );
            }
            Role::Check(name) | Role::Hint(name) if !self.has(Role::Answer(name.clone())) => {
                return fault(
                    format!("there is no exercise called {name:?}"),
                    "give it the name that follows `exercise=`",
                );
            }
            Role::Check(name) if !is_earlier(name) => {
                return fault(format!("this check comes before its exercise, {name:?}"), "move it below the answer");
            }
            _ => {}
        }
        let is_exercise = |name: &Value| name.as_str().is_some_and(|name| self.has(Role::Answer(name.to_owned())));
        let is_slip = |key: &str| {
            let is_like = |role: &&str| strsim::damerau_levenshtein(&key.to_lowercase(), role) <= 2;
            !["exercise", "check", "hint"].contains(&key)
                && ["check", "hint", "test", "solution", "answer"].iter().any(is_like)
        };
        if let Some((key, name)) = cell.metadata.0.iter().find(|(key, name)| is_slip(key) && is_exercise(name)) {
            return fault(
                format!("students would get this cell as it is, since `{key}` does not hide it or make it count"),
                format!("write `check={name}` or `hint={name}`; a solution goes in the exercise's own cell"),
            );
        }
        if let Some(comment) = solution::false_marker(&cell.source).filter(|_| is_code && !cell.metadata.is_hidden()) {
            return fault(
                format!("`{}` hides nothing from students", comment.trim()),
                "a solution lies between `// begin solution` and `// end solution`, and hidden checks in a cell with `hidden=true`",
            );
        }
        match role {
            Role::Answer(_) => Marked::read(&cell.source).map(drop).or_else(|why| {
                fault(why, "the teacher's file has `// begin solution` and `// end solution` on lines of their own")
            }),
            _ if solution::is_marked(cell) => fault(
                "this cell holds a solution, but is no exercise",
                "solutions are code, in a cell that starts with `// %% exercise=\"name\"`",
            ),
            _ => Ok(()),
        }
    }
}

fn header_fault(Cell { metadata, .. }: &Cell) -> Result<(), Fault> {
    let keys = || ROLES.map(|role| role.0).into_iter().chain(OPTIONS.map(|option| option.0));
    // Whatever cannot be read as metadata has become a title.
    let title = metadata.get("title").and_then(Value::as_str).unwrap_or_default().replace(' ', "").to_lowercase();
    if keys().any(|key| title.contains(&format!("{key}="))) {
        return fault(
            "this header cannot be read",
            "write it as in `// %% check=\"name\" hidden=true`, with plain quotes",
        );
    }
    let roles: Vec<_> = ROLES.into_iter().filter_map(|(key, _)| Some((key, metadata.get(key)?))).collect();
    // Other tools keep `hidden` and `solution` for ends of their own, in cells that have nothing to do with exercises.
    let Some(&(role, name)) = roles.first().filter(|(key, _)| *key != "solution") else {
        return match metadata.get("hidden").is_some_and(|hidden| hidden == true) {
            true => fault("only a check can be hidden", "add `check=\"name\"`, or remove `hidden`"),
            false => Ok(()),
        };
    };
    if let Some((other, _)) = roles.get(1) {
        return fault(format!("a cell cannot have both `{role}` and `{other}`"), "make it two cells");
    }
    if !name.is_string() {
        return fault(format!("`{role}` must be a name"), format!("write `{role}=\"name\"`"));
    }
    let tags = metadata.tags().map(|tag| (tag, None));
    for (key, value) in metadata.0.iter().map(|(key, value)| (key.as_str(), Some(value))).chain(tags) {
        let is_like = |option: &str| {
            strsim::damerau_levenshtein(&key.to_lowercase(), option) <= 2 || key == "hide" && option == "hidden"
        };
        let Some((option, owner)) = OPTIONS.into_iter().find(|option| key != role && is_like(option.0)) else {
            continue;
        };
        let (example, is_valid) = match option {
            "points" => ("2", value.and_then(Value::as_f64).is_some_and(|points| points >= 0.0)),
            _ => ("true", value.is_some_and(Value::is_boolean)),
        };
        if key != option || !is_valid || owner != role {
            let hint = format!("write `{option}={example}`, in the header that has `{owner}=`");
            return fault(format!("`{key}` cannot be used like this"), hint);
        }
    }
    Ok(())
}
