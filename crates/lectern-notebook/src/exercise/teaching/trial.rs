//! One run of a submission among the teacher's cells, from the top to its first failure.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lectern_engine::examination::{Access, Examination, Names, RandomPlace, is_in_function};
use lectern_engine::{Diagnostic, Location, Outcome, Output, Settings, Source};
use lectern_host::files::{self, Listed, Routed, Scratch};
use lectern_syntax::{Span, lexer};
use serde::{Deserialize, Serialize};

use super::key::{Duty, Part};
use super::reference::Readings;
use super::submission::Work;
use super::{Key, Submission};

/// How much of what was printed, and of the error, an explanation keeps.
const KEPT_BYTES: usize = 4000;
const SOLUTION: &str = "a solution";
/// A given cell may take this many times what it took the teacher, besides the timeout.
const SLOWDOWN: f64 = 3.0;
/// The share of the timeout that a hurried trial allows.
const HURRY: f64 = 0.1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// The exercises that have the student's answers. The others have the teacher's.
    pub(super) own: BTreeSet<usize>,
    /// Those whose failure ends the trial.
    pub(super) judged: BTreeSet<usize>,
    /// The student's cells that must not run.
    pub(super) skipped: BTreeSet<usize>,
    /// An answer can keep what a hidden check gives it, so such a trial explains nothing.
    pub(super) with_hidden: bool,
    pub(super) judges_only_checks: bool,
    /// It only finds what is slow, and leaves the verdict to a trial that has the whole timeout.
    pub(super) is_hurried: bool,
    /// The student's code sees what their earlier cells did to the given variables. The teacher's never does.
    pub(super) keeps_changes: bool,
}

/// One of the key's parts, or of the submission's works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Teachers(usize),
    Students(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    Failed { at: Place, explanation: String },
}

/// What the judged cells have shown.
#[derive(Default)]
struct Heard {
    is_listening: bool,
    printed: String,
    error: Option<Diagnostic>,
}

fn clipped(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

impl Heard {
    fn add(&mut self, output: Output) {
        match output {
            _ if !self.is_listening => {}
            Output::Text(text) => self.printed += clipped(&text, KEPT_BYTES.saturating_sub(self.printed.len())),
            Output::Error(error) => self.error = Some(error),
            _ => {}
        }
    }

    fn explanation(&mut self, otherwise: &str) -> String {
        let is_shown = |location: &Location| location.source.name != SOLUTION;
        let error = self.error.take().map(|mut error| {
            let mut places = error.location.take().into_iter().chain(std::mem::take(&mut error.calls)).filter(is_shown);
            let message = clipped(&error.message, KEPT_BYTES).to_owned();
            Diagnostic { location: places.next(), calls: places.collect(), message, ..error }.render(false)
        });
        let text =
            format!("{}\n{}", self.printed.trim_end(), clipped(error.as_deref().unwrap_or(otherwise), 2 * KEPT_BYTES));
        text.trim_start_matches('\n').replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
    }
}

impl Trial {
    pub fn allowance(&self, key: &Key, submission: &Submission, place: Place) -> Allowance {
        match place {
            Place::Students(work) => submission.works[work].answers.map_or(Allowance::AddedCells, Allowance::Exercise),
            Place::Teachers(part) => match key.parts[part].duty {
                Duty::Check(exercise) if self.judged.contains(&exercise) => Allowance::Exercise(exercise),
                _ => Allowance::Teachers(part),
            },
        }
    }

    /// How long the cells that share an allowance may run.
    pub fn seconds(&self, key: &Key, allowance: Allowance, timeout: f64) -> f64 {
        let is_counted = |&(at, part): &(usize, &Part)| match (allowance, part.duty) {
            (Allowance::Exercise(exercise), Duty::Answer(own) | Duty::Check(own)) => exercise == own,
            _ => allowance == Allowance::Teachers(at),
        };
        let teachers: f64 = key.parts.iter().enumerate().filter(is_counted).map(|(_, part)| part.seconds).sum();
        let seconds = SLOWDOWN * teachers + if self.is_hurried { HURRY * timeout } else { timeout };
        if matches!(allowance, Allowance::Teachers(_)) { seconds } else { seconds.min(timeout) }
    }

    /// `enter` is told of each cell before it runs. What the cells write stays in memory.
    pub fn run(&self, key: &Key, submission: &Submission, settings: &Settings, enter: impl FnMut(Place)) -> Ending {
        let readings = Rc::new(RefCell::new(Readings::new()));
        let lent = readings.clone();
        let is_lent = move |path: &Path| lent.borrow().get(path).is_some_and(|&to_all| to_all || !is_in_function());
        let [usual, hidden] = key.files.each_ref().map(Listed::new);
        let policy = Scratch::over(Routed { usual, other: Box::new(hidden), is_other: Box::new(is_lent) });
        files::under(Rc::new(policy), || {
            let heard = Rc::new(RefCell::new(Heard::default()));
            let sink = heard.clone();
            let examination = Examination::new(settings.clone(), move |output| sink.borrow_mut().add(output));
            let (given, answered) = Default::default();
            let mut sitting = Sitting { trial: self, key, submission, examination, heard, readings, given, answered };
            match sitting.run(enter) {
                Ok(()) => Ending::Passed,
                Err((at, _)) if self.with_hidden => Ending::Failed { at, explanation: String::new() },
                Err((at, why)) => Ending::Failed { at, explanation: sitting.heard.borrow_mut().explanation(&why) },
            }
        })
    }
}

/// The cells that share one timeout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allowance {
    /// An answer, and the checks that judge it.
    Exercise(usize),
    AddedCells,
    Teachers(usize),
}

