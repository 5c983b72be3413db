//! The columns in units in which the problem is well conditioned, and the way back.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, concatenate, s};

use crate::least_squares::{LinearMap, Problem};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::columns::{block_height, column_moments};
use crate::linalg::{checks, cholesky_in_place, gram, matmul, rank_cutoff, svd, vector_norm};
use crate::simd::vectorize;
use crate::{Result, bail, lapack, memory};

/// Below this least eigenvalue of the columns' correlations, Newton's steps would lose too many digits.
const WELL_CONDITIONED: f64 = 1e-7;

/// With a penalty, more columns than this start without a Hessian.
const MANY_COLUMNS: usize = 400;

/// What stands for the constant term.
#[derive(Clone, Copy, PartialEq)]
enum Constant {
    None,
    /// A last column of ones.
    Added,
    /// One of the caller's, with this value.
    Column(usize, f64),
}

pub(super) struct Design {
    /// By rows.
    pub z: Array2<f64>,
    /// The penalty is half the sum of these times the squared standardised coefficients.
    penalties: Array1<f64>,
    /// From coefficients of `z` to standardised ones, if the columns had to be made orthogonal.
    turn: Option<Array2<f64>>,
    origin: Array1<f64>,
    factors: Array1<f64>,
    constant: Constant,
    pub is_penalised: bool,
    pub is_wide: bool,
    /// The mean square of each column, where that is known.
    squares: Option<Array1<f64>>,
}

impl Design {
    /// `penalty` is beside the mean loss of the rows, whose second derivative is about `curvature`.
    pub fn new(
        x: ArrayView2<f64>,
        weights: Option<ArrayView1<f64>>,
        intercept: bool,
        penalty: f64,
        curvature: f64,
    ) -> Result<Self> {
        let (mean, spread) = moments(x, weights)?;
        let constant = match (0..x.ncols()).find(|&j| spread[j] == 0.0 && mean[j] != 0.0) {
            _ if intercept => Constant::Added,
            Some(column) if penalty == 0.0 => Constant::Column(column, mean[column]),
            _ => Constant::None,
        };
        let (mut origin, mut sizes) = match constant {
            Constant::None => (Array1::zeros(x.ncols()), Zip::from(&mean).and(&spread).map_collect(|a, b| a.hypot(*b))),
            _ => (mean, spread),
        };
        if let Constant::Column(column, value) = constant {
            (origin[column], sizes[column]) = (0.0, value);
        }
        let (root, is_penalised) = ((penalty / curvature).sqrt(), penalty > 0.0);
        let is_wide = is_penalised && x.ncols() > MANY_COLUMNS;
        let mut scales = if is_penalised { sizes.mapv(|size| size.hypot(root)) } else { sizes.clone() };
        if is_wide {
            make_alike(&mut scales);
        }
        let factors = scales.mapv(|scale| if scale == 0.0 { 0.0 } else { scale.recip() });
        let z = standardise(x, &origin, &factors, intercept)?;
        let padded = |values: Array1<f64>, last: f64| values.into_iter().chain(intercept.then_some(last)).collect();
        let penalties = padded(factors.mapv(|factor| (penalty.sqrt() * factor).powi(2)), 0.0);
        let squares = weights.is_none().then(|| padded((&sizes * &factors).pow2(), 1.0));
        let design = Self { z, penalties, turn: None, origin, factors, constant, is_penalised, is_wide, squares };
        if is_wide || design.is_well_conditioned(curvature)? { Ok(design) } else { design.orthogonal(curvature) }
    }

    /// Every so many rows give a Hessian that is good enough to steer by, for about half the cost of a gradient.
    pub fn sampling_step(&self) -> Result<usize> {
        let (rows, columns) = self.z.dim();
        let step = (2 + columns / 10).min(rows / (40 * columns).max(5000));
        let Some(squares) = self.squares.as_ref().filter(|_| step > 1) else { return Ok(1) };
        // A sample may miss a rare category.
        let [mean, variance] = column_moments(self.z.slice(s![..;step, ..]), None)?;
        let sampled = mean.pow2() + variance;
        let is_fair = sampled.iter().zip(squares).all(|(part, whole)| (whole / 2.0..=whole * 2.0).contains(part));
        Ok(if is_fair { step } else { 1 })
    }

