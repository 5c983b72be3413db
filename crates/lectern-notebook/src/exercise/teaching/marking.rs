//! Decides which trials a submission gets, so that one mistake costs one exercise.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::key::Duty;
use super::{Ending, Key, Place, Submission, Trial};

/// After so many of a student's added cells have had to be stopped, the rest are left out untried.
const MOST_STOPPED_CELLS: usize = 3;

/// Why a trial did not reach its own end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// The seconds that were allowed.
    Timeout(f64),
    Crash,
}

#[derive(Clone, Copy, Debug)]
pub struct Stopped {
    pub at: Place,
    pub why: Stop,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Timeout(seconds) => write!(f, "timed out after {seconds} s: look for a loop that does not end"),
            Self::Crash => f.write_str("the run was killed, most likely for the memory that it took"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub has_passed: bool,
    pub points: f64,
    /// What a student may be told. Without `explains`, it is empty wherever finding it takes another trial.
    pub explanation: String,
}

impl Mark {
    pub fn total(marks: &[Self]) -> f64 {
        total(marks.iter().map(|mark| mark.points))
    }
}

/// So that 0.1 and 0.2 points make 0.3.
pub(super) fn total(points: impl Iterator<Item = f64>) -> f64 {
    (points.fold(0.0, |sum, points| sum + points) * 1e9).round() / 1e9
}

/// Whose answers a trial has, and which of the student's cells it leaves out.
#[derive(Clone, PartialEq)]
struct Cast {
    own: BTreeSet<usize>,
    skipped: BTreeSet<usize>,
    keeps_changes: bool,
}

impl Cast {
    fn judging(self, judged: BTreeSet<usize>) -> Trial {
        Trial { own: self.own, skipped: self.skipped, keeps_changes: self.keeps_changes, judged, ..Trial::default() }
    }
}

struct Failure {
    cast: Cast,
    stop: Option<Stop>,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// All the exercises at once. A cell that is slow is held back, and its exercise has its time on appeal.
    Hurried,
    WithoutHeld,
    WithHeld,
    /// As on the student's own machine, where a column that one cell adds to a given table is there in the next.
    KeepingChanges,
}

struct Marker<'a, F> {
    key: &'a Key,
    submission: &'a Submission,
    run: F,
    /// The student's cells that had to be stopped.
    stopped: BTreeSet<usize>,
    /// Those that run only for an exercise that fails without them: slow ones, and changed copies of the teacher's.
    held: BTreeSet<usize>,
    /// The exercises whose answers had to be stopped.
    runaways: BTreeSet<usize>,
}

/// `run` runs a trial under whatever limits there are. Its error ends the marking.
pub fn mark<E>(
    key: &Key,
    submission: &Submission,
    explains: bool,
    run: impl FnMut(&Trial) -> Result<Result<Ending, Stopped>, E>,
) -> Result<Vec<Mark>, E> {
    let held = (0..submission.works.len()).filter(|&work| submission.works[work].is_edit).collect();
    let mut marker = Marker { key, submission, run, stopped: BTreeSet::new(), held, runaways: BTreeSet::new() };
    let tried: BTreeSet<_> =
        (0..key.exercises.len()).filter(|&exercise| !submission.is_untouched(key, exercise)).collect();
    let mut failures = marker.judge(tried.clone(), tried.clone(), Round::Hurried)?;
    let mark = |exercise: usize| {
        let failure = failures.remove(&exercise).map(|first| marker.appeal(exercise, first, &tried)).transpose()?;
        let explanation = match failure.flatten() {
            _ if submission.answer(exercise).is_none() && !tried.contains(&exercise) => {
                "its cell is missing".to_owned()
            }
            _ if !tried.contains(&exercise) => lectern_engine::NOT_DONE.to_owned(),
            None => {
                return Ok(Mark {
                    has_passed: true,
                    points: key.exercises[exercise].points,
                    explanation: String::new(),
                });
            }
            Some(Failure { stop: Some(stop), .. }) => stop.to_string(),
            Some(Failure { cast, .. }) if explains => marker.explain(exercise, cast)?,
            Some(_) => String::new(),
        };
        Ok(Mark { has_passed: false, points: 0.0, explanation })
    };
    (0..key.exercises.len()).map(mark).collect()
}

