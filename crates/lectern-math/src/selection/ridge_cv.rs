use super::{Scorer, Search, Splitter};
use crate::Result;
use crate::models::{Estimator, Fit, Linear, Model, Ridge, Sample, Value, model};
use crate::scores::Score;

model! {
    /// `Ridge` with the best of `alphas` (by default 0.1, 1 and 10): by leave-one-out squared error, or by R² on the
    /// folds of `cv`. It also learns `alpha_` and `best_score_`.
    regressor RidgeCV(alphas) {
        alphas: Vec<f64> = vec![0.1, 1.0, 10.0] => NON_NEGATIVE,
        fit_intercept: bool = true,
        /// By default, squared error for leave-one-out and R² for folds.
        scoring: Option<Scorer> = None,
        /// By default, leave-one-out.
        cv: Option<Splitter> = None,
    }
    example "seed(0);\nlet X = randn(30, 10);\nRidgeCV(logspace(-2, 3, 6)).fit(X, X[:, 0] + randn(30)).alpha_"
    tested with { alphas: vec![0.1, 1.0] }
}

impl Estimator for RidgeCV {
    type Function = Linear;

    fn learn(&self, sample: &Sample) -> Result<Fit<Self::Function>> {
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
