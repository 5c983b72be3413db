//! The columns in units in which the problem is well conditioned, and the way back.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, concatenate, s};

use super::Glm;
use super::columns::Columns;
use crate::least_squares::{LinearMap, Problem};
use crate::linalg::columns::column_moments;
use crate::linalg::{cholesky_in_place, gram, matmul, rank_cutoff, svd, vector_norm};
use crate::{Result, bail, lapack};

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

pub(super) struct Design<'a> {
    pub z: Columns<'a>,
    /// The penalty is half the sum of these times the squared standardised coefficients.
    pub penalties: Array1<f64>,
    /// From coefficients of `z` to standardised ones, if the columns had to be made orthogonal.
    turn: Option<Array2<f64>>,
    origin: Array1<f64>,
    /// From standardised coefficients to those of the given columns.
    pub factors: Array1<f64>,
    constant: Constant,
    pub is_penalised: bool,
    pub is_wide: bool,
    /// Whether a few of the rows show every column varying. They may miss a rare category.
    pub can_be_sampled: bool,
}

impl<'a> Design<'a> {
    /// The rows weigh `total` in all, and the second derivative of their mean loss is about `curvature`.
    pub fn new(
        x: ArrayView2<'a, f64>,
        weights: Option<ArrayView1<f64>>,
        glm: &Glm,
        total: f64,
        curvature: f64,
    ) -> Result<Self> {
        let (intercept, penalty, is_sparse) = (glm.intercept, glm.penalty / total, glm.l1 > 0.0);
        let (root, is_penalised) = ((penalty / curvature).sqrt(), penalty > 0.0 || is_sparse);
        // Any origin and scale of about the right size will do.
        let step = thinning(x.nrows(), x.ncols());
        let sampled = (step > 1).then(|| moments(x.slice(s![..;step, ..]), None)).transpose()?;
        let sampled = sampled.filter(|(_, spread)| spread.iter().all(|&spread| spread > 0.0));
        let can_be_sampled = sampled.is_some();
        let (mean, spread) = sampled.map_or_else(|| moments(x, weights), Ok)?;
        let constant = match (0..x.ncols()).find(|&j| spread[j] == 0.0 && mean[j] != 0.0) {
            _ if intercept => Constant::Added,
            Some(column) if !is_penalised => Constant::Column(column, mean[column]),
            _ => Constant::None,
        };
        let (mut origin, mut sizes) = match constant {
            Constant::None => (Array1::zeros(x.ncols()), Zip::from(&mean).and(&spread).map_collect(|a, b| a.hypot(*b))),
            _ => (mean, spread),
        };
        if let Constant::Column(column, value) = constant {
            (origin[column], sizes[column]) = (0.0, value);
        }
        let is_wide = is_penalised && !is_sparse && x.ncols() > MANY_COLUMNS;
        let mut scales = if is_penalised { sizes.mapv(|size| size.hypot(root)) } else { sizes };
        if is_wide {
            make_alike(&mut scales);
        }
        let factors = scales.mapv(|scale| if scale == 0.0 { 0.0 } else { scale.recip() });
        let z = Columns::new(x, origin.clone(), factors.clone(), intercept)?;
        let penalties =
            factors.iter().map(|factor| (penalty.sqrt() * factor).powi(2)).chain(intercept.then_some(0.0)).collect();
        let design =
            Self { z, penalties, turn: None, origin, factors, constant, is_penalised, is_wide, can_be_sampled };
        // An L1 penalty is on the columns as they are.
        if is_wide || is_sparse || design.is_well_conditioned(curvature)? {
            Ok(design)
        } else {
            design.orthogonal(curvature)
        }
    }

    /// The design of every `step`th row.
    pub fn sample(&self, step: usize) -> Result<Design<'static>> {
        let (penalties, turn) = (self.penalties.clone(), self.turn.clone());
        let (origin, factors) = (self.origin.clone(), self.factors.clone());
        Ok(Design { z: self.z.every(step)?.into(), penalties, turn, origin, factors, ..*self })
    }

    /// If some rows tell the columns apart, all of them do.
    fn is_well_conditioned(&self, curvature: f64) -> Result<bool> {
        let (rows, columns) = self.z.dim();
        if rows < columns && !self.is_penalised {
            return Ok(false);
        }
        for step in if self.can_be_sampled { vec![thinning(rows, columns), 1] } else { vec![1] } {
            let sample = self.z.every(step)?;
            let mut products = gram(sample.view())? / sample.nrows() as f64;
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
        let z = self.z.every(1)?;
        let z = z.view();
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
        Ok(Self { z: matmul(z, turn.view())?.into(), turn: Some(turn), ..self })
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
                let (z, constant) = (self.z.every(1)?, Array2::ones((rows, 1)));
                ones.assign(&Problem::new(z.view(), constant.view()).intercept(false).solve()?.map.coef.column(0));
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

/// Every so many rows are enough to show how the columns vary. It is odd, since rows often alternate.
fn thinning(rows: usize, columns: usize) -> usize {
    (rows / (10 * columns).max(2000)).saturating_sub(1) | 1
}

/// Each column's mean and standard deviation, which is zero if it varies only by rounding.
fn moments(x: ArrayView2<f64>, weights: Option<ArrayView1<f64>>) -> Result<(Array1<f64>, Array1<f64>)> {
    if x.is_empty() {
        return Ok(Default::default());
    }
    let [mean, variance] = column_moments(x, weights)?;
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
