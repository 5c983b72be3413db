//! Reads files, with errors that say where they were looked for.

use std::io::{self, Read};
use std::path::Path;

use super::{File, policy};
use crate::{Error, ErrorKind, Result, interrupt, memory};

/// All of a small file. Data goes through [`open`] and [`read_more`], which heed interrupts and the memory limit.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    policy::current().open(path.as_ref())?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Like [`read`], for UTF-8.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(policy::current().open(path.as_ref())?)
}

/// Opens a file of data. Its errors leave the file's name to [`in_file`].
pub fn open(path: &Path) -> Result<File> {
    let policy = policy::current();
    policy.open(path).map_err(|error| {
        if error.kind() != io::ErrorKind::NotFound {
            return unreadable(error);
        }
        let error = Error::of_kind(ErrorKind::File, "the file does not exist");
        match policy.hint_if_missing() {
            _ if path.to_string_lossy().contains("://") => {
                error.hint("download it first, and give the path of the copy")
            }
            Some(hint) if path.is_relative() => error.hint(hint),
            _ => error,
        }
    })
}

pub fn unreadable(error: io::Error) -> Error {
    Error::of_kind(ErrorKind::File, format!("the file cannot be read: {error}"))
}

/// Puts the file's name before the cause of an error.
pub fn in_file(path: &Path, error: Error) -> Error {
    error.context(path.display())
}

/// Adds up to `count` bytes to `bytes`, and says whether that reached the end.
pub fn read_more(reader: &mut dyn Read, bytes: &mut Vec<u8>, count: usize) -> Result<bool> {
    interrupt::check()?;
    memory::reserve(bytes, count, "reading the file")?;
    Ok(reader.take(count as u64).read_to_end(bytes).map_err(unreadable)? < count)
}

pub fn read_all(reader: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !read_more(reader, &mut bytes, 1 << 20)? {}
    Ok(bytes)
}
