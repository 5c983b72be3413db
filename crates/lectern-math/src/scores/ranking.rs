//! Scores of a classifier's probabilities, or of any numbers by which it ranks the rows.

use ndarray::{ArrayView1, ArrayView2};

use super::confusion::{check_lengths, find_positive};
use crate::data::{Classes, Data};
use crate::linalg::checks;
use crate::{Result, bail, memory, monitor};

/// The rates of false and true positives when the rows that score each threshold or more are called positive.
#[derive(Clone, Debug, Default)]
pub struct RocCurve {
    pub false_positive: Vec<f64>,
    pub true_positive: Vec<f64>,
    /// Descending, from infinity.
    pub thresholds: Vec<f64>,
}

impl RocCurve {
    /// The `positive` class is by default 1, or true.
    pub fn new(truth: &Data, scores: &Data, positive: Option<&Data>, weights: Option<ArrayView1<f64>>) -> Result<Self> {
        let classes = ranked_classes(truth, scores, weights)?;
        if classes.count() > 2 && positive.is_none() {
            bail!("a ROC curve is of two classes, but y_true has {}", classes.count();
                "give pos_label, to set one class against the rest");
        }
        let positive = find_positive(&classes.labels, positive)?.unwrap_or_default();
        Self::of_class(&classes, positive, single_column(scores)?, weights)
    }

    fn of_class(
        classes: &Classes,
        positive: usize,
        scores: ArrayView1<f64>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<Self> {
        memory::check(scores.len(), 5, "a ROC curve")?;
        // A negative row's weight has a minus sign.
        let signed = |(row, &score): (usize, &f64)| {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            (weight > 0.0).then_some((score, if classes.of_rows[row] == positive { weight } else { -weight }))
        };
        let mut rows: Vec<(f64, f64)> = scores.iter().enumerate().filter_map(signed).collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        monitor::interrupt().check()?;
        let (mut curve, mut wrong, mut right) = (Self::default(), 0.0, 0.0);
        curve.push(0.0, 0.0, f64::INFINITY);
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            for &(_, weight) in tied {
                wrong -= weight.min(0.0);
                right += weight.max(0.0);
            }
            curve.push(wrong, right, tied[0].0);
        }
        if wrong == 0.0 || right == 0.0 {
            bail!("a ROC curve needs rows of both classes, but only one has any weight");
        }
        Ok(curve.scaled(wrong, right))
    }

    fn push(&mut self, false_positive: f64, true_positive: f64, threshold: f64) {
        self.false_positive.push(false_positive);
        self.true_positive.push(true_positive);
        self.thresholds.push(threshold);
    }

    fn scaled(mut self, negatives: f64, positives: f64) -> Self {
        self.false_positive.iter_mut().for_each(|count| *count /= negatives);
        self.true_positive.iter_mut().for_each(|count| *count /= positives);
        self
    }

    /// Without the points that lie halfway between their neighbours, as scikit-learn gives it.
    #[must_use]
    pub fn thinned(&self) -> Self {
        let bends =
            |rates: &[f64], at: usize| (rates[at + 1] - 2.0 * rates[at] + rates[at - 1]).abs() > 8.0 * f64::EPSILON;
        let (mut kept, last) = (Self::default(), self.thresholds.len() - 1);
        for at in 0..=last {
            if at <= 1 || at == last || bends(&self.false_positive, at) || bends(&self.true_positive, at) {
                kept.push(self.false_positive[at], self.true_positive[at], self.thresholds[at]);
            }
        }
        kept
    }

    pub fn area(&self) -> f64 {
        trapezoids(&self.false_positive, &self.true_positive)
    }
}

fn trapezoids(x: &[f64], y: &[f64]) -> f64 {
    x.windows(2).zip(y.windows(2)).map(|(x, y)| (x[1] - x[0]) * (y[0] + y[1]) / 2.0).sum()
}

/// The area under the straight lines through some points, whose `x` only rises or only falls.
pub fn area_under(x: &[f64], y: &[f64]) -> Result<f64> {
    if x.len() != y.len() || x.len() < 2 {
        bail!("x has {} values and y has {}", x.len(), y.len(); "give the same number of each, and two at least");
    }
    match (x.is_sorted(), x.iter().rev().is_sorted()) {
        (false, false) => bail!("x neither rises nor falls all the way"; "sort the points by x"),
        (rises, _) => Ok(trapezoids(x, y) * if rises { 1.0 } else { -1.0 }),
    }
}

