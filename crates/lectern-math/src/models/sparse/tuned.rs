//! The lasso and the elastic net, with their penalties chosen by cross-validation.

use ndarray::{Array1, Array2, Axis, s};

use crate::models::jobs::{self, Jobs};
use crate::models::{Estimator, Fit, Linear, Sample, Value, model, setting, warn_of_edge};
use crate::scores::Score;
use crate::solvers::{Alphas, Descent, Limits};
use crate::splits::Splitter;
use crate::{Result, bail, memory, rules};

model! {
    /// `Lasso` with the alpha that has the least squared error on the folds of `cv`. `alphas` is a list, or a count
    /// as in `lasso_path`. It also learns `alpha_`, `alphas_` and `mse_path_`.
    regressor LassoCV() {
        /// The ratio of the least alpha to the largest, when `alphas` is a count.
        eps: f64 = 1e-3 => POSITIVE,
        alphas: Alphas = Alphas::Count(100) => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        cv: Splitter = Splitter::default(),
        positive: bool = false,
    }
    example "seed(0);\nlet X = randn(30, 10);\nLassoCV().fit(X, X[:, 0] + randn(30)).alpha_"
}

model! {
    /// `ElasticNet` with the alpha that has the least squared error on the folds of `cv`, and the best `l1_ratio` if that
    /// is a list. It learns `l1_ratio_` and what `LassoCV` does; for several ratios, `mse_path_` is a list of matrices.
    regressor ElasticNetCV() {
        l1_ratio: Ratios = Ratios(vec![0.5]) => FRACTION,
        /// The ratio of the least alpha to the largest, when `alphas` is a count.
        eps: f64 = 1e-3 => POSITIVE,
        alphas: Alphas = Alphas::Count(100) => NON_NEGATIVE,
        fit_intercept: bool = true,
        max_iter: usize = Limits::USUAL.max_iter => POSITIVE,
        tol: f64 = Limits::USUAL.tol => NON_NEGATIVE,
        cv: Splitter = Splitter::default(),
        positive: bool = false,
    }
    example "seed(0);\nlet X = randn(30, 10);\nElasticNetCV(l1_ratio = [0.5, 1]).fit(X, X[:, 0] + randn(30)).l1_ratio_"
}

setting!(Alphas, "a count, or a list of numbers", {
    value @ (Value::Integer(_) | Value::Number(_)) => Self::Count(usize::from_value(value).filter(|&count| count > 0)?),
    value => Self::Given(Vec::from_value(value)?),
}, |alphas| match alphas {
    Self::Count(count) => count.to_value(),
    Self::Given(alphas) => alphas.to_value(),
});

/// The shares of the penalty that go to ‖w‖₁, to choose among.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratios(pub Vec<f64>);

setting!(Ratios, "a number, or a list of numbers", {
    value => Self(f64::from_value(value).map(|ratio| vec![ratio]).or_else(|| Vec::from_value(value))?),
}, |ratios| if let [only] = ratios.0[..] { only.into() } else { ratios.0.to_value() });

impl rules::Numbers for Ratios {
    fn numbers(&self) -> Vec<f64> {
        self.0.clone()
    }
}

impl Estimator for LassoCV {
    type Function = Linear;

    fn learn(&self, sample: &Sample) -> Result<Fit<Linear>> {
        let Self { eps, alphas, fit_intercept, max_iter, tol, cv, positive } = self.clone();
        let net = ElasticNetCV { l1_ratio: Ratios(vec![1.0]), eps, alphas, fit_intercept, max_iter, tol, cv, positive };
        Ok(net.choose("LassoCV", sample)?.0)
    }
}

impl Estimator for ElasticNetCV {
    type Function = Linear;

    fn learn(&self, sample: &Sample) -> Result<Fit<Linear>> {
        self.choose("ElasticNetCV", sample).map(|(fit, ratio)| fit.with("l1_ratio_", ratio))
    }
}

