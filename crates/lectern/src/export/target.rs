//! Keeps an export from replacing work that exists nowhere else.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lectern_notebook::{Notebook, is_notebook};

use super::Options;
use crate::failure::{Failure, Result};
use crate::files::{has_contents, state_folder};

/// The cells in the file that an export would replace. `None` if it has no contents.
pub fn read(path: &Path) -> Option<lectern_notebook::Result<Notebook>> {
    has_contents(path).then(|| Notebook::read(path))
}

/// Fails unless all that the output file holds is in `new`, or is as an export left it.
pub fn check(new: &Notebook, Options { file, output, force, .. }: &Options) -> Result<()> {
    let Some(old) = read(output).filter(|_| !force) else { return Ok(()) };
    let shown = output.display();
    let advice = "export under another name, or add --force to replace it";
    let old =
        old.map_err(|error| Failure::new(format!("{shown} is not replaced: {}", error.message())).hint(advice))?;
    let exported = match is_notebook(output) {
        // As it was exported, or as it was when the script was exported from it.
        true => [Some(old.origin().to_owned()), recall(file)],
        // As it was when the notebook was exported from it, or as it was exported.
        false => [Some(new.origin().to_owned()), recall(output)],
    };
    let digest = old.digest();
    if digest == new.digest() || exported.contains(&Some(digest)) {
        return Ok(());
    }
    Err(Failure::new(format!("{shown} has changes of its own, which this export would discard")).hint(advice))
}

/// Whether it is a live page that somebody downloaded with their work in it.
pub fn is_worked_on(page: &Path) -> bool {
    read(page).is_some_and(|old| old.is_ok_and(|old| old.digest() != old.origin()))
}

pub fn check_page(Options { output, force, .. }: &Options) -> Result<()> {
    if *force || !is_worked_on(output) {
        return Ok(());
    }
    Err(Failure::new(format!("{} has changes of its own, which this export would discard", output.display()))
        .hint("export under another name, or add --force to replace it"))
}

/// A script has no place to say that it is an export, so that is noted among the user's own files.
fn note_about(script: &Path) -> Option<PathBuf> {
    let folder = script.canonicalize().ok()?.parent()?.metadata().ok()?;
    let name = format!("{}-{}-{}", folder.dev(), folder.ino(), script.file_name()?.display());
    Some(state_folder("exports")?.join(name))
}

/// Without the note, the next export to this script only asks for `--force`.
pub fn remember(script: &Path, cells: &Notebook) {
    note_about(script).inspect(|note| _ = fs::write(note, cells.digest()));
}

pub fn recall(script: &Path) -> Option<String> {
    lectern_host::files::read_text(note_about(script)?).ok()
}
