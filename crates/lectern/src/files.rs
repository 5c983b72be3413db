//! The files that the commands write.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::failure::{Failure, Result};

/// Writes a file, so that a failure keeps the old one.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(lectern_host::files::write(path, bytes)?)
}

pub fn cannot_write(path: &Path, cause: std::io::Error) -> Failure {
    lectern_host::files::cannot_write(path, cause).into()
}

/// Whether there is a plain file with something in it.
pub fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0)
}

/// Whether both names lead to one plain file, through any kind of link.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity =
        |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

/// A folder for what Lectern remembers between runs, if one can be made.
pub fn state_folder(name: &str) -> Option<PathBuf> {
    let state =
        env::var_os("XDG_STATE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")));
    Some(state?.join("lectern").join(name)).filter(|folder| fs::create_dir_all(folder).is_ok())
}
