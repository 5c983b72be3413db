use crate::data::Sample;
use crate::{Result, bail};

/// Pairs of training rows and test rows.
#[derive(Clone, Debug)]
pub struct Folds {
    rows: usize,
    /// The test sets, one after another, and where each starts and the last ends.
    tests: Vec<usize>,
    bounds: Vec<usize>,
    /// `None` if the test sets hold every row once, ascending, and each is paired with all the other rows.
    trains: Option<Vec<Vec<usize>>>,
}

#[expect(clippy::len_without_is_empty, reason = "there is always a fold")]
impl Folds {
    /// From the fold that tests each row.
    pub(super) fn partition(of_rows: &[usize], count: usize) -> Self {
        let mut bounds = vec![0; count + 1];
        of_rows.iter().for_each(|&fold| bounds[fold + 1] += 1);
        (0..count).for_each(|fold| bounds[fold + 1] += bounds[fold]);
        let (mut tests, mut next) = (vec![0; of_rows.len()], bounds.clone());
        for (row, &fold) in of_rows.iter().enumerate() {
            tests[next[fold]] = row;
            next[fold] += 1;
        }
        Self { rows: of_rows.len(), tests, bounds, trains: None }
    }

    pub(super) fn listed(rows: usize, pairs: Vec<(Vec<usize>, Vec<usize>)>) -> Result<Self> {
        if pairs.is_empty() {
            bail!("there must be at least one split");
        }
        let (trains, tests): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let mut bounds = vec![0];
        tests.iter().for_each(|test| bounds.push(bounds[bounds.len() - 1] + test.len()));
        Ok(Self { rows, tests: tests.concat(), bounds, trains: Some(trains) })
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether every row is tested once, after training on the rows of all the other folds.
    pub fn is_partition(&self) -> bool {
        self.trains.is_none()
    }

    pub(crate) fn are_single_rows(&self) -> bool {
        self.is_partition() && self.len() == self.rows
    }

    pub fn test(&self, index: usize) -> &[usize] {
        &self.tests[self.bounds[index]..self.bounds[index + 1]]
    }

    pub fn train(&self, index: usize) -> Vec<usize> {
        if let Some(trains) = &self.trains {
            return trains[index].clone();
        }
        let mut test = self.test(index).iter().peekable();
        (0..self.rows).filter(|row| test.next_if_eq(&row).is_none()).collect()
    }

    /// The training and test samples of a fold.
    pub(crate) fn split(&self, sample: &Sample, index: usize, is_kernel_matrix: bool) -> Result<(Sample, Sample)> {
        let train = self.train(index);
        let columns = is_kernel_matrix.then_some(&train[..]);
        Ok((sample.take(&train, columns)?, sample.take(self.test(index), columns)?))
    }
}
