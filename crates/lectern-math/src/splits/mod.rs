//! scikit-learn's ways of dividing rows, choice for choice.

mod folds;
mod hold_out;

use std::fmt;

pub use folds::Folds;
pub use hold_out::{HoldOut, Share};

use crate::data::{Classes, Data, Sample};
use crate::randomness::Randomness;
use crate::{Result, bail, memory, monitor};

#[derive(Clone, Debug)]
pub enum Splitter {
    /// So many folds: stratified for a classifier, and otherwise runs of rows.
    Count(usize),
    /// Without `shuffle`, each fold is a run of rows.
    KFold {
        folds: usize,
        shuffle: Option<Randomness>,
    },
    /// Each fold has its share of every class.
    StratifiedKFold {
        folds: usize,
        shuffle: Option<Randomness>,
    },
    LeaveOneOut,
    /// Random splits, each made afresh.
    ShuffleSplit {
        splits: usize,
        sizes: HoldOut,
        source: Randomness,
    },
    /// Runs of rows at the end, each tested after the rows before it, but for a `gap`.
    TimeSeriesSplit {
        splits: usize,
        most_train: Option<usize>,
        test: Option<usize>,
        gap: usize,
    },
}

impl Default for Splitter {
    fn default() -> Self {
        Self::Count(5)
    }
}

impl fmt::Display for Splitter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = |name: &str, value: Option<&dyn fmt::Display>| value.map(|value| format!("{name} = {value}"));
        let mut arguments = match self {
            Self::Count(folds) => return write!(f, "{folds}"),
            Self::KFold { folds, shuffle } | Self::StratifiedKFold { folds, shuffle } => {
                vec![Some(folds.to_string()), shuffle.as_ref().map(|_| "shuffle = true".to_owned())]
            }
            Self::LeaveOneOut => Vec::new(),
            Self::ShuffleSplit { splits, sizes, .. } => vec![
                Some(splits.to_string()),
                named("test_size", sizes.test.as_ref().map(|share| share as _)),
                named("train_size", sizes.train.as_ref().map(|share| share as _)),
            ],
            Self::TimeSeriesSplit { splits, most_train, test, gap } => vec![
                Some(splits.to_string()),
                named("max_train_size", most_train.as_ref().map(|rows| rows as _)),
                named("test_size", test.as_ref().map(|rows| rows as _)),
                named("gap", (*gap > 0).then_some(gap)),
            ],
        };
        if let Some(Randomness::Seed(seed)) = self.randomness() {
            arguments.push(named("random_state", Some(seed)));
        }
        write!(f, "{}({})", self.name(), arguments.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Splitter {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Count(_) | Self::KFold { .. } => "KFold",
            Self::StratifiedKFold { .. } => "StratifiedKFold",
            Self::LeaveOneOut => "LeaveOneOut",
            Self::ShuffleSplit { .. } => "ShuffleSplit",
            Self::TimeSeriesSplit { .. } => "TimeSeriesSplit",
        }
    }

    pub(crate) fn randomness(&self) -> Option<&Randomness> {
        match self {
            Self::KFold { shuffle, .. } | Self::StratifiedKFold { shuffle, .. } => shuffle.as_ref(),
            Self::ShuffleSplit { source, .. } => Some(source),
            _ => None,
        }
    }

    pub fn folds(&self, sample: &Sample, for_classifier: bool) -> Result<Folds> {
        match *self {
            Self::Count(folds) if for_classifier => Self::StratifiedKFold { folds, shuffle: None }.folds(sample, true),
            _ => self.split(sample.x.rows(), sample.y.as_ref()),
        }
    }

    /// The folds of so many rows. Only stratified folds need their labels.
    pub fn split(&self, rows: usize, y: Option<&Data>) -> Result<Folds> {
        memory::check(rows, 3, "the row numbers")?;
        match *self {
            Self::Count(folds) | Self::KFold { folds, .. } => runs(rows, folds, self.randomness()),
            Self::LeaveOneOut => runs(rows, rows.max(2), None),
            Self::StratifiedKFold { folds, .. } => {
                let Some(y) = y else { bail!("stratified folds need the classes"; "write split(X, y)") };
                check_count(rows, folds)?;
                stratified(&classes_of(rows, y, "y")?, folds, self.randomness())
            }
            Self::ShuffleSplit { splits, sizes, ref source } => {
                memory::check(splits, rows + 6, "the row numbers of every split")?;
                let (source, interrupt) = (source.continuing(), monitor::interrupt());
                let split = |_| interrupt.check().and_then(|()| sizes.rows(rows, Some(&source)));
                Folds::listed(rows, (0..splits).map(split).collect::<Result<_>>()?)
            }
            Self::TimeSeriesSplit { splits, most_train, test, gap } => {
                let test = test.unwrap_or(rows / splits.saturating_add(1));
                if test == 0 || splits.saturating_mul(test).saturating_add(gap) >= rows || most_train == Some(0) {
                    bail!("{rows} rows are too few for {self}"; "every split needs rows to train on, before its test rows");
                }
                memory::check(splits, rows, "the row numbers of every split")?;
                let split = |start: usize| {
                    let first = most_train.map_or(0, |most| (start - gap).saturating_sub(most));
                    ((first..start - gap).collect(), (start..start + test).collect())
                };
                Folds::listed(rows, (rows - splits * test..rows).step_by(test).map(split).collect())
            }
        }
    }
}

