use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::{Deliver, Folds, Splitter, kernel_shortcut, linear_shortcut};
use crate::models::{Data, Function, Model, Sample, Value};
use crate::scores::Score;
use crate::{Result, bail, memory, monitor};

/// A score for which more is better: R², or the negative of an error.
#[derive(Clone, Debug)]
pub enum Scorer {
    Named(Score),
    /// The score of a model that [has its own](crate::models::Abilities::has_own_score).
    Own,
    /// From a fitted model, `X` and `y` to a number.
    Custom(Function),
}

const NAMES: [(&str, Score); 4] = [
    ("r2", Score::R2),
    ("neg_mean_squared_error", Score::MeanSquaredError),
    ("neg_root_mean_squared_error", Score::RootMeanSquaredError),
    ("neg_mean_absolute_error", Score::MeanAbsoluteError),
];

impl Default for Scorer {
    fn default() -> Self {
        Self::Named(Score::R2)
    }
}

fn signed(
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
        if model.abilities().has_own_score { Self::Own } else { Self::default() }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, score)| Self::Named(score))
    }

    pub(crate) fn describe(&self) -> Value {
        match self {
            Self::Named(score) => {
                NAMES.iter().find(|(_, known)| known == score).expect("every score is named").0.into()
            }
            Self::Own => Value::None,
            Self::Custom(function) => Value::Function(function.clone()),
        }
    }

    /// The score of perfect predictions, if that is known.
    pub(super) fn perfect(&self) -> Option<f64> {
        if let Self::Named(score) = self { Some(f64::from(*score == Score::R2)) } else { None }
    }

    pub fn score(&self, model: &Model, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Result<f64> {
        match self {
            Self::Named(score) => signed(*score, y.view(), model.predict(x.clone())?.view(), weights),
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
        if matches!(self, Self::Named(Score::R2)) && folds.test(folds.len() - 1).len() == 1 {
            bail!("R² is undefined on a single held-out row"; "add scoring = \"neg_mean_squared_error\"");
        }
        Ok(())
    }
}

/// Checks the data once, so that errors give the caller's row numbers, and divides it.
pub(super) fn prepare(model: &Model, sample: &Sample, cv: &Splitter) -> Result<Folds> {
    if !model.abilities().predicts {
        bail!("{} makes no predictions to validate", model.label(); "put a regressor after it, with make_pipeline");
    }
    sample.targets()?;
    sample.check_shapes()?;
    sample.check_finite_for(model.abilities())?;
    if model.abilities().takes_kernel_matrix && sample.x.rows() != sample.x.columns() {
        bail!("a precomputed kernel must be square, but X is {} × {}", sample.x.rows(), sample.x.columns());
    }
    cv.folds(sample.x.rows())
}

fn fit_fold(model: &Model, sample: &Sample, folds: &Folds, index: usize) -> Result<(Model, Sample)> {
    let (train, test) = folds.split(sample, index, model.abilities().takes_kernel_matrix)?;
    let copy = model.unfitted();
    copy.fit_sample(&train)?;
    Ok((copy, test))
}

/// Delivers each candidate's held-out predictions. Shortcuts give what they can, and the rest is fitted fold by fold.
fn held_out(candidates: &[Model], sample: &Sample, folds: &Folds, deliver: &mut Deliver) -> Result<()> {
    monitor::as_one_job("cross-validation", |report| {
        let (mut waiting, mut done) = (vec![true; candidates.len()], 0);
        let total = candidates.len() * folds.len();
        let mut complete = |candidate: usize, mut predicted: Array2<f64>| {
            for index in 0..folds.len() {
                if folds.test(index).iter().any(|&row| predicted[[row, 0]].is_nan()) {
                    let (model, test) = fit_fold(&candidates[candidate], sample, folds, index)?;
                    let values = model.predict(test.x)?;
                    for (&row, values) in folds.test(index).iter().zip(values.view().rows()) {
                        predicted.row_mut(row).assign(&values);
                    }
                    report(done + index + 1, total)?;
                }
            }
            done += folds.len();
            report(done, total)?;
            deliver(candidate, predicted)
        };
        if sample.weights.is_none() {
            let mut tick_off = |candidate: usize, predicted| {
                waiting[candidate] = false;
                complete(candidate, predicted)
            };
            linear_shortcut::predict(candidates, sample, folds, &mut tick_off)?;
            kernel_shortcut::predict(candidates, sample, folds, &mut tick_off)?;
        }
        let shape = sample.targets()?.view().dim();
        (0..candidates.len()).filter(|&i| waiting[i]).try_for_each(|i| complete(i, Array2::from_elem(shape, f64::NAN)))
    })
}

/// Candidates × folds. If `pooled`, one score is taken of all the held-out predictions together.
pub(super) fn scores(
    candidates: &[Model],
    sample: &Sample,
    folds: &Folds,
    scorer: &Scorer,
    pooled: bool,
) -> Result<Array2<f64>> {
    let pooled = pooled && matches!(scorer, Scorer::Named(_));
    if !pooled {
        scorer.check_folds(folds)?;
    }
    let mut table = memory::zeros(candidates.len(), if pooled { 1 } else { folds.len() }, "the table of scores")?;
    let &Scorer::Named(score) = scorer else {
        let total = table.len();
        return monitor::as_one_job("cross-validation", |report| {
            for (done, ((candidate, index), entry)) in table.indexed_iter_mut().enumerate() {
                let (model, test) = fit_fold(&candidates[candidate], sample, folds, index)?;
                *entry = scorer.score(&model, &test.x, test.targets()?, test.weights())?;
                report(done + 1, total)?;
            }
            Ok(table)
        });
    };
    let truth = sample.targets()?.view();
    held_out(candidates, sample, folds, &mut |candidate, predicted| {
        for (index, entry) in table.row_mut(candidate).iter_mut().enumerate() {
            *entry = match *folds.test(index) {
                _ if pooled => signed(score, truth, predicted.view(), sample.weights())?,
                [row] => {
                    signed(score, truth.row(row).insert_axis(Axis(0)), predicted.row(row).insert_axis(Axis(0)), None)?
                }
                ref rows => {
                    let weights = sample.weights().map(|weights| weights.select(Axis(0), rows));
                    let part = |all: ArrayView2<f64>| {
                        Array2::from_shape_fn((rows.len(), all.ncols()), |(i, j)| all[[rows[i], j]])
                    };
                    signed(
                        score,
                        part(truth).view(),
                        part(predicted.view()).view(),
                        weights.as_ref().map(|weights| weights.view()),
                    )?
                }
            };
        }
        Ok(())
    })?;
    Ok(table)
}

/// The score on each fold of a copy of the model that was fitted on the other folds.
pub fn cross_val_score(model: &Model, sample: &Sample, cv: &Splitter, scorer: &Scorer) -> Result<Array1<f64>> {
    let folds = prepare(model, sample, cv)?;
    Ok(scores(std::slice::from_ref(model), sample, &folds, scorer, false)?.remove_axis(Axis(0)))
}

/// The prediction for each row by a copy of the model that was fitted without that row's fold.
pub fn cross_val_predict(model: &Model, sample: &Sample, cv: &Splitter) -> Result<Data> {
    let (folds, mut result) = (prepare(model, sample, cv)?, Array2::zeros((0, 0)));
    held_out(std::slice::from_ref(model), sample, &folds, &mut |_, predicted| {
        result = predicted;
        Ok(())
    })?;
    Ok(Data::shaped(result, sample.targets()?.is_vector()))
}
