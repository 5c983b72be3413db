//! How far a student has come, by the checks in their own copy.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::{Diagnostic, Interpreter, Outcome, Output, Settings, Source};
use lectern_syntax::CellKind;

use super::{Role, solution, unfolded};
use crate::Notebook;
use crate::run::Script;

#[derive(Clone, Debug)]
pub enum Status {
    Passed,
    /// It ran, but all its checks are hidden.
    Unchecked,
    NotDone,
    Failed(Box<Diagnostic>),
}

#[derive(Clone, Debug)]
pub struct Standing {
    pub name: String,
    pub points: f64,
    pub status: Status,
    /// As Markdown.
    pub hints: Vec<String>,
    /// What its cells printed.
    pub printed: String,
    /// The first error since the exercise before it, in a cell that belongs to none.
    pub earlier_error: Option<Diagnostic>,
}

/// How much of what a cell prints is kept.
const KEPT_BYTES: usize = 4000;

#[derive(Default)]
struct Heard {
    printed: String,
    error: Option<Diagnostic>,
}

impl Notebook {
    /// Runs every cell up to the last check, whatever fails. `limited` runs one cell, and gives the error for one that
    /// it had to stop. It also gives the other files that were read.
    pub fn progress(
        &self,
        path: &Path,
        settings: Settings,
        limited: impl Fn(&mut dyn FnMut()) -> Option<String>,
    ) -> (Vec<Standing>, Vec<PathBuf>) {
        let (script, heard) =
            (Script::of(self, |text| Source::at(path, text)), Rc::new(RefCell::new(Heard::default())));
        let (sink, interrupt) = (heard.clone(), settings.interrupt.clone());
        let interpreter = Interpreter::new(settings, move |output| match (output, &mut *sink.borrow_mut()) {
            (Output::Text(text), heard) if heard.printed.len() < KEPT_BYTES => {
                heard.printed += &text[..text.floor_char_boundary(KEPT_BYTES)];
            }
            (Output::Error(error), heard) => heard.error = Some(error),
            _ => {}
        });
        let (mut standings, mut earlier_error) = (Vec::<Standing>::new(), None);
        let last = self.cells.iter().rposition(|cell| matches!(cell.metadata.role(), Role::Answer(_) | Role::Check(_)));
        let cells = self.cells.iter().enumerate().take(last.map_or(0, |last| last + 1));
        for (index, cell) in
            cells.filter(|(_, cell)| cell.kind == CellKind::Code).take_while(|_| !interrupt.is_raised())
        {
            let mut outcome = Outcome::Finished;
            let stopped = limited(&mut || outcome = script.run(index, &interpreter).0);
            let Heard { printed, error } = heard.take();
            let error = match (error, stopped) {
                (Some(error), Some(message)) => Some(Diagnostic { message, ..error }),
                _ if outcome == Outcome::Exited => {
                    Some(script.blame(index, "this cell ends the script", "remove the `exit()` or `return`"))
                }
                (error, _) => error,
            };
            let role = cell.metadata.role();
            let (Role::Answer(name) | Role::Check(name)) = &role else {
                earlier_error = earlier_error.or(error.filter(|_| !cell.metadata.may_fail()));
                continue;
            };
            let at = standings.iter().position(|standing| standing.name == *name).unwrap_or_else(|| {
                standings.push(self.standing(name, cell.metadata.points()));
                standings.len() - 1
            });
            let is_unfinished = |standing: &Standing| matches!(standing.status, Status::NotDone | Status::Failed(_));
            let lacks_answers = matches!(role, Role::Answer(_)) && standings[..at].iter().any(is_unfinished);
            let standing = &mut standings[at];
            standing.printed += &printed;
            standing.earlier_error = standing.earlier_error.take().or(earlier_error.take());
            let is_blanks = |error: &Diagnostic| error.message == lectern_engine::NOT_DONE;
            let has_met_blank = error.iter().chain(&standing.earlier_error).any(is_blanks);
            standing.status = match (&role, error, standing.status.clone()) {
                (Role::Answer(_), None, _) => Status::Unchecked,
                (Role::Check(_), _, status @ (Status::NotDone | Status::Failed(_))) => status,
                (_, Some(_), _) if (has_met_blank || lacks_answers) && self.is_blank(name) => Status::NotDone,
                (_, Some(error), _) => Status::Failed(error.into()),
                (_, None, _) => Status::Passed,
            };
        }
        (standings, interpreter.files_read())
    }

    fn is_blank(&self, exercise: &str) -> bool {
        let role = Role::Answer(exercise.to_owned());
        self.cells.iter().any(|cell| cell.metadata.role() == role && solution::is_blank(&cell.source))
    }

    fn standing(&self, name: &str, points: f64) -> Standing {
        let hints = self.cells.iter().filter(|cell| cell.metadata.role() == Role::Hint(name.to_owned()));
        Standing {
            name: name.to_owned(),
            points,
            status: Status::Unchecked,
            hints: hints.map(|cell| unfolded(&cell.source).to_owned()).collect(),
            printed: String::new(),
            earlier_error: None,
        }
    }
}
