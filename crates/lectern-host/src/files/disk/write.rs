//! Writes a file where the shell's `>` would, and as it would, except that a failure keeps the old contents.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt as _, MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::NamedTempFile;
use xattr::FileExt as _;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Set by a front end that holds printed text back, so that a write to /dev/stdout cannot overtake it.
pub static FLUSH_PRINTED: OnceLock<fn()> = OnceLock::new();

pub(super) fn replace_contents(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = follow_links(path);
    if is_descriptor(&path) {
        return write_to_descriptor(&path, bytes);
    }
    // The system says whether the file may be written. A rename would ask only about its folder.
    let mut old = match File::options().write(true).open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let mut new = file_beside(&path)?;
            new.as_file_mut().write_all(bytes)?;
            return Ok(new.persist(&path).map(drop)?);
        }
        opened => opened?,
    };
    let about = old.metadata()?;
    if !about.is_file() {
        return old.write_all(bytes);
    }
    // A finished copy is renamed over the old file, where nobody could tell the difference.
    if about.nlink() == 1
        && let Ok(mut new) = lookalike(&path, &old)
    {
        new.as_file_mut().write_all(bytes)?;
        // This fails for a file that is mounted by itself, as in a container.
        if new.persist(&path).is_ok() {
            return Ok(());
        }
    }
    overwrite(&old, bytes)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a chain of links ends, whether or not a file is there yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok().filter(|_| !is_descriptor(link))?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

/// Whether the path stands for something that the process has open, as /dev/stdout leads to /dev/fd/1.
fn is_descriptor(path: &Path) -> bool {
    let is_in = |descriptors| Some(folder_of(path).canonicalize().ok()? == fs::canonicalize(descriptors).ok()?);
    ["/dev/fd", "/proc/self/fd"].into_iter().any(|descriptors| is_in(descriptors) == Some(true))
}

/// Whoever opened it has chosen between `>` and `>>`, so what it holds stays.
fn write_to_descriptor(path: &Path, bytes: &[u8]) -> io::Result<()> {
    FLUSH_PRINTED.get().inspect(|flush| flush());
    let mut stream: Box<dyn Write> = match path.file_name().and_then(|number| number.to_str()) {
        Some("1") => Box::new(io::stdout()),
        Some("2") => Box::new(io::stderr()),
        _ => Box::new(File::options().append(true).open(path)?),
    };
    stream.write_all(bytes)?;
    stream.flush()
}

fn file_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".lectern").make_in(folder_of(path), |path| File::create_new(path))
}

/// An empty file with the owner, permissions and extended attributes of `old`. Access lists are among the last.
fn lookalike(path: &Path, old: &File) -> io::Result<NamedTempFile> {
    let (new, about) = (file_beside(path)?, old.metadata()?);
    let file = new.as_file();
    fchown(file, Some(about.uid()), Some(about.gid()))?;
    // Some file systems have no attributes to list.
    for name in [old, file].into_iter().flat_map(|file| file.list_xattr().into_iter().flatten()) {
        match old.get_xattr(&name)? {
            value if value == file.get_xattr(&name)? => {}
            Some(value) => file.set_xattr(&name, &value)?,
            None => file.remove_xattr(&name)?,
        }
    }
    file.set_permissions(about.permissions())?;
    Ok(new)
}

/// What needs new room is written first, so that a full disk is met while the old contents are whole.
fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    let (start, rest) = bytes.split_at(old_length.min(bytes.len() as u64) as usize);
    file.write_all_at(rest, old_length).inspect_err(|_| _ = file.set_len(old_length))?;
    file.write_all_at(start, 0)?;
    file.set_len(bytes.len() as u64)
}
