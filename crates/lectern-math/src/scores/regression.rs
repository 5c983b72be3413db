use ndarray::{Array1, ArrayView1, ArrayView2, s};

use crate::data::check_weights;
use crate::exact::reciprocal_power_of_two;
use crate::linalg::blocks::RowBlocks;
use crate::linalg::{checks, dot};
use crate::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// The coefficient of determination.
    R2,
    MeanSquaredError,
    RootMeanSquaredError,
    MeanAbsoluteError,
}

impl Score {
    /// The score of each target column.
    pub fn per_target(
        self,
        truth: ArrayView2<f64>,
        predicted: ArrayView2<f64>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<Array1<f64>> {
        if truth.dim() != predicted.dim() {
            let ((rows, columns), (other_rows, other_columns)) = (truth.dim(), predicted.dim());
            bail!("y_true is {rows} × {columns} but y_pred is {other_rows} × {other_columns}";
                "give one prediction for each true value, with the data points as rows");
        }
        if truth.is_empty() {
            bail!("there are no values to score");
        }
        weights.map(|weights| check_weights(weights, truth.nrows())).transpose()?;
        let columns = truth.columns().into_iter().zip(predicted.columns());
        let scores: Result<Array1<f64>> =
            columns.map(|(truth, predicted)| self.of_column(truth, predicted, weights)).collect();
        if !scores.as_ref().is_ok_and(|scores| scores.iter().all(|score| score.is_finite())) {
            checks::finite(truth, "y_true")?;
            checks::finite(predicted, "y_pred")?;
        }
        scores
    }

    /// The mean score of the targets.
    pub fn of(
        self,
        truth: ArrayView2<f64>,
        predicted: ArrayView2<f64>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<f64> {
        Ok(self.per_target(truth, predicted, weights)?.sum() / truth.ncols() as f64)
    }

    fn of_column(
        self,
        truth: ArrayView1<f64>,
        predicted: ArrayView1<f64>,
        weights: Option<ArrayView1<f64>>,
    ) -> Result<f64> {
        Ok(match self {
            Self::MeanSquaredError => mean(truth, predicted, weights, |y, guess| (y - guess).powi(2))?,
            Self::RootMeanSquaredError => Self::MeanSquaredError.of_column(truth, predicted, weights)?.sqrt(),
            Self::MeanAbsoluteError => mean(truth, predicted, weights, |y, guess| (y - guess).abs())?,
            Self::R2 => {
                let mut counted = (0..truth.len()).filter(|&i| weights.is_none_or(|w| w[i] > 0.0)).map(|i| truth[i]);
                let first = counted.next().expect("some weight is positive");
                if counted.all(|y| y == first) {
                    bail!("R² is undefined for a constant target: every true value is {first}";
                        "use mean_squared_error, or scoring = \"neg_mean_squared_error\" in validation");
                }
                let offset = mean(truth, truth, weights, |y, _| y - first)?;
                let scale = reciprocal_power_of_two(first.abs().max(offset.abs()));
                let spread = mean(truth, truth, weights, |y, _| ((y - first - offset) * scale).powi(2))?;
                1.0 - mean(truth, predicted, weights, |y, guess| ((y - guess) * scale).powi(2))? / spread
            }
        })
    }
}

/// The weighted mean of `term` over pairs, added in blocks so that rounding does not grow with the length.
fn mean(
    a: ArrayView1<f64>,
    b: ArrayView1<f64>,
    weights: Option<ArrayView1<f64>>,
    term: impl Fn(f64, f64) -> f64 + Sync,
) -> Result<f64> {
    let blocks = RowBlocks::new(a.len(), 2048, 16);
    let shares = blocks.fold(
        || Ok((0.0, vec![0.0; blocks.height()])),
        |(sum, terms), rows| {
            let (a, b) = (a.slice(s![rows.clone()]), b.slice(s![rows.clone()]));
            let (a, b, terms) = (a.as_standard_layout(), b.as_standard_layout(), &mut terms[..rows.len()]);
            let (a, b) = (a.as_slice().expect("contiguous"), b.as_slice().expect("contiguous"));
            let (a, b) = (&a[..terms.len()], &b[..terms.len()]);
            (0..terms.len()).for_each(|row| terms[row] = term(a[row], b[row]));
            let terms = ArrayView1::from(&*terms);
            *sum += weights.map_or_else(|| Ok(terms.sum()), |weights| dot(terms, weights.slice(s![rows])))?;
            Ok(())
        },
    )?;
    Ok(shares.iter().map(|(sum, _)| sum).sum::<f64>() / weights.map_or(a.len() as f64, |weights| weights.sum()))
}
