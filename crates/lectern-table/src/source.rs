//! Opens files, with errors that say where they were looked for.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use lectern_math::{Error, Result, memory, monitor};

pub(crate) fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| {
        if error.kind() != io::ErrorKind::NotFound {
            return unreadable(error);
        }
        let error = Error::new("the file does not exist");
        match std::env::current_dir() {
            _ if path.to_string_lossy().contains("://") => {
                error.hint("download it first, and give the path of the copy")
            }
            Ok(folder) if path.is_relative() => error.hint(format!("paths start from {}", folder.display())),
            _ => error,
        }
    })
}

pub(crate) fn unreadable(error: io::Error) -> Error {
    Error::new(format!("the file cannot be read: {error}"))
}

/// Puts the file's name before the cause of an error.
pub(crate) fn in_file(path: &Path, error: Error) -> Error {
    let named = Error::new(format!("{}: {}", path.display(), error.message()));
    error.repair().into_iter().fold(named, Error::hint)
}

/// Adds up to `count` bytes to `bytes`, and says whether that reached the end.
pub(crate) fn read_more(reader: &mut dyn Read, bytes: &mut Vec<u8>, count: usize) -> Result<bool> {
    monitor::interrupt().check()?;
    memory::reserve(bytes, count, "reading the file")?;
    Ok(reader.take(count as u64).read_to_end(bytes).map_err(unreadable)? < count)
}

pub(crate) fn read_all(reader: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !read_more(reader, &mut bytes, 1 << 20)? {}
    Ok(bytes)
}
