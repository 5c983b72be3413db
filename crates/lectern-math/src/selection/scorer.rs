//! What a fitted model is judged by.

use ndarray::{ArrayView1, ArrayView2, s};

use super::Folds;
use crate::models::{Data, Function, Kind, Model, Value, setting};
use crate::scores::{self, Average, Confusion, Rate, Score};
use crate::{Result, bail};

/// A score for which more is better, so that an error counts as its negative.
#[derive(Clone, Debug)]
pub enum Scorer {
    Named(Score),
    OfClasses(ClassScore),
    /// The score of a model that [has its own](crate::models::Abilities::has_own_score).
    Own,
    /// From a fitted model, `X` and `y` to a number.
    Custom(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassScore {
    Accuracy,
    BalancedAccuracy,
    Rate(Rate, Average),
    LogLoss,
    RocAuc { against_rest: bool },
}

fn named_scorers() -> impl Iterator<Item = (String, Scorer)> {
    let plain = [
        ("r2", Scorer::Named(Score::R2)),
        ("neg_mean_squared_error", Scorer::Named(Score::MeanSquaredError)),
        ("neg_root_mean_squared_error", Scorer::Named(Score::RootMeanSquaredError)),
        ("neg_mean_absolute_error", Scorer::Named(Score::MeanAbsoluteError)),
        ("accuracy", Scorer::OfClasses(ClassScore::Accuracy)),
        ("balanced_accuracy", Scorer::OfClasses(ClassScore::BalancedAccuracy)),
        ("neg_log_loss", Scorer::OfClasses(ClassScore::LogLoss)),
        ("roc_auc", Scorer::OfClasses(ClassScore::RocAuc { against_rest: false })),
        ("roc_auc_ovr", Scorer::OfClasses(ClassScore::RocAuc { against_rest: true })),
    ];
    let rates = [("precision", Rate::Precision), ("recall", Rate::Recall), ("f1", Rate::F1)];
    let averages = [
        ("", Average::Binary),
        ("_micro", Average::Micro),
        ("_macro", Average::Macro),
        ("_weighted", Average::Weighted),
    ];
    let rates = rates.into_iter().flat_map(move |(name, rate)| {
        averages
            .map(|(suffix, average)| (format!("{name}{suffix}"), Scorer::OfClasses(ClassScore::Rate(rate, average))))
    });
    plain.into_iter().map(|(name, scorer)| (name.to_owned(), scorer)).chain(rates)
}

setting!(Scorer, "\"r2\", \"neg_mean_squared_error\", \"neg_root_mean_squared_error\", \"neg_mean_absolute_error\", \
    \"accuracy\", \"balanced_accuracy\", \"precision\", \"recall\", \"f1\" (these three also with \"_macro\", \"_micro\" \
    or \"_weighted\"), \"neg_log_loss\", \"roc_auc\", \"roc_auc_ovr\" or a function of a model, X and y", {
    Value::None => Self::default(),
    Value::Text(name) => named_scorers().find(|(known, _)| known == name)?.1,
    Value::Function(function) => Self::Custom(function.clone()),
}, |scorer| match scorer {
    Self::Custom(function) => Value::Function(function.clone()),
    _ => scorer.name().map(Value::Text).unwrap_or_default(),
});

impl Default for Scorer {
    fn default() -> Self {
        Self::Named(Score::R2)
    }
}

pub(super) fn signed(
    score: Score,
    truth: ArrayView2<f64>,
    predicted: ArrayView2<f64>,
    weights: Option<ArrayView1<f64>>,
) -> Result<f64> {
    Ok(score.of(truth, predicted, weights)? * if score == Score::R2 { 1.0 } else { -1.0 })
}

impl Scorer {
    /// What a model is judged by when nothing is named.
    pub fn usual_for(model: &Model) -> Self {
        match model.kind() {
            _ if model.abilities().has_own_score => Self::Own,
            Kind::Classifier => Self::OfClasses(ClassScore::Accuracy),
            _ => Self::default(),
        }
    }

    fn name(&self) -> Option<String> {
        let is_same = |other: &Self| match (self, other) {
            (Self::Named(own), Self::Named(other)) => own == other,
            (Self::OfClasses(own), Self::OfClasses(other)) => own == other,
            _ => false,
        };
        named_scorers().find(|(_, scorer)| is_same(scorer)).map(|(name, _)| name)
    }

    /// The score of perfect predictions, if that is known.
    pub(super) fn perfect(&self) -> Option<f64> {
        match *self {
            Self::Named(score) => Some(f64::from(score == Score::R2)),
            Self::OfClasses(score) => Some(f64::from(score != ClassScore::LogLoss)),
            _ => None,
        }
    }

    pub(super) fn stays_on_thread(&self) -> bool {
        matches!(self, Self::Custom(function) if function.stays_on_thread())
    }

    pub fn score(&self, model: &Model, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        match self {
            Self::Named(score) => {
                y.refuse_text("y", "score classes by \"accuracy\", \"f1_macro\" or \"neg_log_loss\"")?;
                signed(*score, y.view(), model.predict(x.clone())?.view(), weights)
            }
            Self::OfClasses(score) => score.of(model, x, y, weights),
            Self::Own => model.usual_score(x, y, weights),
            Self::Custom(function) => {
                let result = function.call(vec![model.clone().into(), x.clone().into(), y.clone().into()])?;
                match result.number().filter(|score| !score.is_nan()) {
                    Some(score) => Ok(score),
                    None => {
                        bail!("the scoring function gave {result}"; "it must give a number, larger for a better model")
                    }
                }
            }
        }
    }

    pub(super) fn check_folds(&self, folds: &Folds) -> Result<()> {
        if matches!(self, Self::Named(Score::R2)) && (0..folds.len()).any(|fold| folds.test(fold).len() == 1) {
            bail!("R² is undefined on a single held-out row"; "add scoring = \"neg_mean_squared_error\"");
        }
        Ok(())
    }
}

impl ClassScore {
    fn of(self, model: &Model, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        let confusion = || Confusion::new(y, &model.predict(x.clone())?, None, weights);
        match self {
            Self::Accuracy => scores::accuracy(y, &model.predict(x.clone())?, weights),
            Self::BalancedAccuracy => Ok(confusion()?.balanced_accuracy()),
            Self::Rate(rate, average) => confusion()?.rate(rate, average, None, None),
            Self::LogLoss => {
                Ok(-scores::log_loss(y, model.predict_proba(x.clone())?.view(), Some(&model.classes()?), weights)?)
            }
            Self::RocAuc { against_rest: true } => {
                scores::roc_auc(y, &model.predict_proba(x.clone())?.into(), true, weights)
            }
            Self::RocAuc { against_rest: false } => {
                // The decision function still tells rows apart where their probabilities round to one.
                let ranks = model.decision_function(x.clone()).or_else(|error| match error.kind() {
                    lectern_host::ErrorKind::Invalid => {
                        Ok(model.predict_proba(x.clone())?.slice_move(s![.., -1]).into())
                    }
                    _ => Err(error),
                })?;
                scores::roc_auc(y, &ranks, false, weights)
            }
        }
    }
}
