//! What a cell's metadata makes of it.

use serde_json::Value;

use super::solution;
use crate::{Metadata, Notebook};

/// Each role but the first carries the name of its exercise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Given,
    Answer(String),
    Check(String),
    Hint(String),
    /// Prose that holds a revealed solution.
    Solution(String),
}

type Make = fn(String) -> Role;

pub(super) const ROLES: [(&str, Make); 4] =
    [("exercise", Role::Answer), ("check", Role::Check), ("hint", Role::Hint), ("solution", Role::Solution)];

impl Metadata {
    pub fn role(&self) -> Role {
        let role = |(key, make): (&str, Make)| Some(make(self.get(key)?.as_str()?.to_owned()));
        ROLES.into_iter().find_map(role).unwrap_or(Role::Given)
    }

    /// What an exercise is worth.
    pub fn points(&self) -> f64 {
        self.get("points").and_then(Value::as_f64).unwrap_or(1.0)
    }

    /// Whether it is a check that students do not get.
    pub fn is_hidden(&self) -> bool {
        self.get("check").is_some() && self.get("hidden").is_some_and(|hidden| hidden != false)
    }
}

impl Notebook {
    /// Whether it holds solutions or hidden checks.
    pub fn is_teachers_copy(&self) -> bool {
        self.cells.iter().any(|cell| cell.metadata.is_hidden() || solution::is_marked(cell))
    }
}

const FOLD: [&str; 3] = ["<details><summary>", "</summary>\n\n", "\n\n</details>"];

/// Prose that Jupyter shows only on a click.
pub(super) fn folded(title: &str, prose: &str) -> String {
    [FOLD[0], title, FOLD[1], unfolded(prose), FOLD[2]].concat()
}

/// The Markdown of a hint or a solution, without the HTML that folds it in a notebook.
pub fn unfolded(prose: &str) -> &str {
    let inside = || prose.strip_prefix(FOLD[0])?.split_once(FOLD[1])?.1.strip_suffix(FOLD[2]);
    inside().unwrap_or(prose)
}
