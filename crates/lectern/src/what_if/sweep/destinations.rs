//! The files in which a sweep saves its results, and what they may not replace.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Options;
use crate::failure::{Failure, Result};
use crate::files::{cannot_write, has_contents, is_same_file, save};
use crate::terminal;

const ANOTHER_NAME: &str = "save the results under another name";

impl Options {
    fn destinations(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(&self.html)
    }

    /// Finds a mistyped path before the work, and not after it.
    pub(super) fn check_destinations(&self) -> Result<()> {
        if let (Some(csv), Some(html)) = (&self.csv, &self.html)
            && (csv == html || is_same_file(csv, html))
        {
            return Err(Failure::usage(format!("--csv and --html both name {}", csv.display())).hint("name two files"));
        }
        for path in self.destinations() {
            if is_same_file(path, &self.file) {
                return Err(Failure::usage(format!("{} is the script itself", path.display())).hint(ANOTHER_NAME));
            }
            if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
                return Err(Failure::usage(format!("there is no folder {}", folder.display())).hint("make it first"));
            }
            // Opening a pipe would wait for its reader.
            if path.is_file() || path.is_dir() {
                File::options().write(true).open(path).map_err(|cause| cannot_write(path, cause))?;
            }
        }
        Ok(())
    }

    /// Fails if the results would replace one of the files that a run has read.
    pub(super) fn check_inputs(&self, inputs: &[PathBuf]) -> Result<()> {
        match self.destinations().find(|path| inputs.iter().any(|input| is_same_file(path, input))) {
            Some(path) => Err(Failure::usage(format!("the script reads {}", path.display())).hint(ANOTHER_NAME)),
            None => Ok(()),
        }
    }
}

/// Saves results. Those of a sweep that went wrong may be worth less than the old ones, which are then set aside.
pub(super) fn save_results(path: &Path, bytes: &[u8], went_wrong: bool) -> Result<()> {
    // What is under /dev is added to, and not replaced.
    if went_wrong && has_contents(path) && !path.starts_with("/dev") {
        let mut names = (1..).map(|number| path.with_added_extension(format!("~{number}~")));
        let backup = names.find(|name| name.symlink_metadata().is_err()).expect("there is no end of names");
        fs::copy(path, &backup).map_err(|cause| cannot_write(&backup, cause))?;
        terminal::note(&format!("The earlier results are kept in {}.", backup.display()));
    }
    save(path, bytes)
}
