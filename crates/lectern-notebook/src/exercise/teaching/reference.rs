//! The teacher's own run, and the code that says outright what it showed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::examination::{Conduct, Examination, Names, RandomPlace, is_in_function};
use lectern_engine::{Checked, Diagnostic, Location, Outcome, Output, Settings};
use lectern_host::clock::Instant;
use lectern_host::files::{self, Disk, Recording, Routed, Scratch};
use lectern_syntax::CellKind;
use lectern_syntax::lexer::{self, Kind};

use super::Role;
use crate::run::Script;
use crate::{Notebook, Step};

/// A step of the teacher's file, and the cell that it is in.
pub(super) struct Piece {
    pub cell: usize,
    pub step: Step,
}

impl Piece {
    pub fn all(notebook: &Notebook, script: &Script) -> Vec<Self> {
        let cells = script.places.iter().enumerate().filter(|(cell, _)| notebook.cells[*cell].kind == CellKind::Code);
        let pieces = cells.flat_map(|(cell, place)| {
            Step::code(&script.source.text[place.clone()])
                .map(move |step| Self { cell, step: step.moved_to(place.start) })
        });
        pieces.collect()
    }
}

/// The files that a cell read, and for each whether a function did so.
pub(super) type Readings = BTreeMap<PathBuf, bool>;

/// What one piece did.
#[derive(Clone)]
pub(super) struct Record {
    pub random: RandomPlace,
    pub has_drawn: bool,
    pub changed: Names,
    pub readings: Readings,
    pub seconds: f64,
    /// How many of its checks must run, for an empty loop not to pass.
    pub least_checks: usize,
    /// Its text, with a `want` in each check.
    pub code: String,
}

#[derive(Clone)]
pub(super) struct Reference {
    /// `None` for a piece that was left out.
    pub records: Vec<Option<Record>>,
    pub files: Vec<PathBuf>,
}

impl Reference {
    /// Runs the whole file. Given that run, it runs what students get, and each piece from the same random state.
    pub fn run(
        script: &Script,
        pieces: &[Piece],
        whole: Option<&Self>,
        settings: Settings,
    ) -> Result<Self, Diagnostic> {
        let readings = Rc::new(RefCell::new(Readings::new()));
        let noted = readings.clone();
        let note = move |path: &Path| {
            *noted.borrow_mut().entry(path.to_owned()).or_default() |= is_in_function();
            false
        };
        let disk = Routed { usual: Disk, other: Box::new(Disk), is_other: Box::new(note) };
        let policy = Rc::new(Recording::new(Scratch::over(disk)));
        let records = files::under(policy.clone(), || {
            let error = Rc::new(RefCell::new(None));
            let sink = error.clone();
            let examination = Examination::new(settings, move |output| {
                if let Output::Error(error) = output {
                    sink.replace(Some(error));
                }
            });
            let record = |(index, piece): (usize, &Piece)| {
                if let Some(whole) = whole {
                    if piece.step.metadata.is_hidden() {
                        return Ok(None);
                    }
                    whole.records[index].iter().for_each(|record| examination.resume(record.random));
                }
                piece.record(script, &examination, &error, &readings).map(Some)
            };
            pieces.iter().enumerate().map(record).collect::<Result<_, _>>()
        })?;
        Ok(Self { records, files: policy.files_read() })
    }
}

impl Piece {
    fn record(
        &self,
        script: &Script,
        examination: &Examination,
        error: &RefCell<Option<Diagnostic>>,
        readings: &RefCell<Readings>,
    ) -> Result<Record, Diagnostic> {
        let Step { place, metadata } = &self.step;
        let unpredictable = || {
            script.blame(
                self.cell,
                "`seed()` has made this cell's random numbers unpredictable",
                "give `seed` a number",
            )
        };
        let (random, start) = (examination.random_place().ok_or_else(unpredictable)?, Instant::now());
        examination.keep_figure(metadata.keeps_figure());
        let handles = examination.handles(&|_| true);
        let Conduct { outcome, checks, mut changed, has_drawn } = examination.run_teachers(&script.source, place.body);
        changed.extend(handles.changed());
        let is_given = metadata.role() == Role::Given;
        match (outcome, error.take()) {
            (Outcome::Finished, _) => {}
            (Outcome::Failed, _) if is_given && metadata.may_fail() => {}
            (_, Some(error)) => return Err(error),
            _ => return Err(script.blame(self.cell, "this cell ends the script", "remove its `exit()` or `return`")),
        }
        let bare = checks.iter().filter(|check| check.value.is_some()).count();
        Ok(Record {
            random,
            has_drawn,
            changed,
            readings: readings.take(),
            seconds: start.elapsed().as_secs_f64(),
            least_checks: bare.max(checks.len().min(1)),
            code: self.with_wants(script, checks)?,
        })
    }

    fn with_wants(&self, script: &Script, checks: Vec<Checked>) -> Result<String, Diagnostic> {
        let (body, mut wants) = (self.step.place.body, BTreeMap::<_, Vec<_>>::new());
        for (location, value) in checks.into_iter().filter_map(|check| Some((check.location, check.value?))) {
            let is_here =
                |at: &&Location| at.source == script.source && body.start <= at.span.start && at.span.end <= body.end;
            let is_check = matches!(self.step.metadata.role(), Role::Check(_));
            let Some(end) = location.as_ref().filter(is_here).and_then(end_of_arguments).filter(|_| is_check) else {
                let error = script.blame(
                    self.cell,
                    "a check with no `want` must be written out in the cell of checks that runs it",
                    "move it to a cell that starts with `// %% check=\"name\"`, or give it a `want`",
                );
                return Err(Diagnostic { location: location.or(error.location), ..error });
            };
            wants.entry(end).or_default().push(value);
        }
        let mut code = script.source.text[body.range()].to_owned();
        for (index, ((at, separator), values)) in wants.into_iter().enumerate().rev() {
            let want = match &values[..] {
                [only] => only.clone(),
                _ => format!("in_turn({}, [{}])", index + 1, values.join(", ")),
            };
            code.insert_str(at - body.start, &format!("{separator}want = {want}"));
        }
        Ok(code)
    }
}

/// Where one more argument goes in a call of `check`, and what must come before it.
fn end_of_arguments(call: &Location) -> Option<(usize, &'static str)> {
    let mut tokens = lexer::tokens(&call.source.text, call.span);
    tokens.retain(|token| !matches!(token.kind, Kind::Comment | Kind::End));
    let [name, .., last, bracket] = &tokens[..] else { return None };
    let separator =
        [("(", ""), (",", " ")].into_iter().find(|(symbol, _)| last.is(symbol)).map_or(", ", |found| found.1);
    (name.is("check") && bracket.is(")")).then_some((last.span.end, separator))
}
