//! What models are fitted to.

use std::rc::Rc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::Abilities;
use crate::least_squares::{Problem, check_rows, rounding};
use crate::linalg::checks;
use crate::text::listing;
use crate::{Array, Result, bail, monitor, scores};

/// Numbers with a row for each data point, and perhaps a name for each column. A vector is one column.
/// Clones share the numbers.
#[derive(Clone, Debug)]
pub struct Data {
    array: Array,
    names: Option<Rc<[String]>>,
    /// The names are the caller's own, and not those that a transformer gave its features.
    is_table: bool,
    /// From a transformer: the size of the numbers that each column was computed from, in the column's own units.
    /// Their rounding is still in it, though its values may no longer show that.
    source_sizes: Option<Rc<[f64]>>,
}

impl From<Array2<f64>> for Data {
    fn from(values: Array2<f64>) -> Self {
        Self { array: values.into(), names: None, is_table: false, source_sizes: None }
    }
}

impl From<Array1<f64>> for Data {
    fn from(values: Array1<f64>) -> Self {
        Self { array: values.into(), names: None, is_table: false, source_sizes: None }
    }
}

impl Data {
    pub fn new(array: Array, names: Option<Rc<[String]>>) -> Result<Self> {
        let data = Self { array: array.into_numbers()?, is_table: names.is_some(), names, source_sizes: None };
        if let Some(names) = data.names().filter(|names| names.len() != data.columns()) {
            bail!("there are {} names for {} columns", names.len(), data.columns());
        }
        Ok(data)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.array.as_matrix().expect("data holds numbers")
    }

    pub fn rows(&self) -> usize {
        self.array.len()
    }

    pub fn columns(&self) -> usize {
        self.array.shape().get(1).copied().unwrap_or(1)
    }

    pub fn is_vector(&self) -> bool {
        self.array.is_vector()
    }

    pub fn is_table(&self) -> bool {
        self.is_table
    }

    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The columns' names, or `x0`, `x1` and so on.
    pub fn labels(&self) -> Vec<String> {
        self.names().map_or_else(|| (0..self.columns()).map(|j| format!("x{j}")).collect(), <[_]>::to_vec)
    }

    pub fn into_array(self) -> Array {
        self.array
    }

    /// Values in the form that targets had: a vector, or a column for each.
    pub fn shaped(values: Array2<f64>, as_vector: bool) -> Self {
        if as_vector { values.remove_axis(Axis(1)).into() } else { values.into() }
    }

    pub(crate) fn with_names(self, names: Option<Rc<[String]>>) -> Self {
        Self { names, ..self }
    }

    pub(crate) fn with_source_sizes(self, sizes: &[f64]) -> Self {
        Self { source_sizes: sizes.iter().any(|&size| size > 0.0).then(|| sizes.into()), ..self }
    }

    pub(crate) fn source_sizes(&self) -> Option<&[f64]> {
        self.source_sizes.as_deref()
    }

    /// The size whose rounding a column still carries once its `mean` is taken away. Beside a large enough `spread`
    /// that is too small to matter, and is not looked for.
    pub(crate) fn source_size(&self, column: usize, mean: f64, spread: f64) -> f64 {
        let is_rounded = spread > 0.0 && mean.abs() > 100.0 * spread && !rounding::is_whole(self.view().column(column));
        self.source_sizes().map_or(0.0, |sizes| sizes[column]).max(if is_rounded { mean.abs() } else { 0.0 })
    }

    pub(crate) fn shared_names(&self) -> Option<Rc<[String]>> {
        self.names.clone()
    }

