//! `lectern check`.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use lectern_engine::{Interrupt, NOT_DONE, Settings};
use lectern_notebook::Notebook;
use lectern_notebook::exercise::{Standing, Status, Stop};

use crate::failure::{Failure, Result};
use crate::signals::on_ctrl_c;
use crate::{terminal, what_if};

#[derive(clap::Args)]
pub struct Options {
    /// A script, a notebook or a downloaded page with exercises
    file: PathBuf,
    /// Check again at every save
    #[arg(long)]
    watch: bool,
    /// Show this many hints for the first unfinished exercise
    #[arg(long, value_name = "N", default_value_t = 0)]
    hints: usize,
    /// Stop a cell after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = super::seconds)]
    timeout: Duration,
}

pub fn run(options: Options) -> Result<()> {
    if options.watch {
        super::read_exercises(&options.file, Notebook::from_work)?;
        return what_if::watch(&options.file, |interrupt| match options.check(&interrupt) {
            // A save has cut the run short.
            _ if interrupt.is_raised() => Ok(Vec::new()),
            checked => checked.map(|(_, files_read)| files_read),
        });
    }
    let (is_finished, _) = options.check(&on_ctrl_c(true)?)?;
    if is_finished { Ok(()) } else { Err(Failure::SCRIPT) }
}

impl Options {
    /// Whether every exercise is finished, and the other files that were read.
    fn check(&self, interrupt: &Interrupt) -> Result<(bool, Vec<PathBuf>)> {
        let notebook = super::read_exercises(&self.file, Notebook::from_work)?;
        let settings = Settings { interrupt: interrupt.clone(), ..Settings::default() };
        let (standings, files_read) = notebook.progress(&self.file, settings, |cell| self.in_time(interrupt, cell));
        if interrupt.is_raised() {
            return Err(Failure::INTERRUPTED);
        }
        terminal::print(&terminal::columns(&standings.iter().map(row).collect::<Vec<_>>()));
        let is_unfinished = |standing: &&Standing| matches!(standing.status, Status::NotDone | Status::Failed(_));
        let passed = standings.iter().filter(|standing| matches!(standing.status, Status::Passed)).count();
        terminal::print(&format!("\n{passed} of {} exercises pass their checks.\n", standings.len()));
        let first = standings.iter().find(is_unfinished);
        first.inspect(|first| terminal::print(&self.details(first)));
        Ok((first.is_none(), files_read))
    }

    /// Runs a cell, and says why if it had to be stopped.
    fn in_time(&self, interrupt: &Interrupt, cell: &mut dyn FnMut()) -> Option<String> {
        let (running, ended) = mpsc::channel::<()>();
        let is_late = thread::scope(|scope| {
            let timer = scope.spawn(move || {
                let is_late =
                    ended.recv_timeout(self.timeout) == Err(RecvTimeoutError::Timeout) && !interrupt.is_raised();
                is_late.then(|| interrupt.raise()).is_some()
            });
            cell();
            drop(running);
            timer.join().expect("the timer does not panic")
        });
        is_late.then(|| {
            interrupt.clear();
            Stop::Timeout(self.timeout.as_secs_f64()).to_string()
        })
    }

    fn details(&self, Standing { name, status, hints, printed, earlier_error, .. }: &Standing) -> String {
        let mut text = format!("\n{}\n", terminal::paint(Style::new().bold(), &format!("Next: {name}")));
        text.extend(printed.lines().map(|line| format!("{line}\n")));
        let errors = match status {
            Status::Failed(error) => earlier_error.iter().chain([&**error]).collect(),
            _ => Vec::new(),
        };
        text.extend(errors.iter().map(|error| error.render(terminal::has_colour()) + "\n"));
        if errors.is_empty() {
            text += "Write your answer in the place of `not_done()`.\n";
        }
        for hint in hints.iter().take(self.hints) {
            text += &format!("\n{}", terminal::prose(&format!("**Hint:** {hint}"), terminal::width().min(100)));
        }
        if self.hints < hints.len() {
            text += &format!("\n`--hints {}` shows hint {0} of {}.\n", self.hints + 1, hints.len());
        }
        text
    }
}

fn row(standing: &Standing) -> Vec<String> {
    let (sign, colour, about) = match &standing.status {
        Status::Passed => ("✓", AnsiColor::Green, "passed".to_owned()),
        Status::Unchecked => ("?", AnsiColor::Yellow, "runs, and has no check here".to_owned()),
        Status::NotDone => ("·", AnsiColor::Yellow, NOT_DONE.to_owned()),
        Status::Failed(error) => ("✗", AnsiColor::Red, error.message.lines().next().unwrap_or_default().to_owned()),
    };
    vec![format!("{} {}", terminal::paint(colour.on_default(), sign), standing.name), about]
}
