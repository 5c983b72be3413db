//! Files that never touch a disk.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{File, Policy};
use crate::memory;

/// Where a script finds the samples that the program carries.
const SAMPLES: &str = "/lectern/samples";

/// The path without `.`, and without each folder that a `..` leaves again.
pub(super) fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// A set of files, such as those that a live page carries. A write changes the set.
#[derive(Debug, Default)]
pub struct InMemory(RefCell<BTreeMap<PathBuf, Arc<[u8]>>>);

impl InMemory {
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) {
        self.0.borrow_mut().insert(normalised(path.as_ref()), bytes.into());
    }

    pub fn get(&self, path: impl AsRef<Path>) -> Option<Arc<[u8]>> {
        self.0.borrow().get(&normalised(path.as_ref())).cloned()
    }

    /// The paths of the files, but for samples.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.borrow().keys().filter(|path| !path.starts_with(SAMPLES)).cloned().collect()
    }

    pub fn clear(&self) {
        self.0.take();
    }

    fn find(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.get(path).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "No such file or directory"))
    }
}

impl Policy for InMemory {
    fn open(&self, path: &Path) -> io::Result<File> {
        self.find(path).map(File::from)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if path.file_name().is_none() {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        memory::check_bytes(bytes.len(), "the file").map_err(io::Error::other)?;
        self.insert(path, bytes);
        Ok(())
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.find(path).map(|_| normalised(path))
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let folder = normalised(folder);
        let name = |path: PathBuf| {
            let mut parts = path.strip_prefix(&folder).ok().filter(|rest| rest.is_relative())?.iter();
            Some(parts.next()?.to_str()?.to_owned() + if parts.next().is_some() { "/" } else { "" })
        };
        Vec::from_iter(self.paths().into_iter().filter_map(name).collect::<BTreeSet<_>>())
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        let path = Path::new(SAMPLES).join(name);
        self.insert(&path, contents.as_bytes());
        Ok(path)
    }

    fn hint_if_missing(&self) -> Option<String> {
        let names: Vec<_> = self.paths().iter().map(|path| path.display().to_string()).collect();
        Some(match names.join(", ") {
            names if names.is_empty() => "there are no files here yet: add it to the page".to_owned(),
            names => format!("add it to the page, which has {names}"),
        })
    }
}

/// Reads the files of another policy and leaves them as they are. What is written stays in memory, and can be read.
#[derive(Debug, Default)]
pub struct Scratch<P> {
    pub written: InMemory,
    pub under: P,
}

impl<P: Policy> Scratch<P> {
    pub fn over(under: P) -> Self {
        Self { written: InMemory::default(), under }
    }
}

impl<P: Policy> Policy for Scratch<P> {
    fn open(&self, path: &Path) -> io::Result<File> {
        self.written.open(path).or_else(|_| self.under.open(path))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.written.write(path, bytes)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.written.identity(path).or_else(|_| self.under.identity(path))
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        [self.written.names_in(folder), self.under.names_in(folder)].concat()
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        self.written.sample(name, contents)
    }

    fn hint_if_missing(&self) -> Option<String> {
        self.under.hint_if_missing()
    }
}
