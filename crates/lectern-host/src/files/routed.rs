//! A choice between two policies, made anew for each file that is read.

use std::io;
use std::path::{Path, PathBuf};

use super::{File, Policy};

/// Does as `usual` does, but reads from `other` the files that `is_other` picks.
pub struct Routed<P> {
    pub usual: P,
    pub other: Box<dyn Policy>,
    pub is_other: Box<dyn Fn(&Path) -> bool>,
}

impl<P: Policy> Routed<P> {
    fn reader(&self, path: &Path) -> &dyn Policy {
        if (self.is_other)(path) { &*self.other } else { &self.usual }
    }
}

impl<P: Policy> Policy for Routed<P> {
    fn open(&self, path: &Path) -> io::Result<File> {
        self.reader(path).open(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.usual.write(path, bytes)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.reader(path).identity(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.usual.names_in(folder)
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        self.usual.sample(name, contents)
    }

    fn hint_if_missing(&self) -> Option<String> {
        self.usual.hint_if_missing()
    }
}
