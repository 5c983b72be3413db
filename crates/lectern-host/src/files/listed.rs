//! The files that somebody else's code may have.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{Disk, File, InMemory, Policy};

/// Reads some files of the disk, under any spelling, and the samples. It writes nothing.
#[derive(Debug)]
pub struct Listed {
    allowed: BTreeSet<PathBuf>,
    samples: InMemory,
}

impl Listed {
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let allowed = paths.into_iter().flat_map(|path| Disk.identity(path.as_ref())).collect();
        Self { allowed, samples: InMemory::default() }
    }

    /// The refusal is the same whether or not there is such a file.
    fn allow(&self, path: &Path) -> io::Result<PathBuf> {
        let listed = Disk.identity(path).ok().filter(|identity| self.allowed.contains(identity));
        listed.ok_or_else(|| refusal("this run may read only the lesson's own files"))
    }
}

fn refusal(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, why)
}

impl Policy for Listed {
    fn open(&self, path: &Path) -> io::Result<File> {
        self.samples.open(path).or_else(|_| Disk.open(&self.allow(path)?))
    }

    fn write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(refusal("this run may not write files"))
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.samples.identity(path).or_else(|_| self.allow(path))
    }

    fn names_in(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        self.samples.sample(name, contents)
    }

    fn hint_if_missing(&self) -> Option<String> {
        None
    }
}
