//! scikit-learn's ways of dividing rows, choice for choice.

use std::fmt;

use crate::models::value::setting;
use crate::models::{Randomness, Sample, Value};
use crate::{Result, bail, memory};

#[derive(Clone, Debug)]
pub enum Splitter {
    /// Without `shuffle`, each fold is a run of rows.
    KFold {
        folds: usize,
        shuffle: Option<Randomness>,
    },
    LeaveOneOut,
}

impl Default for Splitter {
    fn default() -> Self {
        Self::KFold { folds: 5, shuffle: None }
    }
}

impl fmt::Display for Splitter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::KFold { folds, shuffle: None } => write!(f, "KFold({folds})"),
            Self::KFold { folds, shuffle: Some(Randomness::Seed(seed)) } => {
                write!(f, "KFold({folds}, shuffle = true, random_state = {seed})")
            }
            Self::KFold { folds, .. } => write!(f, "KFold({folds}, shuffle = true)"),
            Self::LeaveOneOut => f.write_str("LeaveOneOut()"),
        }
    }
}

/// Test sets that between them hold every row once. Each is paired with all the other rows.
#[derive(Clone, Debug)]
pub struct Folds {
    order: Vec<usize>,
    count: usize,
}

impl Splitter {
    pub fn folds(&self, rows: usize) -> Result<Folds> {
        let (count, shuffle) = match self {
            Self::KFold { folds, shuffle } => (*folds, shuffle.as_ref()),
            Self::LeaveOneOut => (rows.max(2), None),
        };
        if count > rows || count < 2 {
            bail!("cannot split {rows} rows into {count} folds"; "use at least two folds, and no more than there are rows");
        }
        let mut folds = Folds { order: row_order(rows, shuffle)?, count };
        for index in 0..count {
            let range = folds.range(index);
            folds.order[range].sort_unstable();
        }
        Ok(folds)
    }
}

fn row_order(rows: usize, shuffle: Option<&Randomness>) -> Result<Vec<usize>> {
    memory::check(rows, 1, "the row numbers")?;
    shuffle.map_or_else(|| Ok((0..rows).collect()), |source| source.with(|random| random.permutation(rows)))
}

#[expect(clippy::len_without_is_empty, reason = "there are always two folds or more")]
impl Folds {
    pub fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn are_single_rows(&self) -> bool {
        self.count == self.order.len()
    }

    /// The first folds take the rows that are left over, one each.
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let start = |index: usize| index * (self.order.len() / self.count) + index.min(self.order.len() % self.count);
        start(index)..start(index + 1)
    }

    /// Ascending.
    pub fn test(&self, index: usize) -> &[usize] {
        &self.order[self.range(index)]
    }

    /// Ascending.
    pub fn train(&self, index: usize) -> Vec<usize> {
        let mut test = self.test(index).iter().peekable();
        (0..self.order.len()).filter(|row| test.next_if_eq(&row).is_none()).collect()
    }

    /// The training and test samples of a fold.
    pub(crate) fn split(&self, sample: &Sample, index: usize, is_kernel_matrix: bool) -> Result<(Sample, Sample)> {
        let train = self.train(index);
        let columns = is_kernel_matrix.then_some(&train[..]);
        Ok((sample.take(&train, columns)?, sample.take(self.test(index), columns)?))
    }
}

/// A part of the rows.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    Fraction(f64),
    Rows(usize),
}

setting!(Share, "a fraction above 0 and less than 1, or a number of rows such as 1 or 20", {
    // All the rows, or one of them.
    Value::Number(1.0) => return None,
    Value::Number(fraction) if *fraction > 0.0 && *fraction < 1.0 => Self::Fraction(*fraction),
    value => Self::Rows(usize::from_value(value).filter(|&rows| rows > 0)?),
}, |share| match *share {
    Self::Fraction(fraction) => fraction.into(),
    Self::Rows(rows) => rows.into(),
});

/// The training rows and the test rows. By default a quarter are for testing; without `shuffle`, the last ones.
pub fn train_test_rows(
    rows: usize,
    train: Option<Share>,
    test: Option<Share>,
    shuffle: Option<&Randomness>,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let count = |share, round: fn(f64) -> f64| match share {
        Share::Fraction(fraction) => round(fraction * rows as f64) as usize,
        Share::Rows(count) => count,
    };
    let train = train.map(|share| count(share, f64::floor));
    let test = match (test, train) {
        (None, Some(train)) => rows.saturating_sub(train),
        (test, _) => count(test.unwrap_or(Share::Fraction(0.25)), f64::ceil),
    };
    let train = train.unwrap_or(rows.saturating_sub(test));
    if train == 0 || test == 0 || train.saturating_add(test) > rows {
        bail!("cannot take {train} training rows and {test} test rows from {rows}";
            "each part needs at least one row; a size is a fraction such as 0.2, or a number of rows");
    }
    let order = row_order(rows, shuffle)?;
    let (train_start, test_start) = if shuffle.is_some() { (test, 0) } else { (0, train) };
    Ok((order[train_start..][..train].to_vec(), order[test_start..][..test].to_vec()))
}
