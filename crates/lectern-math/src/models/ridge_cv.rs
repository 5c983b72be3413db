use ndarray::{Array1, Array2, Axis};

use super::spectrum::Spectrum;
use super::value::settings;
use super::{Abilities, Estimator, Fit, Model, Ridge, Sample, Value};
use crate::linalg::matmul;
use crate::scores::Score;
use crate::selection::{Scorer, Search, Splitter};
use crate::{Result, monitor};

settings! {
    /// [`Ridge`] with the `alpha` that predicts held-out rows best.
    RidgeCV {
        alphas: Vec<f64> = vec![0.1, 1.0, 10.0] => NON_NEGATIVE,
        fit_intercept: bool = true,
        /// By default, squared error for leave-one-out and R² for folds.
        scoring: Option<Scorer> = None,
        /// By default, leave-one-out.
        cv: Option<Splitter> = None,
    }
}

impl Estimator for RidgeCV {
    fn abilities(&self) -> Abilities {
        Abilities::REGRESSOR
    }

    fn learn(&self, sample: &Sample) -> Result<Fit> {
        let cv = self.cv.clone().unwrap_or(Splitter::LeaveOneOut);
        let by_rows = matches!(cv, Splitter::LeaveOneOut);
        let usual = Scorer::Named(if by_rows { Score::MeanSquaredError } else { Score::R2 });
        let ridge = Ridge { fit_intercept: self.fit_intercept, ..Ridge::default() };
        let grid = [vec![("alpha".to_owned(), self.alphas.iter().map(|&alpha| Value::Number(alpha)).collect())]];
        let scorer = self.scoring.as_ref().unwrap_or(&usual);
        let search = Search::run(&Model::new(ridge.clone()), &grid, sample, &cv, scorer, by_rows)?;
        search.warn_of_edges(scorer);
        let alpha = self.alphas[search.best];
        Ok(Ridge { alpha, ..ridge }.learn(sample)?.with("alpha_", alpha).with("best_score_", search.means[search.best]))
    }
}

/// Gives `each` the residuals and leverages of ridge regression for every alpha, from one decomposition.
/// It passes over those alphas that are too small for the decomposition's accuracy.
pub(crate) fn residuals_along_path(
    sample: &Sample,
    intercept: bool,
    alphas: &[f64],
    each: &mut dyn FnMut(usize, Array2<f64>, Array1<f64>) -> Result<()>,
) -> Result<()> {
    let (x, y) = (sample.x.view(), sample.targets()?.view());
    let spectrum = Spectrum::nonzero(x, intercept)?;
    let (left, squares, share) =
        (spectrum.left_vectors(x)?, spectrum.values.pow2(), f64::from(intercept) / x.nrows() as f64);
    let centred = &y - &(y.sum_axis(Axis(0)) * share);
    let (along, left_squares) = (matmul(left.t(), centred.view())?, left.pow2());
    let least = if spectrum.axes.is_square() { squares[squares.len() - 1] } else { 0.0 };
    let usable: Vec<usize> =
        (0..alphas.len()).filter(|&i| alphas[i] + least > 1e-14 * spectrum.sum_of_squares).collect();
    let (interrupt, targets) = (monitor::interrupt(), y.ncols());
    for batch in usable.chunks((32 / targets).max(1)) {
        interrupt.check()?;
        let kept =
            Array2::from_shape_fn((squares.len(), batch.len()), |(i, j)| squares[i] / (squares[i] + alphas[batch[j]]));
        let shrunk = Array2::from_shape_fn((squares.len(), batch.len() * targets), |(i, j)| {
            kept[[i, j / targets]] * along[[i, j % targets]]
        });
        let (fitted, leverage) = (matmul(shrunk.t(), left.t())?, matmul(kept.t(), left_squares.t())?);
        for ((&index, fitted), leverage) in
            batch.iter().zip(fitted.axis_chunks_iter(Axis(0), targets)).zip(leverage.rows())
        {
            each(index, &centred - &fitted.t(), &leverage + share)?;
        }
    }
    Ok(())
}
