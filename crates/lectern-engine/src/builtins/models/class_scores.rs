use lectern_math::models::Data;
use lectern_math::scores::{self, Average, Confusion, Rate, RocCurve};
use ndarray::{Array1, ArrayView1};

use super::convert::vector;
use super::labels::{Label, Labels};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected};
use crate::{Result, bail};

pub(crate) const CLASS_SCORES: Group = Group {
    title: "Scores of classes",
    builtins: &[
        Builtin::new(
            "accuracy_score(y_true, y_pred, *, sample_weight = ())",
            "The share of the rows whose class is predicted. Labels are whole numbers, a mask or text.",
            "accuracy_score([\"a\", \"b\", \"b\", \"c\"], [\"a\", \"b\", \"c\", \"c\"])",
            |call| {
                let ((truth, weights), Labels(predicted)) = (truth(call)?, call.take("y_pred")?);
                Ok(scores::accuracy(&truth, &predicted, view(&weights))?.into())
            },
        ),
        Builtin::new(
            "balanced_accuracy_score(y_true, y_pred, *, sample_weight = ())",
            "The mean of the classes' recalls, so that a rare class counts as much as a common one.",
            "balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0])",
            |call| {
                let ((truth, weights), Labels(predicted)) = (truth(call)?, call.take("y_pred")?);
                Ok(Confusion::new(&truth, &predicted, None, view(&weights))?.balanced_accuracy().into())
            },
        ),
        Builtin::new(
            "precision_score(y_true, y_pred, *, labels = (), pos_label = (), average = \"binary\", sample_weight = (), \
             zero_division = \"warn\")",
            "Of the rows predicted to be in the class `pos_label` (by default 1, or true), the share that are. For \
             more than two classes, `average` is \"macro\", \"weighted\", \"micro\", or () for each class's. A share of \
             no rows is `zero_division`: by default 0, with a warning.",
            "precision_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])",
            |call| rate(call, Rate::Precision),
        ),
        Builtin::new(
            "recall_score(y_true, y_pred, *, labels = (), pos_label = (), average = \"binary\", sample_weight = (), \
             zero_division = \"warn\")",
            "Of the rows in the class, the share predicted to be. The arguments are those of `precision_score`.",
            "recall_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])",
            |call| rate(call, Rate::Recall),
        ),
        Builtin::new(
            "f1_score(y_true, y_pred, *, labels = (), pos_label = (), average = \"binary\", sample_weight = (), \
             zero_division = \"warn\")",
            "The harmonic mean of precision and recall. The arguments are those of `precision_score`.",
            "f1_score([0, 0, 1, 1, 1], [0, 1, 1, 0, 0])",
            |call| rate(call, Rate::F1),
        ),
        Builtin::new(
            "confusion_matrix(y_true, y_pred, *, labels = (), sample_weight = (), normalize = ())",
            "Counts with a row for each true class and a column for each predicted one, ascending or in the order of \
             `labels`. `normalize` is \"true\", \"pred\" or \"all\", for shares of each row, each column or the whole.",
            "confusion_matrix([0, 0, 1, 1, 1], [0, 1, 1, 1, 0])",
            confusion_matrix,
        ),
        Builtin::new(
            "log_loss(y_true, y_pred, *, sample_weight = (), labels = ())",
            "The mean of −log of the probability given to the true class. `y_pred` is as from `predict_proba`, or a \
             vector for the later of two classes. Give `labels` if `y_true` lacks a class.",
            "log_loss([0, 1, 1], [0.1, 0.8, 0.5])",
            |call| {
                let ((truth, weights), chances) = (truth(call)?, call.take::<Data>("y_pred")?);
                let weights = view(&weights);
                Ok(scores::log_loss(&truth, chances.view(), labels(call)?.as_ref(), weights)?.into())
            },
        ),
        Builtin::new(
            "roc_curve(y_true, y_score, *, pos_label = (), sample_weight = (), drop_intermediate = true)",
            "`[fpr, tpr, thresholds]`: the shares of the negative and of the positive rows that score each threshold \
             or more.",
            "let [fpr, tpr, thresholds] = roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]);\nplot(fpr, tpr);",
            |call| {
                let ((truth, weights), ranks) = (truth(call)?, call.take("y_score")?);
                let curve = RocCurve::new(&truth, &ranks, positive(call)?.as_ref(), view(&weights))?;
                let curve = if call.get("drop_intermediate")? { curve.thinned() } else { curve };
                let parts = [curve.false_positive, curve.true_positive, curve.thresholds];
                Ok(Vec::from(parts.map(Array1::from)).into_value())
            },
        ),
        Builtin::new(
            "roc_auc_score(y_true, y_score, *, sample_weight = (), multi_class = \"raise\")",
            "The area under the ROC curve: the chance that a row of the later class outscores one of the earlier. With \
             `multi_class = \"ovr\"` and a column for each class, the mean of each one's area against the rest.",
            "roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])",
            |call| {
                let against_rest = choice(call, "multi_class", [("raise", false), ("ovr", true)])? == Some(true);
                let ((truth, weights), ranks) = (truth(call)?, call.take("y_score")?);
                Ok(scores::roc_auc(&truth, &ranks, against_rest, view(&weights))?.into())
            },
        ),
        Builtin::new(
            "auc(x, y)",
            "The area under the lines through some points.",
            "auc([0, 0.5, 1], [0, 1, 1])",
            |call| {
                let points = |name| -> Result<_> { Ok(vector(call, name)?.unwrap_or_default().to_vec()) };
                Ok(scores::area_under(&points("x")?, &points("y")?)?.into())
            },
        ),
    ],
};

