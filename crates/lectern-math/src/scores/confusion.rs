//! Scores of predicted classes.

use ndarray::{Array1, Array2, ArrayView1};

use crate::data::{Data, check_weights, distinct};
use crate::text::listing;
use crate::{Result, bail, memory, monitor};

/// A share of one class's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// Of the rows predicted to be in the class, those that are.
    Precision,
    /// Of the rows in the class, those predicted to be.
    Recall,
    /// The harmonic mean of the two.
    F1,
}

/// How the rates of several classes make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// That of the positive class, of two.
    Binary,
    /// Of all the rows together.
    Micro,
    Macro,
    /// By the classes' sizes.
    Weighted,
}

/// True and predicted classes, side by side.
pub struct Confusion<'a> {
    labels: Data,
    /// Positions among the labels. A label that is not among them has the position after the last.
    pairs: Vec<[usize; 2]>,
    weights: Option<ArrayView1<'a, f64>>,
}

pub(super) fn check_lengths(truth: &Data, rows: usize, name: &str, weights: Option<ArrayView1<f64>>) -> Result<()> {
    if truth.rows() != rows {
        bail!("y_true has {} values but {name} has {rows}", truth.rows(); "give one prediction for each true value");
    }
    if rows == 0 {
        bail!("there are no values to score");
    }
    truth.check_labels("y_true")?;
    weights.map_or(Ok(()), |weights| check_weights(weights, rows))
}

/// The share of the rows whose class is predicted.
pub fn accuracy(truth: &Data, predicted: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
    check_lengths(truth, predicted.rows(), "y_pred", weights)?;
    predicted.check_labels("y_pred")?;
    let [truth, predicted] = Data::in_one_coding([(truth, "y_true"), (predicted, "y_pred")])?;
    let (truth, predicted) = (truth.view(), predicted.view());
    let hits = truth.column(0).into_iter().zip(predicted.column(0)).map(|(a, b)| f64::from(a == b));
    Ok(match weights {
        Some(weights) => hits.zip(weights).map(|(hit, weight)| hit * weight).sum::<f64>() / weights.sum(),
        None => hits.sum::<f64>() / truth.nrows() as f64,
    })
}

/// Where `positive` is among `labels`, if it is. By default it is 1, or true.
pub(super) fn find_positive(labels: &Data, positive: Option<&Data>) -> Result<Option<usize>> {
    let (one, names) = (Data::from(Array1::ones(1)), || listing((0..labels.rows()).map(|row| labels.label(row))));
    let refuse = || {
        bail!("the positive class must be named, since the classes are {}", names();
            "give pos_label, as in `pos_label = {}`; in validation, use scoring = \"f1_macro\" or make y a mask",
            match labels.label(labels.rows() - 1) { text if labels.texts(0).is_some() => format!("{text:?}"), other => other })
    };
    if positive.is_none() && labels.texts(0).is_some() {
        return refuse();
    }
    let [known, wanted] = Data::in_one_coding([(labels, "y_true"), (positive.unwrap_or(&one), "pos_label")])?;
    match (known.view().iter().position(|label| wanted.view().first() == Some(label)), positive) {
        (None, None) if labels.rows() > 1 => refuse(),
        (None, Some(positive)) if labels.rows() > 1 => {
            bail!("pos_label is {}, which is not a class", positive.label(0); "the classes are {}", names())
        }
        (found, _) => Ok(found),
    }
}

impl<'a> Confusion<'a> {
    /// The classes are `labels` in their order, or all that occur, ascending.
    pub fn new(
        truth: &Data,
        predicted: &Data,
        labels: Option<&Data>,
        weights: Option<ArrayView1<'a, f64>>,
    ) -> Result<Self> {
        check_lengths(truth, predicted.rows(), "y_pred", weights)?;
        predicted.check_labels("y_pred")?;
        labels.map(|labels| labels.check_labels("labels")).transpose()?;
        let [truth, predicted, given] =
            Data::in_one_coding([(truth, "y_true"), (predicted, "y_pred"), (labels.unwrap_or(truth), "labels")])?;
        let (a, b) = (truth.view(), predicted.view());
        let (a, b) = (a.column(0), b.column(0));
        let found = distinct(a.iter().chain(b).copied());
        let order = if labels.is_some() { given.view().column(0).to_vec() } else { found.clone() };
        if distinct(order.iter().copied()).len() < order.len() {
            bail!("labels names a class twice");
        }
        let mut positions = vec![order.len(); found.len()];
        let rank = |value: &f64| found.partition_point(|label| label < value);
        for (position, label) in order.iter().enumerate().filter(|(_, label)| found.get(rank(label)) == Some(label)) {
            positions[rank(label)] = position;
        }
        if positions.iter().all(|&position| position == order.len()) {
            bail!("none of the labels occurs in y_true or y_pred");
        }
        let mut pairs = memory::with_capacity(a.len(), "the rows' classes")?;
        pairs.extend(a.iter().zip(b).map(|(a, b)| [positions[rank(a)], positions[rank(b)]]));
        let labels = Data::from(Array1::from(order)).with_codings(vec![truth.coding(0).clone()]);
        Ok(Self { labels, pairs, weights })
    }

