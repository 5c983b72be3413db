//! Finds the submissions, and names them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Options;
use crate::failure::{Failure, Result};
use crate::files::is_same_file;

/// What leaves room for a number and an extension in a file's name.
const LONGEST_STEM: usize = 200;

pub struct Entry {
    pub path: PathBuf,
    /// Its path from the folder that was given, or its file's name. The whole path if another has that name too.
    pub name: String,
    /// The file name of its feedback.
    pub page: String,
    /// Why it is not to be read.
    pub refusal: Option<String>,
}

impl Entry {
    fn new(path: &Path, name: &Path, refusal: Option<String>) -> Self {
        Self { path: path.to_owned(), name: name.display().to_string(), page: String::new(), refusal }
    }
}

pub fn entries(options: &Options) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in &options.submissions {
        if path.is_dir() {
            walk(options, path, path, &mut entries);
        } else {
            let refusal = path.metadata().err().map(|cause| format!("it cannot be read: {cause}"));
            entries.push(Entry::new(path, path.file_name().map_or(path, Path::new), refusal));
        }
    }
    if entries.iter().all(|entry| entry.path.symlink_metadata().is_err()) {
        return Err(Failure::usage(format!("there are no submissions at {}", options.submissions[0].display())));
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.path.clone()));
    let mut names = HashSet::new();
    let repeated: HashSet<_> =
        entries.iter().map(|entry| entry.name.clone()).filter(|name| !names.insert(name.clone())).collect();
    let mut pages = HashSet::new();
    for entry in &mut entries {
        if repeated.contains(&entry.name) {
            entry.name = entry.path.display().to_string();
        }
        entry.name = entry.name.replace(char::is_control, "\u{fffd}");
        let stem = entry.name.replace(['/', '\\'], "_");
        let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
        let mut names =
            (1..).map(|number| if number == 1 { format!("{stem}.html") } else { format!("{stem}-{number}.html") });
        // Some disks take no notice of case.
        entry.page = names.find(|name| pages.insert(name.to_lowercase())).expect("there is no end of names");
    }
    Ok(entries)
}

/// Leaves out what editors and archives add, the teacher's file, and what an earlier marking wrote.
fn walk(options: &Options, root: &Path, folder: &Path, entries: &mut Vec<Entry>) {
    let entry = |path: &Path, refusal| {
        Entry::new(path, path.strip_prefix(root).ok().filter(|_| path != root).unwrap_or(path), refusal)
    };
    let listed = fs::read_dir(folder).and_then(|items| items.map(|item| Ok(item?.path())).collect());
    let mut paths: Vec<PathBuf> = match listed {
        Ok(paths) => paths,
        Err(cause) => return entries.push(entry(folder, Some(format!("the folder cannot be read: {cause}")))),
    };
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && !["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&&*name)
    });
    if paths.is_empty() && folder != root {
        entries.push(entry(folder, Some("the folder is empty".to_owned())));
    }
    paths.sort();
    let feedback = options.feedback.as_ref().and_then(|folder| folder.canonicalize().ok());
    let is_table = |path: &Path| !is_cells(path) && options.tables().any(|table| is_same_file(path, table));
    for path in paths {
        match () {
            // An archive can hold a link to the teacher's file, or to another student's.
            () if path.is_symlink() => entries.push(entry(&path, Some("it is a link to another file".to_owned()))),
            () if is_same_file(&path, &options.file) || is_table(&path) => {}
            () if path.is_dir() && path.canonicalize().ok() == feedback => {}
            () if path.is_dir() => walk(options, root, &path, entries),
            () => entries.push(entry(&path, None)),
        }
    }
}

/// Whether its name is that of a script, a notebook or a page.
fn is_cells(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rhai"))
        || lectern_notebook::is_notebook(path)
        || lectern_notebook::is_page(path)
}