fn ranked_classes(truth: &Data, scores: &Data, weights: Option<ArrayView1<f64>>) -> Result<Classes> {
    check_lengths(truth, scores.rows(), "y_score", weights)?;
    scores.check_finite("y_score")?;
    let classes = Classes::of(truth, "y_true")?;
    if classes.count() == 1 {
        bail!("a ROC curve needs rows of both classes, but every row is of the class {}", classes.labels.label(0);
            "split the data with `stratify = y`, or into fewer folds");
    }
    Ok(classes)
}

fn single_column(scores: &Data) -> Result<ArrayView1<'_, f64>> {
    if scores.columns() != 1 {
        bail!("y_score has {} columns, where one is needed", scores.columns();
            "give the positive class's: model.predict_proba(X)[:, 1]");
    }
    Ok(scores.view().index_axis_move(ndarray::Axis(1), 0))
}

/// The area under the ROC curve of the later of two classes. With `against_rest` there may be more, each with a column
/// of `scores`, and it is the mean of their areas.
pub fn roc_auc(truth: &Data, scores: &Data, against_rest: bool, weights: Option<ArrayView1<f64>>) -> Result<f64> {
    let classes = ranked_classes(truth, scores, weights)?;
    let count = classes.count();
    if count == 2 && !(against_rest && scores.columns() > 1) {
        return Ok(RocCurve::of_class(&classes, 1, single_column(scores)?, weights)?.area());
    }
    if !against_rest {
        bail!("a ROC curve is of two classes, but y_true has {count}";
            "to set each against the rest, give multi_class = \"ovr\", or in validation scoring = \"roc_auc_ovr\"");
    }
    if scores.columns() != count {
        bail!("y_true has {count} classes, but y_score has {} columns", scores.columns(); "give model.predict_proba(X)");
    }
    let area = |class| Ok(RocCurve::of_class(&classes, class, scores.view().column(class), weights)?.area());
    Ok((0..count).map(area).sum::<Result<f64>>()? / count as f64)
}

/// The mean of minus the logarithm of the chance given to the true class. `chances` has a column for each of `labels`,
/// which are by default those of `truth`, ascending; of two classes, it may have the later one's alone.
pub fn log_loss(
    truth: &Data,
    chances: ArrayView2<f64>,
    labels: Option<&Data>,
    weights: Option<ArrayView1<f64>>,
) -> Result<f64> {
    check_lengths(truth, chances.nrows(), "y_pred", weights)?;
    checks::finite(chances, "y_pred")?;
    let [truth, labels] = Data::in_one_coding([(truth, "y_true"), (labels.unwrap_or(truth), "labels")])?;
    let known = Classes::of(&labels, "labels")?.labels;
    if known.rows() != chances.ncols().max(2) || chances.ncols() == 0 {
        bail!("the labels are of {} classes, but y_pred is of {}", known.rows(), chances.ncols().max(2);
            "give model.predict_proba(X), and `labels = model.classes_` if y_true lacks a class");
    }
    if let Some(chance) = chances.iter().find(|chance| !(0.0..=1.0).contains(*chance)) {
        bail!("y_pred has the value {chance:?}, which is not a probability"; "give model.predict_proba(X)");
    }
    let (known, mut sum) = (known.view().column(0).to_vec(), 0.0);
    for (row, (label, chances)) in truth.view().iter().zip(chances.rows()).enumerate() {
        let class = known.partition_point(|other| other < label);
        if known.get(class) != Some(label) {
            bail!("row {row} is of the class {}, which has no probability", truth.label(row);
                "fit the model on rows of every class, and name them all in labels");
        }
        if chances.len() > 1 && (chances.sum() - 1.0).abs() > 1e-2 {
            bail!("the probabilities of row {row} add up to {:?}", chances.sum(); "divide each row by its sum");
        }
        let chance = match (chances.len(), class) {
            (1, 0) => 1.0 - chances[0],
            (1, _) => chances[0],
            _ => chances[class],
        };
        sum -= weights.map_or(1.0, |weights| weights[row]) * chance.clamp(f64::EPSILON, 1.0 - f64::EPSILON).ln();
    }
    Ok(sum / weights.map_or(truth.rows() as f64, |weights| weights.sum()))
}
