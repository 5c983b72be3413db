//! `lectern grade`.

mod gather;
mod report;
mod supervisor;
pub mod worker;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use lectern_engine::Settings;
use lectern_host::{memory, parallel};
use lectern_notebook::exercise::{Key, Mark, feedback_page};

use self::gather::Entry;
use self::supervisor::Supervisor;
use crate::failure::{Failure, Result};
use crate::files::{cannot_write, is_same_file, save};
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// The teacher's script or notebook
    file: PathBuf,
    /// Scripts, notebooks and downloaded pages, or folders of them
    #[arg(required = true, value_name = "SUBMISSIONS")]
    submissions: Vec<PathBuf>,
    /// Write the marks as a table
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
    /// Write a page for each submission
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Write one student's marks as Gradescope's results.json
    #[arg(long, value_name = "PATH")]
    gradescope: Option<PathBuf>,
    /// How long an answer and its checks may run
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = super::seconds)]
    timeout: Duration,
    /// How much memory a submission may use
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = size)]
    memory: usize,
}

fn size(text: &str) -> std::result::Result<usize, &'static str> {
    memory::parse_size(text).filter(|&bytes| bytes >= 64 << 20).ok_or("write a size of 64M or more, such as 2G")
}

/// A line of the table.
struct Row {
    name: String,
    /// Or why there are none.
    marks: std::result::Result<Vec<Mark>, String>,
    /// The exercises that score nothing and have no cell.
    missing: Vec<String>,
}

pub fn run(options: Options) -> Result<()> {
    let teachers = super::read_teachers_copy(&options.file)?;
    let entries = gather::entries(&options)?;
    let key = Key::of(&teachers, &options.file, &Settings::default())?;
    options.check_destinations(&key, &entries)?;
    let supervisor = Supervisor::new(&key, options.timeout, options.memory)?;
    options.check_limits(&key, &supervisor)?;
    let rows = options.mark_all(&key, &supervisor, &entries)?;
    if let Some(path) = &options.csv {
        save(path, &report::csv(&key, &rows)?)?;
    }
    if let Some(path) = &options.gradescope {
        save(path, report::gradescope(&key, &rows)?.as_bytes())?;
    }
    terminal::print(&report::text(&key, &rows));
    Ok(())
}

impl Options {
    fn tables(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(&self.gradescope)
    }

    /// Limits that stop the teacher's own solutions would give the whole class nothing.
    fn check_limits(&self, key: &Key, supervisor: &Supervisor) -> Result<()> {
        let marks = supervisor.mark_solutions(&self.file)?;
        let Some((exercise, mark)) = key.exercises.iter().zip(marks).find(|(_, mark)| !mark.has_passed) else {
            return Ok(());
        };
        let cause = mark.explanation.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Err(Failure::usage(format!("the solution to {:?} fails within the limits: {cause}", exercise.name))
            .hint("raise --timeout or --memory"))
    }

    /// Finds a mistyped path before the work, and not after it.
    fn check_destinations(&self, key: &Key, entries: &[Entry]) -> Result<()> {
        if self.csv.is_some() && self.csv == self.gradescope {
            return Err(Failure::usage("--csv and --gradescope name the same file").hint("name two files"));
        }
        if let Some(folder) = &self.feedback {
            fs::create_dir_all(folder).map_err(|cause| cannot_write(folder, cause))?;
        }
        let pages = entries.iter().filter_map(|entry| self.page_of(entry));
        for path in self.tables().cloned().chain(pages) {
            let mut inputs = entries.iter().map(|entry| &entry.path).chain([&self.file]).chain(key.files_read());
            if path.exists() && inputs.any(|input| is_same_file(&path, input)) {
                return Err(
                    Failure::usage(format!("{} is read for the marking", path.display())).hint("write to another name")
                );
            }
            if let Some(folder) = path.parent().filter(|folder| *folder != Path::new("") && !folder.is_dir()) {
                return Err(Failure::usage(format!("there is no folder {}", folder.display())).hint("make it first"));
            }
        }
        Ok(())
    }

    fn page_of(&self, entry: &Entry) -> Option<PathBuf> {
        self.feedback.as_ref().map(|folder| folder.join(&entry.page))
    }

    fn mark_all(&self, key: &Key, supervisor: &Supervisor, entries: &[Entry]) -> Result<Vec<Row>> {
        let next = AtomicUsize::new(0);
        let bar = terminal::progress_bar("marking", entries.len());
        let work = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mine = turns.map_while(|index| Some((index, entries.get(index)?)));
            let rows = mine.map(|(index, entry)| Ok((index, self.mark(key, supervisor, entry)?)));
            rows.inspect(|_| bar.inc(1)).collect::<Result<Vec<_>>>()
        };
        let shares: Result<Vec<_>> = thread::scope(|scope| {
            let threads: Vec<_> = (0..parallel::threads()).map(|_| scope.spawn(work)).collect();
            threads.into_iter().map(|thread| thread.join().expect("marking does not panic")).collect()
        });
        bar.finish_and_clear();
        let mut rows: Vec<_> = shares?.into_iter().flatten().collect();
        rows.sort_by_key(|row| row.0);
        Ok(rows.into_iter().map(|row| row.1).collect())
    }

    fn mark(&self, key: &Key, supervisor: &Supervisor, entry: &Entry) -> Result<Row> {
        let marked = match entry.refusal.clone() {
            Some(refusal) => Err(refusal),
            None => supervisor.mark(&entry.path, self.feedback.is_some() || self.gradescope.is_some())?,
        };
        if let Some(path) = self.page_of(entry) {
            let marked = marked.as_ref().map(|(submission, marks)| (submission, &marks[..])).map_err(String::as_str);
            save(&path, feedback_page(&entry.name, key, marked).as_bytes())?;
        }
        let missing = marked.iter().flat_map(|(submission, marks)| {
            (0..marks.len()).filter(|&exercise| !marks[exercise].has_passed && submission.answer(exercise).is_none())
        });
        let missing = missing.map(|exercise| key.exercises[exercise].name.clone()).collect();
        Ok(Row { name: entry.name.clone(), marks: marked.map(|(_, marks)| marks), missing })
    }
}
