//! Notes the files that a run needs.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::in_memory::normalised;
use super::{File, Policy};

/// Does as another policy does, and keeps the paths.
#[derive(Debug, Default)]
pub struct Recording<P> {
    under: P,
    read: RefCell<BTreeSet<PathBuf>>,
    written: RefCell<BTreeSet<PathBuf>>,
    /// The identities of samples and written files, which another run would make for itself.
    made: RefCell<BTreeSet<PathBuf>>,
}

impl<P: Policy> Recording<P> {
    pub fn new(under: P) -> Self {
        Self { under, read: RefCell::default(), written: RefCell::default(), made: RefCell::default() }
    }

    /// The data and imports that were opened, as the run spelt them, but for samples and what it had written itself.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.read.borrow().iter().cloned().collect()
    }

    pub fn files_written(&self) -> Vec<PathBuf> {
        self.written.borrow().iter().cloned().collect()
    }

    fn note_made(&self, path: &Path) {
        self.made.borrow_mut().extend(self.under.identity(path));
    }
}

impl<P: Policy> Policy for Recording<P> {
    fn open(&self, path: &Path) -> io::Result<File> {
        let file = self.under.open(path)?;
        if !self.under.identity(path).is_ok_and(|identity| self.made.borrow().contains(&identity)) {
            self.read.borrow_mut().insert(path.to_owned());
        }
        Ok(file)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.under.write(path, bytes)?;
        self.note_made(path);
        self.written.borrow_mut().insert(normalised(path));
        Ok(())
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.under.identity(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.under.names_in(folder)
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        self.under.sample(name, contents).inspect(|path| self.note_made(path))
    }

    fn hint_if_missing(&self) -> Option<String> {
        self.under.hint_if_missing()
    }
}