    fn weighted_pairs(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        self.pairs.iter().enumerate().map(|(row, &pair)| (pair, self.weights.map_or(1.0, |weights| weights[row])))
    }

    /// A row for each true class, and a column for each predicted one.
    pub fn matrix(&self) -> Result<Array2<f64>> {
        let mut matrix = memory::zeros(self.labels.rows(), self.labels.rows(), "a confusion matrix")?;
        for (pair, weight) in self.weighted_pairs() {
            matrix.get_mut(pair).into_iter().for_each(|count| *count += weight);
        }
        Ok(matrix)
    }

    /// For each class: its rows that are predicted, all its rows, and all the rows predicted to be in it.
    fn counts(&self) -> Vec<[f64; 3]> {
        let mut counts = vec![[0.0; 3]; self.labels.rows() + 1];
        for ([truth, predicted], weight) in self.weighted_pairs() {
            counts[truth][0] += weight * f64::from(truth == predicted);
            counts[truth][1] += weight;
            counts[predicted][2] += weight;
        }
        counts.pop();
        counts
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls: Vec<f64> =
            self.counts().iter().filter(|[_, rows, _]| *rows > 0.0).map(|[hits, rows, _]| hits / rows).collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// The rate of each class. One of no rows is `undefined`, or by default zero with a warning.
    pub fn rates(&self, rate: Rate, undefined: Option<f64>) -> Array1<f64> {
        let of_class =
            |(class, counts)| rate.of(counts, undefined, || format!("the class {}", self.labels.label(class)));
        self.counts().into_iter().enumerate().map(of_class).collect()
    }

    pub fn rate(&self, rate: Rate, average: Average, positive: Option<&Data>, undefined: Option<f64>) -> Result<f64> {
        let counts = self.counts();
        if average == Average::Binary {
            if counts.len() > 2 {
                bail!("there are {} classes, and this score is by default of two", counts.len();
                    "give average = \"macro\", \"weighted\" or \"micro\", or () for each class's; \
                     in validation, scoring = \"f1_macro\" and so on");
            }
            let counts = find_positive(&self.labels, positive)?.map_or([0.0; 3], |class| counts[class]);
            return Ok(rate.of(counts, undefined, || "the positive class".to_owned()));
        }
        if positive.is_some() {
            bail!("pos_label does nothing when the classes are averaged"; "leave out one of pos_label and average");
        }
        if average == Average::Micro {
            let total = std::array::from_fn(|which| counts.iter().map(|counts| counts[which]).sum());
            return Ok(rate.of(total, undefined, || "any of the classes".to_owned()));
        }
        let by_size = average == Average::Weighted && counts.iter().any(|[_, rows, _]| *rows > 0.0);
        let shares = counts.iter().map(|[_, rows, _]| if by_size { *rows } else { 1.0 });
        let defined = self.rates(rate, undefined).into_iter().zip(shares).filter(|(rate, _)| !rate.is_nan());
        let (sum, total) = defined.fold((0.0, 0.0), |(sum, total), (rate, share)| (sum + rate * share, total + share));
        Ok(sum / total)
    }
}

impl Rate {
    fn of(self, [hits, rows, predicted]: [f64; 3], undefined: Option<f64>, class: impl Fn() -> String) -> f64 {
        let (whole, name, verb) = match self {
            Self::Precision => (predicted, "precision", "is predicted to be"),
            Self::Recall => (rows, "recall", "is"),
            Self::F1 => (rows.midpoint(predicted), "F1", "is, or is predicted to be,"),
        };
        if whole > 0.0 {
            return hits / whole;
        }
        undefined.unwrap_or_else(|| {
            monitor::warn(format!(
                "{name} is taken as 0, since no row {verb} in {}. Give zero_division to choose the value",
                class()
            ));
            0.0
        })
    }
}
