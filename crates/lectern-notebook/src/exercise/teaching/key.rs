//! All that marking needs of the teacher's file.

use std::path::{Path, PathBuf};

use lectern_engine::examination::{Names, RandomPlace, declared_names};
use lectern_engine::{Diagnostic, Settings, Source};
use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind};
use serde::{Deserialize, Serialize};

use super::reference::{Piece, Readings, Record, Reference};
use super::solution::Marked;
use super::submission::Work;
use super::{Ending, Exercise, Place, Role, Submission, Trial};
use crate::Notebook;
use crate::run::Script;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key {
    pub exercises: Vec<Exercise>,
    pub(super) parts: Vec<Part>,
    /// Where imports are looked for.
    pub(super) folder: PathBuf,
    /// The files that the teacher's run read, without the hidden checks and with them.
    pub(super) files: [Vec<PathBuf>; 2],
    /// The names that the solutions use.
    pub(super) used: Names,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Duty {
    Given,
    Answer(usize),
    Check(usize),
}

/// A cell of the teacher's code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub duty: Duty,
    /// Its place among the file's cells.
    pub cell: usize,
    /// How it runs without the hidden checks, unless it is one.
    pub visible: Option<Version>,
    pub whole: Version,
    /// Its code in the students' copy.
    pub handed_out: String,
    pub random: (u32, u64, Option<f64>),
    pub keeps_figure: bool,
    pub seconds: f64,
    pub readings: Readings,
    /// What it defines or changes. Of an answer, only what the rest of the file uses.
    pub names: Names,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Version {
    pub code: String,
    pub least_checks: usize,
}

fn mentioned(code: &str) -> impl Iterator<Item = String> {
    let names = lexer::tokens(code, Span::of(code)).into_iter().filter(|token| token.kind == Kind::Name);
    names.map(|name| name.text.to_owned())
}

/// Code as a cell holds it.
fn tidy(code: &str) -> String {
    code.replace("\r\n", "\n").replace('\r', "\n").trim_end().trim_start_matches('\n').to_owned()
}

impl Part {
    fn new(piece: &Piece, duty: Duty, whole: Record, visible: Option<Record>) -> Self {
        let version = |record: &Record| Version { code: tidy(&record.code), least_checks: record.least_checks };
        let mut names = declared_names(&whole.code);
        names.extend(visible.iter().chain([&whole]).flat_map(|record| record.changed.iter().cloned()));
        let handed_out = visible.as_ref().map(|record| {
            let code = tidy(&record.code);
            let code = Marked::read(&code).map_or_else(|_| code.clone(), |marked| marked.blanked());
            if record.has_drawn { resumption(record.random) + &code } else { code }
        });
        Self {
            duty,
            cell: piece.cell,
            visible: visible.as_ref().map(version),
            whole: version(&whole),
            handed_out: handed_out.unwrap_or_default(),
            random: (whole.random.seed, whole.random.drawn, whole.random.spare),
            keeps_figure: piece.step.metadata.keeps_figure(),
            seconds: whole.seconds,
            readings: whole.readings,
            names,
        }
    }
}

fn resumption(RandomPlace { seed, drawn, spare }: RandomPlace) -> String {
    let spare = spare.map(|spare| format!(", {spare:?}")).unwrap_or_default();
    format!("resume_seed({seed}, {drawn}{spare}); // the checks expect these random numbers\n")
}

impl Key {
    /// Runs the teacher's file, which is at `path`, and confirms that its solutions pass. It writes no file.
    pub fn of(notebook: &Notebook, path: &Path, settings: &Settings) -> Result<Self, Diagnostic> {
        let script = Script::of(notebook, |text| Source::at(path, text));
        let exercises = notebook.outline(&script)?;
        let mut pieces = Piece::all(notebook, &script);
        let is_check = |piece: &Piece| matches!(piece.step.metadata.role(), Role::Check(_));
        pieces.truncate(pieces.iter().rposition(is_check).map_or(0, |last| last + 1));
        let whole = Reference::run(&script, &pieces, None, settings.clone())?;
        let visible = match pieces.iter().any(|piece| piece.step.metadata.is_hidden()) {
            true => Reference::run(&script, &pieces, Some(&whole), settings.clone()).map_err(|error| Diagnostic {
                message: format!("without the hidden checks: {}", error.message),
                ..error
            })?,
            false => whole.clone(),
        };
        let index = |name: String| exercises.iter().position(|exercise| exercise.name == name).expect("it is outlined");
        let records = whole.records.into_iter().flatten().zip(visible.records);
        let parts = pieces.iter().zip(records).map(|(piece, (whole, visible))| {
            let duty = match piece.step.metadata.role() {
                Role::Answer(name) => Duty::Answer(index(name)),
                Role::Check(name) => Duty::Check(index(name)),
                _ => Duty::Given,
            };
            Part::new(piece, duty, whole, visible)
        });
        let mut parts: Vec<_> = parts.collect();
        let used = narrow_answers(&mut parts);
        let is_other_file =
            |file: &PathBuf| lectern_host::files::identity(file).ok() != lectern_host::files::identity(path).ok();
        let files = [visible.files, whole.files].map(|files| files.into_iter().filter(is_other_file).collect());
        let key = Self { exercises, parts, folder: script.source.folder.clone(), files, used };
        key.confirm_solutions(&script, settings)?;
        Ok(key)
    }

    /// Marks the solutions as if a student had handed them in.
    fn confirm_solutions(&self, script: &Script, settings: &Settings) -> Result<(), Diagnostic> {
        let all = || (0..self.exercises.len()).collect();
        let trial = Trial { own: all(), judged: all(), with_hidden: true, ..Trial::default() };
        let submission = self.solutions();
        let Ending::Failed { at, .. } = trial.run(self, &submission, settings, |_| {}) else { return Ok(()) };
        let part = match at {
            Place::Teachers(part) => part,
            Place::Students(work) => submission.works[work].before,
        };
        Err(script.blame(
            self.parts[part].cell,
            "this cell fails when the solutions are marked, though it passed before",
            "checks must not depend on the clock or on `seed()`, and must name what the answer defines",
        ))
    }

    /// Fails if an exercise's checks pass with nothing written.
    pub(super) fn confirm_blanks(&self, script: &Script, settings: &Settings) -> Result<(), Diagnostic> {
        let blanks = self.submission_of(|part| part.handed_out.clone());
        for (index, exercise) in self.exercises.iter().enumerate() {
            let (own, judged) = ([index].into(), [index].into());
            let trial = Trial { own, judged, with_hidden: true, judges_only_checks: true, ..Trial::default() };
            if trial.run(self, &blanks, settings, |_| {}) == Ending::Passed {
                let message = format!("the checks of {:?} pass with its solution left blank", exercise.name);
                return Err(script.blame(exercise.cell, message, "check a value that the solution works out"));
            }
        }
        Ok(())
    }

    pub fn solutions(&self) -> Submission {
        self.submission_of(|part| part.whole.code.clone())
    }

    fn submission_of(&self, code: impl Fn(&Part) -> String) -> Submission {
        let work = |exercise| {
            let before = self.answer(exercise);
            Work { answers: Some(exercise), before, code: code(&self.parts[before]), is_edit: false }
        };
        Submission { works: (0..self.exercises.len()).map(work).collect() }
    }

    /// The part that is an exercise's answer.
    pub(super) fn answer(&self, exercise: usize) -> usize {
        self.parts.iter().position(|part| part.duty == Duty::Answer(exercise)).expect("every exercise has one")
    }

    pub(super) fn last_check(&self, exercise: usize) -> usize {
        self.parts.iter().rposition(|part| part.duty == Duty::Check(exercise)).expect("every exercise has one")
    }

    /// The names that the solutions use, and that the teacher's run changes from this part on.
    pub(super) fn changeable(&self, part: usize) -> Names {
        self.parts[part..].iter().flat_map(|part| part.names.intersection(&self.used)).cloned().collect()
    }

    pub fn points(&self) -> f64 {
        super::marking::total(self.exercises.iter().map(|exercise| exercise.points))
    }

    pub fn files_read(&self) -> &[PathBuf] {
        &self.files[1]
    }
}

/// A solution's own helpers are no part of the answer. It gives the names that the solutions use.
fn narrow_answers(parts: &mut [Part]) -> Names {
    let mut used = Names::new();
    for index in (0..parts.len()).filter(|&index| matches!(parts[index].duty, Duty::Answer(_))).collect::<Vec<_>>() {
        let outside = |(at, part): (usize, &Part)| {
            mentioned(if at == index { &part.handed_out } else { &part.whole.code }).collect::<Names>()
        };
        let elsewhere: Names = parts.iter().enumerate().skip(index).flat_map(outside).collect();
        let earlier: Names = parts[..index]
            .iter()
            .filter(|part| part.duty == Duty::Given)
            .flat_map(|part| mentioned(&part.whole.code))
            .collect();
        used.extend(mentioned(&parts[index].whole.code));
        parts[index]
            .names
            .retain(|name| [&elsewhere, &earlier].iter().any(|names| names.contains(name.trim_end_matches(':'))));
    }
    used
}
