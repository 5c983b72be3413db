use ndarray::{Array1, ArrayView1, Axis};

use super::{Classes, Data};
use crate::least_squares::{Problem, check_rows};
use crate::{Result, bail, monitor};

/// Data points, with their targets and weights if they have any.
#[derive(Clone, Debug)]
pub struct Sample {
    pub x: Data,
    pub y: Option<Data>,
    pub weights: Option<Array1<f64>>,
}

impl Sample {
    pub fn new(x: impl Into<Data>, y: impl Into<Data>) -> Self {
        Self { x: x.into(), y: Some(y.into()), weights: None }
    }

    pub fn targets(&self) -> Result<&Data> {
        match &self.y {
            Some(y) => Ok(y),
            None => bail!("this model learns from targets, and none were given"; "write fit(X, y)"),
        }
    }

    /// The targets of a `model` that fits only one.
    pub fn single_target(&self, model: &str) -> Result<&Data> {
        let y = self.targets()?;
        if y.columns() != 1 {
            bail!("{model} fits one target, but y has {} columns", y.columns(); "fit each on its own: y[:, 0]");
        }
        Ok(y)
    }

    /// The targets as two classes or more.
    pub fn classes(&self) -> Result<Classes> {
        let classes = Classes::of(self.targets()?, "y")?;
        if classes.count() == 1 {
            bail!("every row is of the class {}, so there is nothing to tell apart", classes.labels.label(0);
                "a classifier needs rows of two classes or more; if these are part of the data, split it with `stratify = y`");
        }
        Ok(classes)
    }

    pub(crate) fn weights(&self) -> Option<ArrayView1<'_, f64>> {
        self.weights.as_ref().map(|weights| weights.view())
    }

    pub(crate) fn total_weight(&self) -> f64 {
        self.weights().map_or(self.x.rows() as f64, |weights| weights.sum())
    }

    pub(crate) fn problem(&self, intercept: bool) -> Result<Problem<'_>> {
        let problem = Problem::new(self.x.view(), self.targets()?.view()).source_sizes(self.x.source_sizes());
        Ok(problem.intercept(intercept).weights(self.weights()))
    }

    /// Some of the rows. If `x` is a kernel matrix, `columns` are the points that a model is fitted on.
    pub(crate) fn take(&self, rows: &[usize], columns: Option<&[usize]>) -> Result<Self> {
        let x = self.x.take_rows(rows)?;
        Ok(Self {
            x: columns.map(|columns| x.take_columns(columns)).transpose()?.unwrap_or(x),
            y: self.y.as_ref().map(|y| y.take_rows(rows)).transpose()?,
            weights: self.weights().map(|weights| weights.select(Axis(0), rows)),
        })
    }

    pub(crate) fn check_shapes(&self) -> Result<()> {
        let (rows, columns) = (self.x.rows(), self.x.columns());
        if let Some(y) = &self.y {
            if y.rows() == 1 && y.columns() > 1 && y.columns() == rows {
                bail!("y is a row of {rows} values: it looks transposed"; "give a value for each row of X: y.T or y.ravel()");
            }
            if y.rows() != rows && y.columns() == columns && y.rows() < columns {
                bail!("X is {rows} × {columns} and y is {} × {columns}: they look transposed", y.rows();
                    "each row must be one data point, so pass X.T and y.T");
            }
            check_rows((rows, columns), y.rows())?;
            if y.columns() == 0 {
                bail!("y has no columns");
            }
            if rows == 1 && columns > 1 && y.columns() == columns {
                monitor::warn(format!(
                    "X and y look transposed: this is one data point with {columns} features. \
                     For {columns} data points, pass X.T and y.T"
                ));
            }
        }
        if rows == 0 || columns == 0 {
            bail!("X is {rows} × {columns}: there is nothing to fit"; "a fit needs at least one row and one column");
        }
        self.weights().map_or(Ok(()), |weights| check_weights(weights, rows))
    }

    pub(crate) fn check_finite(&self) -> Result<()> {
        self.x.check_finite("X")?;
        self.check_finite_targets()
    }

    pub(crate) fn check_finite_targets(&self) -> Result<()> {
        self.y.as_ref().map_or(Ok(()), |y| y.check_finite("y"))
    }

    /// Without the rows that weigh nothing.
    pub(crate) fn counted(&self, is_kernel_matrix: bool) -> Result<Self> {
        let Some(weights) = self.weights().filter(|weights| weights.iter().any(|&weight| weight == 0.0)) else {
            return Ok(self.clone());
        };
        if is_kernel_matrix {
            bail!("a precomputed kernel cannot have weights of zero"; "leave those points out of the matrix");
        }
        self.take(&(0..weights.len()).filter(|&row| weights[row] > 0.0).collect::<Vec<_>>(), None)
    }
}

pub(crate) fn check_weights(weights: ArrayView1<f64>, rows: usize) -> Result<()> {
    if weights.len() != rows {
        bail!("there are {} weights for {rows} rows", weights.len(); "give one weight for each row");
    }
    if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        bail!("the weight of row {row} is {}", weights[row]; "weights must be finite, and zero or more");
    }
    if !(f64::MIN_POSITIVE..f64::INFINITY).contains(&weights.sum()) {
        bail!("the weights add up to {}", weights.sum(); "their sum must be positive and finite");
    }
    Ok(())
}
