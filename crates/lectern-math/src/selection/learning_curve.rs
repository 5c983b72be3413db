use ndarray::Array2;

use super::validate::prepare;
use super::{Scorer, Splitter};
use crate::models::{Model, Randomness, Sample};
use crate::random::Random;
use crate::scores::Score;
use crate::{Result, bail, memory, monitor};

#[derive(Clone, Debug)]
pub struct LearningCurve {
    /// Ascending numbers of training rows.
    pub sizes: Vec<usize>,
    /// Sizes × folds.
    pub train_scores: Array2<f64>,
    pub test_scores: Array2<f64>,
}

/// Scores of the model as it is given more of each fold's training rows.
/// `sizes` are fractions of those rows if none is above one, and otherwise numbers of rows.
pub fn learning_curve(
    model: &Model,
    sample: &Sample,
    sizes: &[f64],
    cv: &Splitter,
    scorer: &Scorer,
    shuffle: Option<&Randomness>,
) -> Result<LearningCurve> {
    let folds = prepare(model, sample, cv)?;
    scorer.check_folds(&folds)?;
    let most = sample.x.rows() - folds.test(0).len();
    let fractions = sizes.iter().all(|&size| size <= 1.0);
    if let Some(size) =
        sizes.iter().find(|&&size| !(size > 0.0 && (fractions || (size.fract() == 0.0 && size <= most as f64))))
    {
        bail!("a training size of {size} is not possible"; "give fractions up to 1, or whole numbers of rows up to {most}");
    }
    let mut sizes: Vec<usize> =
        sizes.iter().map(|&size| (if fractions { size * most as f64 } else { size } as usize).max(1)).collect();
    sizes.sort_unstable();
    sizes.dedup();
    if sizes.first() == Some(&1) && matches!(scorer, Scorer::Named(Score::R2)) {
        bail!("the least training size is one row, on which R² is undefined";
            "give larger train_sizes, or scoring = \"neg_mean_squared_error\"");
    }
    let table = || memory::zeros(sizes.len(), folds.len(), "the table of scores");
    let (mut train_scores, mut test_scores) = (table()?, table()?);
    let shuffle = shuffle.map(Randomness::continuing);
    monitor::as_one_job("learning curve", |report| -> Result<()> {
        for fold in 0..folds.len() {
            let mut rows = folds.train(fold);
            shuffle.iter().for_each(|source| source.with(|random: &mut Random| random.shuffle(&mut rows)));
            for (index, &size) in sizes.iter().enumerate() {
                let columns = model.abilities().takes_kernel_matrix.then_some(&rows[..size]);
                let (train, test) = (sample.take(&rows[..size], columns)?, sample.take(folds.test(fold), columns)?);
                let copy = model.unfitted();
                copy.fit_sample(&train)?;
                for (scores, part) in [(&mut train_scores, train), (&mut test_scores, test)] {
                    scores[[index, fold]] = scorer.score(&copy, &part.x, part.targets()?, part.weights())?;
                }
                report(fold * sizes.len() + index + 1, folds.len() * sizes.len())?;
            }
        }
        Ok(())
    })?;
    Ok(LearningCurve { sizes, train_scores, test_scores })
}