impl<E, F: FnMut(&Trial) -> Result<Result<Ending, Stopped>, E>> Marker<'_, F> {
    fn cast(&self, own: &BTreeSet<usize>, round: Round) -> Cast {
        let skipped = match round {
            Round::Hurried | Round::WithoutHeld => &self.stopped | &self.held,
            Round::WithHeld | Round::KeepingChanges => self.stopped.clone(),
        };
        Cast { own: own.clone(), skipped, keeps_changes: round == Round::KeepingChanges }
    }

    /// Each answer that fails gives way to the teacher's, until every judged exercise has passed or failed.
    fn judge(
        &mut self,
        mut own: BTreeSet<usize>,
        mut judged: BTreeSet<usize>,
        round: Round,
    ) -> Result<BTreeMap<usize, Failure>, E> {
        let (key, mut failures, is_hurried) = (self.key, BTreeMap::new(), round == Round::Hurried);
        while !judged.is_empty() {
            let cast = self.cast(&own, round);
            let trial = Trial { with_hidden: true, is_hurried, ..cast.clone().judging(judged.clone()) };
            let (at, stop) = match (self.run)(&trial)? {
                Ok(Ending::Passed) => break,
                Ok(Ending::Failed { at, .. }) => (at, None),
                Err(Stopped { at, why }) => (at, Some(why)),
            };
            let (part, culprit) = match at {
                Place::Students(work) => {
                    stop.inspect(|_| self.skip(work, is_hurried));
                    let work = &self.submission.works[work];
                    let Some(exercise) = work.answers.filter(|exercise| own.contains(exercise)) else { continue };
                    (work.before, Some(exercise))
                }
                Place::Teachers(part) => match key.parts[part].duty {
                    Duty::Check(exercise) if own.contains(&exercise) => (part, Some(exercise)),
                    // If the cell called an earlier answer than the last, the appeal shows it.
                    _ => (part, own.iter().copied().rfind(|&exercise| key.answer(exercise) < part)),
                },
            };
            judged.retain(|&exercise| key.last_check(exercise) >= part);
            // With no answer above it, the teacher's own cell has failed, and nothing below can be marked.
            for exercise in culprit.map_or_else(|| judged.clone(), |culprit| [culprit].into()) {
                if judged.remove(&exercise) {
                    failures.insert(exercise, Failure { cast: cast.clone(), stop });
                }
                own.remove(&exercise);
                self.runaways.extend(stop.filter(|_| !is_hurried).map(|_| exercise));
            }
        }
        Ok(failures)
    }

    fn skip(&mut self, work: usize, is_hurried: bool) {
        let (works, skipped) = (&self.submission.works, if is_hurried { &mut self.held } else { &mut self.stopped });
        let alike = (0..works.len()).filter(|&at| works[at].answers == works[work].answers);
        skipped.insert(work);
        if works[work].answers.is_some() {
            skipped.extend(alike);
        } else if alike.clone().filter(|at| skipped.contains(at)).count() >= MOST_STOPPED_CELLS {
            skipped.extend(alike.filter(|&at| at > work));
        }
    }

    /// Tries a failed exercise with the teacher's answers to all the others, and then with the student's.
    fn appeal(&mut self, exercise: usize, first: Failure, tried: &BTreeSet<usize>) -> Result<Option<Failure>, E> {
        let (key, works) = (self.key, &self.submission.works);
        let bearing = |own: &BTreeSet<usize>| -> BTreeSet<usize> {
            own.iter().copied().filter(|&other| key.answer(other) < key.last_check(exercise)).collect()
        };
        // Its cell may have been stopped only because of an earlier answer.
        for skipped in [&mut self.stopped, &mut self.held] {
            skipped.retain(|&work| works[work].answers != Some(exercise));
        }
        self.runaways.remove(&exercise);
        let (alone, at_first) = (BTreeSet::from([exercise]), bearing(&first.cast.own));
        let mut known =
            Vec::from_iter(first.stop.is_none().then(|| Cast { own: at_first.clone(), ..first.cast.clone() }));
        let mut failure = first;
        let as_written = bearing(tried);
        let attempts = [Round::WithoutHeld, Round::WithHeld]
            .into_iter()
            .flat_map(|round| [&alone, &at_first, &as_written].map(|own| (round, own)));
        for (round, own) in attempts.chain([(Round::KeepingChanges, &at_first)]) {
            let cast = self.cast(&(own - &self.runaways), round);
            if known.contains(&cast) || !cast.own.contains(&exercise) {
                continue;
            }
            let Some(again) = self.judge(cast.own.clone(), alone.clone(), round)?.remove(&exercise) else {
                return Ok(None);
            };
            let is_stopped = again.stop.is_some();
            if *own == alone && !cast.keeps_changes {
                failure = again;
            }
            if is_stopped {
                break;
            }
            known.push(cast);
        }
        Ok(Some(failure))
    }

    fn explain(&mut self, exercise: usize, cast: Cast) -> Result<String, E> {
        let trial = cast.judging([exercise].into());
        Ok(match (self.run)(&trial)? {
            Ok(Ending::Failed { explanation, .. }) => explanation,
            Ok(Ending::Passed) => {
                "a hidden check failed: think of inputs that the visible checks do not try".to_owned()
            }
            Err(stopped) => stopped.why.to_string(),
        })
    }
}
