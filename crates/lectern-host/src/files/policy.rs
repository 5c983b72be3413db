//! What stands between a script and its files.

use std::cell::RefCell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// Decides what a path names, and what may be done with it.
pub trait Policy {
    fn open(&self, path: &Path) -> io::Result<File>;

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// See [`identity`](super::identity).
    fn identity(&self, path: &Path) -> io::Result<PathBuf>;

    /// See [`names_in`](super::names_in).
    fn names_in(&self, folder: &Path) -> Vec<String>;

    /// See [`sample`](super::sample).
    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf>;

    /// What to tell a user whose relative path names nothing.
    fn hint_if_missing(&self) -> Option<String>;
}

thread_local! {
    #[cfg(not(target_arch = "wasm32"))]
    static CURRENT: RefCell<Rc<dyn Policy>> = RefCell::new(Rc::new(super::Disk));
    #[cfg(target_arch = "wasm32")]
    static CURRENT: RefCell<Rc<dyn Policy>> = RefCell::new(Rc::new(super::InMemory::default()));
}

pub(super) fn current() -> Rc<dyn Policy> {
    CURRENT.with_borrow(Rc::clone)
}

/// Runs `work` with this thread's files under `policy`, in place of the disk.
pub fn under<T>(policy: Rc<dyn Policy>, work: impl FnOnce() -> T) -> T {
    struct Restore(Rc<dyn Policy>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.clone());
        }
    }
    let _restore = Restore(CURRENT.replace(policy));
    work()
}

trait Contents: Read + Seek + Send {}
impl<T: Read + Seek + Send> Contents for T {}

/// A file that is open for reading.
pub struct File {
    contents: Box<dyn Contents>,
    can_rewind: bool,
}

impl File {
    /// A pipe or a terminal cannot.
    pub fn can_rewind(&self) -> bool {
        self.can_rewind
    }
}

impl From<std::fs::File> for File {
    fn from(file: std::fs::File) -> Self {
        Self { can_rewind: file.metadata().is_ok_and(|about| about.is_file()), contents: Box::new(file) }
    }
}

impl From<Arc<[u8]>> for File {
    fn from(bytes: Arc<[u8]>) -> Self {
        Self { contents: Box::new(Cursor::new(bytes)), can_rewind: true }
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.contents.read(buffer)
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.contents.seek(to)
    }
}