impl ElasticNetCV {
    /// The best fit, and its ratio.
    fn choose(&self, name: &str, sample: &Sample) -> Result<(Fit<Linear>, f64)> {
        let (y, ratios) = (sample.single_target(name)?, &self.l1_ratio.0);
        let whole = self.descent(sample)?;
        let grids = self.grids(&whole)?;
        let errors = self.errors(name, sample, &grids)?;
        let means: Vec<Array1<f64>> =
            errors.iter().map(|errors| errors.sum_axis(Axis(1)) / errors.ncols() as f64).collect();
        let choices = (0..ratios.len()).flat_map(|row| (0..grids.ncols()).map(move |at| (row, at)));
        let (row, best) = choices.min_by(|a, b| means[a.0][a.1].total_cmp(&means[b.0][b.1])).expect("there are alphas");
        let (alphas, is_given) = (grids.row(row), matches!(self.alphas, Alphas::Given(_)));
        // A made grid starts where every coefficient is zero, so nothing lies beyond its top.
        if best > 0 || is_given {
            warn_of_edge("alpha", &alphas.iter().copied().zip(means[row].to_vec()).collect::<Vec<_>>(), alphas[best]);
        }
        let coef = whole.path(alphas.slice(s![..=best]), ratios[row])?.slice_move(s![.., best..]);
        let tried: Value = if is_given || ratios.len() == 1 { alphas.to_owned().into() } else { grids.clone().into() };
        let mut errors: Vec<Value> = errors.into_iter().map(Value::from).collect();
        let errors = if ratios.len() == 1 { errors.remove(0) } else { Value::List(errors) };
        let fit = Linear::fit(whole.map(coef), y).with("alpha_", alphas[best]);
        Ok((fit.with("alphas_", tried).with("mse_path_", errors), ratios[row]))
    }

    fn descent(&self, sample: &Sample) -> Result<Descent> {
        Descent::new(
            sample,
            self.fit_intercept,
            Limits { max_iter: self.max_iter, tol: self.tol, positive: self.positive },
        )
    }

    /// A row of descending alphas for each ratio.
    fn grids(&self, whole: &Descent) -> Result<Array2<f64>> {
        let (ratios, of_lasso) = (&self.l1_ratio.0, whole.alphas(&self.alphas, self.eps)?);
        if ratios.is_empty() {
            bail!("l1_ratio is empty");
        }
        let mut grids = memory::zeros(ratios.len(), of_lasso.len(), "the alphas")?;
        for (mut grid, &ratio) in grids.rows_mut().into_iter().zip(ratios) {
            grid.assign(&(&of_lasso / if matches!(self.alphas, Alphas::Given(_)) { 1.0 } else { ratio }));
            if !grid[0].is_finite() {
                bail!("with l1_ratio = 0 no alpha makes every coefficient zero, so a grid has nowhere to start";
                    "give a list, as in alphas = logspace(-3, 1, 20), or use RidgeCV");
            }
        }
        Ok(grids)
    }

    /// For each ratio, the squared error of each alpha on each fold.
    fn errors(&self, name: &str, sample: &Sample, grids: &Array2<f64>) -> Result<Vec<Array2<f64>>> {
        let folds = self.cv.folds(sample, false)?;
        memory::check(grids.len(), folds.len().saturating_mul(2), "the table of errors")?;
        let by_fold = jobs::run(name, folds.len(), Jobs::of(sample), |fold| {
            let (train, test) = folds.split(sample, fold, false)?;
            let (descent, truth) = (self.descent(&train)?, test.targets()?.view());
            let errors = |(alphas, &ratio)| {
                let predicted = descent.map(descent.path(alphas, ratio)?).apply(test.x.view())?;
                Score::MeanSquaredError.per_target(
                    truth.broadcast(predicted.dim()).expect("one column"),
                    predicted.view(),
                    None,
                )
            };
            grids.rows().into_iter().zip(&self.l1_ratio.0).map(errors).collect::<Result<Vec<_>>>()
        })?;
        let table =
            |row: usize| Array2::from_shape_fn((grids.ncols(), folds.len()), |(at, fold)| by_fold[fold][row][at]);
        Ok((0..grids.nrows()).map(table).collect())
    }
}
