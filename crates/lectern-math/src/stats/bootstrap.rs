//! Confidence intervals by resampling.

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::{Alternative, Law};
use crate::linalg::checks::first_non_finite;
use crate::linalg::columns::column_means;
use crate::linalg::vector_norm;
use crate::random::Random;
use crate::{Array, Operand, Result, bail, memory, monitor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BootstrapMethod {
    Percentile,
    /// The percentiles, reflected about the estimate.
    Basic,
    /// Corrected for bias and skew.
    Bca,
}

#[derive(Clone, Copy, Debug)]
pub struct Bootstrap {
    pub resamples: usize,
    pub level: f64,
    pub method: BootstrapMethod,
    pub alternative: Alternative,
}

/// Each has an entry, or a row, for each value of the statistic.
#[derive(Clone, Debug)]
pub struct Resampled {
    pub low: Array1<f64>,
    pub high: Array1<f64>,
    pub standard_error: Array1<f64>,
    pub distribution: Array2<f64>,
}

/// Is given the rows to take from each sample.
type Statistic<'a> = dyn FnMut(&[Vec<usize>]) -> Result<Vec<f64>> + 'a;

impl Bootstrap {
    /// `sizes` are those of the samples that are drawn from separately. `lend` lets its argument use a generator,
    /// which is free again while the statistic runs.
    pub fn run(
        &self,
        sizes: &[usize],
        mut lend: impl FnMut(&mut dyn FnMut(&mut Random)),
        statistic: &mut Statistic,
    ) -> Result<Resampled> {
        let [below, above] = self.alternative.outside(self.level)?;
        if self.resamples < 2 || sizes.is_empty() || sizes.iter().any(|&size| size < 2) {
            bail!("the bootstrap needs two values at least in each sample, and two resamples at least");
        }
        let whole: Vec<Vec<usize>> = sizes.iter().map(|&size| (0..size).collect()).collect();
        let estimate = statistic(&whole)?;
        if estimate.is_empty() || estimate.iter().any(|value| !value.is_finite()) {
            bail!("the statistic of the data is not a finite number"; "leave out missing values first, with dropna()");
        }
        let mut rows = whole.clone();
        let distribution = gather(estimate.len(), self.resamples, "resamples", |_| {
            lend(&mut |random| {
                for rows in &mut rows {
                    let size = rows.len();
                    rows.fill_with(|| random.below(size));
                }
            });
            statistic(&rows)
        })?;
        let accelerations = match self.method {
            BootstrapMethod::Bca => accelerations(&whole, estimate.len(), statistic)?,
            _ => Array1::zeros(estimate.len()),
        };
        let [mut low, mut high, mut standard_error] = [(); 3].map(|()| Array1::zeros(estimate.len()));
        for (index, values) in distribution.rows().into_iter().enumerate() {
            let (estimate, sorted) = (estimate[index], Array::from(values.to_vec()));
            let end = |share: f64| -> Result<f64> {
                let at = |share: f64| match sorted.quantile(share.into(), None)? {
                    Operand::Number(value) => Ok::<_, crate::Error>(value),
                    _ => unreachable!("one share gives one number"),
                };
                match self.method {
                    _ if share == 0.0 || share == 1.0 => Ok((share - 0.5) * f64::INFINITY),
                    BootstrapMethod::Percentile => at(share),
                    BootstrapMethod::Basic => Ok(2.0 * estimate - at(1.0 - share)?),
                    BootstrapMethod::Bca => at(corrected(share, values, estimate, accelerations[index])?),
                }
            };
            (low[index], high[index]) = (end(below)?, end(1.0 - above)?);
            standard_error[index] = vector_norm(deviations(values)?.view(), 2.0) / (values.len() as f64 - 1.0).sqrt();
        }
        Ok(Resampled { low, high, standard_error, distribution })
    }
}

fn deviations(values: ArrayView1<f64>) -> Result<Array1<f64>> {
    Ok(&values - column_means(values.insert_axis(Axis(1)), None)?[0])
}

/// A column for each of `count` values of the statistic.
fn gather(
    width: usize,
    count: usize,
    task: &str,
    mut next: impl FnMut(usize) -> Result<Vec<f64>>,
) -> Result<Array2<f64>> {
    let mut all = memory::zeros(width, count, "the bootstrap's values")?;
    for (index, mut column) in all.columns_mut().into_iter().enumerate() {
        monitor::progress(task, index, count)?;
        let values = next(index)?;
        if values.len() != width {
            bail!("the statistic gave {width} values for the data, but {} for a resample", values.len());
        }
        column.assign(&ArrayView1::from(&values));
    }
    monitor::progress(task, count, count)?;
    if first_non_finite(all.view())?.is_some() {
        bail!("the statistic is not a finite number for some resamples";
            "a resample may repeat one row throughout, or lack a rare category: use more data, or another statistic");
    }
    Ok(all)
}

/// How fast the statistic's spread changes with its value, from leaving out each row in turn.
fn accelerations(whole: &[Vec<usize>], width: usize, statistic: &mut Statistic) -> Result<Array1<f64>> {
    let (mut influences, mut rows) = (vec![Vec::new(); width], whole.to_vec());
    for (sample, all) in whole.iter().enumerate() {
        let size = all.len() as f64;
        let without_each = gather(width, all.len(), "rows left out", |left_out| {
            rows[sample] = [&all[..left_out], &all[left_out + 1..]].concat();
            statistic(&rows)
        })?;
        rows[sample].clone_from(all);
        for (influences, values) in influences.iter_mut().zip(without_each.rows()) {
            influences.extend(deviations(values)? * ((1.0 - size) / size));
        }
    }
    let skew = |influences: &Vec<f64>| match vector_norm(influences.into(), 2.0) {
        0.0 => 0.0,
        length => influences.iter().map(|influence| (influence / length).powi(3)).sum::<f64>() / 6.0,
    };
    Ok(influences.iter().map(skew).collect())
}

/// The share of the resamples below the end that BCa gives for `share`.
fn corrected(share: f64, values: ArrayView1<f64>, estimate: f64, acceleration: f64) -> Result<f64> {
    let halves = values.fold(0.0, |sum, &value| sum + f64::from(value < estimate) + f64::from(value <= estimate));
    let bias = Law::Normal.ppf(halves / (2.0 * values.len() as f64));
    let shifted = bias + Law::Normal.ppf(share);
    if !bias.is_finite() || acceleration * shifted >= 1.0 {
        bail!("the resamples are too lopsided about the estimate for a BCa interval"; "pass method = \"percentile\"");
    }
    Ok(Law::Normal.cdf(bias + shifted / (1.0 - acceleration * shifted)))
}
