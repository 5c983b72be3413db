//! Leave-one-out for least squares and ridge from one fit: leaving a row out divides its residual by one minus
//! its leverage.

use ndarray::{Array1, Array2, Axis, Zip};

use super::{Deliver, Folds};
use crate::linalg::matmul;
use crate::models::spectrum::Spectrum;
use crate::models::{LinearRegression, Model, Pipeline, PolynomialFeatures, Ridge, Sample};
use crate::{Result, monitor};

/// Nearer one than this, a leverage has too few digits left to divide by.
const HIGHEST_LEVERAGE: f64 = 1.0 - 1e-5;

/// From this many alphas, one decomposition is cheaper than a fit for each.
const MANY_ALPHAS: usize = 4;

fn as_ridge(model: &Model) -> Option<Ridge> {
    let ordinary =
        || model.settings::<LinearRegression>().map(|own| Ridge { alpha: 0.0, fit_intercept: own.fit_intercept });
    model.settings::<Ridge>().map(|ridge| (*ridge).clone()).or_else(ordinary)
}

/// A ridge model and the sample as it sees it, if the steps before it learn nothing from the rows.
fn unwrap(model: &Model, sample: &Sample) -> Result<Option<(Ridge, Sample)>> {
    let steps: Vec<Model> =
        model.settings::<Pipeline>().map_or_else(|| vec![model.clone()], |own| own.models().cloned().collect());
    let (last, earlier) = steps.split_last().expect("a pipeline has steps");
    let learn_nothing = earlier.iter().all(|step| step.settings::<PolynomialFeatures>().is_some());
    let Some(ridge) = as_ridge(last).filter(|_| learn_nothing) else { return Ok(None) };
    let mut sample = sample.clone();
    for step in earlier {
        sample.x = step.unfitted().fit_transform(&sample)?;
    }
    Ok(Some((ridge, sample)))
}

pub fn predict(candidates: &[Model], sample: &Sample, folds: &Folds, deliver: &mut Deliver) -> Result<()> {
    if !folds.are_single_rows() {
        return Ok(());
    }
    let (y, mut waiting) = (sample.targets()?.view(), vec![true; candidates.len()]);
    let mut deliver = |candidate: usize, mut residuals: Array2<f64>, leverage: Array1<f64>| {
        Zip::from(&mut residuals).and(y).and_broadcast(leverage.view().insert_axis(Axis(1))).for_each(|out, y, &h| {
            *out = if h < HIGHEST_LEVERAGE { y - *out / (1.0 - h) } else { f64::NAN };
        });
        deliver(candidate, residuals)
    };
    for intercept in [true, false] {
        let ridges = candidates.iter().enumerate().filter_map(|(index, model)| Some((index, as_ridge(model)?)));
        let (indices, alphas): (Vec<usize>, Vec<f64>) = ridges
            .filter(|(_, ridge)| ridge.fit_intercept == intercept && ridge.alpha > 0.0)
            .map(|(index, ridge)| (index, ridge.alpha))
            .unzip();
        if alphas.len() >= if sample.x.columns() > sample.x.rows() { 1 } else { MANY_ALPHAS } {
            residuals_along_path(sample, intercept, &alphas, &mut |index, residuals, leverage| {
                waiting[indices[index]] = false;
                deliver(indices[index], residuals, leverage)
            })?;
        }
    }
    for (index, model) in candidates.iter().enumerate().filter(|(index, _)| waiting[*index]) {
        if let Some((ridge, sample)) = unwrap(model, sample)? {
            let analysis = sample.problem(ridge.fit_intercept)?.ridge(ridge.alpha).analyse()?;
            if ridge.alpha == 0.0 {
                analysis.solution.warn_of_dependence(sample.x.names());
            }
            deliver(index, analysis.residuals, analysis.factor.prediction_variance(sample.x.view())?)?;
        }
    }
    Ok(())
}

/// Gives `each` the residuals and leverages of ridge regression for every alpha, from one decomposition.
/// It passes over those alphas that are too small for the decomposition's accuracy.
fn residuals_along_path(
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