    /// If some rows tell the columns apart, all of them do.
    fn is_well_conditioned(&self, curvature: f64) -> Result<bool> {
        let (rows, columns) = self.z.dim();
        if rows < columns && !self.is_penalised {
            return Ok(false);
        }
        let step = (rows / (8 * columns).max(1000)).max(1);
        for step in if step > 1 { vec![step, 1] } else { vec![1] } {
            let sample = self.z.slice(s![..;step, ..]);
            let mut products = gram(sample)? / sample.nrows() as f64;
            products.diag_mut().scaled_add(curvature.recip(), &self.penalties);
            if cholesky_in_place(products.view_mut())? && lapack::least_eigenvalue(products.view())? > WELL_CONDITIONED
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// With orthogonal columns, and without the directions that only rounding tells apart.
    fn orthogonal(self, curvature: f64) -> Result<Self> {
        let z = self.z.view();
        let mut factor = Problem::new(z, z.slice(s![.., ..0])).intercept(false).triangle()? / (z.nrows() as f64).sqrt();
        if self.is_penalised {
            factor = concatenate![Axis(0), factor, Array2::from_diag(&(&self.penalties / curvature).sqrt())];
        }
        let (axes, values, _) = svd(factor.t())?;
        // A column far from zero was rounded at the size of its values, not of their spread.
        let rounding = 8.0 * f64::EPSILON * vector_norm((&self.origin * &self.factors).view(), f64::INFINITY);
        let least = (rank_cutoff(z.dim()).max(1e-13) * values[0]).max(rounding.min(1e-6));
        let rank = values.iter().take_while(|&&value| value > least).count();
        if rank == 0 {
            bail!("X is all zeros, so there is nothing to fit"; "add an intercept");
        }
        let turn = &axes.slice(s![.., ..rank]) / &values.slice(s![..rank]);
        Ok(Self { z: matmul(z, turn.view())?, turn: Some(turn), squares: None, ..self })
    }

    /// The penalty's gradient. Each row of `theta` is one linear predictor's coefficients.
    pub fn pull(&self, theta: ArrayView2<f64>) -> Result<Array2<f64>> {
        match &self.turn {
            Some(turn) => matmul((matmul(theta, turn.t())? * &self.penalties).view(), turn.view()),
            None => Ok(&theta * &self.penalties),
        }
    }

    /// Adds the penalty's Hessian for one linear predictor.
    pub fn add_penalty(&self, mut hessian: ndarray::ArrayViewMut2<f64>) -> Result<()> {
        match &self.turn {
            Some(turn) => hessian += &gram((turn * &self.penalties.sqrt().insert_axis(Axis(1))).view())?,
            None => hessian.diag_mut().scaled_add(1.0, &self.penalties),
        }
        Ok(())
    }

    /// Coefficients that make the linear predictors about `values`, less the offset.
    pub fn reaching(&self, values: &[f64], offset: Option<&[f64]>) -> Result<Array2<f64>> {
        let (rows, columns) = self.z.dim();
        let mut ones = Array1::zeros(columns);
        match (self.constant, &self.turn) {
            (Constant::None, _) if self.is_penalised => {}
            (Constant::Added, None) => ones[columns - 1] = 1.0,
            (Constant::Column(column, _), None) => ones[column] = 1.0,
            _ => {
                let constant = Array2::ones((rows, 1));
                ones.assign(&Problem::new(self.z.view(), constant.view()).intercept(false).solve()?.map.coef.column(0));
            }
        }
        let shift = offset.map_or(0.0, |offset| offset.iter().sum::<f64>() / rows as f64);
        Ok(Array2::from_shape_fn((values.len(), columns), |(predictor, j)| (values[predictor] - shift) * ones[j]))
    }

    pub fn in_given_units(&self, theta: ArrayView2<f64>) -> Result<LinearMap> {
        let standard =
            self.turn.as_ref().map_or_else(|| Ok(theta.t().to_owned()), |turn| matmul(turn.view(), theta.t()))?;
        let (slopes, added) = standard.view().split_at(Axis(0), self.factors.len());
        let mut coef = &slopes * &self.factors.view().insert_axis(Axis(1));
        let mut origin = self.origin.clone();
        if let Constant::Column(column, value) = self.constant {
            let shift = LinearMap::through(origin.clone(), Array1::zeros(coef.ncols()), coef.clone()).intercept;
            coef.row_mut(column).scaled_add(value.recip(), &shift);
            origin.fill(0.0);
        }
        Ok(LinearMap::through(origin, added.sum_axis(Axis(0)), coef))
    }
}

/// Each column's mean and standard deviation, which is zero if it varies only by rounding.
fn moments(x: ArrayView2<f64>, weights: Option<ArrayView1<f64>>) -> Result<(Array1<f64>, Array1<f64>)> {
    if x.is_empty() {
        return Ok(Default::default());
    }
    let [mean, variance] = column_moments(x, weights).or_else(|error| checks::finite(x, "X").and(Err(error)))?;
    let spread = Zip::from(x.columns()).and(&mean).and(&variance).map_collect(|column, &mean, &variance| {
        let without_squares = || vector_norm((&column - mean).view(), 2.0) / (column.len() as f64).sqrt();
        let spread = if variance > 1e-280 { variance.sqrt() } else { without_squares() };
        if spread > (4.0 * f64::EPSILON * mean.abs()).max(f64::MIN_POSITIVE) { spread } else { 0.0 }
    });
    Ok((mean, spread))
}

/// Gives columns of about one size the very same scale. The steps then stay among the combinations of the rows, and
/// out of the many directions that only the penalty holds.
fn make_alike(scales: &mut Array1<f64>) {
    let typical = scales.ln().sum() / scales.len() as f64;
    scales.mapv_inplace(|scale| (typical + 3.0 * ((scale.ln() - typical) / 3.0).round()).exp());
}

fn standardise(x: ArrayView2<f64>, origin: &Array1<f64>, factors: &Array1<f64>, ones: bool) -> Result<Array2<f64>> {
    let (columns, width) = (x.ncols(), x.ncols() + usize::from(ones));
    let (origin, factors) = (origin.to_vec(), factors.to_vec());
    let mut z = memory::zeros(x.nrows(), width, "a standardised copy of X")?;
    RowBlocks::new(x.nrows(), block_height(x), 16 * width).fill(z.view_mut(), |rows, mut out| {
        let block = x.slice(s![rows, ..]);
        let block = block.as_standard_layout();
        let (block, out) = (block.as_slice().expect("contiguous"), out.as_slice_mut().expect("contiguous"));
        vectorize(
            #[inline(always)]
            |_| {
                for (row, out) in out.chunks_exact_mut(width).enumerate() {
                    let (values, (out, one)) = (&block[row * columns..][..columns], out.split_at_mut(columns));
                    for (((out, value), origin), factor) in out.iter_mut().zip(values).zip(&origin).zip(&factors) {
                        *out = (value - origin) * factor;
                    }
                    one.fill(1.0);
                }
            },
        );
        Ok(())
    })?;
    Ok(z)
}