fn truth(call: &mut Call) -> Result<(Data, Option<Array1<f64>>)> {
    Ok((call.take::<Labels>("y_true")?.0, vector(call, "sample_weight")?))
}

fn view(weights: &Option<Array1<f64>>) -> Option<ArrayView1<'_, f64>> {
    weights.as_ref().map(|weights| weights.view())
}

fn labels(call: &mut Call) -> Result<Option<Data>> {
    Ok(call.take::<Option<Labels>>("labels")?.map(|labels| labels.0))
}

fn positive(call: &mut Call) -> Result<Option<Data>> {
    Ok(call.take::<Option<Label>>("pos_label")?.map(|label| label.0))
}

/// What a word stands for, or `None` for `()`.
fn choice<T: Copy, const N: usize>(call: &Call, name: &str, choices: [(&str, T); N]) -> Result<Option<T>> {
    let Some(word) = call.get::<Option<String>>(name)? else { return Ok(None) };
    let wanted = || format!("one of {}", choices.map(|(known, _)| format!("{known:?}")).join(", "));
    let found = choices.iter().find(|(known, _)| *known == word);
    found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| call.blame(name, expected(&wanted(), &word.into())))
}

fn rate(call: &mut Call, rate: Rate) -> Result<Value> {
    let averages = [
        ("binary", Average::Binary),
        ("macro", Average::Macro),
        ("weighted", Average::Weighted),
        ("micro", Average::Micro),
    ];
    let undefined = match call.get::<String>("zero_division") {
        Ok(word) if word == "warn" => None,
        _ => Some(call.get("zero_division")?),
    };
    let (average, labels, positive) = (choice(call, "average", averages)?, labels(call)?, positive(call)?);
    if average == Some(Average::Binary) && labels.is_some() {
        bail!("labels chooses the classes to average"; "give `average` too, or name one class with pos_label");
    }
    let ((truth, weights), Labels(predicted)) = (truth(call)?, call.take("y_pred")?);
    let confusion = Confusion::new(&truth, &predicted, labels.as_ref(), view(&weights))?;
    Ok(match average {
        Some(average) => confusion.rate(rate, average, positive.as_ref(), undefined)?.into(),
        None => confusion.rates(rate, undefined).into_value(),
    })
}

fn confusion_matrix(call: &mut Call) -> Result<Value> {
    let ((truth, weights), Labels(predicted)) = (truth(call)?, call.take("y_pred")?);
    let mut matrix = Confusion::new(&truth, &predicted, labels(call)?.as_ref(), view(&weights))?.matrix()?;
    if let Some(axes) = choice(call, "normalize", [("true", &[1][..]), ("pred", &[0]), ("all", &[0, 1])])? {
        let sum =
            |sums: ndarray::Array2<f64>, &axis| sums.sum_axis(ndarray::Axis(axis)).insert_axis(ndarray::Axis(axis));
        let totals = axes.iter().fold(matrix.clone(), sum);
        matrix.zip_mut_with(&totals, |count, &total| *count = if total > 0.0 { *count / total } else { 0.0 });
    }
    Ok(matrix.into_value())
}
