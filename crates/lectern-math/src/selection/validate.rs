use lectern_host::clock::Instant;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::grid::configured;
use super::scorer::signed;
use super::{Deliver, Folds, Scorer, Splitter, kernel_shortcut, linear_shortcut};
use crate::models::jobs::{self, Jobs};
use crate::models::{Data, Kind, Model, Sample, Value};
use crate::{Result, bail, memory, monitor};

const TASK: &str = "cross-validation";

/// Checks the data once, so that errors give the caller's row numbers, and divides it.
pub(super) fn prepare(model: &Model, sample: &Sample, cv: &Splitter) -> Result<Folds> {
    if !model.kind().predicts() {
        bail!("{} makes no predictions to validate", model.label(); "put a regressor after it, with make_pipeline");
    }
    sample.targets()?;
    sample.check_shapes()?;
    model.check_values(sample)?;
    if model.abilities().takes_kernel_matrix && sample.x.rows() != sample.x.columns() {
        bail!("a precomputed kernel must be square, but X is {} × {}", sample.x.rows(), sample.x.columns());
    }
    cv.folds(sample, model.kind() == Kind::Classifier)
}

/// A fitted copy of the model, with the rows that it has seen and those that it has not.
fn fit_fold(model: &Model, sample: &Sample, folds: &Folds, index: usize) -> Result<(Model, Sample, Sample)> {
    let (train, test) = folds.split(sample, index, model.abilities().takes_kernel_matrix)?;
    let copy = model.unfitted();
    copy.fit_sample(&train)?;
    Ok((copy, train, test))
}

pub(super) fn score_on(part: &Sample, model: &Model, scorer: &Scorer) -> Result<f64> {
    scorer.score(model, &part.x, part.targets()?, part.weights())
}

/// Delivers the held-out predictions that can be had without fitting every fold.
fn shortcuts(candidates: &[Model], sample: &Sample, folds: &Folds, deliver: &mut Deliver) -> Result<()> {
    if sample.weights.is_some() || !folds.is_partition() {
        return Ok(());
    }
    monitor::as_one_job(TASK, |report| {
        let mut done = 0;
        let mut counting = |candidate, predicted| {
            done += 1;
            report(done, candidates.len())?;
            deliver(candidate, predicted)
        };
        linear_shortcut::predict(candidates, sample, folds, &mut counting)?;
        kernel_shortcut::predict(candidates, sample, folds, &mut counting)
    })
}

fn has_gaps(predicted: &Array2<f64>, rows: &[usize]) -> bool {
    rows.iter().any(|&row| predicted[[row, 0]].is_nan())
}

/// Fits the folds that have NaN in `predicted`, and fills them in, in the coding of the targets.
fn fill_gaps(predicted: &mut Array2<f64>, model: &Model, sample: &Sample, folds: &Folds) -> Result<()> {
    let waiting: Vec<usize> = (0..folds.len()).filter(|&fold| has_gaps(predicted, folds.test(fold))).collect();
    let parts = jobs::run(TASK, waiting.len(), Jobs::fitting(std::slice::from_ref(model), sample), |job| {
        let (model, _, test) = fit_fold(model, sample, folds, waiting[job])?;
        let (y, part) = (sample.targets()?, model.predict(test.x)?);
        let [known, part] = Data::in_one_coding([(y, "y"), (&part, "the prediction")])?;
        if known.texts(0) != y.texts(0) {
            bail!("{} predicted a class that is not in y", model.label());
        }
        Ok(part)
    })?;
    for (fold, part) in waiting.into_iter().zip(parts) {
        folds
            .test(fold)
            .iter()
            .zip(part.view().rows())
            .for_each(|(&row, values)| predicted.row_mut(row).assign(&values));
    }
    Ok(())
}

fn no_predictions(sample: &Sample) -> Result<Array2<f64>> {
    memory::filled(sample.x.rows(), sample.targets()?.columns(), f64::NAN, "the predictions")
}

/// Candidates × folds. If `pooled`, one score is taken of all the held-out predictions together.
pub(super) fn scores(
    candidates: &[Model],
    sample: &Sample,
    folds: &Folds,
    scorer: &Scorer,
    pooled: bool,
) -> Result<Array2<f64>> {
    monitor::warning_once(|| {
        let truth = sample.targets()?.view();
        if let (&Scorer::Named(score), true) = (scorer, pooled) {
            let mut scores = vec![None; candidates.len()];
            let complete = |candidate: usize, mut predicted| {
                fill_gaps(&mut predicted, &candidates[candidate], sample, folds)?;
                signed(score, truth, predicted.view(), sample.weights())
            };
            shortcuts(candidates, sample, folds, &mut |candidate, predicted| {
                complete(candidate, predicted).map(|score| scores[candidate] = Some(score))
            })?;
            let finish = |(candidate, score): (_, Option<f64>)| {
                score.map_or_else(|| complete(candidate, no_predictions(sample)?), Ok)
            };
            let scores: Result<Array1<f64>> = scores.into_iter().enumerate().map(finish).collect();
            return Ok(scores?.insert_axis(Axis(1)));
        }
        scorer.check_folds(folds)?;
        let mut table = memory::filled(candidates.len(), folds.len(), f64::NAN, "the table of scores")?;
        if let &Scorer::Named(score) = scorer {
            shortcuts(candidates, sample, folds, &mut |candidate, predicted| {
                for fold in (0..folds.len()).filter(|&fold| !has_gaps(&predicted, folds.test(fold))) {
                    let rows = folds.test(fold);
                    let part = |all: ArrayView2<f64>| {
                        Array2::from_shape_fn((rows.len(), all.ncols()), |(i, j)| all[[rows[i], j]])
                    };
                    table[[candidate, fold]] = signed(score, part(truth).view(), part(predicted.view()).view(), None)?;
                }
                Ok(())
            })?;
        }
        let waiting: Vec<_> = table.indexed_iter().filter(|(_, score)| score.is_nan()).map(|(at, _)| at).collect();
        let plan = Jobs::fitting(candidates, sample).staying_if(scorer.stays_on_thread());
        let scores = jobs::run(TASK, waiting.len(), plan, |job| {
            let (model, _, test) = fit_fold(&candidates[waiting[job].0], sample, folds, waiting[job].1)?;
            score_on(&test, &model, scorer)
        })?;
        waiting.into_iter().zip(scores).for_each(|(at, score)| table[at] = score);
        Ok(table)
    })
}

