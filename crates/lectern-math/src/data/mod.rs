//! What models are fitted to.

mod labels;
mod names;
mod sample;

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

pub(crate) use labels::distinct;
pub use labels::{Classes, Coding};
pub use names::{find_columns, may_be_sibling};
pub use sample::Sample;
pub(crate) use sample::check_weights;

use crate::least_squares::rounding;
use crate::linalg::checks;
use crate::{Array, Result, bail};

/// Numbers with a row for each data point, and perhaps a name for each column. A vector is one column.
/// Clones share the numbers.
#[derive(Clone, Debug)]
pub struct Data {
    array: Array,
    names: Option<Arc<[String]>>,
    /// The names are the caller's own, and not those that a transformer gave its features.
    is_table: bool,
    /// From a transformer: the size of the numbers that each column was computed from, in the column's own units.
    /// Their rounding is still in it, though its values may no longer show that.
    source_sizes: Option<Arc<[f64]>>,
    /// What the numbers of each column stand for, if not all for themselves.
    codings: Option<Arc<[Coding]>>,
}

macro_rules! data_from {
    ($($kind:ty: $values:ident => $owned:expr;)*) => {$(
        impl From<$kind> for Data {
            fn from($values: $kind) -> Self {
                Self::plain($owned.into())
            }
        }
    )*};
}

data_from! {
    Array1<f64>: values => values;
    Array2<f64>: values => values;
    &Array1<f64>: values => values.clone();
    &Array2<f64>: values => values.clone();
    ArrayView1<'_, f64>: values => values.to_owned();
    ArrayView2<'_, f64>: values => values.to_owned();
}

impl Data {
    fn plain(array: Array) -> Self {
        Self { array, names: None, is_table: false, source_sizes: None, codings: None }
    }

    /// A mask becomes zeros and ones.
    pub fn new(array: Array, names: Option<Arc<[String]>>) -> Result<Self> {
        let data = Self { is_table: names.is_some(), names, ..Self::plain(array.into_numbers()?) };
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

    /// The numbers, or a mask if every column is one. Text gives its codes.
    pub fn into_array(self) -> Array {
        if !self.codings.as_ref().is_some_and(|codings| codings.iter().all(|coding| *coding == Coding::Mask)) {
            return self.array;
        }
        let mask = self.view().mapv(|value| value != 0.0);
        if self.is_vector() { mask.remove_axis(Axis(1)).into() } else { mask.into() }
    }

    /// Values in the form that targets had: a vector, or a column for each.
    pub fn shaped(values: Array2<f64>, as_vector: bool) -> Self {
        if as_vector { values.remove_axis(Axis(1)).into() } else { values.into() }
    }

    pub(crate) fn with_names(self, names: Option<Arc<[String]>>) -> Self {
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

    pub(crate) fn shared_names(&self) -> Option<Arc<[String]>> {
        self.names.clone()
    }

    pub fn take_rows(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self { array: self.array.take(rows)?, ..self.clone() })
    }

    pub fn take_columns(&self, columns: &[usize]) -> Result<Self> {
        let names = self.names().map(|names| columns.iter().map(|&j| names[j].clone()).collect());
        let source_sizes = self.source_sizes().map(|sizes| columns.iter().map(|&j| sizes[j]).collect());
        let codings = self.codings.as_ref().map(|codings| columns.iter().map(|&j| codings[j].clone()).collect());
        let array = Array::from(self.array.clone().into_matrix()?).t().take(columns)?.t();
        Ok(Self { array, names, source_sizes, codings, is_table: self.is_table })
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
}
