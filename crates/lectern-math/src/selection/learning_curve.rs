use ndarray::Array2;

use super::validate::{prepare, score_on};
use super::{Scorer, Splitter};
use crate::models::jobs::{self, Jobs};
use crate::models::{Kind, Model, Randomness, Sample};
use crate::scores::Score;
use crate::{Result, bail, memory};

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
    let most = folds.train(0).len();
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
    memory::check(folds.len(), sample.x.rows() * usize::from(shuffle.is_some()), "the order of every fold's rows")?;
    let shuffled = |source: Randomness| -> Vec<Vec<usize>> {
        let mut orders: Vec<_> = (0..folds.len()).map(|fold| folds.train(fold)).collect();
        orders.iter_mut().for_each(|rows| source.with(|random| random.shuffle(rows)));
        orders
    };
    let orders = shuffle.map(Randomness::continuing).map(shuffled);
    let plan = Jobs::fitting(std::slice::from_ref(model), sample).staying_if(scorer.stays_on_thread());
    let scores = jobs::run("learning curve", folds.len().saturating_mul(sizes.len()), plan, |job| {
        let (fold, size) = (job / sizes.len(), sizes[job % sizes.len()]);
        let mut rows = orders.as_ref().map_or_else(|| folds.train(fold), |orders| orders[fold].clone());
        rows.truncate(size);
        let columns = model.abilities().takes_kernel_matrix.then_some(&rows[..]);
        let (train, test) = (sample.take(&rows, columns)?, sample.take(folds.test(fold), columns)?);
        let copy = model.unfitted();
        if model.kind() == Kind::Classifier && train.classes().is_err() && sample.classes().is_ok() {
            bail!("the first {size} training rows are all of one class"; "give `shuffle = true`, or larger train_sizes");
        }
        copy.fit_sample(&train)?;
        Ok([score_on(&train, &copy, scorer)?, score_on(&test, &copy, scorer)?])
    })?;
    let [train_scores, test_scores] = [0, 1].map(|part| {
        Array2::from_shape_fn((sizes.len(), folds.len()), |(size, fold)| scores[fold * sizes.len() + size][part])
    });
    Ok(LearningCurve { sizes, train_scores, test_scores })
}
