//! The files that a students' copy needs, and those that would give an answer away.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::Interrupt;
use lectern_host::files::{self, Disk, InMemory, Recording, Routed, Scratch};
use lectern_notebook::Notebook;
use lectern_notebook::live::Lesson;

use crate::files::is_same_file;

#[derive(Default)]
pub struct Needs {
    /// What the solutions and the visible cells read.
    pub read: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

impl Needs {
    pub fn of(teachers: &Notebook, path: &Path, interrupt: &Interrupt) -> Self {
        let recording = Rc::new(Recording::new(Scratch::over(Disk)));
        files::under(recording.clone(), || Lesson::run(teachers.without_hidden_checks(), path, interrupt.clone()));
        let (read, mut written) = (recording.files_read(), recording.files_written());
        written.retain(|file| !read.iter().any(|read| is_same_file(read, file)));
        Self { read, written }
    }

    /// The disk as a student has it, without what an earlier run of the solutions left there. Nothing is written to it.
    pub fn disk(&self) -> Scratch<Routed<Disk>> {
        let written = self.written.clone();
        let is_result = move |path: &Path| written.iter().any(|file| is_same_file(file, path));
        Scratch::over(Routed { usual: Disk, other: Box::new(InMemory::default()), is_other: Box::new(is_result) })
    }
}
