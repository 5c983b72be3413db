//! The machine's own files.

mod write;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub use write::FLUSH_PRINTED;

use super::{File, Policy};

/// Whatever the user may read and write. A written file keeps its permissions, owner and links.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Policy for Disk {
    fn open(&self, path: &Path) -> io::Result<File> {
        fs::File::open(path).map(File::from)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        write::replace_contents(path, bytes)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let name = |entry: fs::DirEntry| {
            Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
        };
        fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten().filter_map(name).collect()
    }

    /// It is put in the user's cache folder.
    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
        let place_in = |folder: PathBuf| {
            let path = folder.join(name);
            if !fs::read(&path).is_ok_and(|found| found == contents.as_bytes()) {
                fs::create_dir_all(folder)?;
                self.write(&path, contents.as_bytes())?;
            }
            Ok(path)
        };
        // A container may have no home that can be written to.
        let cached = cache.and_then(|cache| place_in(cache.join("lectern")).ok());
        cached.map_or_else(|| place_in(tempfile::tempdir()?.keep()), Ok)
    }

    fn hint_if_missing(&self) -> Option<String> {
        Some(format!("paths start from {}", env::current_dir().ok()?.display()))
    }
}
