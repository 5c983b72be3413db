//! One split into training rows and test rows.

use std::fmt;

use super::{classes_of, row_order};
use crate::data::Data;
use crate::random::Random;
use crate::randomness::Randomness;
use crate::{Result, bail};

/// A part of the rows.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    Fraction(f64),
    Rows(usize),
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fraction(fraction) => write!(f, "{fraction:?}"),
            Self::Rows(rows) => write!(f, "{rows}"),
        }
    }
}

/// The sizes of the two parts. One that is not given is the rest, and by default a quarter are for testing.
#[derive(Clone, Copy, Debug, Default)]
pub struct HoldOut {
    pub train: Option<Share>,
    pub test: Option<Share>,
}

impl HoldOut {
    fn counts(self, rows: usize) -> Result<(usize, usize)> {
        let count = |share, round: fn(f64) -> f64| match share {
            Share::Fraction(fraction) => round(fraction * rows as f64) as usize,
            Share::Rows(count) => count,
        };
        let train = self.train.map(|share| count(share, f64::floor));
        let test = match (self.test, train) {
            (None, Some(train)) => rows.saturating_sub(train),
            (test, _) => count(test.unwrap_or(Share::Fraction(0.25)), f64::ceil),
        };
        let train = train.unwrap_or(rows.saturating_sub(test));
        if train == 0 || test == 0 || train.saturating_add(test) > rows {
            bail!("cannot take {train} training rows and {test} test rows from {rows}";
                "each part needs at least one row; a size is a fraction such as 0.2, or a number of rows");
        }
        Ok((train, test))
    }

    /// The training rows and the test rows. Without `shuffle`, the later ones are for testing.
    pub fn rows(self, rows: usize, shuffle: Option<&Randomness>) -> Result<(Vec<usize>, Vec<usize>)> {
        let ((train, test), order) = (self.counts(rows)?, row_order(rows, shuffle)?);
        let (train_start, test_start) = if shuffle.is_some() { (test, 0) } else { (0, train) };
        Ok((order[train_start..][..train].to_vec(), order[test_start..][..test].to_vec()))
    }

    /// Like [`Self::rows`], where each part has its share of every class.
    pub fn stratified(self, rows: usize, labels: &Data, source: &Randomness) -> Result<(Vec<usize>, Vec<usize>)> {
        let ((train, test), classes) = (self.counts(rows)?, classes_of(rows, labels, "stratify")?);
        let members = classes.members();
        if let Some(class) = members.iter().position(|rows| rows.len() == 1) {
            bail!("the class {} has one row, so it cannot be in both parts", classes.labels.label(class);
                "leave that row out, or join its class to another");
        }
        if train.min(test) < members.len() {
            bail!("{} rows cannot hold all {} classes", train.min(test), members.len(); "make that part larger");
        }
        source.with(|random| {
            let train_shares = apportion(members.iter().map(Vec::len).collect(), train, random);
            let left = members.iter().zip(&train_shares).map(|(rows, taken)| rows.len() - taken).collect();
            let test_shares = apportion(left, test, random);
            let (mut train, mut test) = (Vec::new(), Vec::new());
            for (class, mut rows) in members.iter().cloned().enumerate() {
                random.shuffle(&mut rows);
                train.extend(&rows[..train_shares[class]]);
                test.extend(&rows[train_shares[class]..][..test_shares[class]]);
            }
            random.shuffle(&mut train);
            random.shuffle(&mut test);
            Ok((train, test))
        })
    }
}

/// Shares `total` in proportion to `sizes`, by the largest remainders. Ties are drawn by lot.
fn apportion(sizes: Vec<usize>, total: usize, random: &mut Random) -> Vec<usize> {
    let sum = sizes.iter().sum::<usize>() as f64;
    let exact: Vec<f64> = sizes.iter().map(|&size| size as f64 / sum * total as f64).collect();
    let mut shares: Vec<usize> = exact.iter().map(|&share| share as usize).collect();
    let mut left = total.saturating_sub(shares.iter().sum());
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    for tied in order.chunk_by_mut(|&a, &b| exact[a].fract() == exact[b].fract()) {
        if left > 0 {
            random.shuffle(tied);
            tied.iter().take(left).for_each(|&class| shares[class] += 1);
            left = left.saturating_sub(tied.len());
        }
    }
    shares
}