fn check_count(rows: usize, folds: usize) -> Result<()> {
    if folds > rows || folds < 2 {
        bail!("cannot split {rows} rows into {folds} folds"; "use at least two folds, and no more than there are rows");
    }
    Ok(())
}

fn classes_of(rows: usize, labels: &Data, name: &str) -> Result<Classes> {
    if labels.rows() != rows {
        bail!("{name} has {} labels for {rows} rows", labels.rows(); "give the class of each row");
    }
    Classes::of(labels, name)
}

fn row_order(rows: usize, shuffle: Option<&Randomness>) -> Result<Vec<usize>> {
    memory::check(rows, 1, "the row numbers")?;
    shuffle.map_or_else(|| Ok((0..rows).collect()), |source| source.with(|random| random.permutation(rows)))
}

/// The first folds take the rows that are left over, one each.
fn runs(rows: usize, count: usize, shuffle: Option<&Randomness>) -> Result<Folds> {
    check_count(rows, count)?;
    let folds = (0..count).flat_map(|fold| std::iter::repeat_n(fold, rows / count + usize::from(fold < rows % count)));
    let mut of_rows = vec![0; rows];
    row_order(rows, shuffle)?.into_iter().zip(folds).for_each(|(row, fold)| of_rows[row] = fold);
    Ok(Folds::partition(&of_rows, count))
}

/// Deals the rows round the folds, class after class in the order in which they first appear.
fn stratified(classes: &Classes, count: usize, shuffle: Option<&Randomness>) -> Result<Folds> {
    let mut members = classes.members();
    if members.iter().all(|rows| rows.len() < count) {
        bail!("no class has enough rows for {count} stratified folds"; "use fewer folds, or KFold");
    }
    if let Some((class, rows)) = members.iter().enumerate().find(|(_, rows)| rows.len() < count) {
        let (class, rows) = (classes.labels.label(class), rows.len());
        monitor::warn(format!("the class {class} has too few rows, {rows}, to be in each of {count} folds"));
    }
    members.sort_by_key(|rows| rows[0]);
    let (mut of_rows, mut dealt, shuffle) = (vec![0; classes.of_rows.len()], 0, shuffle.map(Randomness::continuing));
    for rows in members {
        let mut folds: Vec<usize> = (dealt..dealt + rows.len()).map(|turn| turn % count).collect();
        folds.sort_unstable();
        shuffle.iter().for_each(|source| source.with(|random| random.shuffle(&mut folds)));
        dealt += rows.len();
        rows.into_iter().zip(folds).for_each(|(row, fold)| of_rows[row] = fold);
    }
    Ok(Folds::partition(&of_rows, count))
}
