//! What the checks of the running cell have done.

use std::collections::BTreeMap;

use crate::value::Value;
use crate::{Location, Result, bail};

/// One call of `check` that did not fail.
#[derive(Clone, Debug)]
pub struct Checked {
    pub location: Option<Location>,
    /// What it was given, as code, if it had nothing to compare that with.
    pub value: Option<String>,
}

#[derive(Default)]
pub(crate) struct Tally {
    passed: usize,
    uncompared: usize,
    /// Kept only in an examination.
    pub checks: Vec<Checked>,
    located: usize,
    /// For each label of `in_turn`, how many values are taken, and how many there are.
    turns: BTreeMap<i64, (usize, usize)>,
}

const OTHER_ROUNDS: &str = "something that its loop walks through has the wrong length";

impl Tally {
    pub(super) fn count(&mut self, value: Option<String>, is_kept: bool) {
        *(if value.is_some() { &mut self.uncompared } else { &mut self.passed }) += 1;
        self.checks.extend(is_kept.then_some(Checked { location: None, value }));
    }

    /// A built-in's place is known only once it has returned.
    pub fn locate(&mut self, location: Option<&Location>) {
        self.checks[self.located..].iter_mut().for_each(|check| check.location = location.cloned());
        self.located = self.checks.len();
    }

    pub(super) fn next_turn(&mut self, label: i64, mut values: Vec<Value>) -> Result<Value> {
        let (taken, count) = self.turns.entry(label).or_insert((0, values.len()));
        if *taken >= values.len() {
            bail!("check failed: it runs more than the {count} times that are expected"; "{OTHER_ROUNDS}");
        }
        *taken += 1;
        Ok(values.swap_remove(*taken - 1))
    }

    /// The line that ends a cell with checks.
    pub fn summary(&self) -> Result<Option<String>> {
        if let Some((taken, count)) = self.turns.values().find(|(taken, count)| taken < count) {
            bail!("check failed: one ran {taken} of the {count} times that are expected"; "{OTHER_ROUNDS}");
        }
        let checks = |count| if count == 1 { "1 check".to_owned() } else { format!("{count} checks") };
        let waiting = format!("{} to be compared with the teacher's solution", checks(self.uncompared));
        Ok(match (self.passed, self.uncompared) {
            (0, 0) => None,
            (0, _) => Some(waiting),
            (passed, 0) => Some(format!("✓ {} passed", checks(passed))),
            (passed, _) => Some(format!("✓ {} passed; {waiting}", checks(passed))),
        })
    }
}
