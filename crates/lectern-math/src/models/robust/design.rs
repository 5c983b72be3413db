//! A linear model in coordinates where its normal equations are well conditioned, whatever the data's units.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::least_squares::LinearMap;
use crate::linalg::blocks::RowBlocks;
use crate::linalg::columns::column_moments;
use crate::linalg::products::mirror_upper;
use crate::linalg::{cholesky_in_place, gram, matvec, svd, vector_norm};
use crate::{Result, bail, lapack, memory};

/// The targets about their median, in units of their typical distance from it. No outlier can move either.
pub(super) struct Targets {
    pub values: Array1<f64>,
    pub unit: f64,
    centre: f64,
}

impl Targets {
    pub fn new(y: ArrayView1<f64>, intercept: bool) -> Result<Self> {
        let centre = if intercept { middle(y.to_vec()).unwrap_or(0.0) } else { 0.0 };
        let mut values = &y - centre;
        let unit = typical_size(values.view()).unwrap_or(1.0);
        values /= unit;
        if !values.iter().all(|value| value.abs() < 1e150) {
            bail!("the values of y differ too much in size to fit"; "leave out those that only mark a missing value");
        }
        Ok(Self { values, unit, centre })
    }
}

fn middle(mut values: Vec<f64>) -> Option<f64> {
    let at = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(at, f64::total_cmp).1)
}

/// The median size of the values that are not zero.
pub(super) fn typical_size(values: ArrayView1<f64>) -> Option<f64> {
    middle(values.iter().map(|value| value.abs()).filter(|&size| size != 0.0).collect())
}

pub(super) struct Design {
    /// A row for each data point, and then, if there is a penalty, one for each coefficient. The columns are independent.
    pub rows: Array2<f64>,
    pub gram: Array2<f64>,
    /// From these coordinates to the coefficients, and then the value at `origin` if there is an intercept.
    back: Array2<f64>,
    origin: Array1<f64>,
}

impl Design {
    /// Each row of `x` is multiplied by its factor, which is near 1. A coefficient's own row gives `penalty` times it.
    pub fn new(x: ArrayView2<f64>, factors: ArrayView1<f64>, intercept: bool, penalty: f64) -> Result<Self> {
        let (count, features) = x.dim();
        let (width, root) = (features + usize::from(intercept), (count as f64).sqrt());
        let height = count + if penalty > 0.0 { features } else { 0 };
        memory::check(height + 6 * width, width + 16, "a robust fit")?;
        let [mean, variance] = column_moments(x, None)?;
        let origin = &mean * f64::from(intercept);
        let length = |column: usize| match variance[column] + (mean[column] - origin[column]).powi(2) {
            square @ 1e-280..1e280 => square.sqrt() * root,
            _ => vector_norm((&x.column(column) - origin[column]).view(), 2.0),
        };
        let lengths =
            Array1::from_shape_fn(width, |column| if column < features { length(column).hypot(penalty) } else { root });
        if !lengths.iter().all(|length| length.is_finite()) {
            bail!("X or alpha is too large to fit"; "scale the features down");
        }
        let scales = lengths.mapv(|length| if length.is_normal() { length.recip() } else { 0.0 });

        let mut rows = memory::zeros(height, width, "a robust fit")?;
        RowBlocks::new(count, 512, 8 * width).fill(rows.slice_mut(s![..count, ..]), |range, mut out| {
            out.slice_mut(s![.., ..features]).assign(&x.slice(s![range.clone(), ..]));
            for (row, factor) in
                out.as_slice_mut().expect("it is row-major").chunks_mut(width).zip(factors.slice(s![range]))
            {
                row[features..].fill(factor / root);
                let frames = origin.as_slice().into_iter().flatten().zip(scales.as_slice().expect("it is new"));
                row.iter_mut()
                    .zip(frames)
                    .for_each(|(value, (origin, scale))| *value = (*value - origin) * scale * factor);
            }
            Ok(())
        })?;
        (count..height).for_each(|row| rows[[row, row - count]] = penalty * scales[row - count]);

        let mut design = Self { gram: gram(rows.view())?, rows, back: Array2::from_diag(&scales), origin };
        let rounding =
            |column: usize| design.origin.get(column).map_or(0.0, |origin| origin.abs() * root * scales[column]);
        let roundings = Array1::from_shape_fn(width, |column| 4.0 * f64::EPSILON * (1.0 + rounding(column)));
        let least =
            Factored::new(design.gram.clone())?.map_or(Ok(0.0), |factor| lapack::least_eigenvalue(factor.0.view()))?;
        if least <= 1e-4 * vector_norm(design.gram.diag(), f64::INFINITY).max(1.0) || roundings.sum() > 1e-4 {
            design.orthogonalise(&scales, &roundings)?;
        }
        Ok(design)
    }