struct Sitting<'a> {
    trial: &'a Trial,
    key: &'a Key,
    submission: &'a Submission,
    examination: Examination,
    heard: Rc<RefCell<Heard>>,
    /// A hidden check's files are open only while it runs, and to a function only if the teacher's run needed that.
    readings: Rc<RefCell<Readings>>,
    /// The names that given cells have set so far, and those that answers have.
    given: Names,
    answered: Names,
}

const EXITED: &str = "`exit()`, or a `return` outside a function, ended the run here";

fn reads_member(code: &str, name: &str) -> bool {
    lexer::tokens(code, Span::of(code)).windows(2).any(|pair| pair[0].is(name) && pair[1].is("."))
}

impl Sitting<'_> {
    fn run(&mut self, mut enter: impl FnMut(Place)) -> Result<(), (Place, String)> {
        let Self { trial, key, submission, .. } = *self;
        let end = trial.judged.iter().map(|&exercise| key.last_check(exercise) + 1).max().unwrap_or(0);
        let mut works = submission.works.iter().enumerate().filter(|(at, _)| !trial.skipped.contains(at)).peekable();
        for (index, part) in key.parts[..end].iter().enumerate() {
            let (mut answer, mut is_edited) = (Ok(()), false);
            while let Some((at, work)) = works.next_if(|(_, work)| work.before == index) {
                let (place, is_judged) = self.enter(Place::Students(at), part, &mut enter);
                let outcome = self.run_work(work);
                is_edited |= work.is_edit && part.duty == Duty::Given;
                // A student who has copied the cell means the last copy.
                if is_judged && !trial.judges_only_checks {
                    answer = if outcome == Outcome::Finished { Ok(()) } else { Err((place, EXITED.to_owned())) };
                }
            }
            answer?;
            let is_answered = matches!(part.duty, Duty::Answer(exercise) if trial.own.contains(&exercise));
            if !is_answered && (trial.with_hidden || part.visible.is_some()) {
                let (place, is_judged) = self.enter(Place::Teachers(index), part, &mut enter);
                self.run_part(index, is_judged).map_err(|why| (place, why))?;
                if !is_edited {
                    self.examination.refresh(&part.names);
                }
            }
            match part.duty {
                Duty::Given => self.given.extend(part.names.iter().cloned()),
                Duty::Answer(_) => self.answered.extend(part.names.iter().cloned()),
                Duty::Check(_) => {}
            }
        }
        Ok(())
    }

    /// It also says whether the cell belongs to a judged exercise.
    fn enter(&self, place: Place, part: &Part, tell: &mut impl FnMut(Place)) -> (Place, bool) {
        tell(place);
        let (seed, drawn, spare) = part.random;
        self.examination.resume(RandomPlace { seed, drawn, spare });
        self.examination.keep_figure(part.keeps_figure);
        let is_lent = self.trial.with_hidden && matches!(place, Place::Teachers(_));
        self.readings.replace(if is_lent { part.readings.clone() } else { Readings::new() });
        let allowance = self.trial.allowance(self.key, self.submission, place);
        let is_judged = matches!(allowance, Allowance::Exercise(exercise) if self.trial.judged.contains(&exercise));
        let mut heard = self.heard.borrow_mut();
        heard.is_listening = is_judged;
        heard.error.take_if(|_| is_judged);
        (place, is_judged)
    }

    fn source(&self, name: String, code: &str) -> Arc<Source> {
        Arc::new(Source { name, text: code.to_owned(), folder: self.key.folder.clone() })
    }

    fn run_work(&self, work: &Work) -> Outcome {
        let name = match work.answers {
            Some(exercise) => format!("your answer to {}", self.key.exercises[exercise].name),
            None => "a cell of yours".to_owned(),
        };
        let access = self.access(work);
        let is_open = |name: &String| access.answers.contains(name) || access.lent.contains(name);
        let handles = self.examination.handles(&|name| self.is_guarded(name) && !is_open(name));
        let outcome = self.examination.run_students(&self.source(name, &work.code), &access);
        handles.put_back();
        outcome
    }

    fn is_guarded(&self, name: &str) -> bool {
        self.given.contains(name) && !self.answered.contains(name)
    }

    /// An added cell may give the answer to the exercise above it, or define afresh that of the one below.
    fn access(&self, work: &Work) -> Access {
        let Self { trial, key, .. } = *self;
        let is_answer = |part: &&Part| matches!(part.duty, Duty::Answer(_));
        let is_own = |part: &&Part| matches!(part.duty, Duty::Answer(exercise) if trial.own.contains(&exercise));
        let (above, below) = key.parts.split_at(work.before + usize::from(work.answers.is_some()));
        let given: Names = self.given.union(&self.answered).cloned().collect();
        let current = above.iter().rposition(|part| is_answer(&part)).filter(|&at| is_own(&&above[at]));
        let mut answers = current.map(|at| above[at].names.clone()).unwrap_or_default();
        for part in current.iter().flat_map(|&at| &above[at + 1..]).filter(|part| part.duty == Duty::Given) {
            answers.retain(|name| !part.names.contains(name));
        }
        if let Some(next) = below.iter().find(is_answer).filter(is_own).filter(|_| work.answers.is_none()) {
            answers.extend(next.names.difference(&given).cloned());
        }
        // A check's variables may hold what it expects, so an answer sees only those that are already behind it.
        let is_check = |part: &&Part| matches!(part.duty, Duty::Check(_));
        let shared = key
            .parts
            .iter()
            .flat_map(|part| part.names.iter().filter(move |name| !is_check(&part) || key.used.contains(*name)));
        let behind = above.iter().filter(is_check).filter(|part| part.visible.is_some()).flat_map(|part| &part.names);
        // A check may change a variable between its calls, which a copy would miss.
        let is_steady = |name: &&String| !below.iter().filter(is_check).any(|part| part.names.contains(*name));
        let edited = below.first().filter(|part| work.is_edit && part.duty == Duty::Given).map(|part| &part.names);
        let changes = given.difference(&answers).chain(edited.into_iter().flat_map(|names| names.difference(&answers)));
        let kept = changes.filter(|_| trial.keeps_changes).filter(is_steady).cloned().collect();
        Access {
            kept,
            answers,
            given,
            shared: shared.cloned().collect(),
            copied: behind.cloned().collect(),
            lent: if current.is_some() { key.changeable(work.before) } else { Names::new() },
        }
    }

    fn run_part(&self, index: usize, is_judged: bool) -> Result<(), String> {
        let part = &self.key.parts[index];
        let version = part.visible.as_ref().filter(|_| !self.trial.with_hidden).unwrap_or(&part.whole);
        let name = match part.duty {
            Duty::Given => "a given cell".to_owned(),
            Duty::Answer(_) => SOLUTION.to_owned(),
            Duty::Check(exercise) => format!("the checks of {}", self.key.exercises[exercise].name),
        };
        let source = self.source(name, &version.code);
        let changeable = &self.key.changeable(index) | &part.names;
        let handles = self.examination.handles(&|name| self.is_guarded(name) && !changeable.contains(name));
        let mut conduct = self.examination.run_teachers(&source, Span::of(&source.text));
        // A function may well fit the model that it is handed. That matters only if this cell looks into the model.
        conduct.changed.extend(handles.put_back().into_iter().filter(|name| reads_member(&source.text, name)));
        // A student's closure can assign to any variable while the teacher's code calls it.
        if let Some(name) = conduct.changed.difference(&part.names).find(|name| self.is_guarded(name)) {
            return Err(format!("your code changes `{name}`, which is given: use a variable of your own"));
        }
        let is_students = |at: &Location| self.submission.works.iter().any(|work| work.code == at.source.text);
        let count = conduct.checks.iter().filter(|check| !check.location.as_ref().is_some_and(is_students)).count();
        match conduct.outcome {
            _ if !is_judged => Ok(()),
            Outcome::Finished if count < version.least_checks => Err("some of the checks did not run".to_owned()),
            Outcome::Finished => Ok(()),
            _ => Err(EXITED.to_owned()),
        }
    }
}