    pub(crate) fn take_rows(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self { array: self.array.take(rows)?, ..self.clone() })
    }

    pub(crate) fn take_columns(&self, columns: &[usize]) -> Result<Self> {
        let names = self.names().map(|names| columns.iter().map(|&j| names[j].clone()).collect());
        let source_sizes = self.source_sizes().map(|sizes| columns.iter().map(|&j| sizes[j]).collect());
        Ok(Self { array: self.array.clone().t().take(columns)?.t(), names, source_sizes, is_table: self.is_table })
    }

    pub(crate) fn check_finite(&self, what: &str) -> Result<()> {
        let Some((row, column, value)) = checks::first_non_finite(self.view())? else { return Ok(()) };
        let place = match self.names() {
            Some(names) => format!("row {row} of column {:?}", names[column]),
            None if self.is_vector() => format!("row {row}"),
            None => format!("row {row}, column {column}"),
        };
        if value.is_nan() {
            bail!("{what} has a missing value (NaN) in {place}";
                "leave out such rows: t.dropna() for a table, or X[keep] and y[keep] with a mask from isfinite");
        }
        bail!("{what} has {value} in {place}"; "models need finite numbers; find the others with isfinite")
    }

    /// This data with the `count` columns that a model was fitted on, found by name if both have names.
    pub(crate) fn matching(&self, count: usize, wanted: Option<&[String]>) -> Result<Self> {
        if let (Some(wanted), Some(names)) = (wanted, self.names())
            && wanted != names
        {
            let found = find_columns(wanted, names)?;
            self.refuse_unseen_categories(names, &found)?;
            return self.take_columns(&found);
        }
        let (rows, columns) = (self.rows(), self.columns());
        if columns == count {
            return Ok(self.clone());
        }
        let repair = match rows == count {
            true if self.is_vector() => "a vector is one column; for a single data point, write x.reshape(1, -1)",
            true => "X looks transposed: each row must be one data point, so pass X.T",
            false => "give the same columns as in fit, transformed in the same way",
        };
        bail!("the model was fitted on {count} columns but X has {columns}"; "{repair}")
    }

    /// Ignoring the dummy of a category would give its rows the prediction of the baseline.
    fn refuse_unseen_categories(&self, names: &[String], fitted: &[usize]) -> Result<()> {
        let x = self.view();
        let is_dummy = |j: usize| x.column(j).iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        for extra in (0..names.len()).filter(|j| !fitted.contains(j) && is_dummy(*j)) {
            let rows: Vec<usize> = (0..x.nrows()).filter(|&row| x[[row, extra]] == 1.0).collect();
            let shares_a_column = |stem: &str| {
                let mut siblings = fitted.iter().filter(|&&j| names[j].starts_with(stem) && is_dummy(j)).peekable();
                siblings.peek().is_some() && siblings.all(|&j| rows.iter().all(|&row| x[[row, j]] == 0.0))
            };
            if let Some(row) = rows.first().filter(|_| stems(&names[extra]).any(shares_a_column)) {
                bail!("row {row} is in the category {:?}, and the model was fitted without that column", names[extra];
                    "if the fit never saw this category, leave out its rows or fit again with some of them; \
                     if it is the baseline, pass only the fitted columns: t[model.feature_names_in_]");
            }
        }
        Ok(())
    }
}

/// What may stand before the category in a dummy's name: `a_` and `a_b_` for `a_b_c`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('_').map(|(at, _)| &name[..=at])
}

/// Whether a column of this name could be a dummy of the same column as one of `fitted`.
pub fn may_be_sibling(name: &str, fitted: &[String]) -> bool {
    stems(name).next().is_some_and(|stem| fitted.iter().any(|other| other.starts_with(stem)))
}

/// Where each of `wanted` is among `names`. Letter case does not count, unless two would then match.
pub fn find_columns(wanted: &[String], names: &[String]) -> Result<Vec<usize>> {
    let find = |name: &String| {
        let mut alike = (0..names.len()).filter(|&j| names[j].to_lowercase() == name.to_lowercase());
        names.iter().position(|other| other == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let missing: Vec<String> =
        wanted.iter().filter(|name| find(name).is_none()).map(|name| format!("{name:?}")).collect();
    if !missing.is_empty() {
        bail!("the table lacks {}, which the model was fitted on", listing(missing);
            "its columns are {}", listing(names.iter().map(|name| format!("{name:?}"))));
    }
    Ok(wanted.iter().filter_map(find).collect())
}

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
        self.weights().map_or(Ok(()), |weights| scores::check_weights(weights, rows))
    }

    pub(crate) fn check_finite(&self) -> Result<()> {
        self.check_finite_for(Abilities::REGRESSOR)
    }

    pub(crate) fn check_finite_for(&self, abilities: Abilities) -> Result<()> {
        if !abilities.takes_missing {
            self.x.check_finite("X")?;
        }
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