    /// Takes orthonormal columns, without the directions in which the data vary only by their rounding.
    fn orthogonalise(&mut self, scales: &Array1<f64>, roundings: &Array1<f64>) -> Result<()> {
        let (u, values, vt) = svd(self.rows.view())?;
        let is_real = |&at: &usize| values[at] > 2e-14 * values[0] + vt.row(at).abs().dot(roundings);
        let kept: Vec<usize> = (0..values.len()).filter(is_real).collect();
        self.rows = Array2::from_shape_fn((u.nrows(), kept.len()), |(row, at)| u[[row, kept[at]]]);
        self.back = Array2::from_shape_fn((scales.len(), kept.len()), |(row, at)| {
            scales[row] * vt[[kept[at], row]] / values[kept[at]]
        });
        self.gram = Array2::eye(kept.len());
        Ok(())
    }

    /// The function at these coordinates, in the data's own units. The coefficients `zeros` are made exactly zero.
    pub fn map(&self, coordinates: &Array1<f64>, targets: &Targets, zeros: &[usize]) -> Result<LinearMap> {
        let mut all = matvec(self.back.view(), coordinates.view())? * targets.unit + 0.0;
        zeros.iter().for_each(|&column| all[column] = 0.0);
        if !all.iter().all(|value| value.is_finite()) {
            bail!("the coefficients are too large for a float"; "scale the features up, or y down");
        }
        let level = targets.centre + all.get(self.origin.len()).unwrap_or(&0.0);
        let coef = all.slice_move(s![..self.origin.len()]).insert_axis(Axis(1));
        Ok(LinearMap::through(self.origin.clone(), Array1::from_elem(1, level), coef))
    }
}

/// The sum of each chosen row's product with itself. `choose(at)` gives a row, and a factor for it.
pub(super) fn gram_of(
    rows: ArrayView2<f64>,
    count: usize,
    choose: impl Fn(usize) -> (usize, f64) + Sync,
) -> Result<Array2<f64>> {
    let width = rows.ncols();
    let blocks = RowBlocks::new(count, 256, width * (width + 8)).keeping(width * width);
    let start = || Ok((Array2::zeros((width, width)), Array2::zeros((blocks.height(), width))));
    let mut sum = blocks.sum(start, |(sum, block), range| {
        let mut block = block.slice_mut(s![..range.len(), ..]);
        let (to, from) = (block.as_slice_mut().expect("it is row-major"), rows.to_slice().expect("it is row-major"));
        for (to, (row, factor)) in to.chunks_mut(width.max(1)).zip(range.map(&choose)) {
            to.iter_mut().zip(&from[row * width..]).for_each(|(to, from)| *to = from * factor);
        }
        lapack::add_gram_upper(1.0, block.view(), sum.view_mut())
    })?;
    mirror_upper(sum.view_mut());
    Ok(sum)
}

/// The product of each vector with the columns, in one pass over them.
pub(super) fn products(rows: ArrayView2<f64>, vectors: [&Array1<f64>; 2]) -> Result<Array2<f64>> {
    let width = rows.ncols();
    let blocks = RowBlocks::new(rows.nrows(), 16_384 / width.max(1), 8 * width);
    blocks.sum(
        || Ok((Array2::zeros((2, width)), ())),
        |(sums, ()), range| {
            let (block, mut pairs) = (rows.slice(s![range.clone(), ..]), vectors.iter().zip(sums.rows_mut()));
            pairs.try_for_each(|(vector, sum)| lapack::add_matvec(block.t(), vector.slice(s![range.clone()]), sum))
        },
    )
}

/// The Cholesky factor of a matrix that may be singular to rounding.
pub(super) struct Factored(Array2<f64>);

impl Factored {
    pub fn new(mut matrix: Array2<f64>) -> Result<Option<Self>> {
        matrix.diag_mut().mapv_inplace(|value| value * (1.0 + 1e-14) + 1e-30);
        let is_sound = matrix.diag().iter().all(|value| value.is_finite()) && cholesky_in_place(matrix.view_mut())?;
        Ok(is_sound.then_some(Self(matrix)))
    }

    pub fn solve(&self, b: &Array1<f64>) -> Result<Array1<f64>> {
        let mut solution = b.clone().insert_axis(Axis(1));
        lapack::solve_upper_transposed(self.0.view(), solution.view_mut())?;
        lapack::solve_upper(self.0.view(), solution.view_mut())?;
        Ok(solution.into_flat())
    }
}

/// Each row's weight, with a mean of 1.
pub(super) fn relative_weights(sample: &crate::data::Sample) -> Array1<f64> {
    let count = sample.x.rows();
    sample.weights().map_or_else(|| Array1::ones(count), |weights| &weights / sample.total_weight() * count as f64)
}
