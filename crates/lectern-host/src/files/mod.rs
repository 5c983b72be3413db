//! The files that scripts and commands read and write. Each access goes to the [`Policy`] of its thread.

#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod in_memory;
#[cfg(not(target_arch = "wasm32"))]
mod listed;
mod policy;
mod read;
mod recording;
mod routed;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(not(target_arch = "wasm32"))]
pub use disk::{Disk, FLUSH_PRINTED};
pub use in_memory::{InMemory, Scratch};
#[cfg(not(target_arch = "wasm32"))]
pub use listed::Listed;
pub use policy::{File, Policy, under};
pub use read::{in_file, open, read, read_all, read_more, read_text, unreadable};
pub use recording::Recording;
pub use routed::Routed;

use crate::{Error, ErrorKind, Result};

/// Gives the file at `path` these contents.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    policy::current().write(path, bytes).map_err(|cause| cannot_write(path, cause))
}

pub fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::of_kind(ErrorKind::File, format!("cannot write {}: {cause}", path.display()))
}

/// A path that is the same for every spelling of this file. It fails if the file cannot be had.
pub fn identity(path: &Path) -> io::Result<PathBuf> {
    policy::current().identity(path)
}

pub fn exists(path: &Path) -> bool {
    identity(path).is_ok()
}

/// The names in a folder. That of a folder ends in `/`.
pub fn names_in(folder: &Path) -> Vec<String> {
    policy::current().names_in(folder)
}

/// A path from which a sample that the program carries can be read.
pub fn sample(name: &str, contents: &'static str) -> Result<PathBuf> {
    policy::current().sample(name, contents).map_err(|cause| cannot_write(Path::new(name), cause))
}
