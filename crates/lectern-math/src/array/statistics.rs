//! Covariance, correlation and histograms.

use super::{Arithmetic, Array, Operand, Reduction, linspace};
use crate::scalar::float_text;
use crate::{Result, bail, linalg, memory, parallel};

/// The covariance of the columns of `data`, whose rows are observations.
pub fn covariance(data: &Array, ddof: f64) -> Result<Array> {
    let freedom = data.len() as f64 - ddof;
    if freedom <= 0.0 {
        bail!("a covariance needs more observations than {ddof}, and there are {}", data.len();
            "each row is a variable; if each column is, pass rowvar = false");
    }
    let centred = Arithmetic::Subtract.apply(data.clone().into(), data.reduce(Reduction::Mean, Some(0))?)?;
    let mut products = linalg::gram(centred.into_array().as_matrix()?)?;
    products /= freedom;
    Ok(products.into())
}

/// Pearson's correlation of the columns of `data`, whose rows are observations.
pub fn correlation(data: &Array) -> Result<Array> {
    let mut matrix = covariance(data, 1.0)?.into_grid()?;
    let deviations = matrix.diag().mapv(f64::sqrt);
    for (index, mut row) in matrix.rows_mut().into_iter().enumerate() {
        row.zip_mut_with(&deviations, |x, other| *x = (*x / (deviations[index] * other)).clamp(-1.0, 1.0));
        if !row[index].is_nan() {
            row[index] = 1.0;
        }
    }
    Ok(matrix.into())
}

/// The bins of a histogram.
#[derive(Clone, Debug)]
pub enum Bins {
    /// So many of one width, over a range or else over that of the values.
    Even(usize, Option<(f64, f64)>),
    Edges(Vec<f64>),
}

/// How many values fall in each bin, and the bins' edges. Each bin holds its left edge, and the last holds both.
pub fn histogram(values: &Array, bins: Bins, density: bool) -> Result<[Array; 2]> {
    let edges = match bins {
        Bins::Even(count, range) => even_edges(values, count, range)?,
        Bins::Edges(edges) if edges.len() > 1 && edges.is_sorted() => edges,
        Bins::Edges(_) => bail!("the edges of bins must be two or more numbers in ascending order"),
    };
    let (count, low, high) = (edges.len() - 1, edges[0], edges[edges.len() - 1]);
    let values = values.ravel()?.into_grid()?;
    let share = (values.len() / 8).max(count).max(1 << 16);
    let shares: Vec<_> = values.axis_chunks_iter(ndarray::Axis(1), share).collect();
    memory::check(shares.len() + 1, count, "a histogram")?;
    let scale = count as f64 / (high - low);
    let tallies = parallel::map(8 * values.len(), shares.len(), |task| {
        let mut tally = vec![0usize; count];
        shares[task].iter().filter(|x| (low..=high).contains(*x)).for_each(|&x| {
            let guess = (((x - low) * scale) as usize).min(count - 1);
            let right = edges[guess] <= x && x < edges[guess + 1];
            tally[if right { guess } else { edges[1..count].partition_point(|&edge| edge <= x) }] += 1;
        });
        tally
    })?;
    let mut counts: Vec<_> =
        (0..count).map(|bin| tallies.iter().map(|tally| tally[bin]).sum::<usize>() as f64).collect();
    if density {
        let total: f64 = counts.iter().sum();
        counts.iter_mut().zip(edges.windows(2)).for_each(|(count, bin)| *count = *count / (bin[1] - bin[0]) / total);
    }
    Ok([counts.into(), edges.into()])
}

fn even_edges(values: &Array, count: usize, range: Option<(f64, f64)>) -> Result<Vec<f64>> {
    let extreme = |reduction| match values.clone().into_numbers()?.reduce(reduction, None)? {
        Operand::Number(x) => Result::<f64>::Ok(x),
        _ => unreachable!("numbers reduce to a number"),
    };
    let (low, high) = match range {
        Some(range) => range,
        None if values.is_empty() => (0.0, 1.0),
        None => (extreme(Reduction::Min)?, extreme(Reduction::Max)?),
    };
    if !(high - low).is_finite() || low > high {
        bail!("bins cannot run from {} to {}", float_text(low), float_text(high);
            "keep the finite values, x[isfinite(x)], or give range = [low, high]");
    }
    if count == 0 {
        bail!("a histogram needs 1 bin or more");
    }
    let margin = if low == high { 0.5 } else { 0.0 };
    linspace(low - margin, high + margin, count.saturating_add(1), true)?.to_vec()
}
