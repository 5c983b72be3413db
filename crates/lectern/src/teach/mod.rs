//! `lectern assign`, `check` and `grade`.

pub mod assign;
pub mod check;
pub mod grade;
pub mod needs;

use std::path::Path;
use std::time::Duration;

use lectern_host::files;
use lectern_notebook::Notebook;

use crate::failure::{Failure, Result};

/// Reads a file that must have exercises.
fn read_exercises(path: &Path, parse: fn(&Path, &str) -> lectern_notebook::Result<Notebook>) -> Result<Notebook> {
    let text = files::read_text(path).map_err(|cause| lectern_host::Error::new(cause.to_string()));
    let notebook = text
        .and_then(|text| parse(path, &text))
        .map_err(|error| Failure::from(error.context(format!("cannot read {}", path.display()))).into_usage())?;
    if notebook.has_exercises() || notebook.is_teachers_copy() {
        return Ok(notebook);
    }
    Err(Failure::usage(format!("{} has no exercises", path.display()))
        .hint("an exercise is a cell that starts with `// %% exercise=\"name\"`"))
}

fn read_teachers_copy(path: &Path) -> Result<Notebook> {
    let notebook = read_exercises(path, Notebook::from_text)?;
    if notebook.is_teachers_copy() {
        return Ok(notebook);
    }
    Err(Failure::usage(format!("{} has no solutions", path.display()))
        .hint("name the teacher's file, which has them between `// begin solution` and `// end solution`"))
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "write a positive number of seconds".to_owned())
}
