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

/// How an exercise failed, and with whose answers.
struct Failure {
    own: BTreeSet<usize>,
    stop: Option<Stop>,
}

struct Marker<'a, F> {
    key: &'a Key,
    submission: &'a Submission,
    run: F,
    skipped: BTreeSet<usize>,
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
    let mut marker = Marker { key, submission, run, skipped: BTreeSet::new(), runaways: BTreeSet::new() };
    let tried: BTreeSet<_> =
        (0..key.exercises.len()).filter(|&exercise| !submission.is_untouched(key, exercise)).collect();
    let mut failures = marker.judge(tried.clone(), tried.clone())?;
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
            Some(Failure { own, .. }) if explains => marker.explain(exercise, own)?,
            Some(_) => String::new(),
        };
        Ok(Mark { has_passed: false, points: 0.0, explanation })
    };
    (0..key.exercises.len()).map(mark).collect()
}

impl<E, F: FnMut(&Trial) -> Result<Result<Ending, Stopped>, E>> Marker<'_, F> {
    fn trial(&self, own: &BTreeSet<usize>, judged: &BTreeSet<usize>, with_hidden: bool) -> Trial {
        Trial {
            own: own.clone(),
            judged: judged.clone(),
            skipped: self.skipped.clone(),
            with_hidden,
            ..Trial::default()
        }
    }

    /// Each answer that fails gives way to the teacher's, until every judged exercise has passed or failed.
    fn judge(&mut self, mut own: BTreeSet<usize>, mut judged: BTreeSet<usize>) -> Result<BTreeMap<usize, Failure>, E> {
        let (key, mut failures) = (self.key, BTreeMap::new());
        while !judged.is_empty() {
            let trial = self.trial(&own, &judged, true);
            let (at, stop) = match (self.run)(&trial)? {
                Ok(Ending::Passed) => break,
                Ok(Ending::Failed { at, .. }) => (at, None),
                Err(Stopped { at, why }) => (at, Some(why)),
            };
            let (part, culprit) = match at {
                Place::Students(work) => {
                    stop.inspect(|_| self.skip(work));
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
                    failures.insert(exercise, Failure { own: own.clone(), stop });
                }
                own.remove(&exercise);
                self.runaways.extend(stop.map(|_| exercise));
            }
        }
        Ok(failures)
    }

    fn skip(&mut self, work: usize) {
        let works = &self.submission.works;
        let alike = (0..works.len()).filter(|&at| works[at].answers == works[work].answers);
        self.skipped.insert(work);
        if works[work].answers.is_some() {
            self.skipped.extend(alike);
        } else if alike.clone().filter(|at| self.skipped.contains(at)).count() >= MOST_STOPPED_CELLS {
            self.skipped.extend(alike.filter(|&at| at > work));
        }
    }

    /// Tries a failed exercise with the teacher's answers to all the others, and then with the student's.
    fn appeal(&mut self, exercise: usize, first: Failure, tried: &BTreeSet<usize>) -> Result<Option<Failure>, E> {
        let key = self.key;
        let bearing = |own: &BTreeSet<usize>| -> BTreeSet<usize> {
            own.iter().copied().filter(|&other| key.answer(other) < key.last_check(exercise)).collect()
        };
        let (alone, at_first) = (BTreeSet::from([exercise]), bearing(&first.own));
        let mut failure = first;
        if at_first != alone {
            // Its cell may have been stopped only because of an earlier answer.
            self.skipped.retain(|&work| self.submission.works[work].answers != Some(exercise));
            let Some(again) = self.judge(alone.clone(), alone.clone())?.remove(&exercise) else { return Ok(None) };
            failure = again;
        }
        let as_written = bearing(&(tried - &self.runaways));
        let is_new =
            failure.stop.is_none() && as_written.contains(&exercise) && as_written != at_first && as_written != alone;
        Ok((!is_new || !self.judge(as_written, alone)?.is_empty()).then_some(failure))
    }

    fn explain(&mut self, exercise: usize, own: BTreeSet<usize>) -> Result<String, E> {
        let trial = self.trial(&own, &[exercise].into(), false);
        Ok(match (self.run)(&trial)? {
            Ok(Ending::Failed { explanation, .. }) => explanation,
            Ok(Ending::Passed) => {
                "a hidden check failed: think of inputs that the visible checks do not try".to_owned()
            }
            Err(stopped) => stopped.why.to_string(),
        })
    }
}
