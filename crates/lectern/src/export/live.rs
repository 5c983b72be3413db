//! Runs a lesson for its live page, and gathers the files that travel with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::Interrupt;
use lectern_host::files::{self, Recording};
use lectern_notebook::Notebook;
use lectern_notebook::live::{Lesson, Libraries};

use super::{assets, warn};
use crate::failure::{Failure, Result};
use crate::files::is_same_file;
use crate::signals::on_ctrl_c;
use crate::teach::needs::Needs;
use crate::terminal;

/// What may travel in a page.
pub(super) struct Packing<'a> {
    /// Files outside this folder must be named.
    pub folder: &'a Path,
    pub named: &'a [PathBuf],
    pub allow_errors: bool,
    pub interrupt: Interrupt,
}

/// The live page of the lesson at `path`.
pub fn page(notebook: Notebook, path: &Path, include: &[PathBuf], allow_errors: bool) -> Result<String> {
    single_page(notebook, &Needs::default(), path, include, allow_errors)
}

/// The live page of a student's version, with the files that the teacher's solutions read.
pub fn student_page(student: Notebook, needs: &Needs, path: &Path, include: &[PathBuf]) -> Result<String> {
    single_page(student, needs, path, include, false)
}

fn single_page(
    notebook: Notebook,
    needs: &Needs,
    path: &Path,
    named: &[PathBuf],
    allow_errors: bool,
) -> Result<String> {
    let assets = assets::load()?;
    let packing = Packing { folder: folder_of(path), named, allow_errors, interrupt: on_ctrl_c(true)? };
    let (mut lesson, packed) = packing.lesson(notebook, needs, path)?;
    for file in named.iter().filter(|named| !packed.iter().any(|packed| is_same_file(named, packed))) {
        // No code has a name for it yet, and the reader has no use for the teacher's folders.
        let name = file.file_name().filter(|_| file.is_absolute()).map_or(&**file, Path::new);
        packing.add(&mut lesson, name_in_page(name, path), file)?;
    }
    list(&lesson, "the page");
    Ok(lesson.to_html(&path.canonicalize()?, &assets, Libraries::Inside))
}

pub(super) fn list(lesson: &Lesson, page: &str) {
    for (name, bytes) in &lesson.files {
        terminal::print(&format!("{page} holds {name} ({} bytes)\n", bytes.len()));
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn is_module(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rhai")
}

fn withheld(message: String, file: &Path) -> Failure {
    let hint = format!("every reader of the page would get that file; if they may, add --include {}", file.display());
    Failure::new(message).hint(hint)
}

/// A page's imports start from the page. Data keeps the name that the code gives it.
fn name_in_page(file: &Path, lesson: &Path) -> String {
    let import = lesson.parent().filter(|_| is_module(file)).and_then(|folder| file.strip_prefix(folder).ok());
    import.unwrap_or(file).to_string_lossy().into_owned()
}

impl Packing<'_> {
    /// The lesson with the files that it uses, and where those are. They travel as the run found them.
    pub fn lesson(&self, notebook: Notebook, needs: &Needs, path: &Path) -> Result<(Lesson, Vec<PathBuf>)> {
        let (recording, is_teachers_copy) = (Rc::new(Recording::new(needs.disk())), notebook.is_teachers_copy());
        let mut lesson = files::under(recording.clone(), || Lesson::run(notebook, path, self.interrupt.clone()));
        lesson.diagnostics().for_each(terminal::diagnose);
        let mut read = [recording.files_read(), needs.read.clone()].concat();
        if self.interrupt.is_raised() {
            return Err(Failure::INTERRUPTED);
        }
        if !self.allow_errors {
            Failure::of(lesson.outcome())?;
        }
        for file in &read {
            let has_secrets = || is_module(file) && Notebook::read(file).is_ok_and(|module| module.has_secrets());
            if !is_teachers_copy && !self.is_named(file) && has_secrets() {
                let message = format!("the lesson imports {}, which has solutions or hidden checks", file.display());
                return Err(withheld(message, &file.canonicalize()?));
            }
            self.add(&mut lesson, name_in_page(file, path), file)?;
        }
        for names in lesson.pictures() {
            match names.iter().find(|name| folder_of(path).join(name).is_file()) {
                Some(name) => {
                    let file = folder_of(path).join(name);
                    self.add(&mut lesson, name.clone(), &file)?;
                    read.push(file);
                }
                None => warn(format!("the picture {} is not a file here, so the live page cannot show it", names[0])),
            }
        }
        Ok((lesson, read))
    }

    fn is_named(&self, file: &Path) -> bool {
        self.named.iter().any(|named| is_same_file(named, file))
    }

    fn add(&self, lesson: &mut Lesson, name: String, file: &Path) -> Result<()> {
        let unreadable = |cause| Failure::new(format!("cannot put {} in the page: {cause}", file.display()));
        // A link is judged by where it leads.
        let place = file.canonicalize().map_err(unreadable)?;
        if !place.starts_with(self.folder.canonicalize()?) && !self.is_named(file) {
            return Err(withheld(format!("the lesson reads {}, which is outside its folder", place.display()), &place));
        }
        lesson.files.insert(name, fs::read(file).map_err(unreadable)?);
        Ok(())
    }
}
