use ndarray::{Array1, ArrayView1, ArrayView2, s};

use crate::linalg::blocks::RowBlocks;
use crate::{Result, bail, lapack};

/// The weighted mean and variance of each column. A constant column gives exactly its value, and zero.
pub(crate) fn column_moments(x: ArrayView2<f64>, weights: Option<ArrayView1<f64>>) -> Result<[Array1<f64>; 2]> {
    let total = weights.map_or(x.nrows() as f64, |weights| weights.sum());
    let mean_of = |origin: &Array1<f64>, squared: bool| -> Result<Array1<f64>> {
        let blocks = RowBlocks::new(x.nrows(), (8192 / x.ncols().max(1)).max(8), 16 * x.ncols());
        let ones = Array1::ones(blocks.height());
        let shares = blocks.fold(
            || Ok(vec![0.0; x.ncols()]),
            |sums, rows| {
                let mut terms = &x.slice(s![rows.clone(), ..]) - origin;
                if squared {
                    terms.mapv_inplace(|term| term * term);
                }
                let weights = weights.as_ref().map_or(ones.slice(s![..rows.len()]), |weights| weights.slice(s![rows]));
                lapack::add_matvec(terms.t(), weights, sums.into())
            },
        )?;
        Ok(shares.into_iter().fold(Array1::zeros(x.ncols()), |sum, share| sum + Array1::from(share)) / total)
    };
    let first = x.row(0).to_owned();
    let mean = mean_of(&first, false)? + first;
    let variance = mean_of(&mean, true)?;
    if !variance.iter().all(|variance| variance.is_finite()) {
        bail!("the data is so large that its squares overflow"; "change its units");
    }
    Ok([mean, variance])
}