/// The score on each fold of a copy of the model that was fitted on the other folds.
pub fn cross_val_score(model: &Model, sample: &Sample, cv: &Splitter, scorer: &Scorer) -> Result<Array1<f64>> {
    let folds = prepare(model, sample, cv)?;
    Ok(scores(std::slice::from_ref(model), sample, &folds, scorer, false)?.remove_axis(Axis(0)))
}

/// The prediction for each row by a copy of the model that was fitted without that row's fold.
pub fn cross_val_predict(model: &Model, sample: &Sample, cv: &Splitter) -> Result<Data> {
    let (folds, y, mut predicted) = (prepare(model, sample, cv)?, sample.targets()?, no_predictions(sample)?);
    if !folds.is_partition() {
        bail!("{} does not test every row once, so it cannot predict each", cv.name(); "use KFold, or cross_val_score");
    }
    monitor::warning_once(|| {
        shortcuts(std::slice::from_ref(model), sample, &folds, &mut |_, known| {
            predicted = known;
            Ok(())
        })?;
        fill_gaps(&mut predicted, model, sample, &folds)
    })?;
    Ok(match model.kind() {
        Kind::Classifier => Data::shaped(predicted, true).with_codings(vec![y.coding(0).clone()]),
        _ => Data::shaped(predicted, y.is_vector()),
    })
}

/// What one fold showed.
#[derive(Clone, Debug)]
pub struct Validation {
    /// One for each scorer.
    pub test_scores: Vec<f64>,
    /// Empty unless they were asked for.
    pub train_scores: Vec<f64>,
    /// In seconds.
    pub fit_time: f64,
    pub score_time: f64,
    /// If it was asked for.
    pub model: Option<Model>,
}

/// Every fold of each candidate in turn.
fn validate(
    candidates: &[Model],
    sample: &Sample,
    folds: &Folds,
    scorers: &[Scorer],
    [scores_training, keeps_models]: [bool; 2],
) -> Result<Vec<Validation>> {
    scorers.iter().try_for_each(|scorer| scorer.check_folds(folds))?;
    let plan = Jobs::fitting(candidates, sample).staying_if(scorers.iter().any(Scorer::stays_on_thread));
    jobs::run(TASK, candidates.len().saturating_mul(folds.len()), plan, |job| {
        let start = Instant::now();
        let (model, train, test) = fit_fold(&candidates[job / folds.len()], sample, folds, job % folds.len())?;
        let fit_time = start.elapsed().as_secs_f64();
        let scores = |part| scorers.iter().map(|scorer| score_on(part, &model, scorer)).collect::<Result<Vec<_>>>();
        let (test_scores, score_time) = (scores(&test)?, start.elapsed().as_secs_f64() - fit_time);
        let train_scores = if scores_training { scores(&train)? } else { Vec::new() };
        Ok(Validation { test_scores, train_scores, fit_time, score_time, model: keeps_models.then_some(model) })
    })
}

/// Like [`cross_val_score`], with several scores of each fit.
pub fn cross_validate(
    model: &Model,
    sample: &Sample,
    cv: &Splitter,
    scorers: &[Scorer],
    scores_training: bool,
    keeps_models: bool,
) -> Result<Vec<Validation>> {
    validate(
        std::slice::from_ref(model),
        sample,
        &prepare(model, sample, cv)?,
        scorers,
        [scores_training, keeps_models],
    )
}

/// The training scores and the test scores, with a row for each value of one setting and a column for each fold.
pub fn validation_curve(
    model: &Model,
    sample: &Sample,
    (name, values): (&str, &[Value]),
    cv: &Splitter,
    scorer: &Scorer,
) -> Result<[Array2<f64>; 2]> {
    memory::check(values.len(), 64, "the models to try")?;
    let candidates = values.iter().map(|value| configured(model, &[(name.to_owned(), value.clone())]));
    let candidates = candidates.collect::<Result<Vec<_>>>()?;
    let folds = prepare(strictest(&candidates)?, sample, cv)?;
    let results = validate(&candidates, sample, &folds, std::slice::from_ref(scorer), [true, false])?;
    let table = |score: fn(&Validation) -> f64| {
        Array2::from_shape_fn((values.len(), folds.len()), |(value, fold)| score(&results[value * folds.len() + fold]))
    };
    Ok([table(|result| result.train_scores[0]), table(|result| result.test_scores[0])])
}

/// The candidate that asks most of the data.
pub(super) fn strictest(candidates: &[Model]) -> Result<&Model> {
    let Some(first) = candidates.first() else { bail!("the grid is empty") };
    Ok(candidates.iter().find(|model| model.abilities().takes_kernel_matrix).unwrap_or(first))
}
